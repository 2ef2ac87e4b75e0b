"""These tools put payloads, forces and the centre of gravity in the view."""

from .adding import LoadTool
from .marks import LoadMarks

__all__ = ["LoadMarks", "LoadTool"]
