"""With Stop at Contact on, a slider's move is made a little at a time, since searching a long one is slow."""

import math
from collections.abc import Callable
from time import perf_counter

from ...kinematics.dofs import Pose
from ...solver.linkage import Move
from ..state import ModelState

SLICE_S = 0.06  # between two turns of the interface

_FIRST_STRIDE = 1 / 256  # of the slider's range

Halt = Callable[[Move, str, Callable[[float], Pose]], Move]  # cuts a DOF's move short where parts first meet
Take = Callable[[Move, bool], object]  # shows a move, and is told whether it continues the last


class GuardedDrag:
    """The drag gives way to any other change of pose."""

    def __init__(self, state: ModelState, dof: str, value: float, halt: Halt, take: Take) -> None:
        self._state, self._dof, self._value, self._halt, self._take = state, dof, value, halt, take
        self._pose = state.pose
        low, high = state.controls.range_of(state.pose, dof)
        self._stride = self._least_stride = (high - low) * _FIRST_STRIDE
        self._has_started = self._is_cancelled = False

    def start(self) -> None:
        if not self._has_started:
            self._has_started = True
            self._advance(is_continued=False)

    def cancel(self) -> None:
        self._is_cancelled = True

    def _advance(self, is_continued: bool = True) -> None:
        if self._is_cancelled or self._state.pose is not self._pose:
            return
        deadline_s = perf_counter() + SLICE_S
        move, is_over = self._step()
        while not is_over and perf_counter() < deadline_s:
            move, is_over = self._step()
        self._take(move, is_continued)
        if not is_over:
            self._state.post(self._advance)

    def _step(self) -> tuple[Move, bool]:
        controls, dof, start, began_s = self._state.controls, self._dof, self._pose, perf_counter()
        here = controls.value_of(start, dof)
        is_last = abs(self._value - here) <= self._stride
        goal = self._value if is_last else here + math.copysign(self._stride, self._value - here)
        move = controls.drag(start, dof, goal)
        there = controls.value_of(move.pose, dof)

        def pose_at(share: float) -> Pose:
            return controls.drag(start, dof, here + share * (there - here)).pose

        move = self._halt(move, dof, pose_at)
        self._pose = move.pose
        self._stride = max(self._stride * (2 if perf_counter() - began_s < SLICE_S / 2 else 0.7), self._least_stride)
        return move, bool(is_last or move.stop or there == here)
