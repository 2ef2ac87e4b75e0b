"""A collision surface holds triangles in one of FCL's trees, and knows their inside."""

from collections.abc import Iterator
from typing import Any

import fcl
import numpy as np

from ...model.geometry import Floats, Ints, apply, box_around, rotation

_SKEW = rotation((0.48, 0.81, 0.34), 61.3)  # so that no ray runs along an edge that a designer drew

_CONTACTS = (4, 10_000)  # pairs of triangles to look at: a few, which nearly always do, and then many
_MOST_POINTS = 200


class CollisionSurface:
    def __init__(self, positions: Floats, triangles: Ints, closed_triangles: Ints, probes: Ints) -> None:
        tree = fcl.BVHModel()
        tree.beginModel(len(triangles), len(positions))
        tree.addSubModel(positions, triangles.tolist())
        tree.endModel()
        # Two objects, since a part may be tested against another copy of itself.
        self._still, self._moved = fcl.CollisionObject(tree), fcl.CollisionObject(tree)
        self.positions, self._triangles = positions, triangles
        self.interior, self._probes = Interior(positions, closed_triangles), positions[probes]

    def _at(self, placement: Floats) -> Any:
        self._moved.setTransform(fcl.Transform(placement[:3, :3], placement[:3, 3]))
        return self._moved

    def overlaps(self, other: "CollisionSurface", relative: Floats) -> bool:
        """Where no surfaces cross, each shell is wholly inside or outside, so one of its points tells which."""
        return (
            fcl.collide(self._still, other._at(relative)) > 0
            or self.interior.holds_any(apply(relative, other._probes))
            or other.interior.holds_any(moved_back(relative, self._probes))
        )

    def distance_mm(self, other: "CollisionSurface", relative: Floats) -> float:
        return max(0.0, fcl.distance(self._still, other._at(relative)))

    def crossings(self, other: "CollisionSurface", relative: Floats, most: int = _CONTACTS[-1]) -> Ints:
        """Return (k, 2): a triangle of ours, and one of the other's that crosses it."""
        result = fcl.CollisionResult()
        fcl.collide(self._still, other._at(relative), fcl.CollisionRequest(most), result)
        return np.array([(contact.b1, contact.b2) for contact in result.contacts], int).reshape(-1, 2)

    def common_points(self, other: "CollisionSurface", relative: Floats) -> Iterator[Floats]:
        """Yield batches of points, in our coordinates, where the surfaces cross or one may lie within the other."""
        for most in _CONTACTS:
            pairs = self.crossings(other, relative, most)
            ours = self.positions[self._triangles[pairs[:, 0]]]
            theirs = apply(relative, other.positions[other._triangles[pairs[:, 1]]])
            points = np.vstack([_piercings(ours, theirs), _piercings(theirs, ours)])
            yield points[:: len(points) // _MOST_POINTS + 1]
            if most == _CONTACTS[0]:
                yield np.vstack([self._probes, apply(relative, other._probes)])


def moved_back(motion: Floats, points: Floats) -> Floats:
    return (points - motion[:3, 3]) @ motion[:3, :3]


def _piercings(triangles: Floats, others: Floats) -> Floats:
    """Return where the sides of each of the (k, 3, 3) triangles pass through the matching one of the others."""
    sides = np.roll(others, -1, axis=1) - others
    normals = np.cross(sides[:, 0], sides[:, 1])
    heights = np.einsum("kci,ki->kc", triangles - others[:, :1], normals)
    owner, corner = np.nonzero(heights * np.roll(heights, -1, axis=1) < 0)
    start, end = (owner, corner), (owner, (corner + 1) % 3)
    shares = heights[start] / (heights[start] - heights[end])
    points = triangles[start] + shares[:, None] * (triangles[end] - triangles[start])
    turns = np.einsum("pci,pi->pc", np.cross(sides[owner], points[:, None] - others[owner]), normals[owner])
    return points[(turns >= 0).all(axis=1)]


class Interior:
    """An interior says whether a point is inside a closed surface."""

    def __init__(self, positions: Floats, triangles: Ints) -> None:
        self._box = box_around(positions[triangles])
        self._positions, self._triangles = positions @ _SKEW.T, triangles
        corners = self._positions[triangles].T
        self._lows, self._highs = corners.min(axis=1), corners.max(axis=1)

    def holds_any(self, points: Floats) -> bool:
        in_box = ((points > self._box[0]) & (points < self._box[1])).all(axis=1)
        return any(map(self._winding, points[in_box] @ _SKEW.T))

    def _winding(self, point: Floats) -> int:
        """Count the times that a ray along z leaves the surface, less the times that it enters."""
        (x, y, z), lows, highs = point, self._lows, self._highs
        near = (lows[0] <= x) & (x <= highs[0]) & (lows[1] <= y) & (y <= highs[1]) & (z <= highs[2])
        xs, ys, heights = (self._positions[self._triangles[near]] - point).T
        weights = xs[[1, 2, 0]] * ys[[2, 0, 1]] - xs[[2, 0, 1]] * ys[[1, 2, 0]]
        facing = (weights > 0).all(axis=0).astype(int) - (weights < 0).all(axis=0)
        return int(facing[facing * (weights * heights).sum(axis=0) > 0].sum())
