"""The history undoes and redoes the pose, the visibility and the mechanism file. It records by watching the state."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from psygnal import Signal

from ...sidecar.mech.model import EMPTY, MechFile
from ..document import Document
from ..kinematics.dofs import Pose
from ..model.geometry import Bools
from .state import ModelState

_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class _UndoStep:
    document: Document
    pose: Pose
    hidden: Bools
    ghosted: Bools
    edited: str | None  # these three say where a timeline was being edited, as in `Playback`
    playhead_s: float
    gives_way: bool

    @property
    def mech(self) -> MechFile:
        return self.document.mech or EMPTY

    def matches(self, other: "_UndoStep") -> bool:
        is_as_visible = np.array_equal(self.hidden, other.hidden) and np.array_equal(self.ghosted, other.ghosted)
        return is_as_visible and self.pose == other.pose and self.mech == other.mech

    def drops_pose_of(self, before: "_UndoStep") -> bool:
        """Return whether the playhead has moved away from a pose that was not recorded."""
        return before.gives_way and not self.gives_way and self.edited == before.edited


class History:
    changed = Signal()  # whether there is anything to undo or redo

    def __init__(self, state: ModelState, set_mech: Callable[[MechFile], object]) -> None:
        self._state, self._set_mech = state, set_mech
        self._now: _UndoStep | None = None
        self._past: deque[_UndoStep] = deque(maxlen=_MOST_STEPS)
        self._future: deque[_UndoStep] = deque()
        self._open_groups = 0
        self._is_amending = False
        for signal in (state.pose_changed, state.marking.visibility_changed):
            signal.connect(self._record)
        state.document_changed.connect(self._follow_document)
        state.playback.changed.connect(self._follow_playhead)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def begin(self) -> None:
        """Whatever changes before the matching `end` is one step. Pairs may nest or overlap."""
        self._open_groups += 1

    def end(self) -> None:
        self._open_groups -= 1
        self._record()

    @contextmanager
    def one_step(self) -> Iterator[None]:
        self.begin()
        try:
            yield
        finally:
            self.end()

    @contextmanager
    def amending(self) -> Iterator[None]:
        """What changes in the block becomes part of the last step."""
        self._is_amending = True
        try:
            yield
        finally:
            self._is_amending = False

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def _step(self) -> _UndoStep:
        state, playback = self._state, self._state.playback
        assert state.document
        place = playback.edited, playback.playhead_s, playback.gives_way
        return _UndoStep(state.document, state.pose, state.marking.hidden, state.marking.ghosted, *place)

    def _follow_playhead(self) -> None:
        if self._now and not self._open_groups and (step := self._step()).matches(self._now):
            self._now = step

    def _follow_document(self, reloaded: bool) -> None:
        step = self._step()
        if reloaded and self._now and self._now.document.assembly.is_same_model(step.document.assembly):
            self._record()
        else:  # the flags of another assembly mean nothing here
            self._now = step
            self._past.clear()
            self._future.clear()
            self.changed.emit()

    def _record(self) -> None:
        if self._open_groups or self._now is None:
            return
        before, self._now = self._now, self._step()
        if (not self._now.matches(before) or self._now.drops_pose_of(before)) and not self._is_amending:
            self._past.append(before)
            self._future.clear()
            self.changed.emit()

    def _travel(self, source: deque[_UndoStep], sink: deque[_UndoStep]) -> None:
        if self._open_groups or not source or self._now is None:
            return
        step, state = source.pop(), self._state
        sink.append(self._now)
        self._open_groups += 1
        try:
            if step.mech != self._now.mech:
                self._set_mech(step.mech)
            assert state.document
            is_same = state.document is step.document
            state.go_to(step.pose if is_same else state.document.pose_after(step.document, step.pose))
            state.marking.set_visibility(step.hidden, step.ghosted)
            if step.edited:
                clip = state.document.clips.get(step.edited)
                state.playback.edit(step.edited, clip, step.playhead_s, gives_way=step.gives_way)
        finally:
            self._open_groups -= 1
            self._now = self._step()
        self.changed.emit()
