"""The `stepmotion` command."""

from .dispatch import main

__all__ = ["main"]
