"""Parts as slicers want them: welded into closed surfaces, and standing where the pose puts them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...base.progress import Progress
from ...core.geometry import Floats, Ints, apply
from ...core.mesh import Mesh
from ...core.posed import world_matrices
from .subject import Subject, has_faces

_SEAM = 2e-6  # of a part's diagonal: a few steps of float32, and far below any chord error


@dataclass(frozen=True, eq=False)
class Solid:
    positions: Floats  # (v, 3) float32
    triangles: Ints  # (t, 3) anticlockwise from outside
    slots: Ints  # (t,) as `Mesh.triangle_slots`
    is_closed: bool

    def placed(self, matrix: Floats) -> "Solid":
        mirrored = np.linalg.det(matrix) < 0
        positions = apply(matrix, self.positions).astype(np.float32)
        return replace(self, positions=positions, triangles=self.triangles[:, ::-1] if mirrored else self.triangles)


def placed_solids(subject: Subject, progress: Progress) -> Iterator[tuple[int, Solid]]:
    """Yield each leaf that has faces with its solid, then warn of what a slicer will miss."""
    assembly, kind = subject.document.assembly, subject.request.format.upper()
    matrices = world_matrices(assembly, subject.document.frame(subject.request.kinematics))
    leaves = np.flatnonzero(subject.shown & has_faces(assembly)).tolist()
    welded: dict[int, Solid] = {}
    is_open = np.zeros(len(matrices), bool)
    for done, leaf in enumerate(leaves):
        progress.report("Writing parts", done, len(leaves))
        index = int(assembly.mesh_of[leaf])
        if index not in welded:
            welded[index] = weld(assembly.meshes[index])
        is_open[leaf] = not welded[index].is_closed
        yield leaf, welded[index].placed(matrices[leaf])
    has_curves = np.array([len(mesh.curves) > 0 for mesh in assembly.meshes])[assembly.mesh_of]
    subject.warn_of(subject.shown & has_curves, f"{kind} holds no curves, so those of {{}} are left out. A GLB does.")
    subject.warn_of(is_open, "The surface of {} is not closed, so a slicer may not print it.")


def weld(mesh: Mesh) -> Solid:
    """Join the faces along their seams, and drop the triangles that this collapses, as at a sphere's poles."""
    joined = _first_alike(mesh.positions + 0.0)  # adding zero makes -0.0 and 0.0 one number
    cell = _SEAM * max(float(np.linalg.norm(mesh.box[1] - mesh.box[0])), float(np.abs(mesh.box).max()), 1e-9)
    # Two points a hair apart may straddle one grid's cell wall on each axis, but not those of all four grids.
    for shift in (0.0, 0.25, 0.5, 0.75):
        rim = _rim(joined[mesh.triangles])
        if not len(rim):
            break
        merged = np.arange(len(joined))
        merged[rim] = rim[_first_alike(np.floor(mesh.positions[rim].astype(float) / cell + shift) + 0.0)]
        joined = merged[joined]
    triangles = joined[mesh.triangles]
    kept = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    used, triangles = np.unique(triangles[kept], return_inverse=True)
    triangles = triangles.reshape(-1, 3)
    return Solid(mesh.positions[used], triangles, mesh.triangle_slots[kept], not len(_rim(triangles)))


def _first_alike(points: Floats) -> Ints:
    """Return, for each point, the index of the first that equals it."""
    rows = np.ascontiguousarray(points).view(f"V{3 * points.itemsize}").ravel()
    _, firsts, inverse = np.unique(rows, return_index=True, return_inverse=True)
    return firsts[inverse]


def _rim(triangles: Ints) -> Ints:
    """Return the vertices of the sides that are left without a partner."""
    starts, ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    sides = np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends)
    distinct, uses = np.unique(sides[starts != ends], return_counts=True)
    lone = distinct[uses % 2 == 1]
    return np.unique([lone >> 32, lone & 0xFFFFFFFF])
