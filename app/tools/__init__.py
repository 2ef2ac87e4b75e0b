"""Each tool of the 3D view has a strip of controls that floats over it, and is opened by an action."""

from .connection import ConnectionTool
from .dragging import MoveTool
from .explode import ExplodeTool
from .loads import LoadTool
from .measure import MeasureTool
from .rigging import FastenTool, FindTool, GearTool, JointTool, PointTool, SlotTool
from .section import SectionTool
from .wiggle import WiggleTool

TOOLS = {
    "find": FindTool,
    "joint": JointTool,
    "slot": SlotTool,
    "fasten": FastenTool,
    "gears": GearTool,
    "point": PointTool,
    "load": LoadTool,
    "connection": ConnectionTool,
    "move": MoveTool,
    "wiggle": WiggleTool,
    "measure": MeasureTool,
    "section": SectionTool,
    "explode": ExplodeTool,
}
