"""A STEP file is written with its sidecar: from a declaration, from an opened model, or from a modelling script."""
