"""Arrays of transforms and boxes. Matrices are 4 × 4 and act on column vectors, so in A @ B, B happens first."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]


def identities(count: int) -> Floats:
    return np.tile(np.eye(4), (count, 1, 1))


def unit(vectors: ArrayLike) -> Floats:
    """Normalise along the last axis, without overflow. A zero vector stays zero."""
    vectors = np.asarray(vectors, dtype=float)
    largest = np.abs(vectors).max(axis=-1, keepdims=True, initial=0)
    vectors = vectors / np.where(largest > 0, largest, 1)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1)


def screws(directions: Floats, origins: Floats, turns_deg: Floats, travels_mm: Floats) -> Floats:
    """Return (n, 4, 4) motions that turn about, and slide along, n axes with unit directions."""
    angles = np.radians(np.fmod(turns_deg, 360))[:, None, None]
    cross = np.zeros((len(directions), 3, 3))
    cross[:, [2, 0, 1], [1, 2, 0]] = directions
    cross[:, [1, 2, 0], [2, 0, 1]] = -directions
    rotations = np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)
    motions = identities(len(directions))
    motions[:, :3, :3] = rotations
    motions[:, :3, 3] = origins - np.einsum("nij,nj->ni", rotations, origins) + travels_mm[:, None] * directions
    return motions


def rotation(axis: ArrayLike, degrees: float) -> Floats:
    """Return a 3 × 3 right-handed turn."""
    return screws(unit(axis)[None], np.zeros((1, 3)), np.array([degrees]), np.zeros(1))[0, :3, :3]


def apply(matrix: Floats, points: ArrayLike) -> Floats:
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]


def moved_boxes(matrices: Floats, boxes: Floats) -> Floats:
    """Return the (n, 2, 3) axis-aligned boxes around n moved boxes."""
    linear = matrices[:, :3, :3]
    centres = np.einsum("nij,nj->ni", linear, (boxes[:, 0] + boxes[:, 1]) / 2) + matrices[:, :3, 3]
    halves = np.einsum("nij,nj->ni", np.abs(linear), (boxes[:, 1] - boxes[:, 0]) / 2)
    return np.stack([centres - halves, centres + halves], axis=1)


def box_around(points: Floats) -> Floats:
    """Return the (2, 3) box around any array of points or boxes; around none, a point at the origin."""
    columns = np.ascontiguousarray(points.reshape(-1, 3).T, dtype=float)
    return np.array([columns.min(axis=1), columns.max(axis=1)]) if columns.size else np.zeros((2, 3))


def corners(box: Floats) -> Floats:
    return np.stack(np.meshgrid(*box.T, indexing="ij"), axis=-1).reshape(8, 3)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Return `range(start, start + count)` for each pair, end to end."""
    ends = np.cumsum(counts)
    return np.repeat(starts - (ends - counts), counts) + np.arange(ends[-1] if len(ends) else 0)


def groups(keys: Ints) -> list[tuple[int, Ints]]:
    """Return each distinct key with the indices at which it stands."""
    order = np.argsort(keys, kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    return list(zip(distinct.tolist(), np.split(order, firsts[1:]), strict=False))
