"""The bar under the view that plays and scrubs clips."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QHBoxLayout

from ..base.wording import figure
from ..core.session import Session
from ..core.session.playback import FRAMES_A_SECOND
from .widgets.basics import ElidedLabel, icon_button, plain_label, plain_tip
from .widgets.icons import icon
from .widgets.number_field import NumberField
from .widgets.scrubber import Scrubber

_SPEEDS = (0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0)
_TICK_MS = 16
_CLIPS_PX = (140, 300)  # between these, the list is as wide as its longest name
_WHY_APART = (
    "This clip turns parts about fixed points in the world, and the sliders have moved those parts."
    " On top of that pose they may leave their joints. Move a slider to see the pose again."
)


class Playbar(QFrame):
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
        self.scrubber.band_clicked.connect(lambda band: session.checks.reveal(band.issue, band.span_s))
        self.scrubber.moved.connect(self._scrub)
        self.time = NumberField(" s", 2, 1 / FRAMES_A_SECOND)
        self.time.setFixedWidth(self.fontMetrics().horizontalAdvance("888.88 s") + 14)
        self.time.entered.connect(self._scrub)
        self.duration = plain_label(role="muted")
        self.speed = QComboBox()
        self.speed.addItems([f"{speed:g}×" for speed in _SPEEDS])
        self.speed.activated.connect(lambda index: playback.set_speed(_SPEEDS[index]))
        self.loop = icon_button("repeat", "Loop (L)", lambda: playback.set_loop(not playback.loop))
        self.loop.setCheckable(True)
        for widget, name in ((self.clips, "Clip"), (self.scrubber, "Time"), (self.time, "Time"), (self.speed, "Speed")):
            widget.setAccessibleName(name)
        self._controls = [
            icon_button("skip-previous", "Go to the start (Home)", playback.go_to_start),
            icon_button("chevron-left", "One frame back (,)", lambda: playback.step(-1)),
            self.play,
            icon_button("chevron-right", "One frame on (.)", lambda: playback.step(1)),
            icon_button("skip-next", "Go to the end (End)", playback.go_to_end),
            *(self.scrubber, self.time, self.duration, self.speed, self.loop),
            icon_button("movie-open-outline", "Export a video", export_video),
        ]
        self.layering = ElidedLabel(role="muted")
        self.layering.setContentsMargins(10, 0, 6, 0)
        self.on_pose = QCheckBox("On top of the pose")
        self.on_pose.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.on_pose.clicked.connect(session.set_plays_on_pose)
        for widget in (self.layering, self.on_pose):
            widget.setToolTip(plain_tip(_WHY_APART))
            widget.hide()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 5, 8, 5)
        layout.setSpacing(3)
        for widget in (self.clips, *self._controls, self.layering, self.on_pose):
            layout.addWidget(widget, int(widget is self.scrubber))
        self.duration.setContentsMargins(2, 0, 6, 0)
        self.setFixedHeight(max(layout.sizeHint().height(), 42))

        self._ticked_s = 0.0
        self._ticker = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        session.document_changed.connect(self._list_clips)
        session.sweeps_changed.connect(self._list_clips)
        session.issues_changed.connect(self._refresh)
        session.checks.bands_changed.connect(self._show_bands)
        session.layering_changed.connect(self._show_layering)
        playback.changed.connect(self._refresh)

    def _list_clips(self) -> None:
        self.clips.clear()
        for clip in self._session.clips.values():
            self.clips.addItem(clip.label, clip.id)
        self.clips.addItem("No clip", None)

    def _choose(self, index: int) -> None:
        self._playback.choose(self._session.clips.get(self.clips.itemData(index)))

    def _scrub(self, time_s: float) -> None:
        self._playback.playing = False
        self._playback.seek(time_s)

    def _show_bands(self) -> None:
        self.scrubber.show_bands(self._session.checks.bands)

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
        self.clips.setCurrentIndex(self.clips.findData(clip.id) if clip else self.clips.count() - 1)
        for control in self._controls:
            control.setEnabled(clip is not None)
        faults = self._session.model_issues  # what checks find is shown as bands
        places = [issue.place for issue in faults if clip and issue.place.clip == clip.id]
        self.scrubber.marks = [place.time_s for place in places if place.time_s is not None]
        self.scrubber.high = clip.duration if clip else 1
        self.scrubber.show_value(playback.time_s)
        self.time.show_value(playback.time_s)
        self.duration.setText(f"/ {figure(clip.duration)} s" if clip else "")
        self.speed.setCurrentText(f"{playback.speed:g}×")
        self.loop.setChecked(playback.loop)
