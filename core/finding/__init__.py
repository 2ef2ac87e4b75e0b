"""This package proposes a rig from a model's geometry alone."""
