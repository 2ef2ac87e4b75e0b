"""A coarser stand-in for a mesh is made by joining the vertices that share a cell of a grid."""

import numpy as np

from ..core.model.geometry import Bools, Floats, Ints, unit
from ..core.model.mesh import Mesh
from .batches import Batch, spaced
from .topology import outline_candidates

_CELL_IN_ERRORS = 1.4  # a full cell would be too large, but a surface seldom fills one
_MOST_CELLS_A_SIDE = 1 << 16  # with their halvings, three such numbers fit in one integer
_HALVINGS = 3


class CoarseMesh:
    """No point of the mesh is farther than `error_mm` from this, nor any point of this from the mesh."""

    def __init__(self, mesh: Mesh, error_mm: float) -> None:
        self._mesh = mesh
        self._cluster_of, self._centres = _clusters(mesh, error_mm)
        self._is_kept = _has_area(self._cluster_of[mesh.triangles])
        self.triangle_count = int(self._is_kept.sum())

    def surfaces(self) -> Batch:
        mesh = self._mesh
        triangles = mesh.triangles[self._is_kept]
        corners = triangles.ravel()
        firsts, vertex_of = _alike(self._keys(corners), mesh.normals[corners], steps=2)
        # Large triangles have their way, so that a flat face is not shaded like the fillet beside it.
        a, b, c = self._centres[self._cluster_of[triangles.T]]
        weights = np.repeat(np.linalg.norm(np.cross(b - a, c - a), axis=1) ** 2 + 1e-30, 3)
        normals = np.column_stack([np.bincount(vertex_of, weights * along) for along in mesh.normals[corners].T])
        return self._batch(vertex_of.reshape(-1, 3), corners[firsts], partNormal=unit(normals))

    def edges(self) -> Batch:
        ends = self._mesh.edges
        clusters = np.sort(self._cluster_of[ends], axis=1)
        kept = np.unique(_pair_keys(*clusters.T), return_index=True)[1]
        ends = ends[kept[clusters[kept, 0] != clusters[kept, 1]]].ravel()
        _, firsts, vertex_of = np.unique(self._keys(ends), return_index=True, return_inverse=True)
        return spaced(self._batch(vertex_of.reshape(-1, 2), ends[firsts]), self._mesh.edge_gap_mm)

    def outlines(self) -> Batch:
        """The outlines keep the true surface's normals, since the facets of this one would show outlines all over.

        Those that now coincide, and face much the same way, become one that spans all their normals.
        """
        segments, normals = outline_candidates(self._mesh)
        has_length = np.not_equal(*self._cluster_of[segments.T])
        segments, normals = segments[has_length], normals[has_length]
        line_of = np.unique(_pair_keys(*np.sort(self._cluster_of[segments], axis=1).T), return_inverse=True)[1]
        firsts, group_of = _alike(line_of, normals[:, 0], steps=1)
        normals, group_of = normals.reshape(-1, 3), np.repeat(group_of, 2)
        one = _farthest(normals, group_of, normals[2 * firsts])
        spans = np.stack([one, _farthest(normals, group_of, one)], axis=1).reshape(-1, 3)
        lines = self._batch(np.arange(len(spans)).reshape(-1, 2), segments[firsts].ravel(), partNormal=spans)
        return spaced(lines, self._mesh.edge_gap_mm)

    def _keys(self, vertices: Ints) -> Ints:
        return self._cluster_of[vertices] * (len(self._mesh.palette) + 1) + self._mesh.vertex_slots[vertices]

    def _batch(self, cells: Ints, vertices: Ints, **columns: Floats) -> Batch:
        positions = self._centres[self._cluster_of[vertices]]
        return Batch(cells, self._mesh.vertex_slots[vertices], {"positions": positions} | columns)


def _clusters(mesh: Mesh, error_mm: float) -> tuple[Ints, Floats]:
    """Return each vertex's cluster, and each cluster's place: the middle of its box, so a lone vertex stays put.

    A cell is halved where that would move a vertex too far, or shrink a wire or a pin to a line, which would vanish.
    """
    cell_mm = _CELL_IN_ERRORS * error_mm
    if np.ptp(mesh.box, axis=0).max() >= cell_mm * _MOST_CELLS_A_SIDE:
        return np.arange(len(mesh.positions)), mesh.positions
    # Cells meet in the middle, so a thin plate keeps its two sides. A hair off, as many vertices lie just there.
    offsets = (mesh.positions - mesh.box.mean(axis=0)) / cell_mm + _MOST_CELLS_A_SIDE / 2 + 0.003
    cells = (offsets * 2**_HALVINGS).astype(np.int64)
    shifts = np.full(len(cells), _HALVINGS)
    while True:
        keys = (cells >> shifts.clip(0)[:, None]) @ [1 << 42, 1 << 22, 1 << 2] + shifts
        keys = np.where(shifts < 0, -1 - np.arange(len(keys)), keys)
        cluster_of = np.unique(keys, return_inverse=True)[1]
        low, high = _boxes(mesh.positions, cluster_of)
        is_wide = np.linalg.norm(high - low, axis=1) > 2 * error_mm
        is_split = (is_wide | _vanishing(cluster_of[mesh.triangles], len(low)))[cluster_of] & (shifts >= 0)
        if not is_split.any():
            return cluster_of, (low + high) / 2
        shifts -= is_split


def _vanishing(triangles: Ints, cluster_count: int) -> Bools:
    """Flag the clusters of triangles that have shrunk to a line or a point, unless that lies on another triangle."""
    has_area = _has_area(triangles)
    kept, shrunk = np.sort(triangles[has_area], axis=1), triangles[~has_area]
    sides = _pair_keys(kept[:, [0, 0, 1, 0, 1, 2]], kept[:, [1, 2, 2, 0, 1, 2]])
    lost = shrunk[~np.isin(_pair_keys(shrunk.min(axis=1), shrunk.max(axis=1)), sides)]
    return np.bincount(lost.ravel(), minlength=cluster_count) > 0


def _alike(keys: Ints, normals: Floats, steps: int) -> tuple[Ints, Ints]:
    """Group the items that share a key and a rounded normal. Return each group's first, and each item's group."""
    ways = (np.rint(steps * normals).astype(np.int64) + steps) @ [64, 8, 1]
    _, firsts, group_of = np.unique(keys * 512 + ways, return_index=True, return_inverse=True)
    return firsts, group_of


def _farthest(normals: Floats, group_of: Ints, references: Floats) -> Floats:
    """Return, of each group, the normal that is farthest from its reference."""
    order = np.lexsort([np.einsum("ni,ni->n", normals, references[group_of]), group_of])
    return normals[order[np.diff(group_of[order], prepend=-1) > 0]]


def _has_area(triangles: Ints) -> Bools:
    a, b, c = triangles.T
    return (a != b) & (b != c) & (c != a)


def _pair_keys(low: Ints, high: Ints) -> Ints:
    return low.astype(np.int64) << 32 | high


def _boxes(positions: Floats, cluster_of: Ints) -> tuple[Floats, Floats]:
    order = np.argsort(cluster_of)
    starts, ordered = np.flatnonzero(np.diff(cluster_of[order], prepend=-1)), positions[order].astype(float)
    return np.minimum.reduceat(ordered, starts), np.maximum.reduceat(ordered, starts)
