"""The cube in the view's corner shows which way the model is turned, and a click turns it."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from ...core.model.geometry import Floats
from ..camera import STANDARD_VIEWS, Camera
from ..ground import AXIS_COLORS
from .guarding import guarded

_SIDE_PX = 132
_HALF_PX = 27.0
_CENTRE_ZONE = 0.56  # of a face; the rest belongs to its edges and corners
_FACES = {
    name: Camera(direction=direction, up=up).axes for name, (direction, up) in STANDARD_VIEWS.items() if name != "iso"
}


@guarded
class ViewCube(QWidget):
    chosen = Signal(object)  # a direction, from the target to the eye, in the upright world

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setFixedSize(_SIDE_PX, _SIDE_PX)
        self.setMouseTracking(True)
        self.setAccessibleName("View cube")
        self._axes = Camera().axes  # the camera's, in a world that has been turned upright
        self._upright = np.eye(3)
        self._hovered: Floats | None = None
        self._look: tuple = ()
        self._picture = QPixmap()

    def turn_to(self, axes: Floats, upright: Floats) -> None:
        """Take the camera's axes, and the turn that stands the model upright."""
        if not (np.array_equal(axes := axes @ upright.T, self._axes) and np.array_equal(upright, self._upright)):
            self._axes, self._upright = axes, upright
            self.update()

    def position_of(self, point: Floats) -> QPointF:
        """Return where a point of the cube, whose corners are at ±1, is in the widget."""
        x, y, _ = _HALF_PX * self._axes @ point
        return QPointF(_SIDE_PX / 2 + x, _SIDE_PX / 2 - y)

    def paintEvent(self, event: QPaintEvent) -> None:
        """The cube is painted over every frame of the view, but seldom changes."""
        ratio, hovered = self.devicePixelRatioF(), None if self._hovered is None else self._hovered.tolist()
        look = (self._axes.tolist(), self._upright.tolist(), hovered, ratio, self.palette().cacheKey())
        if look != self._look:
            self._look, self._picture = look, QPixmap(self.size() * ratio)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(Qt.GlobalColor.transparent)
            with QPainter(self._picture) as painter:
                painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
                self._paint_axes(painter)
                for name, face in self._faces_in_sight():
                    self._paint_face(painter, name, face)
        QPainter(self).drawPixmap(0, 0, self._picture)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = self._zone_at(event.position())
        self.setCursor(Qt.CursorShape.ArrowCursor if self._hovered is None else Qt.CursorShape.PointingHandCursor)
        self.update()
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        zone = self._zone_at(event.position())
        event.setAccepted(zone is not None)
        if zone is not None:
            self.chosen.emit(zone)

    def _faces_in_sight(self) -> list[tuple[str, Floats]]:
        return [(name, face) for name, face in _FACES.items() if face[2] @ self._axes[2] > 0.02]

    def _onto(self, face: Floats) -> QTransform:
        """Return the transform from a face's own coordinates, -1 to 1 with y down, to the widget's."""
        centre = self.position_of(face[2])
        right, down = self.position_of(face[2] + face[0]) - centre, self.position_of(face[2] - face[1]) - centre
        return QTransform(right.x(), right.y(), down.x(), down.y(), centre.x(), centre.y())

    def _zone_at(self, position: QPointF) -> Floats | None:
        for _, face in self._faces_in_sight():
            at = self._onto(face).inverted()[0].map(position)
            if max(abs(at.x()), abs(at.y())) <= 1:
                across = np.array([at.x(), -at.y()])
                return face[2] + (np.sign(across) * (np.abs(across) > _CENTRE_ZONE)) @ face[:2]
        return None

    def _paint_face(self, painter: QPainter, name: str, face: Floats) -> None:
        palette, onto = self.palette(), self._onto(face)
        is_dark = palette.window().color().lightness() < 128
        shade = round(100 + 16 * (1 - max(0.0, (self._axes @ face[2]) @ (-0.3, 0.7, 0.65))) * (3 if is_dark else 1))
        painter.setPen(QPen(QColor("#7C8796" if is_dark else "#98A3B1"), 1))
        painter.setBrush(QColor("#5A626E" if is_dark else "#FFFFFF").darker(shade))
        painter.drawPolygon(onto.map(QPolygonF(QRectF(-1, -1, 2, 2))))
        if self._hovered is not None and self._hovered @ face[2] > 0:
            spans = {-1: (-1, -_CENTRE_ZONE), 0: (-_CENTRE_ZONE, _CENTRE_ZONE), 1: (_CENTRE_ZONE, 1)}
            (left, right), (top, bottom) = (spans[round(self._hovered @ axis)] for axis in (face[0], -face[1]))
            glow = palette.highlight().color()
            glow.setAlpha(120)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(glow)
            painter.drawPolygon(onto.map(QPolygonF(QRectF(left, top, right - left, bottom - top))))
        font = QFont(self.font())
        font.setPixelSize(20)
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(palette.text().color())
        painter.setTransform(QTransform.fromScale(0.02, 0.02) * onto)
        painter.drawText(QRectF(-50, -50, 100, 100), Qt.AlignmentFlag.AlignCenter, name.upper())
        painter.resetTransform()

    def _paint_axes(self, painter: QPainter) -> None:
        font = QFont(self.font())
        font.setPixelSize(11)
        font.setBold(True)
        painter.setFont(font)
        for letter, color, axis in zip("XYZ", AXIS_COLORS, self._upright.T, strict=True):
            across = np.linalg.norm(self._axes[:2] @ axis)
            if across > 0.3:  # each reaches past the cube's outline, however it is turned
                painter.setPen(QPen(QColor(color), 2, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(self.position_of(0 * axis), self.position_of(1.9 * axis / across))
                at = self.position_of(2.18 * axis / across)
                painter.drawText(QRectF(at.x() - 8, at.y() - 8, 16, 16), Qt.AlignmentFlag.AlignCenter, letter)
