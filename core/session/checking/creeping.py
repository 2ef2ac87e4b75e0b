"""A slider's move with stop at contact on. Searching a long one is slow, so it is made a little at a time."""

import math
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING

from ...kinematics.dofs import Pose
from ...solver.linkage import Move
from ..posing import Controls

if TYPE_CHECKING:
    from ..session import Session

SLICE_S = 0.06  # between two turns of the interface

_FIRST_STRIDE = 1 / 256  # of the slider's range


class Creep:
    """It gives way to any other change of pose, and to the next creep."""

    def __init__(
        self, session: "Session", controls: Controls, dof: str, value: float, take: Callable[[Move], object]
    ) -> None:
        self._session, self._controls, self._dof, self._value, self._take = session, controls, dof, value, take
        self._pose = session.pose
        low, high = controls.range_of(session.pose, dof)
        self._stride = self._least_stride = (high - low) * _FIRST_STRIDE

    def start(self) -> None:
        self._advance(is_first=True)

    def _advance(self, is_first: bool = False) -> None:
        session = self._session
        if session.pose is not self._pose or session.checks.live.creep is not self:
            return
        deadline_s = perf_counter() + SLICE_S
        move, is_over = self._step()
        while not is_over and perf_counter() < deadline_s:
            move, is_over = self._step()
        if is_first or is_over:
            self._take(move)
        else:
            with session.pose_changed.blocked():  # or each slice would be a step to undo
                self._take(move)
        if not is_over:
            session.post(self._advance)

    def _step(self) -> tuple[Move, bool]:
        controls, dof, start, began_s = self._controls, self._dof, self._pose, perf_counter()
        here = controls.value_of(start, dof)
        is_last = abs(self._value - here) <= self._stride
        goal = self._value if is_last else here + math.copysign(self._stride, self._value - here)
        move = controls.drag(start, dof, goal)
        there = controls.value_of(move.pose, dof)

        def pose_at(share: float) -> Pose:
            return controls.drag(start, dof, here + share * (there - here)).pose

        move = self._session.checks.live.halted(move, dof, pose_at)
        self._pose = move.pose
        self._stride = max(self._stride * (2 if perf_counter() - began_s < SLICE_S / 2 else 0.7), self._least_stride)
        return move, bool(is_last or move.stop or there == here)
