"""A frame is one instant of a model. Posed meshes, cuts and exploded views follow from it."""
