"""How measurements look in the view: their picks, a line for a distance, and a card that can be dragged aside."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen

from ...core.geometry import Floats, corners
from ...core.measuring.measurements import Measurement, Measurements, Result
from ...viewer.qt import inking
from ...viewer.qt.tool import Tool
from .. import settings
from ..stage import Stage
from .picker import Picker

_PAD_PX, _GAP_PX, _CROSS_PX, _WIDEST_TITLE_PX = 8, 16, 18, 230
_PLACES = [(x, y) for far in (1, 3, 6) for x in (far, -far) for y in (-far, far)]  # in steps of `_STEP_PX`
_STEP_PX = 30
_TOP_PX = 52  # below the first strip


class Marks(Tool):
    """The newest card shows every number, and so does the one under the cursor. The others show their first."""

    def __init__(self, stage: Stage, measurements: Measurements, picker: Picker) -> None:
        self._stage, self._measurements, self._picker = stage, measurements, picker
        self.cards: dict[Measurement, QRectF] = {}  # as last painted
        self._offsets: dict[tuple, QPointF] = {}  # by picks: from the spot to the card's top left corner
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
        return self._hot is not None

    def drag(self, position: QPointF) -> None:
        if self._hot and self._hot.picks in self._offsets:
            self._offsets[self._hot.picks] += position - self._last_at
            self._last_at = position
            self._stage.view.show_tool(self)

    def paint(self, painter: QPainter) -> None:
        self._picker.paint(painter)
        shown, unit = self._stage.view.scene.shown, settings.UNIT.get()
        results = {
            one: self._measurements.result(one) for one in self._in_order() if shown[[p.leaf for p in one.picks]].all()
        }
        spots = {one: self._paint_lines(painter, result) for one, result in results.items()}
        self._offsets = {
            one.picks: self._offsets[one.picks] for one in self._measurements.all if one.picks in self._offsets
        }
        self.cards = {}
        for one, result in results.items():
            if (spot := spots[one]) is not None:
                self._paint_card(painter, one, result, spot, unit)

    def _in_order(self) -> list[Measurement]:
        return sorted(self._measurements.all, key=lambda one: one is self._hot)

    def _paint_lines(self, painter: QPainter, result: Result) -> QPointF | None:
        """Return the spot that the card belongs to, if that is in the view."""
        shifts = np.array([self._picker.drawn_shift(figure.pick) for figure in result.figures])
        spots = np.array([figure.spot for figure in result.figures]) + shifts
        span = result.span or result.least
        ends = span.ends + shifts if span else spots
        if result.span:
            for leader in zip(spots, ends, strict=True):
                self._line(painter, np.array(leader), inking.ACCENT, 1, dashed=True)
        if (
            result.span
            and result.least
            and not np.isclose(*(one.readings[0].value or 0 for one in (result.span, result.least)))
        ):
            self._line(painter, result.least.ends + shifts, inking.WARM, 1.5)
        if len(ends) == 2:
            self._line(painter, ends, inking.ACCENT, 2 if span else 1, dashed=not span)
        at = QPointF(*self._picker.pixels(ends.mean(axis=0)))
        return at if QRectF(self._stage.view.rect()).contains(at) and np.isfinite(at.x()) else None

    def _line(self, painter: QPainter, ends: Floats, color: str, width: float, dashed: bool = False) -> None:
        if np.isfinite(pixels := self._picker.pixels(ends)).all():
            points = [QPointF(*row) for row in pixels.tolist()]
            inking.line(painter, points, color, width, dashed)
            for point in () if dashed else points:
                inking.dot(painter, point, color, 3.5)

    def _paint_card(self, painter: QPainter, one: Measurement, result: Result, spot: QPointF, unit: str) -> None:
        palette, plain, bold = self._stage.palette(), self._stage.font(), QFont(self._stage.font())
        bold.setBold(True)
        is_full = one is self._hot or one is self._measurements.all[-1]
        is_point = len(one.picks) == 1 and one.picks[0].is_point
        readings = result.readings if is_full or is_point else result.readings[:1]
        rows = [(reading.name, reading.text(unit)) for reading in readings]
        metrics, wide = QFontMetricsF(plain), QFontMetricsF(bold).horizontalAdvance
        title = metrics.elidedText(result.title, Qt.TextElideMode.ElideMiddle, _WIDEST_TITLE_PX) if is_full else ""
        width = max([wide(name) + _GAP_PX + wide(value) for name, value in rows] or [0])
        width = max(width, metrics.horizontalAdvance(title) + _CROSS_PX) if title else width - _GAP_PX / 2
        height = metrics.height() + 2
        card = self.cards[one] = self._placed(
            one, spot, QSizeF(width + 2 * _PAD_PX, height * (len(rows) + is_full) + 8)
        )

        nearest = QPointF(min(max(spot.x(), card.left()), card.right()), min(max(spot.y(), card.top()), card.bottom()))
        inking.line(painter, [spot, nearest], inking.ACCENT, 1)
        painter.setPen(QPen(inking.WARM if one is self._measurements.open else inking.ACCENT))
        painter.setBrush(palette.base())
        painter.drawRoundedRect(card, 6, 6)
        line = QRectF(card.left() + _PAD_PX, card.top() + 4, width, height)
        left, right = (
            side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
        )
        painter.setFont(plain)
        if is_full:
            painter.setPen(palette.placeholderText().color())
            painter.drawText(line, left, title)
            painter.drawText(self.cross_of(one), Qt.AlignmentFlag.AlignCenter, "×")
            line.translate(0, height)
        painter.setPen(palette.text().color())
        for index, (name, value) in enumerate(rows):
            painter.setFont(bold if index == 0 and not is_point else plain)
            painter.drawText(line, left, name)
            painter.drawText(line, right, value)
            line.translate(0, height)

    def _placed(self, one: Measurement, spot: QPointF, size: QSizeF) -> QRectF:
        """A new card goes where it hides least of the model and of the other cards. Then it keeps its offset."""
        view = self._stage.view
        room = QRectF(view.rect()).adjusted(4, _TOP_PX, -4, -4)

        def inside(corner: QPointF) -> QRectF:
            x = max(room.left(), min(corner.x(), room.right() - size.width()))
            return QRectF(QPointF(x, max(room.top(), min(corner.y(), room.bottom() - size.height()))), size)

        def cost(card: QRectF) -> float:
            middle = np.array(card.center().toTuple()) - np.array(spot.toTuple())
            covered = [(card & other).size() for other in (*self.cards.values(), QRectF(view.cube.geometry()))]
            hidden = (card & model).size()
            return (
                8 * sum(s.width() * s.height() for s in covered)
                + hidden.width() * hidden.height()
                + 40 * float(np.hypot(*middle))
            )

        if one.picks not in self._offsets:
            outline = np.nan_to_num(self._picker.pixels(corners(view.scene.box)))
            model = QRectF(QPointF(*outline.min(axis=0)), QPointF(*outline.max(axis=0)))
            tries = [
                spot + QPointF(x * _STEP_PX - (x < 0) * size.width(), y * _STEP_PX - (y < 0) * size.height())
                for x, y in _PLACES
            ]
            self._offsets[one.picks] = min(map(inside, tries), key=cost).topLeft() - spot
        return inside(spot + self._offsets[one.picks])
