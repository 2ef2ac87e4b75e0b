"""The lanes show a timeline's keys, to be selected and dragged. Nothing changes until a drag ends."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from ...core.session import Session
from ...core.timelines.sheet import KeyPlace, ease_of, length_of
from ...viewer.qt import inking
from ...viewer.qt.guarding import guarded
from ..widgets.basics import plain_tip
from .drawing import EASE_TITLES, KEY_PX, color_of, draw_grid, draw_key, draw_row
from .key_commands import key_commands, key_menu
from .presets import preset_in
from .rows import ROW_PX, TimelineRow
from .ruler import Ruler

_ADDS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_COPIES = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


@dataclass
class _Press:
    at: QPointF
    spots: list[KeyPlace]  # of the key under it, if there is one
    now: QPointF | None = None  # once it has become a drag
    copies: bool = False


@guarded
class Lanes(QWidget):
    def __init__(self, session: Session, ruler: Ruler) -> None:
        super().__init__()
        self._playback, self._animating, self._ruler = session.playback, session.animating, ruler
        self.setAccessibleName("Keys")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.rows: list[TimelineRow] = []
        self._picture: QPixmap | None = None  # of all but the playhead, which moves with every frame
        self._press: _Press | None = None
        self._drop_s: float | None = None
        self._playhead_x = 0
        ruler.axis_changed.connect(self.redraw)
        session.animating.selection_changed.connect(self.redraw)

    def show_rows(self, rows: list[TimelineRow]) -> None:
        self.rows, self._press = rows, None
        self.setFixedHeight(ROW_PX * len(rows) + 1)
        self.redraw()

    def position_of(self, row: int, time_s: float) -> QPointF:
        return QPointF(self._ruler.x_of(time_s), ROW_PX * (row + 0.5))

    def redraw(self) -> None:
        self._picture = None
        self.update()

    def follow_playhead(self) -> None:
        before_x, self._playhead_x = self._playhead_x, round(self._ruler.x_of(self._playback.playhead_s))
        for x in {before_x, self._playhead_x} if before_x != self._playhead_x else ():
            self.update(QRect(x - 3, 0, 6, self.height()))

    def paintEvent(self, event: QPaintEvent, /) -> None:
        if self._picture is None or self._picture.size() != self.size() * self.devicePixelRatioF():
            self._picture = self._draw_rows()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            accent, x = self.palette().highlight().color(), self._ruler.x_of(self._playback.playhead_s)
            self._playhead_x = round(x)
            painter.setPen(QPen(accent, 2))
            painter.drawLine(QPointF(x, 0), QPointF(x, self.height()))
            if (press := self._press) and press.now is not None and press.spots:
                self._draw_dragged(painter, press)
            elif press and press.now is not None:
                painter.setPen(QPen(accent, 1))
                painter.setBrush(QColor(accent.red(), accent.green(), accent.blue(), 30))
                painter.drawRect(QRectF(press.at, press.now))
            if self._drop_s is not None:
                self._draw_time(painter, 0, self._drop_s, f"{self._drop_s:g} s")
                painter.translate(0, ROW_PX / 2)
                draw_key(painter, self._ruler.x_of(self._drop_s), "smooth", accent, self.palette(), True)

    def mousePressEvent(self, event: QMouseEvent, /) -> None:
        spots, selection = self._spots_at(event.position()), self._animating.selection
        if event.button() == Qt.MouseButton.LeftButton:
            self._press = _Press(event.position(), spots)
        if spots and not (event.modifiers() & _ADDS or selection.issuperset(spots)):
            self._animating.select(spots)

    def mouseMoveEvent(self, event: QMouseEvent, /) -> None:
        if not ((press := self._press) and event.buttons()):
            is_on_key = self._spots_at(event.position())
            self.setCursor(Qt.CursorShape.SizeHorCursor if is_on_key else Qt.CursorShape.ArrowCursor)
            return
        if press.now is None and (event.position() - press.at).manhattanLength() < QApplication.startDragDistance() / 2:
            return
        self._animating.select(self._animating.selection.union(press.spots))
        press.now, press.copies = event.position(), bool(event.modifiers() & _COPIES)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent, /) -> None:
        if event.button() != Qt.MouseButton.LeftButton or (press := self._press) is None:
            return
        self._press, animating = None, self._animating
        kept = animating.selection if event.modifiers() & _ADDS else frozenset()
        self.update()
        if press.now is not None and press.spots:
            animating.keys.move(self._shift_of(press), copies=press.copies)
        elif press.now is not None:
            animating.select(kept.union(self._spots_in(QRectF(press.at, press.now).normalized())))
        elif kept and press.spots:
            animating.select(kept.difference(press.spots) if kept.issuperset(press.spots) else kept.union(press.spots))
        else:
            animating.select(press.spots)
            self._go_to(press.spots[0].time_s if press.spots else self._time_at(press.at.x()))

    def mouseDoubleClickEvent(self, event: QMouseEvent, /) -> None:
        """The first click has put the playhead there."""
        row = self._row_at(event.position().y())
        if row and event.button() == Qt.MouseButton.LeftButton and not self._spots_at(event.position()):
            self._animating.recorder.key(row.track)

    def contextMenuEvent(self, event: QContextMenuEvent, /) -> None:
        if not self._spots_at(QPointF(event.pos())) and event.reason() == QContextMenuEvent.Reason.Mouse:
            self._go_to(self._time_at(event.pos().x()))  # where Paste will put keys
        key_menu(self._animating, self).popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if event.key() == Qt.Key.Key_Escape:
            self._animating.select(self._animating.selection if self._press else ())
            self._press = None
            self.update()
        elif steps and self._animating.selection:
            self._animating.keys.move(steps * self._ruler.grid_s)
        elif steps:
            self._playback.step(steps)
        elif command := next((one for one in key_commands(self._animating) if one.is_called_by(event)), None):
            command.run()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent, /) -> None:
        if event.modifiers() & _ADDS or event.angleDelta().x():
            self._ruler.wheelEvent(event)
        else:
            event.ignore()  # so that the rows scroll

    def dragEnterEvent(self, event: QDragMoveEvent, /) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent, /) -> None:
        event.setAccepted(preset_in(event.mimeData()) is not None)
        self._drop_s = self._time_at(event.position().x()) if event.isAccepted() else None
        self.update()

    def dragLeaveEvent(self, event: QDragLeaveEvent, /) -> None:
        self._drop_s = None
        self.update()

    def dropEvent(self, event: QDropEvent, /) -> None:
        self._drop_s = None
        self._go_to(self._time_at(event.position().x()))
        self._animating.recorder.record(preset_in(event.mimeData()), moves_on=False)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self.redraw()
        elif event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            if event.matches(QKeySequence.StandardKey.Cancel) and (self._press or self._animating.selection):
                event.accept()
        elif isinstance(event, QHelpEvent) and (spots := self._spots_at(QPointF(event.pos()))):
            ease = ease_of(self._animating.sheet[spot] for spot in spots)
            QToolTip.showText(event.globalPos(), plain_tip(f"{spots[0].time_s:g} s. {EASE_TITLES[ease][1]}"), self)
            return True
        return super().event(event)

    def _go_to(self, time_s: float) -> None:
        self._playback.playing = False
        self._playback.seek(time_s)

    def _time_at(self, x: float) -> float:
        return self._ruler.snapped(self._ruler.time_at(x), (spot.time_s for spot in self._animating.sheet))

    def _row_at(self, y: float) -> TimelineRow | None:
        return self.rows[int(y // ROW_PX)] if 0 <= y < ROW_PX * len(self.rows) else None

    def _spots_at(self, position: QPointF) -> list[KeyPlace]:
        row, x_of = self._row_at(position.y()), self._ruler.x_of
        time_s = min(row.keys if row else (), key=lambda one: abs(x_of(one) - position.x()), default=None)
        if row is None or time_s is None or abs(x_of(time_s) - position.x()) > KEY_PX + 2:
            return []
        return [KeyPlace(time_s, track) for track in row.keys[time_s]]

    def _spots_in(self, area: QRectF) -> list[KeyPlace]:
        area = area.adjusted(-KEY_PX, -KEY_PX, KEY_PX, KEY_PX)
        return [
            KeyPlace(time_s, track)
            for number, row in enumerate(self.rows)
            for time_s, cells in row.keys.items()
            if area.contains(self.position_of(number, time_s))
            for track in cells
        ]

    def _shift_of(self, press: _Press) -> float:
        """The key that is held lands on a round time, or on that of a key which stays."""
        assert press.now is not None
        ruler, animating, held_s = self._ruler, self._animating, press.spots[0].time_s
        wanted_s = held_s + ruler.time_at(press.now.x()) - ruler.time_at(press.at.x())
        staying_s = (spot.time_s for spot in animating.sheet if spot not in animating.selection)
        return max(ruler.snapped(wanted_s, [held_s, *staying_s]) - held_s, -animating.keys.start_s)

    def _draw_rows(self) -> QPixmap:
        picture = QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            draw_grid(painter, QRectF(self.rect()), self._ruler, length_of(self._animating.sheet), self.palette())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, ROW_PX / 2 + 0.5)
            for row in self.rows:
                draw_row(painter, row, self._ruler, self._animating.selection, self.palette())
                painter.translate(0, ROW_PX)
        return picture

    def _draw_dragged(self, painter: QPainter, press: _Press) -> None:
        shift_s, palette = self._shift_of(press), self.palette()
        for number, row in enumerate(self.rows):
            painter.save()
            painter.translate(0, self.position_of(number, 0).y() + 0.5)
            for time_s, cells in row.keys.items():
                if any(KeyPlace(time_s, track) in self._animating.selection for track in cells):
                    draw_key(
                        painter,
                        self._ruler.x_of(time_s + shift_s),
                        ease_of(cells.values()),
                        color_of(row, palette),
                        palette,
                        True,
                    )
            painter.restore()
        time_s = round(press.spots[0].time_s + shift_s, 3)
        self._draw_time(painter, int(press.at.y() // ROW_PX), time_s, f"{'Copy to ' * press.copies}{time_s:g} s")

    def _draw_time(self, painter: QPainter, row: int, time_s: float, text: str) -> None:
        beside = QPointF(
            painter.fontMetrics().horizontalAdvance(text) / 2 + 22, painter.fontMetrics().height() / 2 + 12
        )
        inking.tag(painter, self.position_of(row, time_s) + beside, text, inking.ACCENT)
