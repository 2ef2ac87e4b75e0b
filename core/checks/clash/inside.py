"""Whether a point is inside a closed surface."""

from ...model.geometry import Floats, Ints, box_around, rotation

_SKEW = rotation((0.48, 0.81, 0.34), 61.3)  # so that no ray runs along an edge that a designer drew


class Interior:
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
