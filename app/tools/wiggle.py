"""Motion > Wiggle rocks each free joint in turn, and leaves the pose as it was."""

import math

from PySide6.QtCore import QEvent, QObject, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from ...core.session import Session
from ...core.session.posing import Controls
from ...core.session.reaching import free_strides
from ...panels.widgets.basics import ElidedLabel
from ...viewer.qt.guarding import guarded
from ..layout.view_pane import ViewPane
from .strip import StripTool

_EACH_MS = 1300
_STRIDES, _SHARE_OF_TRAVEL = 0.35, 0.2  # each way: 20°, or less where the travel is short
_OWN_KEYS = (Qt.Key.Key_W, Qt.Key.Key_Escape)  # their actions close the tool


class WiggleTool(StripTool):
    title = "Wiggle"

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.label = ElidedLabel()
        self.label.setMinimumWidth(180)
        self.lay_out(self.label)
        self.animation = QVariantAnimation(self.strip)
        self.animation.valueChanged.connect(self._rock)
        self.animation.finished.connect(self.close)
        self._guard = _Guard(self)
        self._swings: list[tuple[str, float]] = []
        pane.model_shown.connect(lambda _: self.close())
        pane.closing.connect(self._stop)

    def begin(self) -> None:
        session, playback = self.session, self.session.playback
        assert session.document
        self._document, self._pose, self._moment = session.document, session.pose, None
        self._controls, self._start = Controls(session.document, session.preferred_drivers), session.shown_pose
        playback.pause()
        session.history.begin()
        if playback.edited or (playback.sample and playback.sample.values):  # it would hold the joints still
            self._moment = playback.edited, playback.clip, playback.playhead_s, playback.sample, playback.gives_way
            playback.give_way()
        for name, stride in free_strides(session.document, self._controls).items():
            low, high = session.range_of(name)
            self._swings.append((name, min(_STRIDES * stride, _SHARE_OF_TRAVEL * (high - low))))
        self.label.setText("No joint is free.")
        self.animation.setDuration(_EACH_MS * max(1, len(self._swings)))
        self.animation.setStartValue(0.0)
        self.animation.setEndValue(float(len(self._swings)))
        self.animation.start()
        if application := QApplication.instance():
            application.installEventFilter(self._guard)

    def end(self) -> None:
        session, document = self.session, self.session.document
        assert document
        self._stop()
        session.marking.light(None)
        session.marking.point_at(None)
        if document is self._document:
            session.go_to(self._pose)
            if self._moment:
                session.playback.edit(*self._moment)
        elif document.path == self._document.path:
            session.go_to(document.pose_after(self._document, self._pose))
        session.history.end()

    def _stop(self) -> None:
        self._swings = []
        self.animation.stop()
        if application := QApplication.instance():
            application.removeEventFilter(self._guard)

    def _rock(self, turns: float) -> None:
        if int(turns) < len(self._swings):
            name, swing = self._swings[int(turns)]
            value = self._controls.value_of(self._start, name) + swing * math.sin(2 * math.pi * turns)
            pose = self._controls.drag(self._start, name, value).pose
            self.label.setText(f"{name} ({int(turns) + 1} of {len(self._swings)})")
            self.session.marking.point_at(name)
            self.session.marking.light(self._document.kinematics.leaves_of(name))
            self.session.go_to(pose)


@guarded
class _Guard(QObject):
    """This filter puts the pose back before any click or key can build on a rocked one."""

    def __init__(self, tool: WiggleTool) -> None:
        super().__init__(tool.strip)
        self._tool = tool

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_other_key = isinstance(event, QKeyEvent) and event.key() not in _OWN_KEYS
        if event.type() == (QEvent.Type.ShortcutOverride if is_other_key else QEvent.Type.MouseButtonPress):
            self._tool.close()
        return False
