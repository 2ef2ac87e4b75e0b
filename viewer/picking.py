"""Picking finds what a ray hits. It runs on the CPU against the posed parts, so it needs no redraw."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.model.geometry import Bools, Floats, Ints, apply, unit
from ..core.model.mesh import Mesh


@dataclass(frozen=True, eq=False)
class RayHit:
    leaf: int
    point: Floats  # in the world, as drawn
    normal: Floats  # of the triangle, towards the viewer
    face: int | None  # its index among the faces of the leaf's mesh; None on the cap of a cut


def cast(
    origin: Floats,
    direction: Floats,
    matrices: Floats,
    boxes: Floats,
    shown: Bools,
    mesh_of: Callable[[int], Mesh],
    cut: Floats | None = None,
) -> RayHit | None:
    """Return the first hit ahead of `origin`, on the kept side of `cut`. `boxes` are the leaves' in the world."""
    start, end = _kept_stretch(origin, direction, cut)
    steps = np.where(np.abs(direction) < 1e-300, 1e-300, direction)
    slack = 1e-6 * np.abs(boxes).max()  # so that a flat part's box has a thickness
    with np.errstate(over="ignore"):
        planes = np.sort((boxes + np.array([[-slack], [slack]]) - origin) / steps, axis=1)
    enters, leaves = planes[:, 0].max(axis=1), planes[:, 1].min(axis=1)
    candidates = np.flatnonzero(shown & (enters <= leaves) & (leaves > start))
    hit = None
    for leaf in candidates[np.argsort(enters[candidates])].tolist():
        if enters[leaf] > end:
            break
        inverse, mesh = np.linalg.pinv(matrices[leaf]), mesh_of(leaf)
        triangles, distances = _crossings(mesh, apply(inverse, origin), inverse[:3, :3] @ direction)
        distances[distances <= start] = np.inf
        if distances.min(initial=np.inf) == np.inf:
            continue
        triangle = int(triangles[distances.argmin()])
        a, b, c = mesh.positions[mesh.triangles[triangle]].astype(float)
        normal = np.cross(b - a, c - a) @ inverse[:3, :3]
        if cut is not None and start > 0 and normal @ direction > 0:  # it is leaving a solid that the cut opened
            return RayHit(leaf, origin + start * direction, cut[:3], None)
        if distances.min() < end:
            end, face = distances.min(), int(np.searchsorted(mesh.face_starts, triangle, "right")) - 1
            hit = RayHit(leaf, origin + end * direction, -np.sign(normal @ direction) * unit(normal), face)
    return hit


def _kept_stretch(origin: Floats, direction: Floats, cut: Floats | None) -> tuple[float, float]:
    if cut is None:
        return 0.0, np.inf
    past, slope = float(cut[:3] @ origin + cut[3]), float(cut[:3] @ direction)
    meeting = -past / slope if past * slope < 0 else np.inf
    return (meeting, np.inf) if past > 0 else (0.0, meeting)


def _crossings(mesh: Mesh, origin: Floats, direction: Floats) -> tuple[Ints, Floats]:
    """Look down the ray: a triangle is hit if it surrounds the point that the ray has become."""
    across = np.cross(direction, np.eye(3)[np.abs(direction).argmin()])
    basis = np.array([across, np.cross(direction, across), direction / max(direction @ direction, 1e-300)])
    x, y, distances = (coordinate[mesh.triangles] for coordinate in basis @ (mesh.positions - origin).T)
    weights = x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - x[:, [2, 0, 1]] * y[:, [1, 2, 0]]
    inside = np.flatnonzero(((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & (weights.sum(axis=1) != 0))
    return inside, (weights[inside] * distances[inside]).sum(axis=1) / weights[inside].sum(axis=1)
