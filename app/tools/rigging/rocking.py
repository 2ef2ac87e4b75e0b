"""One joint rocks to and fro in the view. The pose is not touched, so there is nothing to put back or undo."""

import math

from PySide6.QtCore import QObject, QVariantAnimation

from ....core.frames.frame import make_frame
from ....core.kinematics.joints import Joint
from ....core.session import Session
from ...layout.view_pane import ViewPane

_PERIOD_MS = 1300
_SWING_DEG, _SWING_OF_SIZE = 15.0, 0.04


class Rocking:
    def __init__(self, session: Session, pane: ViewPane, owner: QObject) -> None:
        self._session, self._pane = session, pane
        self.joint: Joint | None = None
        self.animation = QVariantAnimation(owner, startValue=0.0, endValue=1.0, duration=_PERIOD_MS)
        self.animation.setLoopCount(-1)
        self.animation.valueChanged.connect(self._rock)
        session.document_changed.connect(self._forget)
        pane.closing.connect(self._forget)

    def start(self, joint: Joint) -> None:
        self.stop()
        self.joint = joint
        self.animation.start()

    def stop(self) -> None:
        if self.joint:
            self._forget()
            self._pane.view.show_frame(self._session.frame)

    def _forget(self) -> None:
        self.joint = None
        self.animation.stop()

    def _rock(self, share: float) -> None:
        session, document = self._session, self._session.document
        if self.joint and document and not session.playback.playing:
            dof, start = self.joint.dofs[0], session.shown_pose
            size_mm = document.assembly.size_mm
            swing = _SWING_DEG if dof.unit == "deg" else _SWING_OF_SIZE * size_mm
            value = session.controls.value_of(start, dof.name) + swing * math.sin(2 * math.pi * share)
            pose = document.linkage.drag(start, dof.name, value, (dof.name, *session.preferred_drivers)).pose
            self._pane.view.show_frame(make_frame(document.kinematics, pose))
