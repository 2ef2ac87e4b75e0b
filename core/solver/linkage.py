"""A linkage is all that a model's joints can do. It never changes: each move takes a pose and returns another.

The numerical modules are imported where they are first needed, so a plain tree starts without them.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...base import limits
from ...base.issues import Issue, Place, Severity, UserError
from ...base.lengths import phrase
from ...base.progress import Progress
from ..kinematics.dofs import UNLIMITED, Pose
from ..kinematics.forward import Kinematics
from ..kinematics.graph import JointGraph
from ..model.geometry import Bools, Floats
from .stops import Status, Stop

if TYPE_CHECKING:
    from .freedom import Roles
    from .groups import CoupledGroup
    from .misses import Miss

_SAME_STOP = 0.5  # degrees or mm; a singular pose is found only roughly


@dataclass(frozen=True, slots=True)
class Move:
    pose: Pose  # the one reached; after a stop, the last good one
    stop: Stop | None = None

    @property
    def status(self) -> Status:
        return self.stop.status if self.stop else "ok"


@dataclass(frozen=True, slots=True)
class UndrivenDofs:
    """These are the freedoms that a request leaves."""

    held: tuple[str, ...]
    idle: int

    @property
    def remaining(self) -> int:
        return len(self.held) + self.idle


class Linkage:
    def __init__(self, graph: JointGraph, file_name: str = "") -> None:
        """`file_name` is blamed if the graph does not assemble."""
        self.graph, self.dofs = graph, graph.dofs
        self.kinematics = kinematics = Kinematics(graph)
        self._place = Place(file_name)
        self._members = defaultdict(list)  # of each coupling that is a slider
        for index, dof in enumerate(self.dofs.values()):
            for coupling in dof.gears:
                self._members[coupling].append(index)
        self.groups: list[CoupledGroup] = []
        if graph.has_equations:
            from .groups import find_groups

            self.groups = find_groups(graph, kinematics, self._driven_if_any(graph.drivers))
        self._group_of = {value: group for group in self.groups for value in group.values.tolist()}
        self.bounds = np.transpose(
            [dof.limits for dof in self.dofs.values()] + [UNLIMITED] * 6 * len(kinematics.floating)
        )
        self.bounds = self.bounds.reshape(2, -1)
        # These stop at their limits. The others keep the sidecar's rule, and are clamped.
        self.is_strict: Bools = np.zeros(len(kinematics.names), bool)
        self.is_strict[[*self._group_of, *(kinematics.index[name] for name in graph.strict)]] = True

        self.fault: Issue | None = None  # why it does not assemble
        # The pose nearest to the model as written.
        self.home = self._assembled() if self.groups else graph.rest
        if self.fault:
            self.kinematics = Kinematics(graph, snaps=False)

    @cached_property
    def mobility(self) -> int:
        """This is how many freedoms it has away from any singular pose."""
        return len(self._loose) + sum(group.freedom.usual for group in self.groups)

    @cached_property
    def usual_misses(self) -> "list[Miss]":
        return [] if self.fault else [miss for group in self.groups if (miss := group.usual_miss(self.bounds))]

    @cached_property
    def misses(self) -> list[Issue]:
        """These say which loops move only within their tolerance, and which jam by a small margin."""
        issues = []
        for miss in self.usual_misses:
            if not miss.is_gross:
                make, code = (Issue.note, "loop_rounded") if miss.is_tolerated else (Issue.warning, "loop_jams")
                issues.append(make(code, miss.cause, miss.remedy, self._place))
        return issues

    @property
    def notes(self) -> list[str]:
        return [issue.with_remedy for issue in self.misses if issue.severity == Severity.NOTE]

    def pose_of(self, own: Floats) -> Pose:
        return Pose({name: value for name, value in zip(self.kinematics.names, own.tolist(), strict=True) if value})

    def is_grouped(self, name: str) -> bool:
        return self.kinematics.index[name] in self._group_of

    def stops_at_limits(self, name: str) -> bool:
        return bool(self.is_strict[self.kinematics.index[name]])

    def driven_by(self, names: Iterable[str]) -> list[int]:
        """Return the values that naming these DOFs drives: for a coupling, those that it gears."""
        index = self.kinematics.index
        each = (self._members[name] if self.dofs[name].is_coupling else [index[name]] for name in names)
        return list(dict.fromkeys(value for values in each for value in values))

    def roles_in_groups(self, driven: Sequence[int], preferred: Sequence[str]) -> "dict[CoupledGroup, Roles]":
        """Return the roles in each group that has a driven value."""
        groups = dict.fromkeys(self._group_of[value] for value in driven if value in self._group_of)
        first = self._driven_if_any(preferred)
        return {group: group.roles(driven, first) for group in groups}

    def undriven(self, names: Iterable[str] = (), preferred: Sequence[str] = ()) -> UndrivenDofs:
        """Say what is held when these DOFs are driven. With none, the held ones are those that have sliders."""
        driven, first, named = self.driven_by(names), self._driven_if_any(preferred), len(self.dofs)
        roles = [group.roles(driven, first) for group in self.groups]
        held = {value for value in self._loose if value < named}.difference(driven)
        held.update(value for one in roles for value in one.held)
        order = dict.fromkeys((*first, *self._driven_if_any(self.graph.drivers), *sorted(held)))
        idle = sum(one.idle for one in roles) + sum(value >= named for value in self._loose)
        return UndrivenDofs(tuple(self.kinematics.names[value] for value in order if value in held), idle)

    def move(
        self,
        pose: Pose,
        targets: Mapping[str, float],
        preferred: Sequence[str] = (),
        progress: Progress | None = None,
        *,
        all_limits: bool = False,
        most_steps: int = limits.SOLVER_STEPS,
    ) -> Move:
        """Go to the targets, which are own values. Drivers beyond the freedoms need agree only at the end."""
        involved = [*map(self.kinematics.index.__getitem__, targets), *self.driven_by(targets)]
        if not (self.fault or all_limits or self.is_strict[involved].any()):  # nothing follows, and nothing stops it
            return Move(Pose({name: value for name, value in {**pose, **targets}.items() if value}))
        from .trajectory import Trajectory

        pose = self._placed(pose, targets)
        trajectory = Trajectory(
            self, pose, targets, preferred, all_limits=all_limits, only_leading=True, most_steps=most_steps
        )
        if trajectory.advance(1, progress) and trajectory.is_overdriven:
            members = {self.kinematics.names[value]: float(trajectory.own_end[value]) for value in trajectory.driven}
            trajectory = Trajectory(self, trajectory.pose_at(1), {**targets, **members}, preferred)
            trajectory.advance(1, progress)
        return Move(trajectory.pose_at(trajectory.t), trajectory.stop)

    def drag(self, pose: Pose, name: str, value: float, preferred: Sequence[str] = ()) -> Move:
        """Move the DOF's control, as far as it will go."""
        dof = self.dofs[name]
        if dof.driven_by or not self.stops_at_limits(name):
            name = dof.driven_by or name
            value = self.kinematics.drive(dof.name, value, pose)[name]
        try:
            move = self.move(pose, {name: value}, preferred, most_steps=limits.DRAG_STEPS)
            is_stuck = move.status == "dead_centre" and move.pose.get(name) == pose.get(name)
            return (is_stuck and self._backed_out(pose, name, value, preferred)) or move
        except UserError as error:
            values, issue = self.kinematics.named(self.kinematics.effective(pose)), error.issue
            return Move(pose, Stop("unreachable", name, values[name], values, (), issue.message, issue.remedy))

    def _backed_out(self, pose: Pose, name: str, value: float, preferred: Sequence[str]) -> Move | None:
        """Where many loops go flat at once, no step leads away. So come from home, if that way leads on to the pose."""
        here = pose.get(name, 0.0)
        if (value - here) * (self.home.get(name, 0.0) - here) <= 0:
            return None
        others = {dof: pose.get(dof, 0.0) for dof in self.undriven([name], preferred).held}
        move = self.move(self.home, others | {name: value}, preferred, most_steps=limits.DRAG_STEPS)
        onward = self.move(move.pose, {name: here}, preferred, most_steps=limits.DRAG_STEPS).pose
        is_same = all(abs(onward.get(dof, 0.0) - pose.get(dof, 0.0)) < _SAME_STOP for dof in {*onward, *pose})
        return move if is_same and not move.stop else None

    def restored(self, values: Mapping[str, float]) -> Pose | None:
        """Return the pose that has these effective values, or nearly; None if its drivers allow no such pose.

        Values that close the equations are kept to the last digit. Where some are missing, it moves to them.
        """
        if self.fault:
            return None
        index, kinematics = self.kinematics.index, self.kinematics
        given = {name: value for name, value in values.items() if name in index}
        effective = kinematics.vector({**self.home, **given})
        for group in self.groups:
            names = [self.kinematics.names[value] for value in group.values]
            named = {name: given[name] for name in names if name in given and name in self.dofs}
            must_walk = named and not given.keys() >= set(names) and not group.is_closed(effective)
            if must_walk and (moved := self.move(self.home, named)).stop is None:
                effective[group.values] = kinematics.effective(moved.pose)[group.values]
            if (closed := group.closed(effective, was_reached=True)) is None:
                return None
            effective[group.values] = closed
        return self.pose_of(effective - kinematics.geared(effective))

    @cached_property
    def _loose(self) -> list[int]:
        """These are the values of joints and free bodies that are in no group."""
        return [value for value in self.kinematics.chain.values.tolist() if value not in self._group_of]

    def _driven_if_any(self, names: Iterable[str]) -> list[int]:
        return self.driven_by(name for name in names if name in self.dofs)

    def _assembled(self) -> Pose:
        if failures := [group.failure for group in self.groups if group.failure]:
            subject, miss_mm = max(failures, key=lambda failure: failure[1])
            cause = f"The mechanism does not assemble: {subject} misses by"
            message = phrase(lambda unit: f"{cause} {unit.text(miss_mm, '.4g')}.")
            self.fault = Issue.error(
                "not_assembled", message, "Check its axes, and the lengths between them.", self._place
            )
            return Pose()
        values = self.kinematics.vector(self.graph.rest)
        for group in self.groups:
            values[group.values] = group.home
        return self.pose_of(values)

    def _placed(self, pose: Pose, targets: Mapping[str, float]) -> Pose:
        """A request that gives every value of a group, and closes it, has named its branch: go straight there."""
        if len(targets) < 2 or self.fault:
            return pose
        from .bounds import ON_LIMIT

        driven, kinematics = set(self.driven_by(targets)), self.kinematics
        start, end = kinematics.effective(pose), kinematics.effective({**pose, **targets})
        low, high = np.minimum(self.bounds[0], start) - ON_LIMIT, np.maximum(self.bounds[1], start) + ON_LIMIT
        allowed = (low <= end) & (end <= high)
        placed = {}
        for group in self.groups:
            values = group.values.tolist()
            if driven.issuperset(values) and allowed[values].all() and group.is_closed(end):
                names = [self.kinematics.names[value] for value in values]
                names += [coupling for name in names for coupling in self.dofs[name].gears]
                placed |= {name: targets[name] for name in names if name in targets}
        moved = Pose({**pose, **placed})
        is_whole = all(group.is_closed(kinematics.effective(moved)) for group in self.groups if placed)
        return moved if is_whole else pose
