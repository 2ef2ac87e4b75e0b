"""Writes a STEP file with its sidecar: from a declaration, from an opened model, or from a modelling script."""
