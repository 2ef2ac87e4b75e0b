"""A study has a movement's loads as arrays over its frames, with the figures that size a motor and a bearing."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.issues import Issue
from ...base.progress import Progress
from ..kinematics.chain import GROUND
from ..mass.inertia import M_PER_MM
from ..mass.weighing import Masses
from ..model.geometry import Bools, Floats
from ..motion.movements import Movement
from ..motion.sweeps import check_frame_count
from .balance import Balance, Balancer, is_rotary
from .cautions import cautions

PARTS_OF_A_REACTION = ("radial", "axial", "moment")

_NUMBERS_OF_A_MATE = 30


class Motor(NamedTuple):
    """Arrays are over the frames. An effort is in N m or N, and is NaN where it is undetermined.

    The figures pass over such frames, since a frame that falls on a change point says nothing about the others.
    """

    is_rotary: bool
    times_s: Floats
    effort: Floats
    rate: Floats  # in degrees or mm a second

    @property
    def power_w(self) -> Floats:
        return self.effort * (np.radians(self.rate) if self.is_rotary else self.rate * M_PER_MM)

    @property
    def peak(self) -> float:
        return float(np.fmax.reduce(np.abs(self.effort)))

    @property
    def peak_time_s(self) -> float:
        return float(self.times_s[np.nan_to_num(np.abs(self.effort)).round(12).argmax()])

    @property
    def rms(self) -> float:
        """The mean is over time, by trapezoids, so the two ends of a cycle count as one."""
        is_known = ~np.isnan(self.effort)
        squares, times_s = self.effort[is_known] ** 2, self.times_s[is_known]
        if len(squares) < 2:
            return self.peak
        return float(np.sqrt(np.average(squares[1:] + squares[:-1], weights=np.diff(times_s)) / 2))

    @property
    def peak_rate(self) -> float:
        return float(np.abs(self.rate).max())

    @property
    def peak_power_w(self) -> float:
        return float(np.fmax.reduce(np.abs(self.power_w)))


@dataclass(frozen=True, eq=False)
class Reaction:
    """A reaction is what a mate's parent applies to its child, in world axes. Arrays are over the frames.

    Where a part of it is undetermined, `force` and `moment` hold one of the many shares that would balance.
    """

    moment: Floats  # (frames, 3) in N m, about `origin_mm`
    force: Floats  # (frames, 3) in N
    origin_mm: Floats
    direction: Floats
    slack: Floats  # (frames, 2, 3, 3), as in `Balance`
    lacks: tuple[str, ...]  # the couplings whose contact forces are not in it

    @cached_property
    def open_axes(self) -> Bools:
        """The (frames, 2, 3) flags mark the undetermined world components of the moment and of the force."""
        return np.diagonal(self.slack, axis1=2, axis2=3) > 1

    @cached_property
    def open_parts(self) -> Bools:
        """The (frames, 3) flags mark the undetermined `PARTS_OF_A_REACTION`. Without an axis, any direction counts."""
        moment, force = np.trace(self.slack, axis1=2, axis2=3).T
        axial = np.einsum("fi,fij,fj->f", self.direction, self.slack[:, 1], self.direction)
        return np.transpose([force - axial, np.where(self.direction.any(axis=1), axial, force), moment]) > 1

    @property
    def known_moment(self) -> Floats:
        return np.where(self.open_axes[:, 0], np.nan, self.moment)

    @property
    def known_force(self) -> Floats:
        return np.where(self.open_axes[:, 1], np.nan, self.force)

    @cached_property
    def least_force(self) -> Floats:
        """The determined part of the force has this size in each frame. The whole is at least as large."""
        slack, ways = np.linalg.eigh(self.slack[:, 1])
        return np.linalg.norm(np.einsum("fi,fij->fj", self.force, ways) * (slack <= 1), axis=1)

    @property
    def is_force_open(self) -> bool:
        return bool(self.open_parts[:, :2].any())


class CouplingEffort(NamedTuple):
    is_rotary: bool
    effort: Floats


@dataclass(frozen=True, eq=False)
class Study:
    """A study that has no frames has no motors and no reactions."""

    movement: Movement
    motors: Mapping[str, Motor]
    reactions: Mapping[str, Reaction]
    couplings: Mapping[str, CouplingEffort]
    mass_sources: tuple[str, ...]  # of the parts that move, the heaviest share first
    issues: tuple[Issue, ...]  # all that makes it doubtful

    @property
    def doubts_of_efforts(self) -> tuple[Issue, ...]:
        """A contact force that is missing changes no motor's effort."""
        return tuple(issue for issue in self.issues if issue.code != "loads.incomplete")


def study_loads(
    masses: Masses, movement: Movement, progress: Progress | None = None, balancer: Balancer | None = None
) -> Study:
    """A caller that asks often may keep the `balancer` of these masses and motors."""
    if not len(movement):
        return Study(movement, {}, {}, {}, (), ())
    progress, balancer = progress or Progress(), balancer or Balancer(masses, movement.motors)
    check_frame_count(max(len(movement), 2), _NUMBERS_OF_A_MATE * len(balancer.load_paths.mates))
    balances = []
    for frame in range(len(movement)):
        progress.report("Finding loads", frame, len(movement))
        balances.append(balancer.at(movement.at(frame)))
    stacked = Balance._make(map(np.array, zip(*balances, strict=True)))
    dofs, couplings = movement.document.dofs, balancer.restraints.couplings
    motors = {
        name: Motor(is_rotary(dofs, name), movement.times_s, effort + 0.0, movement.of_dof(name).velocities)
        for name, effort in zip(movement.motors, stacked.efforts.T, strict=True)
    }
    reactions = {
        mate.name: Reaction(
            stacked.reactions[:, row, 0] + 0.0,
            stacked.reactions[:, row, 1] + 0.0,
            stacked.origins_mm[:, row] + 0.0,
            stacked.directions[:, row],
            stacked.slack[:, row],
            tuple(name for name, joints in balancer.incomplete.items() if mate.name in joints),
        )
        for row, mate in enumerate(balancer.load_paths.mates)
    }
    coupled = zip(couplings, stacked.couplings.T, strict=True)
    of_couplings = {one.relation.name: CouplingEffort(one.is_torque, effort + 0.0) for one, effort in coupled}
    sources = masses.descriptions(movement.document.graph.body_of_leaf != GROUND)
    issues = tuple(cautions(masses, movement, balancer, stacked))
    return Study(movement, motors, reactions, of_couplings, tuple(sources), issues)
