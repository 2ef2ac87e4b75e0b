"""Which meshes never show the backs of their triangles. Leaving those out halves the work of drawing them."""

import numpy as np

from ..core.model.creases import components
from ..core.model.geometry import Ints
from ..core.model.mesh import Mesh


def is_solid(mesh: Mesh) -> bool:
    """Whether every body of the mesh is closed, and faces outwards."""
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
