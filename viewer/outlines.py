"""Where a curved face may turn away from the viewer. CAD edges alone leave a cylinder without sides."""

import numpy as np

from ..core.model.geometry import Floats, Ints, unit
from ..core.model.mesh import Mesh
from .solids import places_of

_LEAST_BEND = np.cos(np.radians(0.3))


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
    return sides[one[bends]], normals[bends]
