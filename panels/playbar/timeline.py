"""The open timeline shows its ruler, a header and a lane for each row, and under them what the selection needs."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from ...core.session import Session
from ...core.timelines.sheet import length_of
from ..widgets.basics import ElidedLabel, icon_button, plain_tip, scroll_area
from ..widgets.fields import named
from ..widgets.icons import icon
from .drawing import color_of
from .inspector import Inspector
from .lanes import Lanes
from .presets import PresetShelf
from .rows import ROW_PX, TimelineRow, rows_of
from .ruler import Ruler

_HEADER_PX = 190
_FEWEST_ROWS = 2
_MOST_OF_THE_WINDOW = 0.28  # that the rows ask for; the user can give them more
_KEY_TIPS = {"pose": "Key the pose here", "camera": "Key the view here (Shift+K)"}
_ICONS = {"camera": "video-outline", "explode": "arrow-expand-all", "part": "opacity"}


class TimelinePanel(QWidget):
    rows_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._animating, self._playback = session, session.animating, session.playback
        self.name = named(QLineEdit(), "Name of the animation")
        self.name.editingFinished.connect(self._rename)
        self.name.returnPressed.connect(lambda: self.window().setFocus())
        self.ruler = Ruler()
        self.ruler.moved.connect(self._scrub)
        self.lanes = Lanes(session, self.ruler)
        self.fold = icon_button("chevron-right", "Show a row for each joint", self._show_rows, 16)
        self.fold.setCheckable(True)
        self.fold.setProperty("role", "fold")
        self.follow = icon_button("eye-outline", "Look through the camera's keys", self._toggle_camera, 16)
        self.follow.setCheckable(True)
        self.follow.setChecked(True)
        self.presets, self.inspector = PresetShelf(session), Inspector(session)
        self.hint = ElidedLabel(role="muted")
        self._refusal = ""
        self._shown_id: str | None = None
        self._headers: dict[tuple[str, str], QWidget] = {}
        self._lay_out()
        self._animating.changed.connect(self._follow_timeline)
        self._animating.selection_changed.connect(self.inspector.refresh)
        self._animating.camera_followed.connect(lambda: self.follow.setChecked(self._animating.follows_camera))
        self._animating.refused.connect(self._refuse)
        session.drivers_changed.connect(self._follow_timeline)
        session.pose_changed.connect(self._show_hint)
        session.length_unit_changed.connect(self._show_hint)
        self._playback.changed.connect(self._follow_playhead)

    @property
    def more_wanted_px(self) -> int:
        """The rows would like this much more than the least height."""
        most_px = int(_MOST_OF_THE_WINDOW * self.window().height() / ROW_PX) * ROW_PX + 1
        return max(0, min(self._scroller.maximumHeight(), most_px) - self._scroller.minimumHeight())

    def _lay_out(self) -> None:
        self._header_column = QVBoxLayout()
        self._header_column.setSpacing(0)
        self._header_column.setContentsMargins(0, 1, 0, 0)
        content = QWidget()
        beside = QHBoxLayout(content)
        beside.setContentsMargins(0, 0, 0, 0)
        beside.setSpacing(0)
        beside.addLayout(self._header_column)
        beside.addWidget(self.lanes, 1)
        self._scroller = scroll_area(content)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.name.setFixedWidth(_HEADER_PX - 10)
        footer = QHBoxLayout()
        footer.setContentsMargins(0, 4, 0, 0)
        footer.setSpacing(14)
        for widget in (self.presets, self.hint, self.inspector):
            footer.addWidget(widget, int(widget is self.hint))
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.hint.setMinimumWidth(160)
        for widget in (self.presets, self.hint, self.inspector):  # so that nothing shifts as they come and go
            widget.setFixedHeight(self.inspector.sizeHint().height())
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 0, 8, 4)
        grid.setSpacing(0)
        grid.setColumnMinimumWidth(0, _HEADER_PX)
        grid.setColumnStretch(1, 1)
        grid.addWidget(self.name, 0, 0, Qt.AlignmentFlag.AlignLeft)
        grid.addWidget(self.ruler, 0, 1)
        grid.addWidget(self._scroller, 1, 0, 1, 2)
        grid.addLayout(footer, 2, 0, 1, 2)
        grid.setRowStretch(1, 1)

    def _follow_timeline(self) -> None:
        entry, was_id = self._animating.entry, self._shown_id
        self._shown_id, self._refusal = entry and entry.id, ""
        if entry is None:
            return
        if entry.id != was_id or not self.name.isModified():  # what the user is typing stays
            self.name.setText(entry.label or entry.id)
            self.name.setCursorPosition(0)
        self.ruler.make_room(self._needed_s, afresh=entry.id != was_id)
        if entry.id != was_id:
            self.rows_changed.emit()
        self.presets.refresh()
        self.inspector.refresh()
        self._show_rows()
        self._follow_playhead()

    @property
    def _needed_s(self) -> float:
        """There is room for the next pose, and at first for a few."""
        length_s = length_of(self._animating.sheet)
        return max(length_s + self._animating.recorder.pace_s, self._playback.playhead_s, 0 if length_s else 8)

    def _show_rows(self) -> None:
        rows = rows_of(self._session, self.fold.isChecked())
        self.fold.setIcon(icon("chevron-down" if self.fold.isChecked() else "chevron-right"))
        names = [(row.kind, row.track.name if row.track else "") for row in rows]
        if names != list(self._headers):
            former, self._headers = self._headers, dict(zip(names, map(self._header, rows), strict=True))
            for header in former.values():
                if header.isAncestorOf(self.fold):  # a model with no joints has no row for it
                    self.fold.setParent(None)
                self._header_column.removeWidget(header)
                header.hide()
                header.deleteLater()
            for header in self._headers.values():
                self._header_column.addWidget(header)
            self._scroller.setMinimumHeight(min(len(rows), _FEWEST_ROWS) * ROW_PX + 1)
            self._scroller.setMaximumHeight(len(rows) * ROW_PX + 1)
            self.rows_changed.emit()
        self.lanes.show_rows(rows)

    def _header(self, row: TimelineRow) -> QWidget:
        header, title = QWidget(), ElidedLabel(row.title, "" if row.kind == "joint" else "name")
        header.setFixedSize(_HEADER_PX, ROW_PX)
        title.setToolTip(plain_tip(row.title))
        line = QHBoxLayout(header)
        line.setContentsMargins(34 if row.kind == "joint" else 0, 0, 6, 0)
        line.setSpacing(3)
        if row.kind != "joint":
            line.addWidget(self.fold if row.kind == "pose" else self._emblem(row))
        line.addWidget(title, 1)
        if row.kind == "camera":
            line.addWidget(self.follow)
        tip = _KEY_TIPS.get(row.kind, f"Key {row.title} here")
        line.addWidget(icon_button("rhombus-outline", tip, lambda: self._animating.recorder.key(row.track), 15))
        return header

    def _follow_playhead(self) -> None:
        if self._animating.entry is None:
            return
        time_s = self._playback.playhead_s
        if time_s > self.ruler.high:
            self.ruler.make_room(self._needed_s)
        if time_s != self.ruler.shown:
            self.ruler.keep_in_view(time_s)
        self.ruler.show_value(time_s)
        self.lanes.follow_playhead()
        self._show_hint()

    def _show_hint(self) -> None:
        if self._animating.entry is None:
            return
        fault, playback = self._animating.fault, self._playback
        if problem := self._refusal or (fault.with_remedy if fault else ""):
            text = self._session.length_unit.say(problem)
        elif playback.gives_way:
            text = f"This pose is not recorded yet. Press K to key it at {round(playback.playhead_s, 3):g} s."
        elif not (self._session.document and self._session.document.dofs):
            text = "Move the playhead, turn the view, and press Shift + K to key the camera."
        elif playback.clip:
            text = "Space plays. Drag a key to retime it, or click it for its time and ease."
        else:
            text = f"Pose the model, and press K to key it at {round(playback.playhead_s, 3):g} s."
        if text != self.hint.text():
            self.hint.setText(text)
            self.hint.setToolTip(plain_tip(text))
            self.hint.setProperty("role", "error" if problem else "warning" if playback.gives_way else "muted")
            self.hint.style().polish(self.hint)

    def _refuse(self, why: str) -> None:
        self._refusal = why
        self._show_hint()

    def _scrub(self, time_s: float) -> None:
        """Only the mouse snaps, since a key press may move by less than the grid."""
        keys_s = (spot.time_s for spot in self._animating.sheet)
        self._playback.playing = False
        self._playback.seek(self.ruler.snapped(time_s, keys_s) if self.ruler.isSliderDown() else time_s)

    def _rename(self) -> None:
        self.name.setModified(False)
        self._animating.rename(self.name.text())
        self._follow_timeline()

    def _toggle_camera(self) -> None:
        self._animating.follow_camera(self.follow.isChecked())

    def _emblem(self, row: TimelineRow) -> QLabel:
        emblem = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        picture = icon(_ICONS[row.kind], color_of(row, self.palette()).name())
        emblem.setPixmap(picture.pixmap(QSize(16, 16), self.devicePixelRatioF()))
        emblem.setFixedWidth(self.fold.sizeHint().width())
        return emblem
