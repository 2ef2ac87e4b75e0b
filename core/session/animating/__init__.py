"""Making timelines in the window. Every change is an edit of the mechanism file, so it is undone and saved with it."""

from .animating import Animating

__all__ = ["Animating"]
