"""One instant of a model, and the geometry that follows from it: posed meshes, cuts and exploded views."""
