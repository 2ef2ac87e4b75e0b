"""Forward kinematics of a tree of mates."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...sidecar import Coupling, Mate
from ..model.assembly import Occurrence
from ..model.geometry import Bools, Floats, identities, screws, unit
from .dofs import Dof, Kinematics, Mated, Unit, with_couplings


@dataclass(frozen=True, slots=True)
class Joint:
    """A mate whose ends were found in the model."""

    mate: Mate
    parent: Occurrence
    child: Occurrence
    carrier: int  # the index of the joint that moves its parent, or -1


@dataclass(frozen=True, slots=True)
class Tree:
    """The sound entries of a sidecar's kinematics."""

    joints: Sequence[Joint] = ()
    couplings: Sequence[Coupling] = ()
    poses: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    def kinematics(self, leaf_count: int) -> Kinematics:
        dofs = {
            name: Dof(name, _unit_of(name, joint), limits, {}, joint.child)
            for joint in self.joints
            for name, limits in joint.mate.limits.items()
        }
        return Kinematics(_Rig(leaf_count, self.joints, dofs), with_couplings(dofs, self.couplings), self.poses)


class _Rig:
    def __init__(self, leaf_count: int, joints: Sequence[Joint], dofs: Mapping[str, Dof]) -> None:
        self.joints = [Mated(joint.mate, joint.parent, joint.child) for joint in joints]
        self._dofs = dofs
        position = {name: index for index, name in enumerate(dofs)}

        def value_of(joint: Joint, wanted: Unit) -> int:
            return next((position[name] for name in joint.mate.limits if dofs[name].unit == wanted), -1)

        # One more joint than there are, and one more value: the last joint is the ground, the last value is zero.
        moving = [joint for joint in joints if joint.mate.limits]
        axes = [joint.mate.axis for joint in moving] + [None]
        self._directions = unit([axis.dir if axis else (0, 0, 0) for axis in axes])
        self._origins = np.array([axis.origin if axis else (0, 0, 0) for axis in axes], float)
        self._turns = np.array([value_of(joint, "deg") for joint in moving] + [-1])
        self._travels = np.array([value_of(joint, "mm") for joint in moving] + [-1])
        self._carriers = np.array([joint.carrier for joint in joints] + [-1])
        self.body_of_leaf = np.full(leaf_count, -1)
        for index, joint in sorted(enumerate(joints), key=lambda item: item[1].child.id.count(".")):
            self.body_of_leaf[joint.child.leaf_range.start : joint.child.leaf_range.stop] = index
        # What is fastened goes with the nearest joint above it that moves, and so costs a frame nothing.
        moves = np.array([bool(joint.mate.limits) for joint in joints] + [True])
        nearest = np.where(moves, np.arange(len(moves)), self._carriers)
        while not moves[nearest].all():
            nearest = nearest[nearest]
        mover = np.append(np.cumsum(moves[:-1]) - 1, -1)[nearest]
        self._mover_of_leaf, self._moving_carriers = mover[self.body_of_leaf], mover[self._carriers[moves]]

    def deltas(self, values: Floats) -> Floats:
        if not self.joints:
            return identities(len(self.body_of_leaf))
        values = np.append(values, 0)
        motions = screws(self._directions, self._origins, values[self._turns], values[self._travels])
        carriers = self._moving_carriers
        while (carriers >= 0).any():  # each pass doubles how much of its chain a joint has taken in
            motions, carriers = motions[carriers] @ motions, carriers[carriers]
        return motions.take(self._mover_of_leaf, axis=0)

    def leaves_moved(self, dofs: Collection[str]) -> Bools:
        moved = {self._dofs[name].moves for name in dofs}
        flags, carriers = np.array([joint.child in moved for joint in self.joints] + [False]), self._carriers
        while (carriers >= 0).any():
            flags, carriers = flags | flags[carriers], carriers[carriers]
        return flags[self.body_of_leaf]


def _unit_of(name: str, joint: Joint) -> Unit:
    return "mm" if joint.mate.kind == "slider" or name.endswith(".travel") else "deg"
