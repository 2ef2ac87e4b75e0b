"""glTF's metres with Y up become the model's millimetres with Z up: (x, y, z) becomes 1000 (x, -z, y)."""

import numpy as np

from ...model.geometry import Floats

_AXES, _SIGNS = np.array([0, 2, 1, 3]), np.array([1, -1, 1, 1], np.float32)
_FACTORS = np.outer(_SIGNS, _SIGNS) * np.array([[1, 1, 1, 1000]] * 3 + [[0, 0, 0, 1]])


def directions(vectors: Floats) -> Floats:
    return vectors[..., _AXES[:3]] * _SIGNS[:3]


def points(points_m: Floats) -> Floats:
    return directions(points_m) * 1000


def to_file(points_mm: Floats) -> Floats:
    """This is the inverse of `points`."""
    return (points_mm * _SIGNS[:3])[..., _AXES[:3]] / 1000


def matrices(transforms: Floats) -> Floats:
    """Return the (n, 4, 4) transforms that do to converted points what these do to the file's."""
    return transforms[:, _AXES[:, None], _AXES] * _FACTORS
