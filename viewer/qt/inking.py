"""Tools draw with these helpers, so that they look alike and show on any backdrop."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

ACCENT, WARM, ALARM = "#2470E0", "#F08C00", "#E0342B"
REACH_PX = 10  # how near the mouse must be to a handle
_HALO = QColor(255, 255, 255, 190)


def line(painter: QPainter, points: Sequence[QPointF], color: str, width: float = 2, dashed: bool = False) -> None:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    for pen in (QPen(_HALO, width + 2), QPen(QColor(color), width, style)):
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.drawPolyline(QPolygonF(list(points)))


def dot(painter: QPainter, at: QPointF, color: str, radius: float = 4.5) -> None:
    painter.setPen(QPen(QColor("white"), 1.5))
    painter.setBrush(QColor(color))
    painter.drawEllipse(at, radius, radius)


def arrow(painter: QPainter, start: QPointF, end: QPointF, color: str, width: float = 2.5) -> None:
    line(painter, [start, end], color, width)
    if (length := QLineF(start, end).length()) > 1:
        along = (end - start) * (4 * width / length)
        across = QPointF(-along.y(), along.x()) * 0.6
        painter.setPen(QPen(_HALO, 1))
        painter.setBrush(QColor(color))
        painter.drawPolygon(QPolygonF([end + along * 0.9, end - along * 0.5 + across, end - along * 0.5 - across]))


def tag(painter: QPainter, at: QPointF, text: str, color: str) -> None:
    """Draw plain text on a plate just above `at`, kept inside the view."""
    plate = QRectF(painter.fontMetrics().boundingRect(0, 0, 0, 0, 0, text)).adjusted(0, 0, 14, 6)
    plate.moveCenter(at - QPointF(0, plate.height() / 2 + 9))
    room = painter.window()
    plate.moveLeft(max(2, min(plate.left(), room.width() - plate.width() - 2)))
    plate.moveTop(max(2, min(plate.top(), room.height() - plate.height() - 2)))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    painter.drawRoundedRect(plate, 5, 5)
    painter.setPen(QColor("white"))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def distance_px(position: QPointF, start: QPointF, end: QPointF) -> float:
    """Return the distance from a position to a segment."""
    along, offset = end - start, position - start
    share = min(max(QPointF.dotProduct(offset, along) / max(QPointF.dotProduct(along, along), 1e-9), 0), 1)
    miss = offset - along * share
    return math.hypot(miss.x(), miss.y())
