"""A chain is a tree of elementary motions about as-written axes, with poses, twists and accelerations.

A twist is six numbers: an angular velocity, then the velocity of the body's point that is at the origin.
Angles are in radians.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ..model.geometry import Floats, cross_matrices, identities
from . import rotations
from .rotations import cross

if TYPE_CHECKING:
    from .guides import Guide

GROUND = -1  # as the index of an element, a body or a link; arrays over these end with a row for it

_VALUE_COUNTS = {"turn": 1, "shift": 1, "guided": 1, "ball": 3, "fixed": 0}


@dataclass(frozen=True, slots=True, eq=False)
class Element:
    """An element is one elementary motion. A joint is made of none, one or a few."""

    kind: Literal["turn", "shift", "guided", "ball", "fixed"]
    first_value: int  # its index among the model's values, or within a `Joint` among the joint's
    origin: Floats
    direction: Floats  # of unit length
    offset: Floats | None = None  # the 4 × 4 motion of a fixed element
    sign: float = 1.0  # −1 where a mate is crossed from its child to its parent
    carrier: int = GROUND
    guide: "Guide | None" = None  # of a guided element

    @property
    def values(self) -> range:
        return range(self.first_value, self.first_value + _VALUE_COUNTS[self.kind])

    def inverse(self) -> "Element":
        return replace(self, sign=-self.sign, offset=None if self.offset is None else np.linalg.inv(self.offset))


class Guided(NamedTuple):
    guide: "Guide"
    element: int
    column: int
    sign: float  # −1 where the element undoes the guide's motion
    holder: int  # the element in which the path stands still


class Chain:
    """A chain is a tree of elements. Its coordinates `q` have one column for each value of each element, in order."""

    def __init__(self, elements: Sequence[Element]) -> None:
        self.values = np.array([value for element in elements for value in element.values], int)
        counts = np.array([len(element.values) for element in elements] + [0])
        self.element_of = np.repeat(np.arange(len(counts)), counts)  # by column
        self.carriers = np.array([element.carrier for element in elements] + [GROUND])
        kinds = np.array([element.kind for element in elements] + ["fixed"])
        self.is_angle = ((kinds != "shift") & (kinds != "guided"))[self.element_of]
        self.signs = np.array([element.sign for element in elements])[self.element_of]
        self.origins = np.array([element.origin for element in elements] + [np.zeros(3)])
        self.directions = np.array([element.direction for element in elements] + [np.zeros(3)])
        firsts = np.cumsum(counts) - counts
        self._balls = np.flatnonzero(kinds == "ball")
        self.ball_columns = firsts[self._balls, None] + np.arange(3)
        self._column_of = np.where(counts > 0, firsts, 0)
        self.guided: list[Guided] = []
        for index, element in enumerate(elements):
            if guide := element.guide:
                sign = -element.sign if guide.is_on_child else element.sign
                self.guided.append(Guided(guide, index, firsts[index], sign, element.carrier if sign > 0 else index))

        self._ancestors = []  # each pass through these doubles how much of its chain an element has taken in
        ancestors = self.carriers
        while (ancestors >= 0).any():
            self._ancestors.append(ancestors)
            ancestors = ancestors[ancestors]

        signed = self.directions * np.array([element.sign for element in elements] + [0])[:, None]
        turning, shifting = np.zeros((2, len(counts), 4, 4))
        turning[:, :3, :3] = cross_matrices(signed * (kinds == "turn")[:, None])
        turning[:, :3, 3] = -np.einsum("nij,nj->ni", turning[:, :3, :3], self.origins)
        shifting[:, :3, 3] = signed * (kinds == "shift")[:, None]
        self._terms = np.stack([turning, turning @ turning, shifting], axis=1).reshape(-1, 3, 16)
        self._rest = identities(len(counts))
        for index, element in enumerate(elements):
            if element.offset is not None:
                self._rest[index] = element.offset

        self._axes = np.zeros((len(self.values), 4, 2))  # each column's direction and origin, side by side
        self._axes[:, :3, 0], self._axes[:, :3, 1] = signed[self.element_of], self.origins[self.element_of]
        self._axes[:, 3, 1] = 1
        self._to_twist = np.where(self.is_angle[:, None, None], *_twist_tables())

    def motions(self, q: Floats) -> Floats:
        """Return (elements + 1, 4, 4): each element's motion from where it was written."""
        if not len(q):
            local = self._rest
        else:
            factors = np.empty((3, len(self._rest)))
            factors[2] = q[self._column_of]
            np.sin(factors[2], out=factors[0])
            np.subtract(1, np.cos(factors[2]), out=factors[1])
            local = self._rest + (factors.T[:, None] @ self._terms).reshape(-1, 4, 4)
        if len(self._balls):
            turns, centres = rotations.matrices_of(self._ball_vectors(q)), self.origins[self._balls]
            local[self._balls, :3, :3] = turns
            local[self._balls, :3, 3] = centres - np.einsum("nij,nj->ni", turns, centres)
        for guide, element, column, sign, _ in self.guided:
            motion = guide.motion(q[column])
            local[element] = motion if sign > 0 else np.linalg.inv(motion)
        for ancestors in self._ancestors:
            local = local.take(ancestors, axis=0) @ local
        return local

    def axes(self, q: Floats, motions: Floats) -> Floats:
        """Return (columns, 4, 2): where each column's direction and origin now are, as homogeneous columns."""
        axes = self._axes
        if len(self._balls):
            axes = axes.copy()
            spins = rotations.spin_matrices(self._ball_vectors(q)).transpose(0, 2, 1)
            axes[self.ball_columns, :3, 0] = spins * self.signs[self.ball_columns][..., None]
        axes = motions.take(self.element_of, axis=0) @ axes
        for guide, _, column, sign, holder in self.guided:
            point, tangent, _ = guide.path.at(guide.distance(q[column]))
            axes[column] = motions[holder] @ np.transpose([[*sign * tangent, 0], [*point, 1]])
        return axes

    def twists(self, q: Floats, motions: Floats) -> Floats:
        """Return (columns, 6): what a unit rate of each column adds to everything that its element carries."""
        axes = self.axes(q, motions)
        products = axes[:, :3, :1] * axes[:, None, :, 1]
        twists = (products.reshape(-1, 1, 12) @ self._to_twist).reshape(-1, 6)
        for guide, _, column, sign, holder in self.guided:
            twists[column] = sign * _carried(motions[holder], guide.twist(q[column])[0])
        return twists

    def flow(self, q: Floats, motions: Floats, rates: Floats, accelerations: Floats) -> tuple[Floats, Floats]:
        """Return (elements + 1, 6) twice: each element's twist, and that twist's rate of change."""
        twists = self.twists(q, motions)
        own = twists * rates[:, None]
        velocities = self.summed(own)
        changes = twists * accelerations[:, None] + _bracket(velocities[self.carriers[self.element_of]], own)
        if len(self._balls):
            drift = rotations.spin_drift(self._ball_vectors(q), self._ball_vectors(rates))
            turns = motions[self._balls, :3, :3]
            spins = np.einsum("nij,nj->ni", turns, drift)
            centres = np.einsum("nij,nj->ni", turns, self.origins[self._balls]) + motions[self._balls, :3, 3]
            changes[self.ball_columns[:, 0]] += np.hstack([spins, cross(centres, spins)])
        for guide, _, column, sign, holder in self.guided:
            changes[column] += sign * _carried(motions[holder], guide.twist(q[column])[1]) * rates[column] ** 2
        return velocities, self.summed(changes)

    def summed(self, by_column: Floats) -> Floats:
        """Return, for each element, the sum over the columns between it and the ground."""
        sums = np.zeros((len(self._rest), *by_column.shape[1:]))
        np.add.at(sums, self.element_of, by_column)
        for ancestors in self._ancestors:
            sums = sums + sums[ancestors]
        return sums

    def _ball_vectors(self, q: Floats) -> Floats:
        return q[self.ball_columns] * self.signs[self.ball_columns]


def _carried(motion: Floats, twist: Floats) -> Floats:
    """Return a twist that is given in a moved frame as the world sees it."""
    spin, shift = twist.reshape(2, 3) @ motion[:3, :3].T
    return np.append(spin, shift + cross(motion[:3, 3], spin))


def _bracket(a: Floats, b: Floats) -> Floats:
    """Return how the twist `b` changes as it is carried along by the twist `a`."""
    return np.hstack([cross(a[:, :3], b[:, :3]), cross(a[:, :3], b[:, 3:]) + cross(a[:, 3:], b[:, :3])])


def _twist_tables() -> tuple[Floats, Floats]:
    """A twist is linear in the products direction[i] × (origin, 1)[j]. Return that map for a turn and for a shift."""
    turn, shift = np.zeros((2, 3, 4, 6))
    turn[:, 3, :3] = shift[:, 3, 3:] = np.eye(3)
    turn[:, :3, 3:] = cross_matrices(np.eye(3))
    return turn.reshape(12, 6), shift.reshape(12, 6)
