"""A handle on a joint shows its axis, its travel and its value, and can be dragged."""

import math
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from ...core.document import Document
from ...core.model.geometry import Floats
from ...core.session import Session
from ...core.session.grips import Grip, Grips
from ...panels.pose.rows import DofRow
from ...viewer.qt import inking
from ...viewer.qt.tool import Tool
from ..layout.view_pane import ViewPane
from .sliding import distance_along
from .strip import StripTool

if TYPE_CHECKING:
    from ...viewer.qt.model_view import ModelView

_RADIUS_PX, _NEXT_RADIUS_PX, _AXIS_PX = 48, 16, 64
_MOST_HANDLES, _MOST_TAGS = 48, 6
_FOLLOWER = "#6B7480"
_EDGE_ON = 0.15  # the cosine below which a ring is too flat on the screen to point around


class Handles(Tool):
    """Handles show on the joint whose row is pointed at or focused, on the selection's joints, or on all."""

    def __init__(self, session: Session, pane: ViewPane) -> None:
        self._session, self._pane = session, pane
        self.shows_all = self.is_drawn = False
        self._adopted: Document | None = None
        self._grips: Grips | None = None
        self._names: list[str] = []
        self._focused: str | None = None
        self._hot: str | None = None
        self._rigging: set[Tool] = set()  # the open tools that show their picks as the selection
        self._held: tuple[Grip, float, float] | None = None  # as grabbed; the cursor's last measure; the wanted value
        self._placed: tuple[object, list[Grip]] = (None, [])
        pane.model_shown.connect(self._adopt)
        pane.closing.connect(self._leave)
        session.marking.pointed_changed.connect(self._choose)
        session.marking.selection_changed.connect(self._follow_selection)
        session.drivers_changed.connect(self._choose)
        pane.focus_moved.connect(self._follow_focus)
        pane.tool_toggled.connect(self._follow_tool)

    @property
    def view(self) -> "ModelView":
        return self._pane.view

    @property
    def grips(self) -> list[Grip]:
        session = self._session
        if not (self._grips and self._names) or session.pose_under(session.shown_clip) is not session.pose:
            return []  # their values are the pose's, and a clip may be showing in its place
        if self._placed[0] is not (frame := self.view.scene.drawn_frame):
            self._placed = frame, self._grips.at(self._names, frame)
        return self._placed[1]

    def show_all(self, shows_all: bool) -> None:
        self.shows_all = shows_all
        self._choose()

    def knob(self, grip: Grip, value: float | None = None) -> QPointF:
        """Return where in the view the handle is, or would be at a value."""
        return self.view.position_of(self._track(grip, np.array([grip.value if value is None else value]))[0])

    def paint(self, painter: QPainter) -> None:
        grips = self.grips
        for grip in grips:
            color, (low, high) = self._color(grip), grip.travel
            reach = _AXIS_PX * self.view.pixel_mm(grip.centre) * grip.axis
            tail, head = (self.view.position_of(grip.centre + way * reach) for way in (-1, 1))
            inking.line(painter, [tail, head], color, 1.2, dashed=True)
            has_ends = high - low < (360 if grip.turns else math.inf)
            endless = 180 if grip.turns else float(np.linalg.norm(reach))
            low, high = (low, high) if has_ends else (grip.value - endless, grip.value + endless)
            values = np.linspace(low, high, 49 if grip.turns or grip.course else 2)
            track = [self.view.position_of(point) for point in self._track(grip, values)]
            inking.line(painter, track, color, 2)
            if grip.turns:
                inking.line(painter, [self.view.position_of(grip.centre), self.knob(grip)], color, 1)
            for mark in [*([track[0], track[-1]] if has_ends else []), self.knob(grip, 0)]:
                inking.dot(painter, mark, color, 3)
            inking.dot(painter, self.knob(grip), color, 7 if grip.drives else 4.5)
        for grip in sorted(grips, key=lambda grip: (grip.name == self._hot, grip.drives)):
            if len(grips) <= _MOST_TAGS or grip.name == self._hot:
                name, size = ("°", 1.0) if grip.turns else self._session.length_unit
                decimals = 1 if size == 1 else 3
                value = f"{round(grip.value / size, decimals) + 0.0:.{decimals}f}{' ' * (not grip.turns)}{name}"
                value = value.replace("-", "−")
                inking.tag(painter, self.knob(grip) - QPointF(0, 3), f"{grip.name}  {value}", self._color(grip))

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        grip = None if position is None else self._grip_at(position)
        self._hot = grip and grip.name
        return Qt.CursorShape.OpenHandCursor if grip and grip.drives else None

    def click(self, position: QPointF) -> bool:
        return bool((grip := self._grip_at(position)) and grip.drives)

    def grab(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> bool:
        if not ((grip := self._grip_at(position)) and grip.drives):
            return False
        self._hot, self._held = grip.name, (grip, self._measure(grip, position), grip.value)
        self._session.playback.pause()
        self._session.history.begin()
        return True

    def drag(self, position: QPointF) -> None:
        if self._held:
            grip, last, wanted = self._held
            now = self._measure(grip, position)
            wanted += math.remainder(now - last, 360) if grip.turns else now - last
            self._held = grip, now, wanted
            self._session.drive(grip.name, round(wanted, 1 if grip.turns else 2))

    def drop(self) -> None:
        self._held = None
        self._session.history.end()

    def _color(self, grip: Grip) -> str:
        if not grip.drives:
            return _FOLLOWER
        if self._session.stopped == grip.name:
            return inking.ALARM
        return inking.WARM if grip.name == self._hot else inking.ACCENT

    def _radius_mm(self, grip: Grip) -> float:
        """Rings on one axis nest, so that each can be reached."""
        pixel_mm, inner = self.view.pixel_mm(grip.centre), 0
        for other in self.grips[: self._names.index(grip.name)] if grip.name in self._names else ():
            inner += other.turns and np.linalg.norm(other.centre - grip.centre) < 20 * pixel_mm
        return (_RADIUS_PX + _NEXT_RADIUS_PX * inner) * pixel_mm

    def _track(self, grip: Grip, values: Floats) -> Floats:
        if grip.course:
            return grip.course(values)
        if not grip.turns:
            return grip.centre + np.outer(values - grip.value, grip.axis)
        angles = np.radians(values - grip.value)
        around = np.outer(np.cos(angles), grip.spoke) + np.outer(np.sin(angles), np.cross(grip.axis, grip.spoke))
        return grip.centre + self._radius_mm(grip) * around

    def _grip_at(self, position: QPointF) -> Grip | None:
        misses = {grip: QLineF(position, self.knob(grip)).length() for grip in self.grips}
        near = [grip for grip, miss in misses.items() if miss <= inking.REACH_PX + 2]
        return min(near, key=lambda grip: (not grip.drives, misses[grip]), default=None)

    def _measure(self, grip: Grip, position: QPointF) -> float:
        """Return how far around or along the axis the cursor is, from any fixed start."""
        if grip.course:  # the nearest spot on a stretch of the curve, so that it cannot jump across a bend
            reach_mm = 2 * _AXIS_PX * self.view.pixel_mm(grip.centre)
            values = (self._session.value_of(grip.name) + np.linspace(-reach_mm, reach_mm, 401)).clip(*grip.travel)
            origin, sight = self.view.ray_at(position)
            return float(values[np.linalg.norm(np.cross(grip.course(values) - origin, sight), axis=1).argmin()])
        if not grip.turns:
            return distance_along(self.view, grip.centre, grip.axis, position)
        origin, sight = self.view.ray_at(position)
        facing, offset, pixel_mm = float(grip.axis @ sight), origin - grip.centre, self.view.pixel_mm(grip.centre)
        if abs(grip.axis @ self.view.ray_at(self.view.position_of(grip.centre))[1]) < _EDGE_ON:
            return math.degrees(offset @ np.cross(sight, grip.axis) / (_RADIUS_PX * pixel_mm))
        spot = offset - sight * (offset @ grip.axis) / (facing or 1e-9)
        return math.degrees(math.atan2(spot @ np.cross(grip.axis, grip.spoke), spot @ grip.spoke))

    def _adopt(self, reloaded: bool) -> None:
        self._adopted = self._session.document
        self._grips, self._held, self._focused = None, None, self._focused if reloaded else None
        self._choose()

    def _leave(self) -> None:
        self._pane.focus_moved.disconnect(self._follow_focus)
        self._session.marking.pointed_changed.disconnect(self._choose)

    def _follow_selection(self) -> None:
        self._focused = None
        self._choose()

    def _follow_tool(self, tool: StripTool) -> None:
        (self._rigging.add if tool.is_open and tool.selects else self._rigging.discard)(tool)
        self._choose()

    def _follow_focus(self, _: QWidget | None, widget: QWidget | None) -> None:
        """A row's handle outlasts a press in the view, or it could never be dragged."""
        if widget and self._session.document and widget.window() is self._pane.window() and widget is not self.view:
            row = widget.parentWidget()
            self._focused = row.dof.name if isinstance(row, DofRow) else None
            self._choose()

    def _choose(self) -> None:
        document, marking, names = self._session.document, self._session.marking, []
        if document is None or document is not self._adopted:  # another listener has heard of it first
            return
        rows = [name for name in (marking.pointed, self._focused) if name]
        if document.dofs and not document.mech_fault and (rows or marking.selection or self.shows_all):
            grips = self._grips = self._grips or Grips(self._session)
            names = [name for row in rows for name in grips.under(row)]
            names += filter(self._session.has_slider, grips.names) if self.shows_all else ()
            # Handles would cover an issue that is shown, or what a tool is picking. The whole model has too many.
            is_whole = marking.selection == document.roots
            if np.array_equal(marking.faint, marking.ghosted) and not (self._rigging or is_whole):
                names += sorted(grips.of_leaves(marking.selected), key=lambda name: not self._session.has_slider(name))
        self._names, self._placed = list(dict.fromkeys(names))[:_MOST_HANDLES], (None, [])
        self.is_drawn = bool(self._names)
        self.view.show_tool(self)
