"""Geometry that lies far from its own origin is kept as exact as any other. Vertices have only seven digits."""

from collections.abc import Sequence

import numpy as np

from ..model.geometry import Floats, Ints
from ..model.mesh import Mesh

_NEAR_MM = 1000.0
_NEAR_DIAGONALS = 4


def origin_for(box: Floats) -> Floats:
    """Return the point that a part's vertices are to be measured from: its own origin, unless that is far away."""
    centre, diagonal_mm = box.mean(axis=0), float(np.linalg.norm(box[1] - box[0]))
    is_far = np.abs(centre).max() > max(_NEAR_MM, _NEAR_DIAGONALS * diagonal_mm)
    return centre.round() if is_far else np.zeros(3)


def mesh_placements(own_frames: Floats, meshes: Sequence[Mesh], mesh_of: Ints) -> Floats:
    """Return the (n, 4, 4) placements of the leaves' meshes, given those of their parts."""
    placements, origins = own_frames.copy(), np.array([mesh.origin for mesh in meshes])[mesh_of]
    placements[:, :3, 3] += np.einsum("nij,nj->ni", own_frames[:, :3, :3], origins)
    return placements
