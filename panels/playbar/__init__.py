"""The bar under the view that plays clips, and the timeline that opens under it."""

from .bar import Playbar

__all__ = ["Playbar"]
