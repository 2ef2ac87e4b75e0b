"""This package is the `stepmotion` command."""

from .dispatch import main

__all__ = ["main"]
