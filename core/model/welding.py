"""Welding joins the separate faces of a part into one surface, which is closed if the part is a solid."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .geometry import Floats, Ints, apply
from .mesh import Mesh

_SEAM = 2e-6  # of a part's size: a few steps of float32, and far below any chord error
_LONGEST_CRACK = 1500  # sides; each is compared with every other


@dataclass(frozen=True, eq=False)
class Solid:
    positions: Floats  # (v, 3) float32
    triangles: Ints  # (t, 3) anticlockwise from outside
    slots: Ints  # (t,) as `Mesh.triangle_slots`

    @cached_property
    def is_closed(self) -> bool:
        return not len(lone_sides(self.triangles)[0])

    def placed(self, matrix: Floats) -> "Solid":
        mirrored = np.linalg.det(matrix) < 0
        positions = apply(matrix, self.positions).astype(np.float32)
        return replace(self, positions=positions, triangles=self.triangles[:, ::-1] if mirrored else self.triangles)


def weld(mesh: Mesh, chord: float) -> Solid:
    """`chord` is the tolerance that the part was meshed to, as a fraction of its diagonal."""
    triangles = joined(mesh)
    kept = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)  # joining collapses some, as at a sphere's poles
    used, triangles = np.unique(triangles[kept], return_inverse=True)
    solid = Solid(mesh.positions[used], triangles.reshape(-1, 3), mesh.triangle_slots[kept])
    return solid if solid.is_closed else _stitched(solid, 2 * chord * diagonal_mm(mesh))


def diagonal_mm(mesh: Mesh) -> float:
    return float(np.linalg.norm(mesh.box[1] - mesh.box[0]))


def joined(mesh: Mesh) -> Ints:
    """Return the triangles, with one vertex standing for all those at its place."""
    cell_mm = _SEAM * max(diagonal_mm(mesh), float(np.abs(mesh.box).max()), 1e-9)
    triangles = _first_alike(mesh.positions)[mesh.triangles]
    # Two points a hair apart may straddle one grid's cell wall on each axis, but not those of all four grids.
    for shift in (0.0, 0.25, 0.5, 0.75):
        rim = np.union1d(*lone_sides(triangles)[:2])
        if not len(rim):
            break
        merged = np.arange(len(mesh.positions))
        merged[rim] = rim[_first_alike(np.floor(mesh.positions[rim].astype(float) / cell_mm + shift))]
        triangles = merged[triangles]
    return triangles


def _stitched(solid: Solid, width_mm: float) -> Solid:
    """Fill the cracks where two faces divide one edge differently, if that closes the surface.

    The kernel leaves them around a face that it could mesh only at a second try.
    """
    starts, ends, owners = lone_sides(solid.triangles)
    if len(starts) > _LONGEST_CRACK:
        return solid
    rim, positions = np.unique(starts), solid.positions.astype(float)
    spans, offsets = positions[ends] - positions[starts], positions[rim, None] - positions[starts]
    along = np.einsum("vsi,si->vs", offsets, spans) / np.einsum("si,si->s", spans, spans)
    is_beside = (along > 0) & (along < 1) & (rim[:, None] != ends)
    gaps_mm = np.where(is_beside, np.linalg.norm(offsets - along[..., None] * spans, axis=2), np.inf)
    near = np.flatnonzero(gaps_mm.min(axis=1) < width_mm)
    sides = gaps_mm[near].argmin(axis=1)
    order = np.lexsort([along[near, sides], sides])
    vertices, sides = rim[near[order]], sides[order]
    # A fan of slivers leads each side through the vertices that lie beside it, so both banks come to have the same.
    following = np.where(np.diff(sides, append=-1) == 0, np.roll(vertices, -1), ends[sides])
    triangles = np.vstack([solid.triangles, np.column_stack([starts[sides], vertices, following])])
    stitched = Solid(solid.positions, triangles, np.append(solid.slots, solid.slots[owners[sides]]))
    return stitched if stitched.is_closed else solid


def _first_alike(points: Floats) -> Ints:
    """Return, for each point, the index of the first that equals it."""
    rows = np.ascontiguousarray(points + 0.0)  # adding zero makes -0.0 and 0.0 one number
    _, firsts, inverse = np.unique(rows.view(f"V{3 * rows.itemsize}").ravel(), return_index=True, return_inverse=True)
    return firsts[inverse]


def lone_sides(triangles: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the start, the end and the triangle of each side that is left without a partner."""
    starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    sides = np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends)
    _, firsts, uses = np.unique(sides, return_index=True, return_counts=True)
    lone = firsts[(uses % 2 == 1) & (starts[firsts] != ends[firsts])]
    return starts[lone], ends[lone], lone // 3
