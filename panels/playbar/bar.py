"""The bar under the view plays and scrubs clips."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QMenu,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...base.wording import figure
from ...core.session import Session
from ...core.session.playback import FRAMES_A_SECOND
from ...core.timelines.sheet import length_of
from ..widgets.basics import ElidedLabel, icon_button, plain_label, plain_tip
from ..widgets.icons import icon
from ..widgets.number_field import NumberField
from ..widgets.scrubber import Scrubber
from .timeline import TimelinePanel

_SPEEDS = (0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0)
_TICK_MS = 16
_CLIPS_PX = (140, 300)  # between these, the list is as wide as its longest name
_WHY_APART = (
    "This clip turns parts about fixed points in the world, and the sliders have moved those parts."
    " On top of that pose they may leave their joints. Move a slider to see the pose again."
)


class Playbar(QFrame):
    height_wanted = Signal(int)  # for the timeline's rows

    def __init__(self, session: Session, export_video: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._playback = playback = session.playback
        self.clips = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.clips.setMinimumWidth(_CLIPS_PX[0])
        self.clips.setMaximumWidth(_CLIPS_PX[1])
        self.clips.activated.connect(self._choose)
        self.play = icon_button("play", "Play or pause (Space)", playback.toggle, 22)
        self.play.setObjectName("play")
        self.scrubber = Scrubber(1 / FRAMES_A_SECOND)
        self.timeline = TimelinePanel(session)
        for scrubber in (self.scrubber, self.timeline.ruler):
            scrubber.band_clicked.connect(lambda band: session.checks.reveal(band.issue, band.span_s))
        self.scrubber.moved.connect(self._scrub)
        self.time = NumberField(" s", 2, 1 / FRAMES_A_SECOND)
        self.time.setFixedWidth(self.fontMetrics().horizontalAdvance("888.88 s") + 14)
        self.time.entered.connect(self._scrub)
        self.duration = plain_label(role="muted")
        self.speed = QComboBox()
        self.speed.addItems([f"{speed:g}×" for speed in _SPEEDS])
        self.speed.activated.connect(lambda index: playback.set_speed(_SPEEDS[index]))
        self.loop = icon_button("repeat", "Loop (L)", lambda: session.animating.set_loop(not playback.loop))
        self.loop.setCheckable(True)
        for widget, name in ((self.clips, "Clip"), (self.scrubber, "Time"), (self.time, "Time"), (self.speed, "Speed")):
            widget.setAccessibleName(name)
        self._transport = [
            icon_button("skip-previous", "Go to the start (Home)", playback.go_to_start),
            icon_button("chevron-left", "One frame back (,)", lambda: playback.step(-1)),
            self.play,
            icon_button("chevron-right", "One frame on (.)", lambda: playback.step(1)),
            icon_button("skip-next", "Go to the end (End)", playback.go_to_end),
        ]
        self._video = icon_button("movie-open-outline", "Export a video", export_video)
        self._make_timeline_controls()
        self.layering = ElidedLabel(role="muted")
        self.layering.setContentsMargins(10, 0, 6, 0)
        self.on_pose = QCheckBox("On top of the pose")
        self.on_pose.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.on_pose.clicked.connect(session.set_plays_on_pose)
        for widget in (self.layering, self.on_pose):
            widget.setToolTip(plain_tip(_WHY_APART))
            widget.hide()
        self._lay_out()

        self._ticked_s = 0.0
        self._ticker = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        session.document_changed.connect(self._list_clips)
        session.sweeps_changed.connect(self._list_clips)
        session.issues_changed.connect(self._refresh)
        session.checks.bands_changed.connect(self._show_bands)
        session.layering_changed.connect(self._show_layering)
        for show in (self._list_clips, self._show_bands, self._refresh):
            session.length_unit_changed.connect(show)
        playback.changed.connect(self._refresh)
        playback.chosen.connect(self._show_mode)
        self.timeline.rows_changed.connect(self._ask_for_height)
        self._show_mode()

    def offer(self, new: QAction, record: QAction, other_new: QMenu, add: QMenu, change: QMenu) -> None:
        """Take the window's own actions, so that they have the same names, keys and reasons here."""
        self.new.setDefaultAction(new)
        self.record.setDefaultAction(record)
        record.triggered.connect(lambda: self.window().setFocus())  # or a slider would keep Home, End and the arrows
        for button, menu in ((self._other_new, other_new), (self._add, add), (self._change, change)):
            button.setMenu(menu)
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def ask_for_length(self) -> None:
        self.length.setFocus()

    def _make_timeline_controls(self) -> None:
        animating = self._session.animating
        self.new, self.record = _worded("New Animation", "plus"), _worded("Record Pose", "rhombus")
        self.record.setObjectName("record")
        self._other_new = icon_button("chevron-down", "A turntable, an exploded view, or the presets", lambda: None, 14)
        self._add, self._change = _worded("Add ▾", "plus"), _worded("Change ▾", "tune-variant")
        self.edit, self.done = _worded("Edit", "pencil-outline"), _worded("Done", "check")
        for button, tip in ((self.edit, "Open this animation's timeline (A)"), (self.done, "Close the timeline (A)")):
            button.setToolTip(tip)
            button.clicked.connect(self._open_or_close)
        self.length = NumberField(" s", 2, 0.5)
        self.length.setAccessibleName("Length")
        self.length.setToolTip("The animation's length. Type another to stretch it.")
        self.length.setFixedWidth(self.time.width())
        self.length.entered.connect(animating.stretch)
        self._tools = QWidget()
        tools = QHBoxLayout(self._tools)
        tools.setContentsMargins(10, 0, 0, 0)
        tools.setSpacing(3)
        for button in (self.record, self._add, self._change):
            tools.addWidget(button)
        tools.addStretch()

    def _lay_out(self) -> None:
        bar = QWidget()
        line = QHBoxLayout(bar)
        line.setContentsMargins(10, 5, 8, 5)
        line.setSpacing(3)
        for widget in (
            *(self.clips, *self._transport, self.scrubber, self._tools, self.time, self.duration, self.length),
            *(self.speed, self.loop, self._video, self.layering, self.on_pose),
            *(self.edit, self.new, self._other_new, self.done),
        ):
            line.addWidget(widget, int(widget in (self.scrubber, self._tools)))
        self.duration.setContentsMargins(4, 0, 4, 0)
        bar.setFixedHeight(max(line.sizeHint().height(), 42))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(bar)
        column.addWidget(self.timeline)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetMinAndMaxSize)

    def _open_or_close(self) -> None:
        self.window().setFocus()  # which enters whatever was being typed
        self._session.animating.edit_chosen()

    def _ask_for_height(self) -> None:
        def ask() -> None:
            more_px = 0 if self.timeline.isHidden() else self.timeline.more_wanted_px
            self.height_wanted.emit(self.minimumSizeHint().height() + more_px)

        QTimer.singleShot(0, self, ask)

    def _show_mode(self) -> None:
        """An open timeline has a scrubber of its own, which leaves room here for its tools."""
        animating = self._session.animating
        is_open = animating.entry is not None
        if not is_open and self.timeline.isAncestorOf(self.window().focusWidget() or self):
            self.window().setFocus()
        if not (is_open or self.timeline.isHidden()):
            self._ask_for_height()
        hidden = (self.scrubber, self.new, self._other_new)
        shown = (self.timeline, self._tools, self.length, self.done)
        for widget in hidden if is_open else shown:  # first, so that the bar is never wider than either needs
            widget.hide()
        self.edit.setVisible(animating.can_edit and not is_open)
        for widget in shown if is_open else hidden:
            widget.show()
        self.length.show_value(length_of(animating.sheet))
        self._refresh()

    def _list_clips(self) -> None:
        """A timeline that cannot be played yet is listed too, to be opened and mended."""
        self.clips.clear()
        labels = {clip.id: clip.label for clip in self._session.clips.values()}
        labels |= {one.id: one.label or one.id for one in self._session.animating.mech.clips if one.id not in labels}
        for clip_id, label in labels.items():
            self.clips.addItem(self._session.length_unit.say(label), clip_id)
        self.clips.addItem("No clip", None)

    def _choose(self, index: int) -> None:
        clip_id = self.clips.itemData(index)
        if clip_id is None or clip_id in self._session.clips:
            self._playback.choose(self._session.clips.get(clip_id or ""))
        else:
            self._session.animating.open(clip_id)

    def _scrub(self, time_s: float) -> None:
        self._playback.playing = False
        self._playback.seek(time_s)

    def _show_bands(self) -> None:
        for scrubber in (self.scrubber, self.timeline.ruler):
            scrubber.show_bands(self._session.checks.bands, self._session.length_unit)

    def _show_layering(self) -> None:
        is_on_pose = self._session.plays_on_pose
        self.on_pose.setChecked(is_on_pose)
        self.layering.setText("Parts may come apart" if is_on_pose else "Plays from the model as written")
        for widget in (self.layering, self.on_pose):
            widget.setVisible(self._session.would_tear(self._playback.clip))

    def _tick(self) -> None:
        before_s, self._ticked_s = self._ticked_s, time.perf_counter()
        self._playback.advance(self._ticked_s - before_s)

    def _refresh(self) -> None:
        playback, clip = self._playback, self._playback.clip
        if playback.playing != self._ticker.isActive():
            self._ticked_s = time.perf_counter()
            (self._ticker.start if playback.playing else self._ticker.stop)()
        if (wanted := icon("pause" if playback.playing else "play", "white")).cacheKey() != self.play.icon().cacheKey():
            self.play.setIcon(wanted)  # which repaints it, changed or not
        clip_id = clip.id if clip else playback.edited
        self.clips.setCurrentIndex(self.clips.count() - 1 if clip_id is None else self.clips.findData(clip_id))
        for control in (*self._transport, self.time):
            control.setEnabled(clip is not None or (clip_id is not None and control is not self.play))
        for control in (self.scrubber, self.duration, self.length, self.speed, self.loop, self._video):
            control.setEnabled(clip is not None)
        faults = self._session.model_issues  # what checks find is shown as bands
        places = [issue.place for issue in faults if clip_id and issue.place.clip == clip_id]
        self.scrubber.marks = self.timeline.ruler.marks = [place.time_s for place in places if place.time_s is not None]
        self.scrubber.high = clip.duration if clip else 1
        self.scrubber.show_value(playback.time_s)
        self.time.show_value(playback.playhead_s)
        self.duration.setText("Length" if playback.edited else f"/ {figure(clip.duration)} s" if clip else "")
        self.speed.setCurrentText(f"{playback.speed:g}×")
        self.loop.setChecked(playback.loop)


def _worded(text: str, icon_name: str) -> QToolButton:
    button = icon_button(icon_name, text, lambda: None, 16)
    button.setText(text)
    button.setToolTip("")
    button.setProperty("role", "worded")
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button
