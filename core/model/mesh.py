"""A mesh has the triangles and lines of one distinct part, in its own coordinates (mm)."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .geometry import Floats, Ints, box_around


def enclosed_mm3(positions: Floats, triangles: Ints) -> float:
    """Return the volume inside closed triangles, which is negative if they face inwards. Centre them first."""
    first, second, third = positions[triangles.T]
    return float(np.einsum("ti,ti->", first, np.cross(second, third))) / 6


def _no_lines() -> Ints:
    return np.zeros((0, 2), np.int32)


def _no_numbers() -> Ints:
    return np.zeros(0, np.int32)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Faces share no vertices, so each keeps its true normals and its own colour."""

    positions: Floats  # (v, 3) float32
    normals: Floats  # (v, 3) float32, outward; zero on loose curves
    triangles: Ints  # (t, 3) int32, anticlockwise from outside
    face_starts: Ints  # (f + 1,) the first triangle of each face, in the kernel's order
    face_slots: Ints  # (f,) 0 for the part's colour, k for palette[k - 1]
    palette: Floats = field(default_factory=lambda: np.zeros((0, 4)))  # (k, 4) sRGB and alpha
    edges: Ints = field(default_factory=_no_lines)  # (e, 2) segments of the CAD edges of faces
    curves: Ints = field(default_factory=_no_lines)  # (c, 2) segments of curves that bound no face
    # For each of those segments, the number of its edge, as in `#part.e7`. Only a STEP part as written has them.
    edge_numbers: Ints = field(default_factory=_no_numbers)  # (e,) 0 around a face that came as bare triangles
    curve_numbers: Ints = field(default_factory=_no_numbers)  # (c,)
    # (3,) the point of the part's own frame that `positions` start from. It is zero unless the part lies far from that.
    origin: Floats = field(default_factory=lambda: np.zeros(3))

    @cached_property
    def box(self) -> Floats:
        return box_around(self.positions)

    @cached_property
    def volume_mm3(self) -> float:
        """This is rough, and means little unless the part is a solid."""
        return abs(enclosed_mm3(self.positions - self.box.mean(axis=0), self.triangles))

    @cached_property
    def edge_gap_mm(self) -> float:
        """This is the mean gap between its edges, by which they are thinned where they crowd on a screen."""
        a, b, c = self.positions[self.triangles.T].astype(float)
        area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
        length = np.linalg.norm(np.subtract(*self.positions[self.edges.T]), axis=1).sum()
        return float(area / length if length else np.sqrt(area))

    @cached_property
    def triangle_slots(self) -> Ints:
        return np.repeat(self.face_slots, np.diff(self.face_starts))

    @cached_property
    def vertex_slots(self) -> Ints:
        slots = np.zeros(len(self.positions), np.int32)
        slots[self.triangles] = self.triangle_slots[:, None]
        return slots


@dataclass(frozen=True, slots=True)
class Tolerance:
    """The tolerance says how finely faces are meshed."""

    chord: float = 0.0006  # the largest error, as a fraction of each part's diagonal
    angle_rad: float = 0.35  # the largest turn of the normal along a triangle's edge


DEFAULT_TOLERANCE = Tolerance()
