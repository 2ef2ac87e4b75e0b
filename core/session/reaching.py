"""A reach pulls a point of a part towards a line of sight or a place, by moving the sliders that carry it.

It goes only through the sliders' own moves, so limits, couplings and loops hold just as they do for a slider.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from ..document import Document
from ..kinematics.dofs import Pose
from ..model.geometry import Floats, apply
from ..solver.linkage import Move
from ..solver.stops import Stop

if TYPE_CHECKING:
    from .posing import Controls

THERE_MM = 0.005  # a miss that a readout of two decimals cannot show

# In strides, of which one is a radian, or a slide as long as the model's radius.
_PROBE, _LONGEST_STEP, _SETTLED, _ON_TARGET, _BEND = 1e-4, 0.35, 1e-4, 1e-9, 0.1
_MOST_STEPS, _MOST_HALVINGS = 8, 4
_MOST_STEPS_TO_A_TARGET = 60
_DAMPING = 0.1  # times the miss: far from a point that cannot be reached, it keeps the chain from thrashing


def free_strides(document: Document, sliders: "Controls") -> dict[str, float]:
    """Return each independent slider, with the change of its value that moves things about as much as a radian does."""
    assembly, dofs = document.assembly, document.dofs
    radius_mm = assembly.size_mm
    strides = {name: {"deg": 180 / np.pi, "mm": radius_mm / 2 or 1, "": np.inf}[dof.unit] for name, dof in dofs.items()}
    for name, dof in dofs.items():
        for coupling, ratio in dof.gears.items():
            strides[coupling] = min(strides[coupling], strides[name] / abs(ratio))
    free = dict.fromkeys(dof.driven_by or name for name, dof in dofs.items() if name not in sliders.followers)
    return {name: strides[name] for name in free if np.isfinite(strides[name]) and np.ptp(dofs[name].limits) > 0}


class Reach:
    def __init__(
        self,
        document: Document,
        sliders: "Controls",
        pose: Pose,
        leaf: int,
        point: Floats,
        locked: Collection[str] = (),
    ) -> None:
        """`point` is on the leaf as written. If `names` is empty, nothing that is not locked moves it."""
        self._kinematics, self._sliders, self._leaf, self._point = document.kinematics, sliders, leaf, point
        self._strides = free_strides(document, sliders)
        held = {*locked, *(coupling for name in locked for coupling in document.dofs[name].gears)}
        carriers = [name for name in self._strides if self._carries(document, pose, name)]
        self.names = [name for name in carriers if name not in held]
        self.is_locked = len(self.names) < len(carriers)  # in part, at least
        self._grouped = list(filter(document.linkage.is_grouped, self.names))

    def position(self, pose: Pose) -> Floats:
        return apply(self._delta(pose), self._point)

    def towards(self, pose: Pose, origin: Floats, direction: Floats) -> Pose:
        """Return the pose near this one that has the point closest to a line."""
        return self._approach(pose, origin, np.eye(3) - np.outer(direction, direction), _MOST_STEPS, _SETTLED)

    def onto(self, pose: Pose, target: Floats) -> Pose:
        """Return the pose that has the point on a target, or as near as it gets from this one.

        A straight arm has no way that is better than another to draw in, so it is also tried a little bent.
        """
        best, least_mm = pose, np.inf
        for bend in (0, _BEND, -_BEND):
            start = self._moved(pose, np.full(len(self.names), bend))
            end = self._approach(start, target, np.eye(3), _MOST_STEPS_TO_A_TARGET, _ON_TARGET)
            if (miss_mm := np.linalg.norm(self.position(end) - target)) < least_mm - THERE_MM:
                best, least_mm = end, miss_mm
            if least_mm < THERE_MM:
                break
        return best

    def change_point_at(self, pose: Pose) -> Stop | None:
        """Return the stop that the point's sliders meet here, if it is at a change point."""
        for name in self._grouped:
            for probe in (_PROBE, -_PROBE):
                if (stop := self._drag(pose, name, probe).stop) and stop.is_change_point:
                    return stop
        return None

    def between(self, start: Pose, end: Pose, share: float) -> Pose:
        """Return the pose with each slider that share of the way."""
        ways = [self._sliders.value_of(end, name) - self._sliders.value_of(start, name) for name in self.names]
        return self._moved(start, share * np.array(ways) / [self._strides[name] for name in self.names])

    def _approach(self, pose: Pose, origin: Floats, across: Floats, most_steps: int, settled: float) -> Pose:
        """Shrink the miss in the directions that `across` keeps, by damped least squares."""

        def miss_of(pose: Pose) -> Floats:
            return across @ (origin - self.position(pose))

        miss = miss_of(pose)
        for _ in range(most_steps if self.names else 0):
            step = self._step(pose, across, miss)
            for _ in range(_MOST_HALVINGS):
                if np.abs(step).max() < settled:
                    return pose
                tried = self._moved(pose, step)
                if np.linalg.norm(left := miss_of(tried)) < np.linalg.norm(miss):
                    pose, miss = tried, left
                    break
                step = step / 3
            else:
                break
        return pose

    def _delta(self, pose: Pose) -> Floats:
        return self._kinematics.deltas(self._kinematics.effective(pose))[self._leaf]

    def _drag(self, pose: Pose, name: str, strides: float) -> Move:
        return self._sliders.drag(pose, name, self._sliders.value_of(pose, name) + strides * self._strides[name])

    def _nudged(self, pose: Pose, name: str, strides: float) -> Pose:
        return self._drag(pose, name, strides).pose

    def _carries(self, document: Document, pose: Pose, name: str) -> bool:
        linkage = document.linkage
        if document.has_only_sidecar:
            return bool(document.kinematics.leaves_of(name)[self._leaf])
        # Through a loop or a gear, a joint may move parts that do not hang from it. A cam's dwell takes a long probe.
        now = self._delta(pose)
        probes = (
            (0.05, -0.05, 2.0, -2.0) if linkage.is_grouped(name) or document.dofs[name].is_coupling else (0.05, -0.05)
        )
        return any(not np.allclose(self._delta(self._nudged(pose, name, probe)), now, 0, 1e-6) for probe in probes)

    def _moved(self, pose: Pose, step: Floats) -> Pose:
        for name, strides in zip(self.names, step.tolist(), strict=True):
            pose = self._nudged(pose, name, strides) if strides else pose
        return pose

    def _step(self, pose: Pose, across: Floats, miss: Floats) -> Floats:
        here, columns = self.position(pose), np.zeros((3, len(self.names)))
        blocked = np.zeros((2, len(self.names)), bool)  # upwards and downwards
        for index, name in enumerate(self.names):
            for way, probe in enumerate((_PROBE, -_PROBE)):
                nudged = self._nudged(pose, name, probe)
                strides = (self._sliders.value_of(nudged, name) - self._sliders.value_of(pose, name)) / self._strides[
                    name
                ]
                blocked[way, index] = strides / probe < 0.5
                if not (blocked[way, index] or columns[:, index].any()):
                    columns[:, index] = across @ (self.position(nudged) - here) / strides
        while True:
            damping = _DAMPING * (miss @ miss) + 1e-9 * (columns**2).sum() + 1e-18
            step = columns.T @ np.linalg.solve(columns @ columns.T + damping * np.eye(3), miss)
            if not (is_stuck := (blocked[0] & (step > 0)) | (blocked[1] & (step < 0))).any():
                return step * min(1, _LONGEST_STEP / (np.abs(step).max() or 1))
            columns[:, is_stuck] = 0  # the others make up for one at its limit
