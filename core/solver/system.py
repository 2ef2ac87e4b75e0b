"""With its drivers chosen, a group is the system r(x) = 0 in its followers. F is their part of the Jacobian."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..model.geometry import Bools, Floats, Ints
from .equations import ZERO_RANK, Equations

SINGULAR = 1e-5  # a smaller margin is a dead centre


class Factors(NamedTuple):
    jacobian: Floats
    blocks: Floats  # (blocks, rows, columns): the followers' part of it
    inverses: Floats  # (blocks, columns, rows)
    margin: float  # the smallest singular value that must not vanish, as a share of the largest


class _Blocks:
    """With the drivers fixed, a group often falls apart, as legs on one crank do. Small blocks factor far faster.

    They are padded with zeros to one size, so that one call factors them all.
    """

    def __init__(self, pattern: Bools, followers: Ints) -> None:
        own = pattern[:, followers]
        labels = np.arange(len(followers))
        for row in np.unique(own, axis=0):
            if row.any():
                labels[np.isin(labels, labels[row])] = labels[row].min()
        columns = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        rows = [np.flatnonzero(own[:, some].any(axis=1)) for some in columns]
        if len(columns) * max(map(len, rows)) * max(map(len, columns)) > own.size:
            columns, rows = [np.arange(len(followers))], [np.arange(len(own))]
        self.rows, has_row = _padded(rows)
        places, has_column = _padded(columns)
        self.entries = self.rows[:, :, None] * pattern.shape[1] + followers[places][:, None]
        self.mask = (has_row[:, :, None] & has_column[:, None]).astype(float)
        self.order = np.flatnonzero(has_column)[np.argsort(places[has_column])]  # where each follower is among them


_known_blocks: WeakKeyDictionary[Equations, dict[bytes, _Blocks]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class DrivenSystem:
    """Unknowns that do not follow are at `start + t × velocity`."""

    equations: Equations
    start: Floats
    velocity: Floats
    followers: Ints  # columns
    rank: int  # what the followers' columns have everywhere but at a dead centre

    @cached_property
    def following(self) -> Ints:
        """The followers' indices among the model's values."""
        return self.equations.values[self.followers]

    @cached_property
    def is_moving(self) -> bool:
        return bool(self.velocity.any())

    def factor(self, jacobian: Floats) -> Factors:
        if not self.rank:
            return Factors(jacobian, np.zeros((1, 1, 1)), np.zeros((1, 1, 1)), 1.0)
        blocks = jacobian.take(self._blocks.entries) * self._blocks.mask
        left, values, right = np.linalg.svd(blocks, full_matrices=False)
        ordered = sorted(values.ravel().tolist(), reverse=True)
        weakest, scale = ordered[min(self.rank, len(ordered)) - 1], max(ordered[0], 1.0)
        floor = max(weakest, ZERO_RANK * scale)
        weights = (values >= floor) / np.maximum(values, floor)
        return Factors(jacobian, blocks, ((left * weights[:, None]) @ right).transpose(0, 2, 1), weakest / scale)

    def correction(self, factors: Factors, residuals: Floats) -> Floats:
        """Return the least change of the unknowns that cancels the residuals, with only the followers changing."""
        change = np.zeros(len(self.start))
        if self.rank:
            by_block = factors.inverses @ residuals.take(self._blocks.rows)[..., None]
            change[self.followers] = -by_block.take(self._blocks.order)
        return change

    def tangent(self, factors: Factors) -> Floats:
        return self.velocity + self.correction(factors, factors.jacobian @ self.velocity)

    def rates(self, x: Floats, speed: float, acceleration: float) -> tuple[Floats, Floats]:
        """Return the first and second derivatives of `x`, given those of t."""
        factors = self.factor(self.equations.evaluate(x)[1])
        tangent = self.tangent(factors)
        bias = self.equations.bias_acceleration(x, tangent * speed)
        return tangent * speed, tangent * acceleration + self.correction(factors, bias)

    @cached_property
    def _blocks(self) -> _Blocks:
        known, key = _known_blocks.setdefault(self.equations, {}), self.followers.tobytes()
        if key not in known:
            known[key] = _Blocks(self.equations.pattern, self.followers)
        return known[key]


def _padded(lists: Sequence[Ints]) -> tuple[Ints, Bools]:
    is_real = np.arange(max(1, *map(len, lists))) < np.array([len(one) for one in lists])[:, None]
    padded = np.zeros(is_real.shape, int)
    padded[is_real] = np.concatenate(lists)
    return padded, is_real
