"""The model is exported as a robot. The writers of URDF and MJCF share `links`, `gearing` and `shapes`."""
