"""The tools that give a model joints, by clicks."""

from .fasten import FastenTool
from .gears import GearTool
from .joint import JointTool
from .point import PointTool
from .slot import SlotTool

__all__ = ["FastenTool", "GearTool", "JointTool", "PointTool", "SlotTool"]
