"""The forward kinematics of a joint graph lead from values to the motion of every leaf."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..model.geometry import Bools, Floats
from .chain import GROUND, Chain, Element
from .graph import JointGraph
from .joints import Joint

_FREE_VALUES = ("x", "y", "z", "rx", "ry", "rz")


class Loop(NamedTuple):
    """A loop's two routes to a joint's child must agree: the joint's own last element, and the child's element."""

    joint: Joint
    end: int
    child: int


class Kinematics:
    """This class holds the graph's spanning tree as one chain of elements.

    Its values are the DOFs, in degrees and millimetres, and then six for each floating body, which no user sees.
    A DOF has an own value, which a user sets, and an effective one, which adds what couplings give it.
    """

    def __init__(self, graph: JointGraph, *, snaps: bool = True) -> None:
        """Without `snaps`, no joint pulls its child into place, so zero leaves every part as written."""
        self.graph, self.dofs = graph, graph.dofs
        self.names = list(self.dofs)
        self.index = {name: index for index, name in enumerate(self.names)}
        self.elements: list[Element] = []
        self.floating: dict[int, Element] = {}  # by body, the ball that turns it; the three values before are its shift
        element_of = {GROUND: GROUND} | {body: self._float(body) for body in graph.tree.floating}
        for joint, near, far, is_reversed in graph.tree.edges:
            elements = [one.inverse() for one in reversed(joint.elements)] if is_reversed else joint.elements
            element_of[far] = self._hang(elements, self._first_value(joint), element_of[near])
        self.loops: list[Loop] = []
        for joint in graph.tree.loop_joints:
            parent, child = (element_of[body] for body in graph.ends_of(joint))
            self.loops.append(Loop(joint, self._hang(joint.elements, self._first_value(joint), parent), child))
        self.element_of_body = np.array([element_of[body] for body in range(len(graph.bodies.moving))] + [GROUND])
        self._element_of_leaf = self.element_of_body[graph.body_of_leaf]

        self.chain = Chain(self.elements if snaps else [replace(one, offset=None) for one in self.elements])
        self.is_angle = np.zeros(len(self.names), bool)
        self.is_angle[self.chain.values] = self.chain.is_angle
        self._to_radians = np.where(self.chain.is_angle, np.pi / 180, 1.0)
        self._periods = np.where(self.chain.is_angle, 360.0, np.inf)  # so that whole turns are exact
        self._periods[self.chain.ball_columns] = np.inf

        gears = [(dof.name, coupling, ratio) for dof in self.dofs.values() for coupling, ratio in dof.gears.items()]
        self._geared = np.array([self.index[dof] for dof, _, _ in gears], int)
        self._gearing = np.array([self.index[coupling] for _, coupling, _ in gears], int)
        self._ratios = np.array([ratio for _, _, ratio in gears])
        self._last_pose: tuple[bytes, Floats] | None = None

    def vector(self, values: Mapping[str, float]) -> Floats:
        """Return the values in the order of `names`."""
        vector = np.zeros(len(self.names))
        vector[[self.index[name] for name in values]] = list(values.values())
        return vector

    def named(self, values: Floats) -> dict[str, float]:
        """Return the values of the DOFs by name, without those of the floating bodies."""
        return dict(zip(self.dofs, values.tolist(), strict=False))

    def geared(self, values: Floats) -> Floats:
        """Return what the couplings, at these values, add to each DOF."""
        return np.bincount(self._geared, self._ratios * values[self._gearing], len(values)).astype(float, copy=False)

    def effective(self, own: Mapping[str, float]) -> Floats:
        """Return the effective values in the order of `names`. They are not clamped, and angles do not wrap."""
        values = self.vector(own)
        return values + self.geared(values)

    def coordinates(self, effective: Floats) -> Floats:
        """Return the chain's coordinates at these values."""
        return np.fmod(effective[self.chain.values], self._periods) * self._to_radians

    def coordinate_rates(self, rates: Floats) -> Floats:
        return rates[self.chain.values] * self._to_radians

    def motions(self, effective: Floats) -> Floats:
        """Return (elements + 1, 4, 4): each element's world motion from where it was written."""
        return self.chain.motions(self.coordinates(effective))

    def deltas(self, effective: Floats) -> Floats:
        """Return (leaves, 4, 4): each leaf's world motion from where it was written."""
        return self.motions(effective).take(self._element_of_leaf, axis=0)

    def deltas_then(self, effective: Floats, motion: Floats) -> Floats:
        """Return `motion @ deltas(effective)`. A clip plays on one pose, which is worked out once."""
        key, last = effective.tobytes(), self._last_pose
        if last is None or last[0] != key:
            last = self._last_pose = key, self.deltas(effective)
        return motion @ last[1]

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
        moved = [dof for dof in self.dofs.values() if dof.moves and (dof.name == name or name in dof.gears)]
        is_moved = np.isin(self.chain.values, [self.index[dof.name] for dof in moved])
        by_body = (self.chain.summed(is_moved.astype(float)) > 0)[self.element_of_body]
        by_body[[self.graph.bodies.of(dof.moves) for dof in moved]] = True  # the child of a loop's joint too
        by_body[GROUND] = False
        return by_body[self.graph.body_of_leaf]

    def _first_value(self, joint: Joint) -> int:
        return self.index[joint.dofs[0].name] if joint.dofs else 0

    def _hang(self, elements: Sequence[Element], first_value: int, carrier: int) -> int:
        """Add these elements, each on the one before, and return the last."""
        for element in elements:
            self.elements.append(replace(element, first_value=first_value + element.first_value, carrier=carrier))
            carrier = len(self.elements) - 1
        return carrier

    def _float(self, body: int) -> int:
        """Give a body six freedoms. It turns about its own centre, so that the least motion is a natural one."""
        first, centre = len(self.names), self.graph.body_boxes[body].mean(axis=0)
        for value in _FREE_VALUES:  # no DOF has two dots in its name
            self.names.append(f"{self.graph.bodies.moving[body].id}.free.{value}")
            self.index[self.names[-1]] = len(self.names) - 1
        shifts = [Element("shift", axis, centre, direction) for axis, direction in enumerate(np.eye(3))]
        last = self._hang([*shifts, Element("ball", 3, centre, np.zeros(3))], first, GROUND)
        self.floating[body] = self.elements[last]
        return last
