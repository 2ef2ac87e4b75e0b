"""Booleans on closed meshes run in a worker, since one on a flawed mesh may never end."""

import numpy as np
from manifold3d import Error, Manifold, ManifoldError, Mesh64, OpType

from ....base.progress import Progress
from ...model.geometry import Floats, Ints
from ...model.welding import Solid

_PER_BATCH = 16


def common_volume(first: Solid, second: Solid, relative: Floats) -> float | None:
    """Return the volume that two solids share, or None if either is too flawed to have an inside."""
    try:
        return _common(first, second, relative).volume()
    except ManifoldError:
        return None


def common_solid(first: Solid, second: Solid, relative: Floats) -> tuple[Floats, Ints, float] | None:
    """Return the vertices, the triangles and the volume of what two solids share, in the first's coordinates."""
    try:
        return _unpacked(_common(first, second, relative))
    except ManifoldError:
        return None


def unusable(solids: list[Solid]) -> list[int]:
    return [index for index, solid in enumerate(solids) if not _is_usable(solid)]


def unite(solids: list[Solid], placements: list[Floats], progress: Progress) -> tuple[Floats, Ints, float]:
    """Return the vertices, the triangles and the volume of the union. Each solid has its (k, 4, 4) placements."""
    pieces = [
        manifold.transform(matrix[:3])
        for manifold, matrices in zip(map(_manifold, solids), placements, strict=True)
        for matrix in matrices
    ]
    total, done = len(pieces) - 1, 0
    while len(pieces) > 1:  # neighbours first, since they cancel most of each other's faces
        batches = [pieces[start : start + _PER_BATCH] for start in range(0, len(pieces), _PER_BATCH)]
        pieces = []
        for batch in batches:
            progress.report("Uniting placements", done, total)
            pieces.append(Manifold.batch_boolean(batch, OpType.Add))
            pieces[-1].status()  # the result is lazy until it is asked something
            done += len(batch) - 1
    return _unpacked(pieces[0])


def _common(first: Solid, second: Solid, relative: Floats) -> Manifold:
    return _manifold(first) ^ _manifold(second).transform(relative[:3].tolist())


def _unpacked(solid: Manifold) -> tuple[Floats, Ints, float]:
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties)[:, :3], np.array(mesh.tri_verts, np.int64), solid.volume()


def _is_usable(solid: Solid) -> bool:
    try:
        manifold = _manifold(solid)
        return manifold.status() == Error.NoError and not manifold.is_empty()
    except ManifoldError:
        return False


def _manifold(solid: Solid) -> Manifold:
    whole = Manifold(
        Mesh64(np.array(solid.positions, float, order="C"), np.array(solid.triangles, np.uint64, order="C"))
    )
    # The bodies of one part may overlap, and would then be counted twice.
    return Manifold.batch_boolean(whole.decompose(), OpType.Add)
