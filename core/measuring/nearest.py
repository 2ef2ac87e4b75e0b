"""The nearest spots on segments and triangles, for many at once."""

import numpy as np

from ..model.geometry import Floats


def on_segments(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """Return how far along each segment, from 0 to 1, the spot nearest to the point is."""
    along = ends - starts
    return np.clip(dot(points - starts, along) / np.maximum(dot(along, along), 1e-300), 0, 1)


def on_triangles(points: Floats, corners: Floats) -> Floats:
    """Return (t, 3) weights that blend each triangle's corners into its spot nearest to the point."""
    points = np.broadcast_to(points, (len(corners), 3))[:, None]
    following, opposite = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None]
    inside = dot(np.cross(following - points, opposite - points), normals) / np.maximum(dot(normals, normals), 1e-300)
    shares = on_segments(points, corners, following)
    misses = corners + shares[..., None] * (following - corners) - points
    sides, rows = dot(misses, misses).argmin(axis=1), np.arange(len(corners))
    on_rim = np.zeros_like(inside)
    on_rim[rows, sides], on_rim[rows, (sides + 1) % 3] = 1 - shares[rows, sides], shares[rows, sides]
    is_inside = (inside >= 0).all(axis=1) & (np.abs(inside.sum(axis=1) - 1) < 1e-6)
    return np.where(is_inside[:, None], inside, on_rim)


def dot(one: Floats, other: Floats) -> Floats:
    return (one * other).sum(axis=-1)
