"""A path is a smooth curve made of circular arcs, and is measured by its length.

Lines and circles are exact, and any other curve is fitted with many short arcs. The parallel of an arc is an arc, so
the path of a pin beside an edge is exact too.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..model.geometry import Floats, Ints, unit
from .rotations import cross


class PathPoint(NamedTuple):
    """Each field has a row for each place, if there are several."""

    point: Floats
    tangent: Floats
    bend: Floats  # how the tangent turns, as a rotation vector for each unit of length


@dataclass(frozen=True, eq=False)
class Path:
    """An open path runs on along its first and last arcs, and a closed one repeats."""

    arcs: PathPoint  # where each begins
    lengths: Floats
    is_closed: bool = False

    @classmethod
    def through(cls, points: Floats, tangents: Floats) -> Self:
        """Join each point to the next with two arcs, whose tangents from end to corner are all equally long."""
        chords, leaving, arriving = np.diff(points, axis=0), tangents[:-1], tangents[1:]
        squares, along = _dot(chords, chords), _dot(chords, leaving + arriving)
        reach = squares / (along + np.sqrt(along**2 + _dot(leaving - arriving, leaving - arriving) * squares))
        first, second = points[:-1] + reach * leaving, points[1:] - reach * arriving
        middle = unit(second - first)
        starts, ends = _interleaved(leaving, middle), _interleaved(middle, arriving)
        across = cross(starts, ends)
        angles = np.arctan2(np.linalg.norm(across, axis=1, keepdims=True), _dot(starts, ends))
        lengths = 2 * np.repeat(reach, 2, axis=0) * np.cos(angles / 2) / np.sinc(angles / (2 * np.pi))
        origins = _interleaved(points[:-1], (first + second) / 2)
        return cls(PathPoint(origins, starts, unit(across) * angles / lengths), lengths[:, 0])

    @classmethod
    def end_to_end(cls, paths: "list[Path]", is_closed: bool = False) -> Self:
        arcs = PathPoint(*map(np.vstack, zip(*(path.arcs for path in paths), strict=True)))
        return cls(arcs, np.concatenate([path.lengths for path in paths]), is_closed)

    @cached_property
    def stations(self) -> Floats:
        """This is the distance along the path to the start of each arc, and then to the end."""
        return np.append(0, np.cumsum(self.lengths))

    @property
    def length(self) -> float:
        return float(self.stations[-1])

    def arc_at(self, distance: ArrayLike) -> tuple[Ints, Floats]:
        """Return the arc at a distance along the path, and the distance along that arc."""
        along = np.asarray(distance, float)
        along = along % self.length if self.is_closed else along
        index = self.stations[1:-1].searchsorted(along, side="right")
        return index, along - self.stations[index]

    def at(self, distance: ArrayLike) -> PathPoint:
        index, rest = self.arc_at(distance)
        (start, tangent, bend), rest = (one[index] for one in self.arcs), rest[..., None]
        turns, inward = np.sqrt(_dot(bend, bend)) * rest / (2 * np.pi), cross(bend, tangent)
        ahead, aside = rest * np.sinc(2 * turns), (rest * np.sinc(turns)) ** 2 / 2
        return PathPoint(
            start + ahead * tangent + aside * inward, np.cos(2 * np.pi * turns) * tangent + ahead * inward, bend
        )

    def nearest(self, point: Floats) -> float:
        """Return the distance along the path at which it is nearest to the point."""
        (starts, tangents, bends), curvatures = self.arcs, np.linalg.norm(self.arcs.bend, axis=1).clip(min=1e-200)
        ahead, aside = (_dot(point - starts, way)[:, 0] for way in (tangents, cross(bends, tangents)))
        feet = (np.arctan2(ahead * curvatures, 1 - aside) / curvatures).clip(0, self.lengths)
        candidates = np.append(self.stations[:-1] + feet, self.length)
        return float(candidates[np.linalg.norm(self.at(candidates).point - point, axis=1).argmin()])

    def between(self, start: float, end: float) -> "Path":
        inner = self.stations[1:-1]
        stations = np.concatenate([[start], inner[(start < inner) & (inner < end)], [end]])
        return Path(self.at(stations[:-1]), np.diff(stations))

    def reversed(self) -> Self:
        points, tangents, _ = self.at(self.stations[:0:-1])
        return replace(self, arcs=PathPoint(points, -tangents, -self.arcs.bend[::-1]), lengths=self.lengths[::-1])

    def scaled(self, centre: Floats, length: float) -> Self:
        """Return it as measured about a centre, in units of a length."""
        points, tangents, bends = self.arcs
        return replace(
            self, arcs=PathPoint((points - centre) / length, tangents, bends * length), lengths=self.lengths / length
        )

    def clear_run(self, distance: float, is_forward: bool, turn_rad: float) -> float:
        """Return how far it goes from here before it has turned by so much, to the left and right together."""
        turned, distance = self._turned, distance % self.length if self.is_closed else distance
        goal = float(np.interp(distance, self.stations, turned)) + (turn_rad if is_forward else -turn_rad)
        if not (self.is_closed or 0 < goal < turned[-1]):
            return np.inf
        laps, rest = divmod(goal, turned[-1])
        return abs(laps * self.length + float(np.interp(rest, turned, self.stations)) - distance)

    @cached_property
    def _turned(self) -> Floats:
        return np.append(0, np.cumsum(np.linalg.norm(self.arcs.bend, axis=1) * self.lengths))


def _dot(a: Floats, b: Floats) -> Floats:
    return (a * b).sum(axis=-1, keepdims=True)


def _interleaved(even: Floats, odd: Floats) -> Floats:
    return np.stack([even, odd], axis=1).reshape(-1, 3)
