"""These functions say where the geometry of a frame is in the world."""

from collections.abc import Iterator

import numpy as np

from ..model.assembly import Assembly
from ..model.geometry import Bools, Floats, apply, groups, moved_boxes
from ..model.mesh import Mesh
from .frame import Frame

_POINTS_AT_ONCE = 1_000_000


def world_matrices(assembly: Assembly, frame: Frame) -> Floats:
    """Return (n, 4, 4), to the world from each leaf's `drawn_mesh`."""
    matrices = frame.delta @ assembly.placements
    deformed = list(frame.shapes)
    matrices[deformed] = frame.delta[deformed]
    return matrices


def drawn_mesh(assembly: Assembly, frame: Frame, leaf: int) -> Mesh:
    return frame.shapes[leaf].mesh if leaf in frame.shapes else assembly.meshes[assembly.mesh_of[leaf]]


def world_boxes(assembly: Assembly, frame: Frame, matrices: Floats) -> Floats:
    """Return (n, 2, 3): a quick box around each leaf, a little too large where it is turned."""
    boxes = assembly.local_boxes
    if frame.shapes:
        boxes = boxes.copy()
        boxes[list(frame.shapes)] = [shape.mesh.box for shape in frame.shapes.values()]
    return moved_boxes(matrices, boxes)


def world_points(assembly: Assembly, frame: Frame, leaves: Bools) -> Iterator[Floats]:
    """Yield the vertices of the flagged leaves as (v, 3) arrays of a bounded size."""
    matrices = world_matrices(assembly, frame)
    rigid = leaves & assembly.has_geometry
    for leaf, shape in frame.shapes.items():
        if rigid[leaf]:
            rigid[leaf] = False
            yield apply(matrices[leaf], shape.positions)
    chosen = np.flatnonzero(rigid)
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
