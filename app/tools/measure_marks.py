"""A measurement shows in the view as its picks, a line for a distance, and a card that can be dragged aside."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from ...core.model.geometry import Floats
from ...core.session import Session
from ...core.session.measuring.measurements import Measurement, Measurements, Readout
from ...viewer.qt import inking
from ...viewer.qt.tool import Tool
from ..layout.view_pane import ViewPane
from .picker import Picker

_PAD_PX, _GAP_PX, _CROSS_PX, _WIDEST_TITLE_PX = 8, 16, 18, 280
_COST_A_PIXEL = 35  # of the way to a card, against a square pixel of the model that it hides
_MOST_TRIANGLES = 300_000  # past which boxes stand in for the model's outline


class Marks(Tool):
    """The newest card shows every number, and so does the one under the cursor. The others show their first."""

    is_in_snapshots = True

    def __init__(self, session: Session, pane: ViewPane, measurements: Measurements, picker: Picker) -> None:
        self._session, self._pane, self._measurements, self._picker = session, pane, measurements, picker
        self.cards: dict[Measurement, QRectF] = {}  # as last painted
        self._offsets: dict[tuple, QPointF] = {}  # by picks: from the spot to the card's top left corner
        self._spots: dict[Measurement, QPointF | None] = {}
        self._hot: Measurement | None = None
        self._last_at = QPointF()

    def card_at(self, position: QPointF) -> Measurement | None:
        cards = [one for one in self._in_order() if one in self.cards and self.cards[one].contains(position)]
        return cards[-1] if cards else None

    def cross_of(self, measurement: Measurement) -> QRectF:
        return QRectF(self.cards[measurement].topRight() + QPointF(-_CROSS_PX - 3, 4), QSizeF(_CROSS_PX, _CROSS_PX))

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        self._hot = None if position is None else self.card_at(position)
        if position is None or self._hot is None:
            return None
        is_on_cross = self.cross_of(self._hot).contains(position)
        return Qt.CursorShape.PointingHandCursor if is_on_cross else Qt.CursorShape.SizeAllCursor

    def click(self, position: QPointF) -> bool:
        if (one := self.card_at(position)) and self.cross_of(one).contains(position):
            self._measurements.remove(one)
        return one is not None

    def grab(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> bool:
        self._hot, self._last_at = self.card_at(position), position
        if self._hot and (spot := self._spots.get(self._hot)) is not None:  # the view's edge may be holding it back
            self._offsets[self._hot.picks] = self.cards[self._hot].topLeft() - spot
        return self._hot is not None

    def drag(self, position: QPointF) -> None:
        if self._hot and self._hot.picks in self._offsets:
            self._offsets[self._hot.picks] += position - self._last_at
            self._last_at = position
            self._pane.view.show_tool(self)

    def paint(self, painter: QPainter) -> None:
        self._picker.paint(painter)
        shown, unit = self._pane.view.scene.shown, self._session.length_unit.name
        results = {
            one: self._measurements.result(one) for one in self._in_order() if shown[[p.leaf for p in one.picks]].all()
        }
        spots = self._spots = {one: self._paint_lines(painter, result) for one, result in results.items()}
        self._offsets = {
            one.picks: self._offsets[one.picks] for one in self._measurements.all if one.picks in self._offsets
        }
        self.cards = {}
        for one, result in results.items():
            if (spot := spots[one]) is not None:
                self._paint_card(painter, one, result, spot, unit)

    def _in_order(self) -> list[Measurement]:
        return sorted(self._measurements.all, key=lambda one: one is self._hot)

    def _paint_lines(self, painter: QPainter, result: Readout) -> QPointF | None:
        """Return the spot that the card belongs to, if that is in the view."""
        shifts = np.array([self._picker.drawn_shift(figure.pick) for figure in result.figures])
        spots = np.array([figure.spot for figure in result.figures]) + shifts
        span = result.span or result.least
        ends = span.ends + shifts if span else spots
        if result.span:
            for leader in zip(spots, ends, strict=True):
                self._line(painter, np.array(leader), inking.ACCENT, 1, dashed=True)
        if result.span and result.least and abs(result.span.length_mm - result.least.length_mm) > 1e-4:
            self._line(painter, result.least.ends + shifts, inking.WARM, 1.5)
        if len(ends) == 2:
            self._line(painter, ends, inking.ACCENT, 2 if span else 1, dashed=not span)
        at = QPointF(*self._picker.pixels(ends.mean(axis=0)))
        return at if QRectF(self._pane.view.rect()).contains(at) and np.isfinite(at.x()) else None

    def _line(self, painter: QPainter, ends: Floats, color: str, width: float, dashed: bool = False) -> None:
        if np.isfinite(pixels := self._picker.pixels(ends)).all():
            points = [QPointF(*row) for row in pixels.tolist()]
            inking.line(painter, points, color, width, dashed)
            for point in () if dashed else points:
                inking.dot(painter, point, color, 3.5)

    def _paint_card(self, painter: QPainter, one: Measurement, result: Readout, spot: QPointF, unit: str) -> None:
        palette, plain, bold = self._pane.palette(), self._pane.font(), QFont(self._pane.font())
        bold.setBold(True)
        is_full = one is self._hot or one is self._measurements.all[-1]
        is_point = len(one.picks) == 1 and one.picks[0].is_point
        readings = result.readings if is_full or is_point else result.readings[:1]
        rows = [(reading.name, reading.text(unit)) for reading in readings]
        metrics, wide = QFontMetricsF(plain), QFontMetricsF(bold).horizontalAdvance
        titles = [metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST_TITLE_PX) for text in result.subjects]
        titles = titles if is_full else []
        width = max([wide(name) + _GAP_PX + wide(value) for name, value in rows] or [0])
        width = max([width, *(metrics.horizontalAdvance(title) + _CROSS_PX for title in titles)])
        height = metrics.height() + 2
        card = self.cards[one] = self._placed(one, spot, QSizeF(width + 2 * _PAD_PX, height * len(rows + titles) + 8))

        painter.setPen(QPen(QColor(inking.ACCENT), 1.2))
        painter.drawLine(spot, _clamped(spot, card))
        painter.setPen(QPen(inking.WARM if one is self._measurements.open else inking.ACCENT))
        painter.setBrush(palette.base())
        painter.drawRoundedRect(card, 6, 6)
        line = QRectF(card.left() + _PAD_PX, card.top() + 4, width, height)
        left, right = (
            side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
        )
        painter.setFont(plain)
        painter.setPen(palette.placeholderText().color())
        painter.drawText(self.cross_of(one), Qt.AlignmentFlag.AlignCenter, "×" if is_full else "")
        for title in titles:
            painter.drawText(line, left, title)
            line.translate(0, height)
        painter.setPen(palette.text().color())
        for index, (name, value) in enumerate(rows):
            painter.setFont(bold if index == 0 and not is_point else plain)
            painter.drawText(line, left, name)
            painter.drawText(line, right, value)
            line.translate(0, height)

    def _placed(self, one: Measurement, spot: QPointF, size: QSizeF) -> QRectF:
        """A card keeps its offset from its spot, but stays in the view and below the tools' strips."""
        view = self._pane.view
        top = strips.sizeHint().height() if (strips := view.layout()) else 4
        room = QRectF(view.rect()).adjusted(4, top, -4 - size.width(), -4 - size.height())
        if one.picks not in self._offsets:
            self._offsets[one.picks] = self._clearest(room, spot, size) - spot
        return QRectF(_clamped(spot + self._offsets[one.picks], room), size)

    def _clearest(self, room: QRectF, spot: QPointF, size: QSizeF) -> QPointF:
        """Return the corner for a card that is near its spot, and hides least of the model and of the other cards."""
        scene, extent = self._pane.view.scene, np.array([size.width(), size.height()])
        across, down = np.linspace(room.left(), room.right(), 16), np.linspace(room.top(), room.bottom(), 16)
        corners = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)

        def covered(low: Floats, high: Floats) -> Floats:
            return (np.minimum(corners + extent, high) - np.maximum(corners, low)).clip(0).prod(axis=1)

        is_small = scene.assembly.triangle_count < _MOST_TRIANGLES
        outline = np.nan_to_num(self._picker.pixels(np.vstack([*scene.points()]) if is_small else scene.leaf_boxes))
        at, outline = np.array([spot.x(), spot.y()]), outline.reshape(-1, 2)
        costs = covered(outline.min(axis=0), outline.max(axis=0)) + 20 * covered(at - 30, at + 30)
        costs += _COST_A_PIXEL * np.linalg.norm(np.clip(at, corners, corners + extent) - at, axis=1)
        for other in (*self.cards.values(), QRectF(self._pane.view.cube.geometry())):
            costs += 8 * covered(
                np.array([other.left(), other.top()]) - 4, np.array([other.right(), other.bottom()]) + 4
            )
        return QPointF(*corners[costs.argmin()])


def _clamped(at: QPointF, room: QRectF) -> QPointF:
    return QPointF(max(room.left(), min(at.x(), room.right())), max(room.top(), min(at.y(), room.bottom())))
