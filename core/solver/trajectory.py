"""A trajectory is a straight line in driver space, from a pose to some targets, which each group follows."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...base import limits
from ...base.progress import Progress
from ..kinematics.dofs import Pose
from ..model.geometry import Floats
from .bounds import ON_LIMIT
from .continuation import LONGEST_STEP, Continuation, Termination, too_far
from .groups import CoupledGroup
from .stops import Stop, explain

if TYPE_CHECKING:
    from .linkage import Linkage


class Trajectory:
    """A trajectory's parameter t goes from 0 to 1. What has been passed can be asked for again, by any thread."""

    def __init__(
        self,
        linkage: "Linkage",
        pose: Pose,
        targets: Mapping[str, float],
        preferred: Sequence[str] = (),
        *,
        all_limits: bool = False,
        only_leading: bool = False,
        most_steps: int = limits.SOLVER_STEPS,
    ) -> None:
        """With `all_limits`, a driver that only the sidecar knows stops at its limits too.

        With `only_leading`, a driver that the others leave no freedom to follows them instead.
        """
        self._linkage, self._targets = linkage, dict(targets)
        kinematics, index = linkage.kinematics, linkage.kinematics.index
        self._own_start, self.own_end = kinematics.vector(pose), kinematics.vector({**pose, **targets})
        self._start, self._end = (own + kinematics.geared(own) for own in (self._own_start, self.own_end))
        self.driven = linkage.driven_by(targets)
        self.t = 0.0
        self.stop: Stop | None = None
        self.is_overdriven = False

        self.paths: dict[CoupledGroup, Continuation] = {}
        for group, roles in linkage.roles_in_groups(self.driven, preferred).items():
            driven, equations = group.own(self.driven), group.equations
            self.is_overdriven |= len(driven) > len(roles.leading) > 0
            system = group.system((only_leading and roles.leading) or driven, roles, self._start, self._end)
            if system.speed_of(system.velocity) > LONGEST_STEP * most_steps:
                raise too_far(most_steps)
            self.paths[group] = Continuation(system, linkage.bounds[:, group.values] / equations.units)
        following = {value for path in self.paths.values() for value in path.system.following.tolist()}
        named = {index[name] for name in targets} if all_limits else set()
        self._reach, self._blocker = 1.0, -1
        for value in dict.fromkeys((*map(index.__getitem__, targets), *self.driven)):
            if value not in following and linkage.is_strict[value]:
                self._stop_at_limit(value, self._start[value], self._end[value])
            elif value in named:
                self._stop_at_limit(value, self._own_start[value], self.own_end[value])

    @property
    def moved(self) -> list[int]:
        """These are the values that it may change."""
        named = [self._linkage.kinematics.index[name] for name in self._targets]
        return named + [value for group in self.paths for value in group.values.tolist()]

    def advance(self, t: float, progress: Progress | None = None) -> bool:
        """Go on to `t`. If something stops it first, `self.t` is as far as it got and `stop` says why."""
        if self.stop:
            return False
        if fault := self._linkage.fault:
            first = next(iter(self._targets), None)
            values = self._linkage.kinematics.named(self._start)
            self.stop = Stop("not_assembled", first, values.get(first or ""), values, (), fault.message, fault.remedy)
            return False
        self.t, termination, blamed = min(t, self._reach), None, None
        if t > self._reach + 1e-15:
            termination = Termination("limit", [self._blocker])
        for group, path in self.paths.items():
            if not path.advance(self.t, progress):
                self.t, termination, blamed = path.t, path.termination, group
        if termination:
            self.stop = self._explain(termination, blamed)
        return termination is None

    def own_at(self, t: float) -> Floats:
        return self._at(t)[0]

    def values_at(self, t: float) -> Floats:
        """Return the effective values."""
        return self._at(t)[1]

    def pose_at(self, t: float) -> Pose:
        return self._linkage.pose_of(self.own_at(t))

    def rates(self, t: float, speed: float, acceleration: float) -> tuple[Floats, Floats]:
        """Return the first and second derivatives of the effective values at `t`, given those of t."""
        rates, accelerations = (self._end - self._start) * speed, (self._end - self._start) * acceleration
        for path in self.paths.values():
            if path.system.driver_speed:
                group, (first, second) = path.system.equations, path.derivatives(t)
                rates[group.values] = first * speed * group.units
                accelerations[group.values] = (first * acceleration + second * speed**2) * group.units
        return rates + 0.0, accelerations + 0.0

    def _at(self, t: float) -> tuple[Floats, Floats]:
        own = self.own_end.copy() if t == 1 else self._own_start + t * (self.own_end - self._own_start)
        geared = self._linkage.kinematics.geared(own)
        values = own + geared
        if t > 0:
            for path in self.paths.values():
                if path.system.driver_speed:
                    system, following = path.system, path.system.following
                    values[following] = (path.at(t) * system.equations.units)[system.followers]
                    own[following] = values[following] - geared[following]
        return own, values

    def _stop_at_limit(self, value: int, start: float, end: float) -> None:
        low, high = self._linkage.bounds[:, value]
        nearest = min(max(end, min(low, start)), max(high, start))
        if abs(nearest - end) > ON_LIMIT and (reach := float((nearest - start) / (end - start))) < self._reach:
            self._reach, self._blocker = reach, value

    def _explain(self, termination: Termination, group: CoupledGroup | None) -> Stop:
        linkage, (own, values) = self._linkage, self._at(self.t)
        dofs, first = list(linkage.dofs.values()), next(iter(self._targets))
        members = set(group.values.tolist() if group else termination.values)
        drivers = [
            linkage.dofs[name]
            for name in self._targets
            if members.intersection((linkage.kinematics.index[name], *linkage.driven_by([name])))
        ]
        at = float(own[linkage.kinematics.index[first]])
        miss = None
        if group and termination.status == "unreachable" and (len(drivers) == 1 or not self.is_overdriven):
            miss = group.miss(int(group.values[np.abs(self.paths[group].system.velocity).argmax()]), linkage.bounds)
        return explain(termination, dofs, linkage.kinematics.named(values), (first, at), drivers, miss)
