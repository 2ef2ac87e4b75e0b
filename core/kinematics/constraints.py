"""Raw constraints as scalar equations. Each says that `A · (B − P)` has some value.

A is a direction on the parent, and P the parent's origin. B is the child's origin, or else a direction on the child,
and P is then left out. For a distance, A is the direction from P to B.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..model.assembly import Occurrence
from ..model.geometry import Floats, Ints, unit
from .joints import Axis, axes_across
from .rotations import cross

_PARALLEL_DEG = 1e-6


class Row(NamedTuple):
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
    axis: Axis
    child_axis: Axis
    value: float

    @property
    def sense(self) -> int:
        """1 or −1 where the directions must be the same or opposed. That takes a row, but removes no freedom."""
        if self.kind == "angle" and abs(self.value - 90) > 90 - _PARALLEL_DEG:
            return 1 if self.value < 90 else -1
        return -1 if self.kind == "planar" else 0

    @property
    def rows(self) -> list[Row]:
        direction = self.axis.direction
        if self.kind == "coincident" or (self.kind == "distance" and not self.value):
            return [Row(axis, True, 0.0) for axis in np.eye(3)]
        if self.kind == "distance":
            return [Row(np.zeros(3), True, self.value)]
        if self.kind in ("perpendicular", "angle") and not self.sense:
            angle = math.radians(self.value if self.kind == "angle" else 90)
            return [Row(direction, False, math.cos(angle), 1 / math.sin(angle))]
        across = axes_across(direction)
        rows = [Row(axis, False, 0.0) for axis in across]
        if self.sense:
            rows.append(Row(direction, False, self.sense))
        if self.kind == "concentric":
            rows += [Row(axis, True, 0.0) for axis in across]
        return [*rows, Row(direction, True, self.value)] if self.kind == "planar" else rows


class ConstraintRows:
    """The equations of several constraints, in a group's own coordinates."""

    def __init__(
        self, constraints: Sequence[Constraint], parents: Ints, children: Ints, centre: Floats, length_mm: float
    ) -> None:
        """`parents` and `children` are elements, one of each for every constraint."""
        owned = [(index, row) for index, constraint in enumerate(constraints) for row in constraint.rows]
        owners = np.array([index for index, _ in owned])
        self.parents, self.children = parents[owners], children[owners]
        self._on_parent, self._on_child = np.zeros((len(owned), 4, 2)), np.zeros((len(owned), 4, 1))
        for at, (index, row) in enumerate(owned):
            axis, child_axis = constraints[index].axis, constraints[index].child_axis
            self._on_parent[at, :3, 0] = row.normal
            if row.between_origins:
                self._on_parent[at, :, 1] = (*(axis.origin - centre) / length_mm, 1)
                self._on_child[at, :, 0] = (*(child_axis.origin - centre) / length_mm, 1)
            else:
                self._on_child[at, :3, 0] = child_axis.direction
        self._is_point = self._on_child[:, 3]
        self._is_distance = ~self._on_parent[:, :, 0].any(axis=1, keepdims=True)
        self._values = np.array([row.value / (length_mm if row.between_origins else 1) for _, row in owned])
        self._weights = np.array([row.weight for _, row in owned])

    def evaluate(self, motions: Floats) -> tuple[Floats, Floats]:
        """Return the residuals, and (rows, 6): how each changes with the child's twist relative to the parent."""
        a, b, p = self._vectors(motions)
        residuals = (a * (b - p)).sum(axis=1) - self._values
        return residuals * self._weights, np.hstack([cross(b, a), self._is_point * a]) * self._weights[:, None]

    def drift(self, motions: Floats, velocities: Floats, changes: Floats) -> Floats:
        """Return the residuals' second derivatives, given each element's twist and its rate of change."""
        a, b, p = self._vectors(motions)
        parent, child = velocities[self.parents], velocities[self.children]
        b_rate = cross(child[:, :3], b) + self._is_point * child[:, 3:]
        parting = b_rate - cross(parent[:, :3], p) - parent[:, 3:]
        distances = np.maximum(np.linalg.norm(b - p, axis=1, keepdims=True), 1e-300)
        swinging = self._is_distance * (parting - a * (a * parting).sum(axis=1, keepdims=True)) / distances
        a_rate = np.where(self._is_distance, swinging, cross(parent[:, :3], a))
        gradient_rates = np.hstack([cross(b_rate, a) + cross(b, a_rate), self._is_point * a_rate])
        steady = (self.evaluate(motions)[1] * (changes[self.children] - changes[self.parents])).sum(axis=1)
        return steady + (gradient_rates * (child - parent)).sum(axis=1) * self._weights

    def _vectors(self, motions: Floats) -> tuple[Floats, Floats, Floats]:
        on_parent = motions[self.parents, :3] @ self._on_parent
        b, p = (motions[self.children, :3] @ self._on_child)[..., 0], on_parent[..., 1]
        return np.where(self._is_distance, unit(b - p), on_parent[..., 0]), b, p
