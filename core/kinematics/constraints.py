"""Raw constraints become scalar equations. Each says that `A · (B − P)` has some value.

A is a direction on the parent, and P the parent's origin. B is the child's origin, or else a direction on the child,
and P is then left out. For a distance, A is the direction from P to B.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..model.assembly import Occurrence
from ..model.geometry import Floats, unit
from .joints import JointAxis, axes_across
from .rotations import cross

_PARALLEL_DEG = 1e-6


class ConstraintRow(NamedTuple):
    normal: Floats  # A; zero for a distance
    between_origins: bool
    value: float
    weight: float = 1.0


@dataclass(frozen=True, slots=True, eq=False)
class Constraint:
    name: str
    kind: str
    parent: Occurrence | None
    child: Occurrence
    axis: JointAxis
    child_axis: JointAxis
    value: float

    @property
    def sense(self) -> int:
        """The sense is 1 or −1 if the directions must agree or be opposed. That takes a row, but removes no freedom."""
        if self.kind == "angle" and abs(self.value - 90) > 90 - _PARALLEL_DEG:
            return 1 if self.value < 90 else -1
        return -1 if self.kind == "planar" else 0

    @property
    def rows(self) -> list[ConstraintRow]:
        direction = self.axis.direction
        if self.kind == "coincident" or (self.kind == "distance" and not self.value):
            return [ConstraintRow(axis, True, 0.0) for axis in np.eye(3)]
        if self.kind == "distance":
            return [ConstraintRow(np.zeros(3), True, self.value)]
        if self.kind in ("perpendicular", "angle") and not self.sense:
            angle = math.radians(self.value if self.kind == "angle" else 90)
            return [ConstraintRow(direction, False, math.cos(angle), 1 / math.sin(angle))]
        across = axes_across(direction)
        rows = [ConstraintRow(axis, False, 0.0) for axis in across]
        if self.sense:
            rows.append(ConstraintRow(direction, False, self.sense))
        if self.kind == "concentric":
            rows += [ConstraintRow(axis, True, 0.0) for axis in across]
        return [*rows, ConstraintRow(direction, True, self.value)] if self.kind == "planar" else rows


class ConstraintRows:
    """These are the equations of several constraints. Each is in its parent's frame, so A and P stand still."""

    def __init__(self, placed: Sequence[tuple[Constraint, int, Floats, float]]) -> None:
        """Each constraint comes with its child's element, and the centre and the length that it is measured by."""
        self.count = len(placed)
        owned = [(*one, row) for one in placed for row in one[0].rows]
        self._owners = np.repeat(np.arange(self.count), [len(one[0].rows) for one in placed])
        self._children = np.array([element for _, element, *_ in owned])
        self._normals, self._weights = (
            np.array(part) for part in zip(*((row.normal, row.weight) for *_, row in owned), strict=True)
        )
        self._on_parent, self._on_child = np.zeros((len(owned), 3)), np.zeros((len(owned), 4, 1))
        for at, (constraint, _, centre, length_mm, row) in enumerate(owned):
            if row.between_origins:
                self._on_parent[at] = (constraint.axis.origin - centre) / length_mm
                self._on_child[at, :, 0] = (*(constraint.child_axis.origin - centre) / length_mm, 1)
            else:
                self._on_child[at, :3, 0] = constraint.child_axis.direction
        self._is_point = self._on_child[:, 3]
        self._is_distance = ~self._normals.any(axis=1, keepdims=True)
        self._values = np.array([row.value / (length_mm if row.between_origins else 1) for *_, length_mm, row in owned])

    def evaluate(self, motions: Floats) -> tuple[Floats, Floats]:
        """Return the residuals, and (rows, 6): how each changes with the child's twist."""
        a, b = self._vectors(motions)
        residuals = (a * (b - self._on_parent)).sum(axis=1) - self._values
        return residuals * self._weights, np.hstack([cross(b, a), self._is_point * a]) * self._weights[:, None]

    def bias_acceleration(self, motions: Floats, velocities: Floats, changes: Floats) -> Floats:
        """Return the residuals' second derivatives, given each element's twist and its rate of change."""
        (a, b), twists = self._vectors(motions), velocities[self._children]
        b_rate = cross(twists[:, :3], b) + self._is_point * twists[:, 3:]
        distances = np.maximum(np.linalg.norm(b - self._on_parent, axis=1, keepdims=True), 1e-300)
        a_rate = self._is_distance * (b_rate - a * (a * b_rate).sum(axis=1, keepdims=True)) / distances
        gradient_rates = np.hstack([cross(b_rate, a) + cross(b, a_rate), self._is_point * a_rate])
        steady = (self.evaluate(motions)[1] * changes[self._children]).sum(axis=1)
        return steady + (gradient_rates * twists).sum(axis=1) * self._weights

    def sizes(self, motions: Floats) -> Floats:
        """Return (constraints, 3), for bounds: the longest B, the norm of the weights, and one over any distance."""
        sizes = np.zeros((self.count, 3))
        np.maximum.at(sizes[:, 0], self._owners, np.linalg.norm(self._vectors(motions)[1], axis=1))
        sizes[:, 1] = np.sqrt(np.bincount(self._owners, self._weights**2))
        distances = np.flatnonzero(self._is_distance)
        sizes[self._owners[distances], 2] = 1 / np.abs(self._values[distances])
        return sizes

    def _vectors(self, motions: Floats) -> tuple[Floats, Floats]:
        b = (motions[self._children, :3] @ self._on_child)[..., 0]
        return np.where(self._is_distance, unit(b - self._on_parent), self._normals), b
