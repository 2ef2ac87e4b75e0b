"""The broad phase finds the few pairs of parts that are near each other, without looking at all pairs."""

import numpy as np

from ...model.geometry import Floats, Ints

_BITS = 10  # of each coordinate, in the key that puts neighbours side by side
_SPREAD = sum((np.arange(1 << _BITS) >> bit & 1) << 3 * bit for bit in range(_BITS))
_CHILDREN = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])


def overlapping(boxes: Floats) -> Ints:
    """Return the (p, 2) pairs of (n, 2, 3) boxes that meet, sorted, each with its lower index first."""
    if len(boxes) < 2:
        return np.zeros((0, 2), int)
    order = _along_z_curve(boxes.mean(axis=1))
    one = other = np.zeros(1, int)
    for low, high in _levels(boxes[order]):
        one, other = (2 * one[:, None] + _CHILDREN[0]).ravel(), (2 * other[:, None] + _CHILDREN[1]).ravel()
        kept = one <= other
        for lows, highs in zip(low, high, strict=True):
            kept &= (lows[one] <= highs[other]) & (lows[other] <= highs[one])
        one, other = one[kept], other[kept]
    pairs = np.sort(order[np.column_stack([one, other])[one != other]], axis=1)
    return pairs[np.lexsort(pairs.T[::-1])]


def least_gaps(relative: Floats, boxes: Floats, radii: Floats) -> Floats:
    """Return a lower bound on the distance within each of p pairs of parts.

    `relative` (p, 4, 4) places the second in the first's coordinates. `boxes` (p, 2, 2, 3) are their own, and `radii`
    (p, 2) those of balls about the boxes' centres, which fit a wheel at any angle.
    """
    turns = relative[:, :3, :3]
    centres, halves = (boxes[:, :, 1] + boxes[:, :, 0]) / 2, (boxes[:, :, 1] - boxes[:, :, 0]) / 2
    apart = np.einsum("pij,pj->pi", turns, centres[:, 1]) + relative[:, :3, 3] - centres[:, 0]
    reach = np.abs(turns)
    along_first = np.abs(apart) - halves[:, 0] - np.einsum("pij,pj->pi", reach, halves[:, 1])
    along_second = (
        np.abs(np.einsum("pij,pi->pj", turns, apart)) - halves[:, 1] - np.einsum("pij,pi->pj", reach, halves[:, 0])
    )
    between_balls = np.linalg.norm(apart, axis=1) - radii.sum(axis=1)
    return np.column_stack([along_first, along_second, between_balls]).max(axis=1)


def _along_z_curve(points: Floats) -> Ints:
    offsets = points - points.min(axis=0)
    cells = (offsets * (((1 << _BITS) - 1) / (offsets.max() or 1))).astype(int)
    return np.argsort(np.take(_SPREAD, cells) @ [1, 2, 4], kind="stable")


def _levels(boxes: Floats) -> list[tuple[Floats, Floats]]:
    """Return a binary tree of boxes as (3, k) lows and highs, from the root's two children down to the leaves."""
    padding = np.full((3, (1 << (len(boxes) - 1).bit_length()) - len(boxes)), np.inf)
    levels = [(np.hstack([boxes[:, 0].T, padding]), np.hstack([boxes[:, 1].T, -padding]))]
    while levels[-1][0].shape[1] > 2:
        low, high = levels[-1]
        levels.append((np.minimum(low[:, ::2], low[:, 1::2]), np.maximum(high[:, ::2], high[:, 1::2])))
    return levels[::-1]
