"""Transforms and boxes come in arrays. Matrices are 4 × 4 and act on column vectors, so in A @ B, B happens first."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]

_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T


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
    angles = np.radians(np.fmod(turns_deg, 360))
    axes, points = _by_columns(directions), _by_columns(origins)
    folded, skew = (1 - np.cos(angles)) * axes, np.sin(angles) * axes
    motions = np.zeros((4, 4, len(directions)))
    rotations = np.multiply(folded[:, None], axes, out=motions[:3, :3])
    rotations[[0, 1, 2], [0, 1, 2]] = 1 - (folded * axes)[[1, 2, 0]] - (folded * axes)[[2, 0, 1]]
    rotations[[2, 0, 1], [1, 2, 0]] += skew
    rotations[[1, 2, 0], [2, 0, 1]] -= skew
    motions[:3, 3] = points - np.einsum("ijn,jn->in", rotations, points) + travels_mm * axes
    motions[3, 3] = 1
    return np.ascontiguousarray(motions.transpose(2, 0, 1))


def _by_columns(array: Floats) -> Floats:
    """Put the first axis last. numpy is several times faster along many parts than along three coordinates."""
    return np.ascontiguousarray(array.transpose(*range(1, array.ndim), 0), dtype=float)


def stored_by_columns(array: Floats) -> Floats:
    """Return an equal array, laid out in memory as the functions here want it."""
    return np.moveaxis(_by_columns(array), -1, 0)


def rotation(axis: ArrayLike, degrees: float) -> Floats:
    """Return a 3 × 3 right-handed turn."""
    return screws(unit(axis)[None], np.zeros((1, 3)), np.array([degrees]), np.zeros(1))[0, :3, :3]


def cross_matrices(vectors: Floats) -> Floats:
    """Return (n, 3, 3): multiplying by each takes the cross product with its vector."""
    matrices = np.zeros((len(vectors), 3, 3))
    matrices[:, [2, 0, 1], [1, 2, 0]] = vectors
    matrices[:, [1, 2, 0], [2, 0, 1]] = -vectors
    return matrices


def apply(matrix: Floats, points: ArrayLike) -> Floats:
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]


def moved_boxes(matrices: Floats, boxes: Floats) -> Floats:
    """Return the (n, 2, 3) axis-aligned boxes around n moved boxes."""
    rows, (low, high) = _by_columns(matrices[:, :3]), _by_columns(boxes)
    centres = np.einsum("ijn,jn->in", rows[:, :3], (low + high) / 2) + rows[:, 3]
    halves = np.einsum("ijn,jn->in", np.abs(rows[:, :3]), (high - low) / 2)
    return np.array([centres - halves, centres + halves]).transpose(2, 0, 1)


def box_around(points: Floats) -> Floats:
    """Return the (2, 3) box around any array of points or boxes; around none, a point at the origin."""
    columns = np.ascontiguousarray(points.reshape(-1, 3).T)
    return np.array([columns.min(axis=1), columns.max(axis=1)], float) if columns.size else np.zeros((2, 3))


def diagonal_of(boxes: Floats) -> float:
    """Return the diagonal of the box around (n, 2, 3) boxes."""
    return float(np.linalg.norm(np.ptp(box_around(boxes), axis=0)))


def corners(box: Floats) -> Floats:
    """Return (..., 8, 3) for (..., 2, 3)."""
    return box[..., _CORNERS, [0, 1, 2]]


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Return `range(start, start + count)` for each pair, end to end."""
    ends = np.cumsum(counts)
    return np.repeat(starts - (ends - counts), counts) + np.arange(ends[-1] if len(ends) else 0)


def groups(keys: Ints) -> list[tuple[int, Ints]]:
    """Return each distinct key with the indices at which it stands."""
    order = np.argsort(keys, kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    return list(zip(distinct.tolist(), np.split(order, firsts[1:]), strict=False))
