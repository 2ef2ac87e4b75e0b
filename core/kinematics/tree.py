"""Forward kinematics of a tree of mates, with additive couplings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...sidecar import Coupling, Mate
from ..assembly import Occurrence
from ..geometry import Bools, Floats, identities, screws, unit

Unit = Literal["deg", "mm", ""]


@dataclass(frozen=True, slots=True)
class Joint:
    """A mate whose ends were found in the model."""

    mate: Mate
    parent: Occurrence
    child: Occurrence
    carrier: int  # the index of the joint that moves its parent, or -1


@dataclass(frozen=True, slots=True)
class Dof:
    name: str
    unit: Unit  # blank on a coupling
    limits: tuple[float, float]
    gears: Mapping[str, float]  # the couplings that gear it, with their ratios
    moves: Occurrence | None = None

    @property
    def is_coupling(self) -> bool:
        return self.moves is None

    @property
    def driven_by(self) -> str | None:
        """The coupling that a move of this DOF turns. With two, neither has the better claim."""
        return next(iter(self.gears)) if len(self.gears) == 1 else None

    def clamp(self, value: float) -> float:
        return min(max(value, self.limits[0]), self.limits[1])


class Kinematics:
    """A DOF has an own value, which a user sets, and an effective one, which adds what couplings give it."""

    def __init__(
        self,
        leaf_count: int,
        joints: Sequence[Joint] = (),
        couplings: Sequence[Coupling] = (),
        poses: Mapping[str, Mapping[str, float]] | None = None,
    ) -> None:
        self.joints = tuple(joints)
        self.dofs = _list_dofs(joints, couplings)
        self.poses = dict(poses or {})
        self._index = {name: index for index, name in enumerate(self.dofs)}

        gears = [(dof.name, coupling, ratio) for dof in self.dofs.values() for coupling, ratio in dof.gears.items()]
        self._geared = np.array([self._index[dof] for dof, _, _ in gears], int)
        self._gearing = np.array([self._index[coupling] for _, coupling, _ in gears], int)
        self._ratios = np.array([ratio for _, _, ratio in gears])

        # One more joint than there are, and one more value: the last joint is the ground, the last value is zero.
        axes = [joint.mate.axis for joint in joints] + [None]
        self._directions = unit([axis.dir if axis else (0, 0, 0) for axis in axes])
        self._origins = np.array([axis.origin if axis else (0, 0, 0) for axis in axes], float)
        self._turns = np.array([self._value_index(joint, "deg") for joint in joints] + [-1])
        self._travels = np.array([self._value_index(joint, "mm") for joint in joints] + [-1])
        self._carriers = np.array([joint.carrier for joint in joints] + [-1])
        self.joint_of_leaf = np.full(leaf_count, -1)
        for index, joint in sorted(enumerate(joints), key=lambda item: item[1].child.id.count(".")):
            self.joint_of_leaf[joint.child.leaf_range.start : joint.child.leaf_range.stop] = index

    def effective(self, own: Mapping[str, float]) -> Floats:
        """Return the effective values in the order of `dofs`. They are not clamped, and angles do not wrap."""
        values = np.zeros(len(self.dofs))
        values[[self._index[name] for name in own]] = list(own.values())
        return values + np.bincount(self._geared, self._ratios * values[self._gearing], len(values))

    def deltas(self, effective: Floats) -> Floats:
        """Return (n, 4, 4): each leaf's world motion from where it was written."""
        if not self.joints:
            return identities(len(self.joint_of_leaf))
        values = np.append(effective, 0)
        motions = screws(self._directions, self._origins, values[self._turns], values[self._travels])
        carriers = self._carriers
        while (carriers >= 0).any():  # each pass doubles how much of its chain a joint has taken in
            motions, carriers = motions[carriers] @ motions, carriers[carriers]
        return motions[self.joint_of_leaf]

    def shown_value(self, name: str, own: Mapping[str, float]) -> float:
        """Return what the DOF's control shows: its effective value if one coupling drives it, else its own."""
        dof = self.dofs[name]
        geared = dof.gears[dof.driven_by] * own.get(dof.driven_by, 0.0) if dof.driven_by else 0.0
        return own.get(name, 0.0) + geared

    def drive(self, name: str, value: float, own: Mapping[str, float]) -> dict[str, float]:
        """Return the own values after the DOF's control is moved to `value`."""
        dof = self.dofs[name]
        if dof.driven_by is None:
            return {**own, name: dof.clamp(value)}
        wanted = (dof.clamp(value) - own.get(name, 0.0)) / dof.gears[dof.driven_by]
        return {**own, dof.driven_by: self.dofs[dof.driven_by].clamp(wanted)}

    def leaves_of(self, name: str) -> Bools:
        """Flag the leaves that ride on the DOF's joint, or on those that a coupling gears."""
        moved = {dof.moves for dof in self.dofs.values() if dof.name == name or name in dof.gears}
        flags, carriers = np.array([joint.child in moved for joint in self.joints] + [False]), self._carriers
        while (carriers >= 0).any():
            flags, carriers = flags | flags[carriers], carriers[carriers]
        return flags[self.joint_of_leaf]

    def _value_index(self, joint: Joint, wanted: Unit) -> int:
        return next((self._index[name] for name in joint.mate.limits if self.dofs[name].unit == wanted), -1)


def _list_dofs(joints: Sequence[Joint], couplings: Sequence[Coupling]) -> dict[str, Dof]:
    gears: dict[str, dict[str, float]] = defaultdict(dict)
    for coupling in couplings:
        for name, ratio in coupling.gears.items():
            if ratio:
                gears[name][coupling.name] = ratio
    dofs = {}
    for joint in joints:
        for name, limits in joint.mate.limits.items():
            slides = joint.mate.kind == "slider" or name.endswith(".travel")
            dofs[name] = Dof(name, "mm" if slides else "deg", limits, gears[name], joint.child)
    return dofs | {coupling.name: Dof(coupling.name, "", coupling.limits, {}) for coupling in couplings}
