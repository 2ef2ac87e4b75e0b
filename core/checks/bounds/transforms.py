"""The transforms that carry a point bound how sharply it can accelerate. There is one class for each kind.

A point p(t) passes through the transforms from the innermost out, and each turns bounds on |p|, |p′| and |p″| over a
piece of time into such bounds on its own result. A translation adds its own. A linear map M(t) follows Leibniz's rule:

    |(Mp)′| ≤ |M||p′| + |M′||p|        |(Mp)″| ≤ |M||p″| + 2|M′||p′| + |M″||p|
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from ...clips.curves import BoundedCurve, Keyed, Pieces, per_second, repeated
from ...model.geometry import Floats, apply, unit

Bound = Floats | float  # one for each piece, or one for all

# How far rounding may move a point, as a share of its distance from the origin, by the precision of the keys.
ROUNDING = {"double": 1e-14, "single": 3e-7, "half": 3e-3}


NEAR_A_DEAD_CENTRE = "A closed loop is so near a dead centre there that its followers have no bound."

Span = tuple[float, float]  # seconds


class Unprovable(Exception):
    """No bound is known for a motion."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


@dataclass(frozen=True, slots=True)
class PointBounds:
    """These bound the size of a point's position and its derivatives from above, over each piece."""

    position: Bound
    velocity: Bound = 0.0
    acceleration: Bound = 0.0
    slack: Bound = 0.0  # how far the format's own evaluator may put it from the smooth path that is bounded here
    angle_rad: Bound = 0.0  # the largest so far, since rounding grows with it

    def shifted(self, size: Bound, speed: Bound = 0.0, acceleration: Bound = 0.0) -> "PointBounds":
        moved = self.position + size, self.velocity + speed, self.acceleration + acceleration
        return PointBounds(*moved, self.slack, self.angle_rad)

    def mapped(self, norm: Bound, first: Bound = 0.0, second: Bound = 0.0) -> "PointBounds":
        """Apply a linear map, given the norms of it and its two derivatives: Leibniz's rule."""
        return PointBounds(
            norm * self.position,
            norm * self.velocity + first * self.position,
            norm * self.acceleration + 2 * first * self.velocity + second * self.position,
            norm * self.slack,
            self.angle_rad,
        )

    def turned(self, angle_rad: Bound, rate: Bound, acceleration: Bound = 0.0) -> "PointBounds":
        """A rotation R with angular velocity ω has |R| = 1, |R′| ≤ |ω| and |R″| ≤ |ω|² + |ω′|."""
        return replace(self.mapped(1.0, rate, rate**2 + acceleration), angle_rad=np.maximum(self.angle_rad, angle_rad))


class BoundedTransform(Keyed, Protocol):
    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds: ...


@dataclass(frozen=True, eq=False)
class Fixed:
    matrix: Floats  # (4, 4), affine
    keys_s = jumps_s = np.zeros(0)

    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds:
        norm = float(np.linalg.norm(self.matrix[:3, :3], 2)) if np.isfinite(self.matrix).all() else np.inf
        return reach.mapped(norm).shifted(float(np.linalg.norm(self.matrix[:3, 3])))


@dataclass(frozen=True, eq=False)
class _Following:
    curve: BoundedCurve

    @property
    def keys_s(self) -> Floats:
        return self.curve.keys_s

    @property
    def jumps_s(self) -> Floats:
        return self.curve.jumps_s


class Shift(_Following):
    """A shift translates by its curve."""

    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds:
        return reach.shifted(*map(_longest, self.curve.hulls(pieces)))


class Scale(_Following):
    """A scale stretches along the axes. Its curve has the factors of all three."""

    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds:
        return reach.mapped(*(np.abs(hull).max(axis=(1, 2)) for hull in self.curve.hulls(pieces)))


class Turn(_Following):
    """A turn rotates about fixed axes, one after another. Its curve has their angles in radians."""

    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds:
        # The angular velocity is a sum of one vector for each axis, so the rates add.
        angles, rates, accelerations = (np.abs(hull).max(axis=1) for hull in self.curve.hulls(pieces))
        return reach.turned(angles.max(axis=1), rates.sum(axis=1), accelerations.sum(axis=1))


@dataclass(frozen=True, eq=False)
class Play:
    """Play is added to the turn or shift of a loop's follower, whose solved value may be off the smooth path."""

    amount: Callable[[Pieces], Floats]  # radians or mm
    is_turn: bool
    open_s: tuple[Span, ...]  # near dead centres, where that follower has no bound
    keys_s = jumps_s = np.zeros(0)

    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds:
        return replace(reach, slack=reach.slack + self.amount(pieces) * (reach.position if self.is_turn else 1.0))


class Blend(_Following):
    """A blend mixes matrices entry by entry. Its curve has their top three rows."""

    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds:
        hulls = [hull.reshape(*hull.shape[:2], 3, 4) for hull in self.curve.hulls(pieces)]
        norms = (np.linalg.norm(hull[..., :3], 2, axis=(2, 3)).max(axis=1) for hull in hulls)
        return reach.mapped(*norms).shifted(*(_longest(hull[..., 3]) for hull in hulls))


class Spin(_Following):
    """A spin is a quaternion that follows a curve, and is then brought to unit length."""

    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds:
        values, velocities, accelerations = self.curve.hulls(pieces)
        # A rotation by q / |q| has |ω| ≤ 2|q′| / |q|. Over the hull, |q| is no less than its least share along any one
        # direction. Where that is zero the bounds are infinite, and so the piece is halved.
        shortest = np.einsum("npw,nw->np", values, unit(values.sum(axis=1))).min(axis=1).clip(0)
        rate = 2 * _longest(velocities) / shortest
        return reach.turned(np.pi, rate, 2 * _longest(accelerations) / shortest + rate**2)


@dataclass(frozen=True, eq=False)
class Slerp:
    """A slerp turns steadily from each quaternion to the next, the short way."""

    keys_s: Floats
    quaternions: Floats  # (k, 4), none of them zero

    @property
    def jumps_s(self) -> Floats:
        return repeated(self.keys_s)

    @cached_property
    def arcs_rad(self) -> Floats:
        first, second = unit(self.quaternions[:-1]), unit(self.quaternions[1:])
        chords = np.minimum(np.linalg.norm(first - second, axis=1), np.linalg.norm(first + second, axis=1))
        return 4 * np.arcsin(chords / 2)  # quaternions a chord c apart span 2 asin(c / 2), and turn by twice that

    @cached_property
    def rates(self) -> Floats:
        """The rate of each span is in radians a second."""
        return np.pad(self.arcs_rad * per_second(self.keys_s), 1)

    def carry(self, reach: PointBounds, pieces: Pieces) -> PointBounds:
        return reach.turned(np.pi, self.rates[pieces.spans(self.keys_s)])


class TransformChain:
    """A chain has a point, and the transforms that take it to the world in mm, innermost first."""

    def __init__(
        self,
        point: Sequence[float] | Floats,
        ops: Sequence[BoundedTransform],
        rounding: float = ROUNDING["double"],
        radius: float = 0.0,
    ) -> None:
        """With a `radius`, the bounds hold for a whole ball about the point."""
        self.rounding = rounding
        # Fixed neighbours are multiplied out, since shifts that cancel would otherwise add up.
        self.ops: list[BoundedTransform] = []
        for op in ops:
            if isinstance(op, Fixed) and not self.ops:
                point, radius = apply(op.matrix, point), radius and radius * float(np.linalg.norm(op.matrix[:3, :3], 2))
            elif isinstance(op, Fixed) and isinstance(inner := self.ops[-1], Fixed):
                self.ops[-1] = Fixed(op.matrix @ inner.matrix)
            else:
                self.ops.append(op)
        self._radius = float(np.linalg.norm(point) + radius)

    def reach(self, pieces: Pieces) -> PointBounds:
        reach = PointBounds(np.full(len(pieces.starts_s), self._radius))
        for op in self.ops:
            reach = op.carry(reach, pieces)
        return reach


def smooth_pieces(ops: Sequence[BoundedTransform], interval_s: Span) -> Pieces:
    """Cut at every key. Where a value jumps, the piece before it ends one floating-point number earlier."""
    start, end = interval_s
    keys_s = np.concatenate([interval_s, *(op.keys_s for op in ops)])
    jumps_s = np.concatenate([[], *(op.jumps_s for op in ops)])
    cuts_s = np.unique(keys_s[(keys_s >= start) & (keys_s <= end)])
    starts_s, ends_s = cuts_s[:-1], np.where(np.isin(cuts_s[1:], jumps_s), np.nextafter(cuts_s[1:], 0), cuts_s[1:])
    last = [end] * (end in jumps_s)
    return Pieces(np.append(starts_s, last), np.append(ends_s, last))


def open_stretches(ops: Iterable[BoundedTransform]) -> list[Span]:
    """Return where a loop among these is near a dead centre."""
    return joined(span for op in ops if isinstance(op, Play) for span in op.open_s)


def joined(spans: Iterable[Span], within_s: float = 0.0) -> list[Span]:
    """Return the stretches that these make up."""
    whole: list[Span] = []
    for start_s, end_s in sorted(spans):
        if whole and start_s <= whole[-1][1] + within_s:
            start_s, end_s = whole[-1][0], max(end_s, whole.pop()[1])
        whole.append((start_s, end_s))
    return whole


def shift_by(vector: Sequence[float] | Floats) -> Fixed:
    matrix = np.eye(4)
    matrix[:3, 3] = vector
    return Fixed(matrix)


def scale_by(factors: Floats | float) -> Fixed:
    return Fixed(np.diag(np.append(np.ones(3) * factors, 1)))


def _longest(hull: Floats) -> Floats:
    return np.linalg.norm(hull, axis=2).max(axis=1)
