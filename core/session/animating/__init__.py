"""Every change to a timeline in the window is an edit of the mechanism file, so it is undone and saved with it."""

from .animating import Animating

__all__ = ["Animating"]
