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
from .equations import Equations
from .freedom import Roles
from .stops import Stop, explain
from .system import DrivenSystem

if TYPE_CHECKING:
    from .linkage import Linkage


class Trajectory:
    """Its parameter t goes from 0 to 1. What has been passed can be asked for again, by any thread."""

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

        self._paths: list[Continuation] = []
        for group, roles in linkage.roles_in_groups(self.driven, preferred).items():
            members = set(group.values.tolist())
            driven = [value for value in self.driven if value in members]
            self.is_overdriven |= len(driven) > len(roles.leading) > 0
            system = self._system(group, (only_leading and roles.leading) or driven, roles)
            if np.abs(system.velocity[group.is_curved]).max(initial=0) > LONGEST_STEP * most_steps:
                raise too_far(most_steps)
            bounds = linkage.bounds[:, group.values] / group.units
            self._paths.append(Continuation(system, bounds))
        following = {value for path in self._paths for value in path.system.following.tolist()}
        named = {index[name] for name in targets} if all_limits else set()
        self._reach, self._blocker = 1.0, -1
        for value in dict.fromkeys((*map(index.__getitem__, targets), *self.driven)):
            if value not in following and linkage.is_strict[value]:
                self._stop_at_limit(value, self._start[value], self._end[value])
            elif value in named:
                self._stop_at_limit(value, self._own_start[value], self.own_end[value])

    @property
    def moved(self) -> list[int]:
        """The values that it may change."""
        named = [self._linkage.kinematics.index[name] for name in self._targets]
        return named + [value for path in self._paths for value in path.system.equations.values.tolist()]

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
        for path in self._paths:
            if not path.advance(self.t, progress):
                self.t, termination, blamed = path.t, path.termination, path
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

    def rates(self, values: Floats, speed: float, acceleration: float) -> tuple[Floats, Floats]:
        """Return the first and second derivatives of the effective values at a pose on the way, given those of t."""
        rates, accelerations = (self._end - self._start) * speed, (self._end - self._start) * acceleration
        for path in self._paths:
            group = path.system.equations
            first, second = path.system.rates(group.unknowns(values), speed, acceleration)
            rates[group.values], accelerations[group.values] = first * group.units, second * group.units
        return rates + 0.0, accelerations + 0.0

    def _at(self, t: float) -> tuple[Floats, Floats]:
        own = self.own_end.copy() if t == 1 else self._own_start + t * (self.own_end - self._own_start)
        geared = self._linkage.kinematics.geared(own)
        values = own + geared
        if t > 0:
            for path in self._paths:
                if path.system.is_moving:
                    system, following = path.system, path.system.following
                    values[following] = (path.at(t) * system.equations.units)[system.followers]
                    own[following] = values[following] - geared[following]
        return own, values

    def _system(self, group: Equations, driven: Sequence[int], roles: Roles) -> DrivenSystem:
        fixed = {*driven, *roles.held}
        follows = np.array([value not in fixed for value in group.values.tolist()])
        start = group.unknowns(self._start)
        velocity = np.where(follows, 0, group.unknowns(self._end) - start)
        return DrivenSystem(group, start, velocity, np.flatnonzero(follows), int(follows.sum()) - roles.idle)

    def _stop_at_limit(self, value: int, start: float, end: float) -> None:
        low, high = self._linkage.bounds[:, value]
        nearest = min(max(end, min(low, start)), max(high, start))
        if abs(nearest - end) > ON_LIMIT and (reach := float((nearest - start) / (end - start))) < self._reach:
            self._reach, self._blocker = reach, value

    def _explain(self, termination: Termination, path: Continuation | None) -> Stop:
        linkage, (own, values) = self._linkage, self._at(self.t)
        dofs, first = list(linkage.dofs.values()), next(iter(self._targets))
        members = set(path.system.equations.values.tolist() if path else termination.values)
        drivers = [
            linkage.dofs[name]
            for name in self._targets
            if members.intersection((linkage.kinematics.index[name], *linkage.driven_by([name])))
        ]
        at = float(own[linkage.kinematics.index[first]])
        return explain(termination, dofs, linkage.kinematics.named(values), (first, at), drivers)
