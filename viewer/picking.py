"""Finds what a ray hits. It runs on the CPU against the posed parts, so it needs no redraw."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.geometry import Bools, Floats, apply
from ..core.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Hit:
    leaf: int
    point: Floats  # in the world


def cast(
    origin: Floats, direction: Floats, matrices: Floats, boxes: Floats, shown: Bools, mesh_of: Callable[[int], Mesh]
) -> Hit | None:
    """Return the first hit ahead of `origin`. `boxes` are the leaves' boxes in the world."""
    steps = np.where(np.abs(direction) < 1e-300, 1e-300, direction)
    slack = 1e-6 * np.abs(boxes).max()  # so that a flat part's box has a thickness
    with np.errstate(over="ignore"):
        planes = np.sort((boxes + np.array([[-slack], [slack]]) - origin) / steps, axis=1)
    enters, leaves = planes[:, 0].max(axis=1), planes[:, 1].min(axis=1)
    candidates = np.flatnonzero(shown & (enters <= leaves) & (leaves > 0))
    nearest, nearest_leaf = np.inf, None
    for leaf in candidates[np.argsort(enters[candidates])].tolist():
        if enters[leaf] > nearest:
            break
        inverse = np.linalg.inv(matrices[leaf])
        distance = _first_crossing(mesh_of(leaf), apply(inverse, origin), inverse[:3, :3] @ direction)
        if distance < nearest:
            nearest, nearest_leaf = distance, leaf
    return None if nearest_leaf is None else Hit(nearest_leaf, origin + nearest * direction)


def _first_crossing(mesh: Mesh, origin: Floats, direction: Floats) -> float:
    """Look down the ray: a triangle is hit if it surrounds the point that the ray has become."""
    across = np.cross(direction, np.eye(3)[np.abs(direction).argmin()])
    basis = np.array([across, np.cross(direction, across), direction / (direction @ direction)])
    x, y, distances = (coordinate[mesh.triangles] for coordinate in basis @ (mesh.positions - origin).T)
    weights = x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - x[:, [2, 0, 1]] * y[:, [1, 2, 0]]
    inside = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & (weights.sum(axis=1) != 0)
    crossings = (weights[inside] * distances[inside]).sum(axis=1) / weights[inside].sum(axis=1)
    return float(crossings[crossings > 0].min(initial=np.inf))
