"""A projection says where points lie in relation to a path."""

from typing import NamedTuple

import numpy as np

from ...model.geometry import Floats
from .paths import Paths
from .spec import TubeFault
from .vectors import dot, norm

_PAIRS_AT_ONCE = 40_000
MOST_PAIRS = 300_000_000  # a few seconds' work
_MOST_NEWTON_STEPS = 12
_CLOSE_ENOUGH_MM = 1e-6


class Projection(NamedTuple):
    fractions: Floats  # (n,) of the path's length, where it is nearest
    axes: Floats  # (3, 3, n) the normal, binormal and tangent there
    offsets: Floats  # (3, n) of the point along those axes
    room: Floats  # (n,) 1 on the path, and 0 at its centre of curvature


def project(path: Paths, points: Floats) -> Projection:
    """`path` holds one path, and `points` is (3, n)."""
    length_mm = path.lengths_mm[0]
    s, reach_mm = _nearest_on_chords(path, points)
    projection = _relative_to(path, points, s / length_mm)
    for _ in range(_MOST_NEWTON_STEPS):
        steps = np.clip(projection.offsets[2] / np.maximum(projection.room, 0.01), -reach_mm, reach_mm)
        s, before = np.clip(s + steps, 0, length_mm), s
        if np.abs(s - before).max(initial=0) < _CLOSE_ENOUGH_MM:
            break
        projection = _relative_to(path, points, s / length_mm)
    return projection


def _relative_to(path: Paths, points: Floats, fractions: Floats) -> Projection:
    frames = path.frames(0, fractions)
    axes = np.array([frames.normals, frames.binormals, frames.tangents])
    offsets = np.einsum("kin,in->kn", axes, points - frames.centres)
    return Projection(fractions, axes, offsets, 1 - dot(frames.curvatures, offsets[:2]))


def _nearest_on_chords(path: Paths, points: Floats) -> tuple[Floats, Floats]:
    """Return the arc length at the nearest point of the knots' polyline, and the length of that span.

    The points are halved again and again, and each half keeps only the chords that could be nearest to it.
    """
    spans_mm = np.diff(path.knots_mm)
    starts, chords = path.points[:, :-1], np.diff(path.points)
    nearest, shares = np.zeros(points.shape[1], int), np.zeros(points.shape[1])
    waiting = [(np.arange(points.shape[1]), np.flatnonzero(spans_mm > 0))] if points.size else []
    pairs = 0
    while waiting:
        members, spans = waiting.pop()
        own = points[:, members]
        low, high = own.min(axis=1), own.max(axis=1)
        middle = (low + high)[:, None] / 2
        own_starts, own_chords = starts[:, spans] - middle, chords[:, spans]
        pairs += len(spans) * 10
        if len(members) > 1 and len(members) * len(spans) > _PAIRS_AT_ONCE:
            distances = np.sqrt(np.maximum(_to_chords(np.zeros((3, 1)), own_starts, own_chords)[1][0], 0))
            spans = spans[distances <= distances.min() + norm(high - low)]
            order = np.argpartition(own[np.argmax(high - low)], len(members) // 2)
            waiting += [(half, spans) for half in np.array_split(members[order], 2)]
        else:
            along, squares = _to_chords(own - middle, own_starts, own_chords)
            best = squares.argmin(axis=1)
            nearest[members], shares[members] = spans[best], along[np.arange(len(best)), best]
            pairs += squares.size
        if pairs > MOST_PAIRS:
            raise TubeFault("rest winds past the part too often to be measured", "Make rest the part's centreline.")
    return path.knots_mm[nearest] + shares * spans_mm[nearest], spans_mm[nearest]


def _to_chords(points: Floats, starts: Floats, chords: Floats) -> tuple[Floats, Floats]:
    """Return (points, chords) arrays: how far along the chord its nearest point is, and the squared distance."""
    lengths_squared = np.maximum(dot(chords, chords), 1e-300)
    # Not `@`, which wakes the threads of the linear algebra library for no gain.
    reaches = np.einsum("ip,ic->pc", points, chords) - dot(starts, chords)
    along = np.clip(reaches, 0, lengths_squared) / lengths_squared
    to_starts = dot(points, points)[:, None] - 2 * np.einsum("ip,ic->pc", points, starts) + dot(starts, starts)
    return along, to_starts + along * (along * lengths_squared - 2 * reaches)
