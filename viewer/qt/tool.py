"""Tools such as handles, planes and measurements draw over the 3D view, and may take the mouse from it."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from .guarding import guarded


class Tool:
    """A subclass overrides what it needs. Positions are in the view's pixels. The tool added last is asked first."""

    is_in_snapshots = False  # what it paints is about the model, and no handle or hint
    is_drawn = True  # a tool that is always there clears this while it has nothing to paint, and calls `show_tool`

    def paint(self, painter: QPainter) -> None:
        """The view calls this whenever it is drawn."""

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        """Return a cursor to claim the spot, so that the part beneath is not lit. None is the mouse leaving."""
        return None

    def click(self, position: QPointF) -> bool:
        """Return True to keep a left click from selecting."""
        return False

    def grab(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> bool:
        """A left drag begins there. Return True to get `drag` and `drop` in place of the camera."""
        return False

    def drag(self, position: QPointF) -> None:
        """The mouse has moved since `grab`."""

    def drop(self) -> None:
        """The button is up again."""


@guarded
class ToolOverlay(QWidget):
    """Tools paint on this transparent widget over the view."""

    def __init__(self, parent: QWidget, tools: Sequence[Tool]) -> None:
        super().__init__(parent)
        self._tools = tools
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_tools(painter, self._tools)


def paint_tools(painter: QPainter, tools: Sequence[Tool]) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    for tool in tools:
        painter.save()
        tool.paint(painter)
        painter.restore()
