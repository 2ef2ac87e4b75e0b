"""The model as a robot: `links`, `gearing` and `shapes` are what the writers of URDF and MJCF share."""
