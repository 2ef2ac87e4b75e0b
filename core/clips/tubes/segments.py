"""The lines, arcs and Béziers of several paths are checked and brought to one form."""

from collections.abc import Sequence

import numpy as np

from ...model.geometry import Bools, Floats, Ints
from .spec import PathSpec, SegmentKind, TubeFault
from .vectors import cross, dot, norm

TINY = 1e-7
LARGEST = 1e9
_WIDEST_GAP_MM = 1e-5


class PathSegments:
    """For t from 0 to 1, each segment is start + a t + b t² + c t³ + radial (cos θt − 1) + sideways sin θt."""

    def __init__(self, paths: Sequence[PathSpec], name: str) -> None:
        """`name` is what the clip calls these paths. A segment that is unsound raises `TubeFault`."""
        self._name = name
        counts = [len(path.segments) for path in paths]
        self.path_of = np.repeat(np.arange(len(paths)), counts)
        self.firsts = np.cumsum(counts) - counts
        numbers = np.concatenate([path.segments for path in paths]).T
        self._refuse(np.abs(numbers).max(axis=0) > LARGEST, f"holds a number beyond {LARGEST:g}", "Check its values.")
        self.kinds = numbers[0]
        points = numbers[1:].reshape(4, 3, -1)
        self.starts = points[0]
        self._terms = np.zeros((5, 3, len(self.kinds)))
        self.sweeps_rad = np.zeros(len(self.kinds))
        self._add_lines(points)
        self._add_arcs(points)
        self._add_beziers(points)
        self._check_joins()

    def at(self, segments: Ints, t: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the offset from the segment's start, and its first two derivatives by t."""
        a, b, c, radial, sideways = self._terms.take(segments, axis=2)
        sweeps = self.sweeps_rad[segments]
        cosines, sines = np.cos(sweeps * t), np.sin(sweeps * t)
        outward = radial * cosines + sideways * sines
        return (
            ((c * t + b) * t + a) * t + (outward - radial),
            (c * (3 * t) + 2 * b) * t + a + sweeps * (sideways * cosines - radial * sines),
            c * (6 * t) + 2 * b - sweeps**2 * outward,
        )

    def _add_lines(self, points: Floats) -> None:
        is_line = self.kinds == SegmentKind.LINE
        spans = points[1] - points[0]
        self._refuse(is_line & (norm(spans) < TINY), "is a line with no length", "Leave it out, or move its end.")
        self._terms[0] += spans * is_line

    def _add_arcs(self, points: Floats) -> None:
        is_arc = self.kinds == SegmentKind.ARC
        start, center, axis, (sweeps_deg, _, _) = points
        self._refuse(is_arc & (norm(axis) < TINY), "is an arc with a zero axis", "Give an axis such as [0, 0, 1].")
        axis = axis / np.maximum(norm(axis), TINY)
        radii, heights = norm(start - center), dot(start - center, axis)
        self._refuse(is_arc & (radii < TINY), "is an arc with no radius", "Move its start away from its center.")
        self.sweeps_rad = np.radians(sweeps_deg) * is_arc
        self._refuse(is_arc & (np.abs(self.sweeps_rad) < TINY), "is an arc with no sweep", "Leave it out.")
        self._refuse(is_arc & (np.abs(sweeps_deg) > 360), "sweeps more than 360°", "Split it into several arcs.")
        self._refuse(
            is_arc & (np.abs(heights) > TINY * np.maximum(1, radii)),
            "starts {:.3g} mm off the plane through its center",
            "Move its center along the axis, or use a Bézier for a helix.",
            np.abs(heights),
        )
        radial = (start - center - heights * axis) * is_arc
        self._terms[3:] = radial, cross(axis, radial)

    def _add_beziers(self, points: Floats) -> None:
        is_bezier = self.kinds == SegmentKind.BEZIER
        first, second, third = np.diff(points, axis=0)
        a, b, c = 3 * first, 3 * (second - first), third - 2 * second + first
        rounding = 1e-12 * np.abs(points).max(axis=(0, 1))
        self._refuse(
            is_bezier & (_least_speeds(a, 2 * b, 3 * c) < TINY + rounding),
            "is a Bézier that comes to a stop or has a cusp",
            "Keep its first two points apart, and its last two, and do not let it double back.",
        )
        self._terms[:3] += np.array([a, b, c]) * is_bezier

    def _check_joins(self) -> None:
        every = np.arange(len(self.kinds))
        _, entering, _ = self.at(every, np.zeros(len(every)))
        offsets, leaving, _ = self.at(every, np.ones(len(every)))
        follows = self.firsts[self.path_of] != every
        gaps_mm = norm(self.starts - (self.starts + offsets)[:, every - 1])
        cause = "starts {:.3g} mm from the end of the segment before"
        self._refuse(follows & (gaps_mm > _WIDEST_GAP_MM), cause, "Make them meet, to within 0.00001 mm.", gaps_mm)
        cosines = dot(entering / norm(entering), (leaving / norm(leaving))[:, every - 1])
        self._refuse(
            follows & (cosines < 1 - TINY),
            "makes a corner of {:.3g}° with the segment before",
            "Start it in the direction in which that one ends, or put an arc between them.",
            np.degrees(np.arccos(np.clip(cosines, -1, 1))),
        )

    def _refuse(self, faulty: Bools, cause: str, remedy: str, amounts: Floats | None = None) -> None:
        if faulty.any():
            segment = int(faulty.argmax())
            path = int(self.path_of[segment])
            cause = cause if amounts is None else cause.format(amounts[segment])
            raise TubeFault(f"{self._name}.segments[{segment - self.firsts[path]}] {cause}", remedy, path)


def _least_speeds(constant: Floats, linear: Floats, square: Floats) -> Floats:
    """Return how slow each quadratic velocity is at the only places where it could vanish: its components' roots."""
    half_sum = -(linear + np.copysign(np.sqrt(np.maximum(linear**2 - 4 * square * constant, 0)), linear)) / 2
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        roots = np.vstack([half_sum / square, constant / half_sum, np.zeros_like(linear[0]), np.ones_like(linear[0])])
    t = np.fmax(0, np.fmin(1, roots))
    return norm((square[:, None] * t + linear[:, None]) * t + constant[:, None]).min(axis=0)
