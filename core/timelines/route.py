"""A route solves a timeline's loops once, from start to end. Any time can then be asked for, on that one branch."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.progress import Progress
from ..clips.curves import Curve
from ..kinematics.dofs import Pose
from ..model.geometry import Floats
from ..solver.linkage import Linkage
from ..solver.trajectory import Trajectory
from .faults import unreachable

# Drivers that are out of step trace a curve, which is followed in chords.
_CHORD = 4.0  # degrees or mm
_CHORDS_A_SPAN = (8, 128)
_STRAIGHT = 1e-12  # of the way


class _Leg(NamedTuple):
    start_s: float
    pose: Pose  # at its start
    trajectory: Trajectory | None  # None where the drivers leave the straight line to its end
    origin: Floats  # the drivers at its start
    gradient: Floats  # of the trajectory's parameter, by the drivers


class Route:
    def __init__(
        self,
        linkage: Linkage,
        start: Pose,
        drivers: Sequence[str],
        curve: Curve,
        sliders: Mapping[str, float],
        progress: Progress | None = None,
    ) -> None:
        """`curve` has the drivers' own values, and `sliders` those of the DOFs with no key that the loops feel."""
        self._linkage, self._drivers, self._curve, self._progress = linkage, drivers, curve, progress
        moved = {name: value for name, value in sliders.items() if value != start.get(name, 0.0)}
        pose = self._walk(start, curve.at(0), float(curve.keys_s[0]), moved).pose_at(1)
        self._legs: list[_Leg] = []
        for start_s, end_s, key_s, is_straight in self._stretches():
            origin, end = curve.at(start_s), curve.derivatives(end_s, before=True)[0]
            trajectory, way = self._walk(pose, end, key_s), end - origin
            gradient = way / (way @ way) if way.any() else way
            self._legs.append(_Leg(start_s, pose, trajectory if is_straight else None, origin, gradient))
            pose = trajectory.pose_at(1)
            if end_s in curve.jumps_s:
                pose = self._walk(pose, curve.at(end_s), key_s).pose_at(1)
        rest = curve.at(end_s := float(curve.keys_s[-1]))
        self._legs.append(_Leg(end_s, pose, last := self._walk(pose, rest, end_s), rest, 0 * rest))
        self.followers = [value for path in last.paths.values() for value in path.system.following.tolist()]
        self._progress = None

    def own_at(self, time_s: float) -> Floats:
        """Return own values, of which the followers' count. Any thread may ask, in any order."""
        trajectory, share, _ = self._place(time_s, before=False)
        return trajectory.own_at(share)

    def rates_at(self, time_s: float, *, before: bool) -> tuple[Floats, Floats, Floats]:
        """Return effective values with their velocities and accelerations, of which the followers' count."""
        trajectory, share, leg = self._place(time_s, before)
        drivers, velocity, acceleration = self._curve.derivatives(time_s, before=before)
        if leg.trajectory:
            rates = trajectory.rates(share, leg.gradient @ velocity, leg.gradient @ acceleration)
            return trajectory.values_at(share), *rates
        # Along the tangent, the followers have the same velocity, and the part of the acceleration that it causes.
        pose = trajectory.pose_at(share)
        (rates, bends), (pulls, _) = (
            self._line(pose, drivers + way).rates(0, 1, 0) for way in (velocity, acceleration)
        )
        return trajectory.values_at(share), rates, bends + pulls

    def _place(self, time_s: float, before: bool) -> tuple[Trajectory, float, _Leg]:
        """Return a trajectory that passes the pose at a time, and its parameter there."""
        number = bisect_right(self._legs, time_s, key=lambda leg: leg.start_s) - 1
        leg = self._legs[max(number - (before and self._legs[number].start_s == time_s), 0)]
        drivers = self._curve.derivatives(time_s, before=True)[0] if before else self._curve.at(time_s)
        if leg.trajectory:
            return leg.trajectory, min(max(float(leg.gradient @ (drivers - leg.origin)), 0.0), 1.0), leg
        key_s = self._curve.keys_s[self._curve.keys_s.searchsorted(time_s)]
        return self._walk(leg.pose, drivers, float(key_s)), 1.0, leg

    def _stretches(self) -> Iterator[tuple[float, float, float, bool]]:
        """Yield each leg's start and end, the time of the key that it leads to, and whether it is straight."""
        keys_s = self._curve.keys_s.tolist()
        for (start_s, end_s), terms in zip(pairwise([0.0, *keys_s]), self._curve.coefficients, strict=False):
            terms = terms[1:] * (end_s - start_s) ** np.arange(1, len(terms))[:, None]
            way = terms.sum(axis=0)
            if np.abs(terms * (way @ way) - np.outer(terms @ way, way)).max() <= _STRAIGHT * (way @ way) ** 1.5:
                if end_s > start_s:
                    yield start_s, end_s, end_s, True
                continue
            count = int(np.clip(math.ceil(2 * np.abs(way).max() / _CHORD), *_CHORDS_A_SPAN))
            for chord in pairwise(np.linspace(start_s, end_s, count + 1).tolist()):
                yield *chord, end_s, False

    def _line(self, pose: Pose, drivers: Floats, also: Mapping[str, float] | None = None) -> Trajectory:
        targets = dict(zip(self._drivers, drivers.tolist(), strict=True))
        return Trajectory(self._linkage, pose, {**targets, **(also or {})}, only_leading=True)

    def _walk(self, pose: Pose, drivers: Floats, key_s: float, also: Mapping[str, float] | None = None) -> Trajectory:
        trajectory = self._line(pose, drivers, also)
        if not trajectory.advance(1, self._progress) and trajectory.stop:
            raise unreachable(key_s, trajectory.stop)
        return trajectory
