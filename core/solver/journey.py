"""A straight line in driver space, from a pose to some targets, with every group that it moves following along."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...base import limits
from ...base.progress import Progress
from ..kinematics.dofs import Pose
from ..model.geometry import Floats
from .bounds import ON_LIMIT
from .course import Course
from .equations import Equations
from .freedom import Roles
from .stops import Stop, explain
from .walk import LONGEST_STEP, Halt, Walk, too_far

if TYPE_CHECKING:
    from .linkage import Linkage


class Journey:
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
        kinematics, index = linkage.kinematics, linkage.skeleton.index
        self._own_start, self.own_end = kinematics.vector(pose), kinematics.vector({**pose, **targets})
        self._start, self._end = (own + kinematics.geared(own) for own in (self._own_start, self.own_end))
        self.driven = linkage.driven_by(targets)
        self.t = 0.0
        self.stop: Stop | None = None
        self.is_overdriven = False

        self._walks: list[Walk] = []
        for group, roles in linkage.roles_in_groups(self.driven, preferred).items():
            members = set(group.values.tolist())
            driven = [value for value in self.driven if value in members]
            self.is_overdriven |= len(driven) > len(roles.leading) > 0
            course = self._course(group, (only_leading and roles.leading) or driven, roles)
            if np.abs(course.velocity[group.is_curved]).max(initial=0) > LONGEST_STEP * most_steps:
                raise too_far(most_steps)
            bounds = linkage.bounds[:, group.values] / group.units
            self._walks.append(Walk(course, bounds))
        following = {value for walk in self._walks for value in walk.course.following.tolist()}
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
        named = [self._linkage.skeleton.index[name] for name in self._targets]
        return named + [value for walk in self._walks for value in walk.course.equations.values.tolist()]

    def advance(self, t: float, progress: Progress | None = None) -> bool:
        """Go on to `t`. If something stops it first, `self.t` is as far as it got and `stop` says why."""
        if self.stop:
            return False
        if fault := self._linkage.fault:
            first = next(iter(self._targets), None)
            values = self._linkage.kinematics.named(self._start)
            self.stop = Stop("not_assembled", first, values.get(first or ""), values, (), fault.message, fault.remedy)
            return False
        self.t, halt, blamed = min(t, self._reach), None, None
        if t > self._reach + 1e-15:
            halt = Halt("limit", [self._blocker])
        for walk in self._walks:
            if not walk.advance(self.t, progress):
                self.t, halt, blamed = walk.t, walk.halt, walk
        if halt:
            self.stop = self._explain(halt, blamed)
        return halt is None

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
        for walk in self._walks:
            group = walk.course.equations
            first, second = walk.course.rates(group.unknowns(values), speed, acceleration)
            rates[group.values], accelerations[group.values] = first * group.units, second * group.units
        return rates + 0.0, accelerations + 0.0

    def _at(self, t: float) -> tuple[Floats, Floats]:
        own = self.own_end.copy() if t == 1 else self._own_start + t * (self.own_end - self._own_start)
        geared = self._linkage.kinematics.geared(own)
        values = own + geared
        if t > 0:
            for walk in self._walks:
                if walk.course.is_moving:
                    course, following = walk.course, walk.course.following
                    values[following] = (walk.at(t) * course.equations.units)[course.followers]
                    own[following] = values[following] - geared[following]
        return own, values

    def _course(self, group: Equations, driven: Sequence[int], roles: Roles) -> Course:
        fixed = {*driven, *roles.held}
        follows = np.array([value not in fixed for value in group.values.tolist()])
        start = group.unknowns(self._start)
        velocity = np.where(follows, 0, group.unknowns(self._end) - start)
        return Course(group, start, velocity, np.flatnonzero(follows), int(follows.sum()) - roles.idle)

    def _stop_at_limit(self, value: int, start: float, end: float) -> None:
        low, high = self._linkage.bounds[:, value]
        nearest = min(max(end, min(low, start)), max(high, start))
        if abs(nearest - end) > ON_LIMIT and (reach := float((nearest - start) / (end - start))) < self._reach:
            self._reach, self._blocker = reach, value

    def _explain(self, halt: Halt, walk: Walk | None) -> Stop:
        linkage, (own, values) = self._linkage, self._at(self.t)
        dofs, first = list(linkage.dofs.values()), next(iter(self._targets))
        members = set(walk.course.equations.values.tolist() if walk else halt.values)
        drivers = [
            linkage.dofs[name]
            for name in self._targets
            if members.intersection((linkage.skeleton.index[name], *linkage.driven_by([name])))
        ]
        at = float(own[linkage.skeleton.index[first]])
        return explain(halt, dofs, linkage.kinematics.named(values), (first, at), drivers)
