"""The tools that give a model joints, by clicks."""

from .fasten import FastenTool
from .joint import JointTool
from .point import PointTool

__all__ = ["FastenTool", "JointTool", "PointTool"]
