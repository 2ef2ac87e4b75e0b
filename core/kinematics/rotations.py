"""These functions work on rotation vectors, in radians, many at a time."""

import numpy as np

from ..model.geometry import Floats, cross_matrices

_SERIES_BELOW_RAD = 0.03  # the closed forms lose their digits near zero


def cross(a: Floats, b: Floats) -> Floats:
    """Return `np.cross`, at a fraction of its cost on small arrays."""
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def matrices_of(vectors: Floats) -> Floats:
    angles = np.linalg.norm(vectors, axis=1)[:, None, None]
    skew = cross_matrices(vectors)
    return np.eye(3) + _sine_ratio(angles) * skew + _versine_ratio(angles) * (skew @ skew)


def vector_of(matrix: Floats) -> Floats:
    """Return the rotation vector of one turn of more than a few degrees. Unlike the sine, it is not zero at 180°."""
    axis = np.linalg.eigh(matrix + matrix.T)[1][:, -1]
    sine = (matrix - matrix.T)[[2, 0, 1], [1, 2, 0]] @ axis / 2
    return axis * np.arctan2(sine, (np.trace(matrix) - 1) / 2)


def rewrapped(vectors: Floats) -> Floats:
    """Return the same turns as vectors no longer than π."""
    angles = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors * (1 - 2 * np.pi * np.round(angles / (2 * np.pi)) / np.maximum(angles, 1))


def spin_matrices(vectors: Floats) -> Floats:
    """Return (n, 3, 3): from each vector's rate of change to the angular velocity in the turned frame."""
    angles = np.linalg.norm(vectors, axis=1)[:, None, None]
    skew = cross_matrices(vectors)
    return np.eye(3) - _versine_ratio(angles) * skew + _sine_shortfall(angles) * (skew @ skew)


def spin_drift(vectors: Floats, rates: Floats) -> Floats:
    """Return the angular acceleration, in the turned frame, of vectors that change at a steady rate."""
    angles = np.linalg.norm(vectors, axis=1, keepdims=True)
    versine, shortfall = _versine_ratio(angles), _sine_shortfall(angles)
    small, squares = angles < _SERIES_BELOW_RAD, np.maximum(angles, _SERIES_BELOW_RAD) ** 2
    versine_slope = np.where(small, angles**2 / 180 - 1 / 12, (_sine_ratio(angles) - 2 * versine) / squares)
    shortfall_slope = np.where(small, angles**2 / 1260 - 1 / 60, (versine - 3 * shortfall) / squares)
    across, growth = cross(vectors, rates), (vectors * rates).sum(axis=1, keepdims=True)
    return growth * (shortfall_slope * cross(vectors, across) - versine_slope * across) + shortfall * cross(
        rates, across
    )


def _sine_ratio(angles: Floats) -> Floats:
    """Return sin θ / θ, at a fraction of the cost of `np.sinc` on small arrays."""
    safe = np.maximum(angles, 1e-20)
    return np.sin(safe) / safe


def _versine_ratio(angles: Floats) -> Floats:
    """Return (1 − cos θ) / θ²."""
    return _sine_ratio(angles / 2) ** 2 / 2


def _sine_shortfall(angles: Floats) -> Floats:
    """Return (θ − sin θ) / θ³."""
    safe = np.maximum(angles, _SERIES_BELOW_RAD)
    series = 1 / 6 - angles**2 / 120 + angles**4 / 5040
    return np.where(angles < _SERIES_BELOW_RAD, series, (safe - np.sin(safe)) / safe**3)
