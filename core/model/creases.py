"""This module finds where a surface of bare triangles is smooth and where it folds.

Corner 3t + k is vertex k of triangle t, and also names the side that runs from it to the triangle's next corner.
"""

from functools import cached_property

import numpy as np

from .geometry import Bools, Floats, Ints, box_around, ranges, unit

_CREASE = np.cos(np.radians(35))  # between two triangles: above a coarse cylinder's steps, below a 45° chamfer
_FLAT = np.cos(np.radians(0.1))
_ALIKE = np.cos(np.radians(10))  # between the normals that two triangles have at one place
_GRID_BITS = 21  # three such numbers fill an int64


class ShadedSurface:
    """The surface's triangles are joined wherever their vertices are in one place."""

    def __init__(self, positions: Floats, triangles: Ints) -> None:
        self._positions, self._triangles = positions, triangles
        places = weld(positions)[triangles]
        following = np.roll(places, -1, axis=1)
        sides = np.flatnonzero(np.repeat((places != following).all(axis=1), 3))  # not of collapsed triangles
        starts, ends = places.ravel()[sides], following.ravel()[sides]
        keys = np.minimum(starts, ends) * len(positions) + np.maximum(starts, ends)
        order = np.argsort(keys, kind="stable")
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        sides, counts = sides[order], np.diff(firsts, append=len(keys))
        self._rim = sides[firsts[counts == 1]]
        self._one, self._other = sides[firsts[counts == 2]], sides[firsts[counts == 2] + 1]
        # Where more than two triangles meet: the first one's side, and each of the others'.
        is_crowded = counts > 2
        extra = counts[is_crowded] - 1
        self._crowded = sides[np.repeat(firsts[is_crowded], extra)], sides[ranges(firsts[is_crowded] + 1, extra)]
        self._opposed: Bools = places.ravel()[self._one] != places.ravel()[self._other]

    def smooth_normals(self) -> tuple[Ints, Floats]:
        """Return for each corner the number of the smooth fan that it belongs to, and (corners, 3) its normal."""
        facets, areas = self._facets
        is_smooth = self._opposed & (self._bends > _CREASE)
        one, other = (np.concatenate([start[is_smooth], end[is_smooth]]) for start, end in self._facing_corners)
        fans = components(self._triangles.size, one, other)
        # Weighing by the whole flat patch keeps a large face flat right up to the fillets around it.
        is_flat = self._opposed & (self._bends > _FLAT)
        patches = components(len(facets), self._one[is_flat] // 3, self._other[is_flat] // 3)
        weights = (self._corner_angles() * np.bincount(patches, areas)[patches, None]).ravel()
        own = np.repeat(facets, 3, axis=0)
        normals = unit(np.column_stack([np.bincount(fans, weights * column) for column in own.T]))[fans]
        # At the tip of a cone the mean suits none of the triangles.
        tips = np.flatnonzero((_dot(normals, own) < _CREASE) & own.any(axis=1))
        fans[tips], normals[tips] = len(fans) + np.arange(len(tips)), own[tips]
        return fans, normals

    def feature_sides(self, corner_normals: Floats) -> Ints:
        """Return the (e, 2) corners of the sides that are a rim, or a fold that the normals do not smooth over."""
        folds = np.flatnonzero(self._bends <= _CREASE)
        one, other = (corner_normals[np.stack(corners)[:, folds]] for corners in self._facing_corners)
        is_sharp = (_dot(one, other) < _ALIKE).any(axis=0)
        # Some files have every triangle twice, once for each side, which is no reason for an edge.
        facets, (first, others) = self._facets[0], self._crowded
        forks = np.unique(first[np.abs(_dot(facets[first // 3], facets[others // 3])) <= _CREASE])
        sides = np.concatenate([self._rim, forks, self._one[folds[is_sharp]]])
        return np.column_stack([sides, _next_corner(sides)])

    @cached_property
    def _facets(self) -> tuple[Floats, Floats]:
        """Return unit normals, zero for a triangle with no area, and twice the areas."""
        crosses = area_vectors(self._positions.astype(float), self._triangles)
        return unit(crosses), np.linalg.norm(crosses, axis=1)

    @cached_property
    def _bends(self) -> Floats:
        """Return the cosine of the angle between each pair of neighbours. One with no area makes no fold."""
        facets, areas = self._facets
        one, other = self._one // 3, self._other // 3
        cosines = _dot(facets[one], facets[other]) * np.where(self._opposed, 1, -1)
        return np.where((areas[one] > 0) & (areas[other] > 0), cosines, (_CREASE + _FLAT) / 2)

    @cached_property
    def _facing_corners(self) -> tuple[tuple[Ints, Ints], tuple[Ints, Ints]]:
        """Return the corners of each of two neighbours at the start and at the end of the side that they share."""
        other, after = self._other, _next_corner(self._other)
        facing = np.where(self._opposed, after, other), np.where(self._opposed, other, after)
        return (self._one, _next_corner(self._one)), facing

    def _corner_angles(self) -> Floats:
        corners = self._positions[self._triangles].astype(float)
        sides = np.roll(corners, -1, axis=1) - corners
        return np.arctan2(self._facets[1][:, None], -_dot(sides, np.roll(sides, 1, axis=1)))


def weld(positions: Floats) -> Ints:
    """Give each vertex the index of the first one that is in its place, to within rounding."""
    low, high = box_around(positions)
    step = (float((high - low).max()) or 1) / (1 << _GRID_BITS - 1)
    cells = np.rint((positions - low) / step).astype(np.int64) @ (1 << _GRID_BITS * np.arange(3))
    _, firsts, inverse = np.unique(cells, return_index=True, return_inverse=True)
    return firsts[inverse]


def area_vectors(positions: Floats, triangles: Ints) -> Floats:
    """Return each triangle's normal, twice its area long."""
    first, second, third = positions[triangles.T]
    return np.cross(second - first, third - first)


def _next_corner(corners: Ints) -> Ints:
    return corners - corners % 3 + (corners + 1) % 3


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("...i,...i->...", one, other)


def components(count: int, one: Ints, other: Ints) -> Ints:
    """Label each of `count` items with the lowest one that the links between `one` and `other` lead to."""
    labels = np.arange(count)
    while len(one):
        np.minimum.at(labels, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(further := labels[labels], labels):
            labels = further
        one, other = labels[one], labels[other]
        one, other = one[one != other], other[one != other]
    return labels
