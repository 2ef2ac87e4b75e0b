"""One distinct part can meet others by its pins, holes, balls and flats, which are in its own coordinates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..kinematics.joints import JointAxis
from ..model.geometry import Floats, Ints, groups, ranges
from ..model.mesh import Mesh
from .fitting import Faces, Form, fit_faces
from .lines import about, number_lines

# A pin or a hole, which may be made of several faces. `wrap` is the share of a turn that they reach round.
ROUND = np.dtype(
    [
        ("middle", float, 3),
        ("direction", float, 3),
        ("radius", float),
        ("length", float),
        ("wrap", float),
        ("is_hole", bool),
        ("is_thread", bool),
        ("line", int),  # the same for all that share an axis
    ]
)
BALL = np.dtype([("middle", float, 3), ("radius", float), ("share", float), ("is_hole", bool)])

_LEAST_WRAP = 0.33  # less is a fillet
_SAME_MM = 0.02
_LEAST_BALL = 0.2  # of a whole sphere; a rounded corner has an eighth
_ROUND_OUTLINE, _ROUND_SECTION = 0.8, 0.66  # the least reach from the axis, over the greatest; a hexagon has 0.87
_NUT = 3.5  # its reach, in radii of its hole
_LEVELS = (0.02, 0.2, 0.41, 0.59, 0.8, 0.98)
_AROUND = np.exp(2j * np.pi * np.arange(24) / 24)


@dataclass(frozen=True, slots=True)
class Turned:
    """A turned part is round or hexagonal along its whole length, and has this outline."""

    axis: JointAxis  # its origin is half way along
    radius_mm: float
    length_mm: float


class FittedSurfaces:
    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        self.faces: Faces = fit_faces(mesh)
        self._by_face = np.argsort(self.faces.of_vertex, kind="stable")
        self._vertex_counts = np.bincount(self.faces.of_vertex, minlength=len(self.faces.forms))
        self._first_vertices = np.cumsum(self._vertex_counts) - self._vertex_counts
        self.flats: Ints = np.flatnonzero(self.faces.forms == Form.PLANE)

    def points_of(self, faces: Ints) -> Floats:
        vertices = self._by_face[ranges(self._first_vertices[faces], self._vertex_counts[faces])]
        return self.mesh.positions[vertices].astype(float)

    def triangles_of(self, face: int) -> Floats:
        first, stop = self.mesh.face_starts[face : face + 2]
        return self.mesh.positions[self.mesh.triangles[first:stop]].astype(float)

    @cached_property
    def face_boxes(self) -> Floats:
        points, firsts = self.mesh.positions[self._by_face], self._first_vertices.clip(max=len(self._by_face) - 1)
        is_used, boxes = self._vertex_counts > 0, np.zeros((len(firsts), 2, 3))
        for side, extreme in enumerate((np.minimum, np.maximum)):
            boxes[is_used, side] = extreme.reduceat(points, firsts[is_used])
        return boxes

    @cached_property
    def rounds(self) -> np.ndarray:
        """The largest come first."""
        faces = self.faces
        chosen = np.flatnonzero((faces.forms == Form.CYLINDER) | (faces.forms == Form.THREAD))
        # Whole cylinders have the truest axes, so they stand for their lines.
        chosen = chosen[np.lexsort([-faces.areas[chosen] / np.abs(faces.radii[chosen]) ** 0.5, faces.forms[chosen]])]
        slack_mm = 0.15 if (faces.forms == Form.THREAD).any() else _SAME_MM
        rows = []
        for first, members in groups(
            number_lines(JointAxis(faces.origins[chosen], faces.directions[chosen]), slack_mm)
        ):
            line = JointAxis(faces.origins[chosen[first]], faces.directions[chosen[first]])
            rows += [(*row, first) for row in self._rounds_on(line, chosen[members])]
        rounds = np.array(rows, ROUND)
        return rounds[np.argsort(-rounds["radius"] * rounds["length"] * rounds["wrap"], kind="stable")]

    @cached_property
    def balls(self) -> np.ndarray:
        faces, rows = self.faces, []
        waiting = np.flatnonzero(faces.forms == Form.SPHERE)
        while len(waiting):
            first = waiting[faces.areas[waiting].argmax()]
            middle, radius = faces.origins[first], faces.radii[first]
            alike = (
                np.linalg.norm(faces.origins[waiting] - middle, axis=1) + np.abs(faces.radii[waiting] - radius) < 0.1
            )
            share = faces.areas[waiting[alike]].sum() / (4 * np.pi * radius**2)
            rows += [(middle, abs(radius), share, radius < 0)] * int(share > _LEAST_BALL)
            waiting = waiting[~alike]
        return np.array(rows, BALL)

    @cached_property
    def axes(self) -> list[JointAxis]:
        """The part may be turned about these lines, the likeliest first. A hexagonal bar has one and no cylinder."""
        rounds = self.rounds[self.rounds["wrap"] > 0.6]
        rounds = rounds[np.sort(np.unique(rounds["line"], return_index=True)[1])[:3]]
        found = [JointAxis(one["middle"], one["direction"]) for one in rounds]
        areas = self.faces.areas
        if np.count_nonzero(areas) >= 8:
            middle = areas @ self.faces.centroids / areas.sum()
            offsets = self.faces.centroids - middle
            spreads, ways = np.linalg.eigh(offsets.T * areas @ offsets)
            odd = 0 if spreads[1] - spreads[0] > spreads[2] - spreads[1] else 2
            if np.ptp(np.delete(spreads, odd)) < 0.02 * spreads[1]:
                found.append(JointAxis(middle, ways[:, odd]))
        return found

    @cached_property
    def turned(self) -> Turned | None:
        for axis in self.axes:
            points, heights = about(axis, self.mesh.positions.astype(float))
            low, length = heights.min(), float(np.ptp(heights))
            sections = (self._section(points, heights - low - level * length) for level in _LEVELS)
            is_round = _evenness(points) > _ROUND_OUTLINE and all(_evenness(one) > _ROUND_SECTION for one in sections)
            if is_round or self._is_nut(points, length):
                middle = axis.origin + (low + length / 2) * axis.direction
                return Turned(JointAxis(middle, axis.direction), float(np.abs(points).max()), length)
        return None

    def _is_nut(self, points: np.ndarray, length_mm: float) -> bool:
        """A square nut is not round, but it is little more than its one hole."""
        if len(self.rounds) != 1 or not self.rounds["is_hole"][0]:
            return False
        return max(np.abs(points).max(), 2 * length_mm) < _NUT * self.rounds["radius"][0] and _evenness(points) > 0.55

    def _section(self, points: np.ndarray, heights: Floats) -> np.ndarray:
        starts, ends = self.mesh.triangles.ravel(), np.roll(self.mesh.triangles, 1, axis=1).ravel()
        crosses = (heights[starts] < 0) & (heights[ends] >= 0)
        starts, ends = starts[crosses], ends[crosses]
        return points[starts] + (points[ends] - points[starts]) * heights[starts] / (heights[starts] - heights[ends])

    def _rounds_on(self, line: JointAxis, members: Ints) -> list[tuple[object, ...]]:
        """Join the faces on one line that have one radius, and lie side by side or end to end."""
        faces, counts = self.faces, self._vertex_counts[members]
        if len(members) == 1 and faces.areas[members[0]] < 1e-6:
            return []
        points, heights = about(line, self.points_of(members))
        firsts, of_point = np.cumsum(counts) - counts, np.repeat(np.arange(len(members)), counts)
        lows, highs = np.minimum.reduceat(heights, firsts), np.maximum.reduceat(heights, firsts)
        radii, is_thread = faces.radii[members], faces.forms[members] == Form.THREAD
        rows, waiting = [], np.argsort(lows)
        while len(waiting):
            first = waiting[0]
            slack = 0.2 * abs(radii[first]) if is_thread[first] else _SAME_MM
            alike = waiting[(np.abs(radii[waiting] - radii[first]) < slack) & (is_thread[waiting] == is_thread[first])]
            is_beyond = lows[alike[1:]] > np.maximum.accumulate(highs[alike])[:-1] + _SAME_MM
            alike = alike[: int(np.append(is_beyond, True).argmax()) + 1]
            waiting = waiting[~np.isin(waiting, alike, kind="table")]
            angles = np.sort(np.angle(points[np.isin(of_point, alike, kind="table")]))
            wrap = 1 - max(np.diff(angles).max(), angles[0] + 2 * np.pi - angles[-1]) / (2 * np.pi)
            if wrap > _LEAST_WRAP:
                low, high, radius = lows[first], highs[alike].max(), radii[alike].mean()
                middle = line.origin + (low + high) / 2 * line.direction
                rows.append((middle, line.direction, abs(radius), high - low, wrap, radius < 0, is_thread[first]))
        return rows


def _evenness(points: np.ndarray) -> float:
    """Return how nearly an outline reaches equally far from its axis in all directions."""
    if not len(points):
        return 1.0
    reach = np.real(points[:, None] * _AROUND).max(axis=0)
    return float(reach.min() / max(reach.max(), 1e-9))
