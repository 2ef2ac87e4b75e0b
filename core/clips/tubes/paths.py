"""Centrelines go by arc length, with parallel-transported frames. All the paths of a frame are worked out at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...model.geometry import Floats, Ints, ranges, unit
from .segments import TINY, PathSegments
from .spec import PathSpec, SegmentKind, TubeFault
from .vectors import cross, dot, norm, perpendiculars, transported

_BEZIER_SPANS = 32
_MOST_TURN_RAD = np.radians(3)
_MOST_SPLITS = 8  # each can narrow a span sixtyfold


class PathFrames(NamedTuple):
    centres: Floats  # (3, n), like the next three
    normals: Floats
    binormals: Floats
    tangents: Floats
    curvatures: Floats  # (2, n) along the normal and the binormal


class Paths:
    """Knots cut each segment into spans that turn so little that a cubic in arc length stands for any of them."""

    def __init__(self, specs: Sequence[PathSpec], name: str, twists_deg: ArrayLike = 0.0) -> None:
        """Raise `TubeFault` for a faulty path, calling it `name`. A twist rolls all the frames of its path."""
        segments = PathSegments(specs, name)
        segment_of, t, (offsets, velocities, accelerations) = _knots(segments)
        path_of = segments.path_of[segment_of]
        self._firsts = np.searchsorted(path_of, np.arange(len(specs)))
        speeds = norm(velocities)
        tangents = velocities / speeds

        # The trapezium rule with its end correction. A join has a knot on each side, and no length between them.
        steps = np.maximum(np.diff(t), 0)
        spans_mm = steps * (speeds[:-1] + speeds[1:]) / 2 - steps**2 * np.diff(dot(tangents, accelerations)) / 12
        self.knots_mm = self._totals(spans_mm, path_of)
        self.lengths_mm = np.maximum.reduceat(self.knots_mm, self._firsts)
        self._keys = 2 * path_of + self.knots_mm / self.lengths_mm[path_of]
        self.points = segments.starts[:, segment_of] + offsets

        # Transport is sequential, but the roll that it makes against any set of normals just adds up.
        across = perpendiculars(tangents)
        beside = cross(tangents, across)
        before = np.where(np.diff(path_of) == 0, tangents[:, :-1], tangents[:, 1:])
        carried = transported(across[:, :-1], before, tangents[:, 1:])
        rolls = self._totals(np.arctan2(dot(carried, beside[:, 1:]), dot(carried, across[:, 1:])), path_of)
        first_rolls = _first_rolls(specs, name, across[:, self._firsts], beside[:, self._firsts])
        rolls += (first_rolls + np.radians(np.fmod(twists_deg, 360)))[path_of]
        normals = across * np.cos(rolls) + beside * np.sin(rolls)
        curvatures = np.array([dot(accelerations, normals), dot(accelerations, cross(tangents, normals))]) / speeds**2

        per_mm = np.divide(1, spans_mm, out=np.zeros_like(spans_mm), where=spans_mm > 0)
        chords, entering, leaving = np.diff(offsets) * per_mm, tangents[:, :-1], tangents[:, 1:]
        self._spans = np.vstack(
            [
                self.points[:, :-1],
                entering,
                (3 * chords - 2 * entering - leaving) * per_mm,
                (entering + leaving - 2 * chords) * per_mm**2,
                normals[:, :-1],
                curvatures[:, :-1],
                np.diff(curvatures) * per_mm,
            ]
        )

    def frames(self, paths: Ints | int, fractions: Floats) -> PathFrames:
        """Return the frames at these fractions of those paths' lengths. At a join the earlier segment counts."""
        spans = np.maximum(np.searchsorted(self._keys, 2 * paths + fractions) - 1, self._firsts[paths])
        rows = self._spans.take(spans, axis=1)
        start, entering, square, cube, normals = rows[:15].reshape(5, 3, -1)
        s = fractions * self.lengths_mm[paths] - self.knots_mm[spans]
        tangents = (cube * (3 * s) + 2 * square) * s + entering
        tangents /= norm(tangents)
        normals = transported(normals, entering, tangents)
        centres = ((cube * s + square) * s + entering) * s + start
        return PathFrames(centres, normals, cross(tangents, normals), tangents, rows[15:17] + rows[17:] * s)

    def _totals(self, per_span: Floats, path_of: Ints) -> Floats:
        """Return at each knot the sum since the start of its path."""
        totals = np.append(0, np.cumsum(per_span))
        return totals - totals[self._firsts][path_of]


def _knots(segments: PathSegments) -> tuple[Ints, Floats, tuple[Floats, Floats, Floats]]:
    """Return each knot's segment, its parameter, and `Segments.at` there."""
    spans = np.abs(segments.sweeps_rad / _MOST_TURN_RAD).astype(int) + 1
    spans[segments.kinds == SegmentKind.BEZIER] = _BEZIER_SPANS
    segment_of = np.repeat(np.arange(len(spans)), spans + 1)
    t = ranges(np.zeros_like(spans), spans + 1) / spans[segment_of]
    values = segments.at(segment_of, t)
    for _ in range(_MOST_SPLITS):
        tangents = values[1] / norm(values[1])
        turns = np.arccos(np.clip(dot(tangents[:, :-1], tangents[:, 1:]), -1, 1)) * (np.diff(t) > 0)
        # The margin spares a further round for spans whose turn was not evenly spread.
        pieces = np.append(np.where(turns > 1.01 * _MOST_TURN_RAD, np.ceil(1.3 * turns / _MOST_TURN_RAD), 1), 1)
        if pieces.max() == 1:
            break
        pieces = pieces.astype(int)
        knots = np.repeat(np.arange(len(t)), pieces)
        steps = np.append(np.diff(t), 0) / pieces
        segment_of, t = segment_of[knots], t[knots] + steps[knots] * ranges(np.zeros_like(pieces), pieces)
        values = segments.at(segment_of, t)
    return segment_of, t, values


def _first_rolls(specs: Sequence[PathSpec], name: str, across: Floats, beside: Floats) -> Floats:
    given = np.array([spec.normal for spec in specs])
    directions = unit(given).T
    x, y = dot(directions, across), dot(directions, beside)
    if (faulty := np.hypot(x, y) * np.minimum(np.abs(given).max(axis=1), 1) < TINY).any():
        cause = f"{name}.normal is zero or points along the path"
        raise TubeFault(cause, "Give a direction across the start of the path.", int(faulty.argmax()))
    return np.arctan2(y, x)
