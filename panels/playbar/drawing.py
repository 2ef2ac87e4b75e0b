"""In the rows of a timeline, a key's shape tells its ease, and a bar tells that something moves."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPalette, QPen, QPixmap, QPolygonF

from ...core.timelines.sheet import KeyPlace, ease_of, track_curve
from ...sidecar.mech.timelines import Ease
from .rows import ROW_PX, TimelineRow
from .ruler import Ruler

KEY_PX = 6.5
EASE_TITLES: dict[Ease, tuple[str, str]] = {
    "smooth": ("Smooth", "Sets out gently, and comes to rest at the key."),
    "through": ("Pass through", "Passes the key without stopping."),
    "linear": ("Steady", "Moves at one speed."),
    "hold": ("Jump", "Waits, and then jumps to the key."),
}
_COLORS = {"camera": "#E08600", "explode": "#9558D6", "part": "#1F9E55"}
_CURVE_STEP_PX = 3


def color_of(row: TimelineRow, palette: QPalette) -> QColor:
    return QColor(_COLORS.get(row.kind) or palette.highlight().color())


def ease_icon(ease: Ease) -> QIcon:
    picture = QPixmap(64, 64)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(32, 32)
        painter.scale(4, 4)
        painter.fillPath(_shape(ease), QColor("#7C8796"))
    return QIcon(picture)


def draw_grid(painter: QPainter, area: QRectF, ruler: Ruler, length_s: float, palette: QPalette) -> None:
    """The time that the timeline lasts is lighter than what comes after it."""
    painter.fillRect(area, palette.window())
    painter.fillRect(QRectF(ruler.x_of(0), 0, ruler.x_of(length_s) - ruler.x_of(0), area.height()), palette.base())
    for time_s in ruler.labelled_times_s():
        painter.fillRect(QRectF(round(ruler.x_of(time_s)), 0, 1, area.height()), palette.alternateBase())
    for y in range(0, round(area.height()) + 1, ROW_PX):
        painter.fillRect(QRectF(0, y, area.width(), 1), palette.alternateBase())


def draw_row(
    painter: QPainter, row: TimelineRow, ruler: Ruler, selection: Collection[KeyPlace], palette: QPalette
) -> None:
    """The row's middle is at y = 0."""
    color = color_of(row, palette)
    if row.has_numbers:
        _draw_curve(painter, row, ruler, color)
    else:
        _draw_bars(painter, row, ruler, color)
    times_s = list(row.keys)
    for time_s, next_s in zip(times_s, [*times_s[1:], np.inf], strict=False):
        cells, x = row.keys[time_s], ruler.x_of(time_s)
        if not -300 < x < ruler.width() + KEY_PX:
            continue
        is_selected = all(KeyPlace(time_s, track) in selection for track in cells)
        draw_key(painter, x, ease_of(cells.values()), color, palette, is_selected)
        if row.kind == "pose" and (preset := next(filter(None, (cell.preset for cell in cells.values())), None)):
            room = QRectF(x + KEY_PX + 5, -ROW_PX / 2, min(ruler.x_of(next_s) - x - 2 * KEY_PX - 8, 280), ROW_PX)
            text = painter.fontMetrics().elidedText(preset, Qt.TextElideMode.ElideRight, round(room.width()))
            painter.setPen(palette.text().color())
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)


def draw_key(painter: QPainter, x: float, ease: Ease, color: QColor, palette: QPalette, is_selected: bool) -> None:
    shape = _shape(ease).translated(x, 0)
    if is_selected:
        painter.strokePath(shape, QPen(palette.text(), 6, j=Qt.PenJoinStyle.RoundJoin))
    painter.strokePath(shape, QPen(palette.base(), 2.6, j=Qt.PenJoinStyle.RoundJoin))
    painter.fillPath(shape, color)


def _draw_bars(painter: QPainter, row: TimelineRow, ruler: Ruler, color: QColor) -> None:
    bars, last = QPainterPath(), {}
    bars.setFillRule(Qt.FillRule.WindingFill)
    for time_s, cells in row.keys.items():
        moving = (
            one for one in cells if one in last and last[one][1] != cells[one].value and cells[one].ease != "hold"
        )
        if (since_s := min((last[track][0] for track in moving), default=None)) is not None:
            bars.addRect(QRectF(QPointF(ruler.x_of(since_s), -8), QPointF(ruler.x_of(time_s), 8)))
        last |= {track: (time_s, cell.value) for track, cell in cells.items()}
    painter.fillPath(bars, _faint(color))


def _draw_curve(painter: QPainter, row: TimelineRow, ruler: Ruler, color: QColor) -> None:
    """A joint's curve fills the row's height. An amount or an opacity goes from 0 to 1."""
    cells = {time_s: next(iter(one.values())) for time_s, one in row.keys.items()}
    values = [cell.value for cell in cells.values()]
    if not any(before != after for before, after in pairwise(values)):
        return
    low, high = (min(values), max(values)) if row.kind == "joint" else (0, 1)
    first_x, last_x = max(ruler.x_of(min(cells)), 0), min(ruler.x_of(max(cells)), ruler.width())
    curve, floor_y = track_curve(cells), ROW_PX / 2 - 3
    xs = [*np.arange(first_x, last_x, _CURVE_STEP_PX).tolist(), last_x + 0.01]
    line = [QPointF(x, floor_y * (1 - 2 * (curve.at(ruler.time_at(x))[0] - low) / (high - low))) for x in xs]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_faint(color))
    painter.drawPolygon(QPolygonF([QPointF(first_x, floor_y), *line, QPointF(last_x, floor_y)]))
    painter.setPen(QPen(color, 1.2))
    painter.drawPolyline(QPolygonF(line))


def _faint(color: QColor) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), 44)


def _shape(ease: Ease) -> QPainterPath:
    shape, size = QPainterPath(), KEY_PX
    if ease == "through":
        shape.addEllipse(QPointF(), 0.82 * size, 0.82 * size)
        return shape
    corners = {
        "smooth": [(-1, 0), (0, -1), (1, 0), (0, 1)],
        "linear": [(-0.75, -0.9), (0.9, 0), (-0.75, 0.9)],
        "hold": [(-0.72, -0.72), (0.72, -0.72), (0.72, 0.72), (-0.72, 0.72)],
    }
    shape.addPolygon(QPolygonF([QPointF(x, y) * size for x, y in corners[ease]]))
    shape.closeSubpath()
    return shape
