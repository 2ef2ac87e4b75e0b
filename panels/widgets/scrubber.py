"""The scrubber is the playbar's slider, with a lane under its track for the stretches in which a check failed."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from ...base.issues import Severity
from ...base.lengths import MM, LengthUnit
from ...core.session.checking import Band
from ...viewer.qt.guarding import guarded
from .basics import plain_tip
from .value_slider import ValueSlider

_LANE_PX, _LEAST_WIDTH_PX, _REACH_PX = 6.0, 6.0, 2.0
_OUTDATED, _WARNING, _ERROR = "#9AA3AF", "#DD9400", "#E0483E"  # later ones are drawn on top


@guarded
class Scrubber(ValueSlider):
    band_clicked = Signal(object)

    def __init__(self, step_s: float) -> None:
        super().__init__(0, 1, step_s)
        self.bands: list[Band] = []
        self._unit = MM

    def show_bands(self, bands: Sequence[Band], unit: LengthUnit) -> None:
        """Of the bands that would look the same, the first stands for all."""
        self._unit = unit
        distinct = {(band.span_s, _color(band)): band for band in reversed(bands)}
        self.bands = sorted(distinct.values(), key=lambda band: (_OUTDATED, _WARNING, _ERROR).index(_color(band)))
        self.update()

    def area_of(self, band: Band) -> QRectF:
        left, right = (self.position_of(time_s).x() for time_s in band.span_s)
        width = max(right - left, _LEAST_WIDTH_PX)
        return QRectF((left + right - width) / 2, self.height() / 2 + 8, width, _LANE_PX)

    def sizeHint(self) -> QSize:
        return QSize(160, 30)

    def minimumSizeHint(self) -> QSize:
        return QSize(70, 30)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for band in self.bands:
                painter.setBrush(QColor(_color(band)))
                painter.drawRoundedRect(self.area_of(band), 2, 2)
        super().paintEvent(event)

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (band := self._band_at(event.position())):
            self.band_clicked.emit(band)
        else:
            super().mousePressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (band := self._band_at(QPointF(event.pos()))):
            is_on_another_pose = not band.holds and band.issue.severity != Severity.NOTE
            remark = "\nThat was on another pose. A click goes back to it." if is_on_another_pose else ""
            QToolTip.showText(event.globalPos(), plain_tip(self._unit.say(band.issue.message) + remark), self)
            return True
        return super().event(event)

    def _band_at(self, position: QPointF) -> Band | None:
        """Return the narrowest band there, which could not be reached otherwise."""
        reach = (-_REACH_PX, -_REACH_PX, _REACH_PX, _REACH_PX)
        under = [band for band in self.bands[::-1] if self.area_of(band).adjusted(*reach).contains(position)]
        return min(under, key=lambda band: band.span_s[1] - band.span_s[0], default=None)


def _color(band: Band) -> str:
    return _OUTDATED if not band.holds else _ERROR if band.issue.severity == Severity.ERROR else _WARNING
