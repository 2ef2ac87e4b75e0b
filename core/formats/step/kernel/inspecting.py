"""An inspection seeks signs that a mesh is wrong, at a small part of the cost of comparing it with the exact shape."""

from functools import cached_property

import numpy as np

from ....model.creases import area_vectors
from ....model.geometry import Bools, Floats, Ints
from ....model.mesh import Mesh
from ....model.welding import joined

_FOLDED_SHARE = 0.03
_SPECK_CHORDS = 10  # the side of a patch that is too small to matter
_CRACK_CHORDS = 3  # the widest gap that does not show
_MOST_PAIRS = 1 << 21  # of open sides to compare; beyond that, the longest stand for all
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0xD6E8FEB86659FD93], np.uint64)


class Inspection:
    """`solid_of` has each face's solid, or -1. `chord` is the error that the mesh was allowed, in mm."""

    def __init__(self, mesh: Mesh, solid_of: Ints, chord: float) -> None:
        self.mesh, self._solid_of, self._chord = mesh, solid_of, chord
        self._face_of = np.repeat(np.arange(len(solid_of)), np.diff(mesh.face_starts))
        self._points = mesh.positions - mesh.box.mean(axis=0)
        self._vectors = area_vectors(self._points, mesh.triangles) / 2
        self.areas: Floats = self._by_face(np.sqrt(_dots(self._vectors, self._vectors)))

    @cached_property
    def is_folded(self) -> Bools:
        """A face is folded if its triangles stray from their true normals. Any other is as right as its outline."""
        normals = self.mesh.normals[self.mesh.triangles.T].sum(axis=0)
        facing = self._by_face(_dots(self._vectors, normals) / np.sqrt(np.maximum(_dots(normals, normals), 1e-12)))
        return self.areas - facing > _FOLDED_SHARE * self.areas + (_SPECK_CHORDS * self._chord) ** 2

    @cached_property
    def open_lengths(self) -> Floats:
        """Each face of a solid has this many mm of its triangles' sides at a gap that is wide enough to see."""
        lengths, in_solid = np.zeros(len(self.areas)), np.flatnonzero(self._solid_of[self._face_of] >= 0)
        if _is_watertight(self.mesh.positions, self.mesh.triangles[in_solid]):
            return lengths
        starts, ends, owners = _unmatched_sides(joined(self.mesh)[in_solid])
        spans = self._points[ends] - self._points[starts]
        exposed = _exposed(self._points[starts], spans, _CRACK_CHORDS * self._chord)
        np.add.at(lengths, self._face_of[in_solid[owners[exposed]]], np.linalg.norm(spans[exposed], axis=1))
        return lengths if lengths.sum() > 4 * _SPECK_CHORDS * self._chord else np.zeros(len(lengths))

    @cached_property
    def is_inside_out(self) -> Bools:
        """A face is inside out if it is on a closed solid whose volume is negative."""
        cones = self._by_face(_dots(self._vectors, self._points[self.mesh.triangles[:, 0]])) / 3
        volumes, areas, gaps = (np.bincount(self._solid_of + 1, one) for one in (cones, self.areas, self.open_lengths))
        return ((volumes < -0.1 * self._chord * areas) & (gaps == 0))[self._solid_of + 1] & (self._solid_of >= 0)

    def _by_face(self, of_triangles: Floats) -> Floats:
        return np.bincount(self._face_of, of_triangles, len(self._solid_of)).astype(float)


def _dots(first: Floats, second: Floats) -> Floats:
    return np.einsum("...i,...i->...", first, second)


def _is_watertight(positions: Floats, triangles: Ints) -> bool:
    """Say whether each side has one that runs the other way between the very same points, as in most meshes."""
    hashes = (positions + np.float32(0)).view(np.uint32) @ _MIXERS[:3]  # adding zero makes -0.0 and 0.0 one number
    starts = (hashes ^ hashes >> np.uint64(29))[triangles]
    ends = starts[:, [1, 2, 0]]
    return np.array_equal(np.sort(starts * _MIXERS[3] + ends, None), np.sort(ends * _MIXERS[3] + starts, None))


def _unmatched_sides(triangles: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the start, the end and the triangle of each side that has too few running the other way."""
    starts, ends = triangles.ravel().astype(np.int64), triangles[:, [1, 2, 0]].ravel().astype(np.int64)
    senses = np.sign(ends - starts)
    _, sides = np.unique(np.minimum(starts, ends) << 32 | np.maximum(starts, ends), return_inverse=True)
    found = np.flatnonzero(np.bincount(sides, senses)[sides] * senses > 0)
    return starts[found], ends[found], found // 3


def _exposed(starts: Floats, spans: Floats, width_mm: float) -> Ints:
    """Return the sides that have no other bank within the width, as those of a crack or a missing sliver have."""
    squares = _dots(spans, spans)
    tried = np.argsort(-squares)[: max(1, _MOST_PAIRS // max(len(spans), 1))]
    offsets = (starts + spans / 2)[tried, None] - starts
    offsets -= (_dots(offsets, spans) / squares).clip(0, 1)[..., None] * spans
    is_bank = (_dots(offsets, offsets) < width_mm**2) & (spans[tried] @ spans.T < 0)
    return tried[~is_bank.any(axis=1)]
