"""Rays that go straight in from a part's surface sound how thin it gets."""

import numpy as np

from ...model.geometry import Floats, Ints, unit

_RAYS = 128  # spread by area, which finds fins, and as many by triangle, which finds small features
_CELLS_AT_ONCE = 1_000_000


def thinnest_mm(corners: Floats) -> float:
    """`corners` are (t, 3, 3), anticlockwise from outside. A ray that meets nothing is behind a sheet, and gives 0."""
    sizes = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    areas, shares = np.cumsum(sizes), (np.arange(_RAYS) + 0.5) / _RAYS
    chosen = np.union1d(np.searchsorted(areas, shares * areas[-1]), (shares * len(corners)).astype(int))
    lengths = depths_mm(corners, chosen[sizes[chosen] > 0])
    return float(lengths.min()) if len(lengths) and np.isfinite(lengths).all() else 0.0


def depths_mm(corners: Floats, chosen: Ints) -> Floats:
    """Return how much material lies behind each of a few triangles. It is infinite where the ray meets nothing."""
    corners = corners - corners.mean(axis=(0, 1))
    following = np.roll(corners, -1, axis=1)
    moments = np.cross(corners, following)
    normals = moments.sum(axis=1)
    origins, directions = np.array([0.29, 0.34, 0.37]) @ corners[chosen], -unit(normals[chosen])
    # In Plücker's coordinates one product tells which way round a ray passes a side.
    rays = np.hstack([directions, np.cross(origins, directions)])
    sides = np.concatenate([moments, following - corners], axis=2).transpose(1, 2, 0)
    lengths = np.full(len(rays), np.inf)
    step = _CELLS_AT_ONCE // (6 * _RAYS)
    for start in range(0, len(corners), step):
        ray, triangle = np.nonzero((rays @ sides[:, :, start : start + step] > 0).all(axis=0))
        facing, offsets = normals[start + triangle], corners[start + triangle, 0] - origins[ray]
        along = (facing * offsets).sum(axis=1) / (facing * directions[ray]).sum(axis=1)
        np.minimum.at(lengths, ray[along >= 0], along[along >= 0])
    return lengths
