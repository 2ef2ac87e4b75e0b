"""Resolving finds in the model what a sidecar or a mechanism file names, and makes a joint graph of it."""
