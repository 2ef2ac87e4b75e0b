"""The playbar under the view plays clips, and a timeline opens under it."""

from .bar import Playbar

__all__ = ["Playbar"]
