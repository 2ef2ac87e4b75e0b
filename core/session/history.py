"""Undo and redo of the pose, the visibility and the mechanism file. It records by listening to the session."""

from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from psygnal import Signal

from ...sidecar.mech.model import EMPTY, MechFile
from ..document import Document
from ..kinematics.dofs import Pose
from ..model.geometry import Bools

if TYPE_CHECKING:
    from .session import Session

_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class _State:
    document: Document
    pose: Pose
    hidden: Bools
    ghosted: Bools

    @property
    def mech(self) -> MechFile:
        return self.document.mech or EMPTY

    def matches(self, other: "_State") -> bool:
        is_as_visible = np.array_equal(self.hidden, other.hidden) and np.array_equal(self.ghosted, other.ghosted)
        return is_as_visible and self.pose == other.pose and self.mech == other.mech


class History:
    changed = Signal()  # whether there is anything to undo or redo

    def __init__(self, session: "Session") -> None:
        self._session = session
        self._now: _State | None = None
        self._past: deque[_State] = deque(maxlen=_MOST_STEPS)
        self._future: deque[_State] = deque()
        self._is_held = False
        for signal in (session.pose_changed, session.marking.visibility_changed):
            signal.connect(self._record)
        session.document_changed.connect(self._follow_document)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def begin(self) -> None:
        """Whatever changes before `end` is one step."""
        self._is_held = True

    def end(self) -> None:
        self._is_held = False
        self._record()

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def _state(self) -> _State:
        session = self._session
        assert session.document
        return _State(session.document, session.pose, session.marking.hidden, session.marking.ghosted)

    def _follow_document(self, reloaded: bool) -> None:
        state = self._state()
        if reloaded and self._now and self._now.document.assembly is state.document.assembly:
            self._record()
        else:  # the flags of another assembly mean nothing here
            self._now, self._is_held = state, False
            self._past.clear()
            self._future.clear()
            self.changed.emit()

    def _record(self) -> None:
        if self._is_held or self._now is None:
            return
        before, self._now = self._now, self._state()
        if not self._now.matches(before):
            self._past.append(before)
            self._future.clear()
            self.changed.emit()

    def _travel(self, source: deque[_State], sink: deque[_State]) -> None:
        if self._is_held or not source or self._now is None:
            return
        state, session = source.pop(), self._session
        sink.append(self._now)
        self._is_held = True
        try:
            if state.mech != self._now.mech:
                session.set_mech(state.mech)
            assert session.document
            is_same = session.document is state.document
            session.go_to(state.pose if is_same else session.document.pose_after(state.document, state.pose))
            session.marking.set_visibility(state.hidden, state.ghosted)
        finally:
            self._is_held, self._now = False, self._state()
        self.changed.emit()
