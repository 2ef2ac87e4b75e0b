"""The window's checks keep what was found, whether it still holds, and how to show it."""

from .board import Band, Checks
from .run import Check, Outcome

__all__ = ["Band", "Check", "Checks", "Outcome"]
