"""The edges of a mate's curve are read here, and put end to end."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import figure, quote
from ...sidecar.mech.fields import DrawnEdge, Edge
from ..kinematics.paths import Path
from ..model.geometry import Floats, apply, unit
from .selectors import Selectors

_GAP_MM, _GAP_SHARE = 0.01, 0.03  # ends meet within what CAD files miss by, unless the whole curve is tiny
_ARCS_IN_A_SPAN = 24  # of a spline, in pairs


class SmoothEdge(NamedTuple):
    """A smooth edge is held as points, with the unit tangent at each."""

    name: str
    points: Floats
    tangents: Floats

    @property
    def path(self) -> Path:
        return Path.through(self.points, self.tangents)

    def reversed(self) -> "SmoothEdge":
        return SmoothEdge(self.name, self.points[::-1], -self.tangents[::-1])

    def moved(self, matrix: Floats) -> "SmoothEdge":
        return SmoothEdge(self.name, apply(matrix, self.points), unit(self.tangents @ matrix[:3, :3].T))


class GuideCurve(NamedTuple):
    stretches: list[SmoothEdge]  # each begins where the last one ends
    is_closed: bool
    size_mm: float

    @property
    def slack_mm(self) -> float:
        """Two points that are no further apart are meant to be one."""
        return min(_GAP_MM, _GAP_SHARE * self.size_mm) + 1e-6 * self.size_mm

    def reversed(self) -> "GuideCurve":
        return self._replace(stretches=[one.reversed() for one in reversed(self.stretches)])

    def moved(self, matrix: Floats) -> "GuideCurve":
        return self._replace(stretches=[one.moved(matrix) for one in self.stretches])


def curve_of(edges: Sequence[Edge], selectors: Selectors, progress: Progress) -> GuideCurve:
    """The edges may come in any order and face either way. The curve runs the way that the first one does."""
    loose = [one for number, edge in enumerate(edges, 1) for one in _stretches(edge, number, selectors, progress)]
    size_mm = float(np.linalg.norm(np.ptp(np.vstack([one.points for one in loose]), axis=0)))
    curve = GuideCurve([loose.pop(0)], False, size_mm)
    for _ in range(2):  # onwards from the first edge, and then backwards
        while loose and (found := _nearest_end(curve.stretches[-1].points[-1], loose))[0] <= curve.slack_mm:
            following = loose.pop(found[1])
            curve.stretches.append(following.reversed() if found[2] else following)
        curve = curve.reversed()
    ends = curve.stretches[0].points[0], curve.stretches[-1].points[-1]
    if loose:
        gap_mm, index, _ = min(_nearest_end(end, loose) for end in ends)
        message = f"Its edges do not join: {loose[index].name} is {figure(gap_mm)} mm from the nearer end of the rest."
        raise bad_curve(message, "Add the edges between, or leave that one out. A curve cannot branch.")
    return curve._replace(is_closed=bool(np.linalg.norm(ends[1] - ends[0]) <= curve.slack_mm))


def bad_curve(message: str, remedy: str) -> UserError:
    return UserError("bad_curve", message, remedy)


def _nearest_end(point: Floats, stretches: Sequence[SmoothEdge]) -> tuple[float, int, int]:
    """Return the gap to the nearest end of any edge, that edge's index, and 1 if the end is its last point."""
    gaps = np.linalg.norm([(one.points[0] - point, one.points[-1] - point) for one in stretches], axis=2)
    return float(gaps.min()), *divmod(int(gaps.argmin()), 2)


def _stretches(edge: Edge, number: int, selectors: Selectors, progress: Progress) -> Iterator[SmoothEdge]:
    if isinstance(edge, str):
        points, tangents = selectors.edge(edge, progress)
        has_direction = tangents.any(axis=1, keepdims=True)  # a spline may come to rest at its end
        yield SmoothEdge(quote(edge), points, unit(np.where(has_direction, tangents, np.gradient(points, axis=0))))
    else:
        yield from _drawn(edge, f"edge {number}")


def _drawn(edge: DrawnEdge, name: str) -> Iterator[SmoothEdge]:
    points = np.array(edge.line or edge.arc or edge.spline, float)
    chords = np.diff(points, axis=0)
    lengths = np.linalg.norm(chords, axis=1, keepdims=True)
    if lengths.min() < 1e-9:
        raise bad_curve(f"Its {name} has the same point twice running.", "Remove one of them.")
    if edge.line:
        for pair, chord in zip(pairwise(points), unit(chords), strict=True):
            yield SmoothEdge(name, np.array(pair), np.array([chord, chord]))
    elif edge.arc:
        middle, ways = unit((chords / lengths**2).sum(axis=0)), chords / lengths
        if (ways @ middle).min() < -1 + 1e-9 or not middle.any():
            raise bad_curve(f"No arc goes through the three points of its {name}.", "Give a whole circle as two arcs.")
        first, last = 2 * (ways @ middle)[:, None] * ways - middle  # mirrored in each chord
        yield SmoothEdge(name, points, np.array([first, middle, last]))
    else:
        points, tangents = _spline(points, lengths[:, 0])
        if (tangents[:-1] * tangents[1:]).sum(axis=1).min() <= 0:
            raise bad_curve(f"The spline of its {name} doubles back on itself.", "Put its points in order.")
        yield SmoothEdge(name, points, tangents)


def _spline(points: Floats, spans: Floats) -> tuple[Floats, Floats]:
    """Sample the cubic spline through the points, by chord length. It is periodic if it ends where it began."""
    count, is_closed = len(spans), bool(np.array_equal(points[0], points[-1]))
    chords, knots = np.diff(points, axis=0), count + (not is_closed)
    matrix, sums = np.zeros((knots, knots)), np.zeros((knots, 3))
    for span, ends in enumerate(np.column_stack([np.arange(count), np.arange(1, count + 1) % knots])):
        matrix[np.ix_(ends, ends)] += np.array([[2, 1], [1, 2]]) / spans[span]
        sums[ends] += 3 * chords[span] / spans[span] ** 2
    slopes = np.linalg.solve(matrix, sums)[np.arange(count + 1) % knots]
    index, x = np.divmod(np.arange(count * _ARCS_IN_A_SPAN + 1) / _ARCS_IN_A_SPAN, 1)
    index[-1], x[-1] = count - 1, 1
    index, x = index.astype(int), x[:, None]
    start, end = slopes[index] * spans[index, None], slopes[index + 1] * spans[index, None]
    square, cube = 3 * chords[index] - 2 * start - end, start + end - 2 * chords[index]
    return points[index] + x * (start + x * (square + x * cube)), unit(start + x * (2 * square + 3 * x * cube))
