"""The ruler is the timeline's scrubber, and also its axis of time."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent

from ...core.session.playback import FRAMES_A_SECOND
from ...viewer.qt.guarding import guarded
from ..widgets.scrubber import Scrubber

_HEIGHT_PX = 40
_LABEL_PX, _GRID_PX, _MAGNET_PX = 56, 5, 6  # the least room for a label, and for a step of a drag; a key's pull
_FIRST_S = 10.0
_SHORTEST_S = 0.2
_ZOOM_A_NOTCH = 1.25


@guarded
class Ruler(Scrubber):
    axis_changed = Signal()

    def __init__(self) -> None:
        super().__init__(1 / FRAMES_A_SECOND)
        self.setAccessibleName("Playhead")
        self.setFixedHeight(_HEIGHT_PX)
        self.high = self._whole_s = _FIRST_S

    @property
    def grid_s(self) -> float:
        """Dragging goes in steps of this."""
        return max(self._round_step(_GRID_PX), 0.01)

    def x_of(self, time_s: float) -> float:
        return self.position_of(self.low).x() + (time_s - self.low) * self._px_a_second

    def time_at(self, x: float) -> float:
        return self.low + (x - self.position_of(self.low).x()) / self._px_a_second

    def snapped(self, time_s: float, magnets_s: Iterable[float]) -> float:
        """Return the nearest of some times if it is close, or else the nearest round one."""
        nearest_s = min(magnets_s, key=lambda one: abs(one - time_s), default=math.inf)
        if abs(nearest_s - time_s) * self._px_a_second < _MAGNET_PX:
            return nearest_s
        return max(round(round(time_s / self.grid_s) * self.grid_s, 6), 0.0)

    def labelled_times_s(self) -> list[float]:
        step_s = self._round_step(_LABEL_PX)
        return [round(n * step_s, 6) for n in range(math.ceil(self.low / step_s), math.floor(self.high / step_s) + 1)]

    def make_room(self, needed_s: float, *, afresh: bool = False) -> None:
        """Show that much time and some more. The scale stays as long as it will do, and while the user has zoomed."""
        is_zoomed = (self.low, self.high) != (0, self._whole_s) and not afresh
        if afresh or not self._whole_s / 3 <= needed_s <= self._whole_s:
            self._whole_s = 1.25 * needed_s or _FIRST_S
            if not is_zoomed:
                self._show_span(0, self._whole_s)

    def keep_in_view(self, time_s: float) -> None:
        if not self.low <= time_s <= self.high:
            self._show_span(time_s - 0.1 * (self.high - self.low), self.high - self.low)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        with QPainter(self) as painter:
            font = self.font()
            font.setPointSizeF(0.88 * self.fontInfo().pointSizeF())
            painter.setFont(font)
            for time_s in self.labelled_times_s():
                x = round(self.x_of(time_s))
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(QRectF(x - 30, 0, 60, 14), Qt.AlignmentFlag.AlignCenter, f"{time_s:g}")
                painter.setPen(self.palette().mid().color())
                painter.drawLine(x, self.height() - 8, x, self.height())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().highlight(), 2))
            knob = self.position_of(self.shown)
            painter.drawLine(knob, QPointF(knob.x(), self.height()))
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent, /) -> None:
        self.axis_changed.emit()

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        """The wheel zooms about the cursor. With Shift, or sideways, it scrolls."""
        turn, span_s = event.angleDelta(), self.high - self.low
        if turn.x() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._show_span(self.low - span_s * (turn.x() or turn.y()) / 1200, span_s)
            return
        at_s = self.time_at(event.position().x())
        wanted_s = max(span_s / _ZOOM_A_NOTCH ** (turn.y() / 120), _SHORTEST_S)
        self._whole_s = max(self._whole_s, min(wanted_s, 3 * self._whole_s))
        self._show_span(at_s - (at_s - self.low) * wanted_s / span_s, wanted_s)

    @property
    def _px_a_second(self) -> float:
        return max(self.position_of(self.high).x() - self.position_of(self.low).x(), 1) / (self.high - self.low)

    def _round_step(self, least_px: float) -> float:
        least_s = least_px / self._px_a_second
        decade = 10.0 ** math.floor(math.log10(least_s))
        return next(decade * factor for factor in (1, 5, 10) if decade * factor >= least_s)

    def _show_span(self, start_s: float, span_s: float) -> None:
        span_s = min(span_s, self._whole_s)
        self.low = min(max(start_s, 0.0), self._whole_s - span_s)
        self.high = self.low + span_s
        self.show_value(self.shown)
        self.axis_changed.emit()
