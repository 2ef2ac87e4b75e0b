"""This module finds closed meshes, whose backs need no drawing, and where a curved face may have an outline."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..core.model.creases import components
from ..core.model.geometry import Floats, Ints, unit
from ..core.model.mesh import Mesh

_LEAST_BEND = np.cos(np.radians(0.3))
_Found = TypeVar("_Found")


def once_a_mesh(find: Callable[[Mesh], _Found]) -> Callable[[Mesh], _Found]:
    """Keep the answer while the mesh lives, so that another scene of the same meshes is quickly built."""
    answers: WeakKeyDictionary[Mesh, _Found] = WeakKeyDictionary()

    @wraps(find)
    def recall(mesh: Mesh) -> _Found:
        if mesh not in answers:
            answers[mesh] = find(mesh)
        return answers[mesh]

    return recall


@once_a_mesh
def is_solid(mesh: Mesh) -> bool:
    """Return whether every body of the mesh is closed, and faces outwards."""
    triangles = places_of(mesh)[mesh.triangles]
    starts, ends = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    if not np.array_equal(np.sort(starts << 32 | ends), np.sort(ends << 32 | starts)):
        return False
    bodies = components(len(mesh.positions), triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    a, b, c = (mesh.positions - mesh.box[0])[mesh.triangles.T]
    return bool((np.bincount(bodies[triangles[:, 0]], np.einsum("ti,ti->t", a, np.cross(b, c))) >= 0).all())


def places_of(mesh: Mesh) -> Ints:
    """Number the vertices so that those in one place share a number. It is rougher than welding, and far quicker."""
    step = max(float(np.ptp(mesh.box, axis=0).max()), 1e-9) / (1 << 20)
    cells = np.rint((mesh.positions - mesh.box[0]) / step).astype(np.int64)
    return np.unique(cells @ [1 << 42, 1 << 21, 1], return_inverse=True)[1].astype(np.int64, copy=False)


@once_a_mesh
def outline_candidates(mesh: Mesh) -> tuple[Ints, Floats]:
    """Return (k, 2) vertex pairs along which a smooth surface bends, and (k, 2, 3) the normals on their two sides.

    From any viewpoint, the outline is the pairs that have one side towards the viewer and one away.
    """
    corners = mesh.positions[mesh.triangles].astype(float)
    facets = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    is_curved = (np.einsum("tij,tj->ti", mesh.normals[mesh.triangles], facets) < _LEAST_BEND).any(axis=1)
    is_curved &= facets.any(axis=1)
    triangles, facets = mesh.triangles[is_curved], facets[is_curved]
    sides = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    ends = np.sort(places_of(mesh)[sides], axis=1)
    keys = ends[:, 0] * len(mesh.positions) + ends[:, 1]
    order = np.argsort(keys, kind="stable")
    shared = np.flatnonzero(keys[order][1:] == keys[order][:-1])
    one, other = order[shared], order[shared + 1]
    normals = np.stack([facets[one // 3], facets[other // 3]], axis=1)
    bends = np.einsum("ki,ki->k", normals[:, 0], normals[:, 1]) < _LEAST_BEND
    return sides[one[bends]], normals[bends].astype(np.float32)
