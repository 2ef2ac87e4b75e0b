"""These calls on meshes run in a worker. FCL holds the GIL, so they are kept out of the window's process."""

import fcl
import numpy as np

from ..model.geometry import Floats, Ints

Cells = tuple[Floats, Ints]  # points in the world, and rows of one, two or three indices into them


def least(first: Cells, second: Cells) -> tuple[float, Floats]:
    """Return the least distance, and the (2, 3) points that are so far apart unless it is zero."""
    result = fcl.DistanceResult()
    distance_mm = fcl.distance(_tree(*first), _tree(*second), fcl.DistanceRequest(enable_nearest_points=True), result)
    return max(0.0, distance_mm), np.array(result.nearest_points)


def _tree(points: Floats, cells: Ints) -> fcl.CollisionObject:
    triangles = np.pad(cells, ((0, 0), (0, 3 - cells.shape[1])), "edge")  # a point or a segment is a thin triangle
    tree = fcl.BVHModel()
    tree.beginModel(len(triangles), len(points))
    tree.addSubModel(points, triangles.tolist())
    tree.endModel()
    return fcl.CollisionObject(tree)
