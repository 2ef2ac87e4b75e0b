"""These tools give a model joints, by a search or by clicks."""

from .fasten import FastenTool
from .find import FindTool
from .gears import GearTool
from .joint import JointTool
from .point import PointTool
from .slot import SlotTool

__all__ = ["FastenTool", "FindTool", "GearTool", "JointTool", "PointTool", "SlotTool"]
