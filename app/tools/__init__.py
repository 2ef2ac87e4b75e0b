"""The tools of the 3D view. Each has a strip of controls that floats over it, and is opened by an action."""

from .connection import ConnectionTool
from .explode import ExplodeTool
from .section import SectionTool

TOOLS = {"connection": ConnectionTool, "section": SectionTool, "explode": ExplodeTool}
