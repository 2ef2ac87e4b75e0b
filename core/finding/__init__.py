"""Proposes a rig from a model's geometry alone."""
