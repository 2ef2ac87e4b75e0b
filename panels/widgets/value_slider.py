"""This long slider goes over real numbers, is filled from zero, and jumps to a click."""

import math

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QSlider

from ...viewer.qt.guarding import guarded

_HANDLE_PX = 7.0
_INSET_PX = 10.0
_SNAP_PX = 2.5
_NOTCHES = 1000  # of the underlying QSlider, which is what screen readers read and set
_KEY_STEPS = {
    **dict.fromkeys((Qt.Key.Key_Right, Qt.Key.Key_Up), 1),
    **dict.fromkeys((Qt.Key.Key_Left, Qt.Key.Key_Down), -1),
    Qt.Key.Key_PageUp: 10,
    Qt.Key.Key_PageDown: -10,
}


@guarded
class ValueSlider(QSlider):
    """The slider never moves itself: it reports where it is dragged, and the model decides what is shown."""

    moved = Signal(float)

    def __init__(self, low: float, high: float, step: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(_NOTCHES)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.low, self.high, self._step = low, high, step
        self.shown = 0.0
        self.marks: list[float] = []  # where something went wrong
        self.free: tuple[float, float, bool] | None = None  # the travel that is free, and whether that still holds
        self.valueChanged.connect(self._on_notch)

    def show_value(self, value: float) -> None:
        self.shown = value
        self.blockSignals(True)
        self.setValue(round(_NOTCHES * self._share(value)))
        self.blockSignals(False)
        self.update()

    def show_free(self, free: tuple[float, float, bool] | None) -> None:
        if free != self.free:
            self.free = free
            self.update()

    def position_of(self, value: float) -> QPointF:
        return QPointF(_INSET_PX + self._share(value) * (self.width() - 2 * _INSET_PX), self.height() / 2)

    def sizeHint(self) -> QSize:
        return QSize(160, 22)

    def minimumSizeHint(self) -> QSize:
        return QSize(70, 22)

    def paintEvent(self, event: QPaintEvent, /) -> None:
        painter, palette = QPainter(self), self.palette()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        accent = (palette.highlight() if self.isEnabled() else palette.mid()).color()
        zero, handle = self.position_of(0), self.position_of(self.shown)
        painter.setPen(QPen(palette.mid(), 4, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(self.position_of(self.low), self.position_of(self.high))
        if self.free:
            self._paint_blocked(painter, *self.free)
        if self.low < 0 < self.high:
            painter.fillRect(QRectF(zero.x() - 0.75, zero.y() - 6, 1.5, 12), palette.placeholderText())
        painter.setPen(QPen(accent, 4, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(zero, handle)
        for mark in map(self.position_of, self.marks):
            painter.fillRect(QRectF(mark.x() - 2, mark.y() - 7, 4, 14), QColor("#E0483E"))
        if self.hasFocus():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 60))
            painter.drawEllipse(handle, _INSET_PX, _INSET_PX)
        painter.setPen(QPen(accent, 2))
        painter.setBrush(accent if self.isSliderDown() else QColor("white"))
        painter.drawEllipse(handle, _HANDLE_PX - 1, _HANDLE_PX - 1)

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            if abs(event.position().x() - self.position_of(self.shown).x()) > _HANDLE_PX:
                self._drag_to(event.position().x())
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        if self.isSliderDown():
            self._drag_to(event.position().x())

    def mouseReleaseEvent(self, event: QMouseEvent, /) -> None:
        self.setSliderDown(False)
        self.update()

    def hideEvent(self, event: QHideEvent, /) -> None:
        self.setSliderDown(False)  # the release will not come, as when a reload replaces the row

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        event.setAccepted(self.hasFocus())  # otherwise the wheel scrolls the panel
        if self.hasFocus():
            self.moved.emit(self.shown + self._step * event.angleDelta().y() / 120)

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        key = Qt.Key(event.key())
        if key in _KEY_STEPS:
            self.moved.emit(self.shown + _KEY_STEPS[key] * self._step)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.moved.emit(self.low if key == Qt.Key.Key_Home else self.high)
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        is_offered = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_offered and isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            event.accept()
        return super().event(event)

    def _paint_blocked(self, painter: QPainter, low: float, high: float, holds: bool) -> None:
        """The track is red beyond each end of the free travel, and paler once that is of another pose."""
        color = QColor("#E0483E")
        color.setAlphaF(1 if holds else 0.35)
        for start, end, is_blocked in ((low, self.low, low > self.low), (high, self.high, high < self.high)):
            if is_blocked:
                at = self.position_of(start)
                painter.setPen(QPen(color, 4, c=Qt.PenCapStyle.FlatCap))
                painter.drawLine(at, self.position_of(end))
                painter.fillRect(QRectF(at.x() - 1, at.y() - 6, 2, 12), color)

    def _share(self, value: float) -> float:
        return min(max((value / 2 - self.low / 2) / (self.high / 2 - self.low / 2), 0.0), 1.0)

    def _at_share(self, share: float) -> float:
        return self.low * (1 - share) + self.high * share

    def _on_notch(self, notch: int) -> None:
        self.moved.emit(self._at_share(notch / _NOTCHES))

    def _drag_to(self, x: float) -> None:
        share = (x - _INSET_PX) / (self.width() - 2 * _INSET_PX)
        if not 0 < share < 1:
            self.moved.emit(self.low if share <= 0 else self.high)
        elif self.low < 0 < self.high and abs(x - self.position_of(0).x()) < _SNAP_PX:
            self.moved.emit(0.0)
        else:  # no finer than a pixel can tell, so that values come out round
            self.moved.emit(
                round(self._at_share(share), 3 - math.floor(math.log10(self.high / 2 - self.low / 2) + 0.9))
            )
