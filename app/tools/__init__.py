"""The tools of the 3D view. Each has a strip of controls that floats over it, and is opened by an action."""

from .explode import ExplodeTool
from .section import SectionTool

TOOLS = {"section": SectionTool, "explode": ExplodeTool}
