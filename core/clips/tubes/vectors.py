"""These products work on (3, n) vectors."""

import numpy as np

from ...model.geometry import Floats


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("i...,i...->...", a, b)


def norm(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def cross(a: Floats, b: Floats) -> Floats:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def transported(normals: Floats, tangents: Floats, new_tangents: Floats) -> Floats:
    """Turn each normal by the smallest rotation that takes its unit tangent to the new one."""
    return normals - dot(normals, new_tangents) / (1 + dot(tangents, new_tangents)) * (tangents + new_tangents)


def perpendiculars(tangents: Floats) -> Floats:
    """Return some unit vector at right angles to each unit tangent."""
    x, y, z = tangents
    zero = np.zeros_like(x)
    vectors = np.where(np.abs(x) > np.abs(z), [-y, x, zero], [zero, -z, y])
    return vectors / norm(vectors)
