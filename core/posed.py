"""Where the geometry of a frame is in the world."""

from collections.abc import Iterator

import numpy as np

from .assembly import Assembly
from .frame import Frame
from .geometry import Bools, Floats, groups

_POINTS_AT_ONCE = 1_000_000


def world_matrices(assembly: Assembly, frame: Frame) -> Floats:
    """Return (n, 4, 4), from each leaf's mesh to the world."""
    return frame.delta @ assembly.placements


def world_points(assembly: Assembly, frame: Frame, leaves: Bools) -> Iterator[Floats]:
    """Yield the vertices of the flagged leaves as (v, 3) arrays of a bounded size."""
    matrices = world_matrices(assembly, frame)
    chosen = np.flatnonzero(leaves & assembly.has_geometry)
    for mesh_index, members in groups(assembly.mesh_of[chosen]):
        positions = assembly.meshes[mesh_index].positions.T.astype(float)
        step = max(1, _POINTS_AT_ONCE // positions.shape[1])
        for start in range(0, len(members), step):
            batch = matrices[chosen[members[start : start + step]]]
            rows = batch[:, :3].transpose(1, 0, 2)
            yield (rows[:, :, :3] @ positions + rows[:, :, 3:]).reshape(3, -1).T


def exact_box(assembly: Assembly, frame: Frame, leaves: Bools) -> Floats:
    """Return the (2, 3) box around the vertices of the flagged leaves."""
    boxes = [(points.min(axis=0), points.max(axis=0)) for points in world_points(assembly, frame, leaves)]
    return np.array([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))]) if boxes else np.zeros((2, 3))
