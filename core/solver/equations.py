"""A group's equations r(x) = 0 come with their exact first and second derivatives.

The unknowns `x` are the group's values divided by `units`, so that radians and lengths are of like size.

A loop is the product of its own joints' motions, which must be the identity. It is measured about its own centre and
in its own size, so nothing in its six rows depends on how large the rest of the mechanism is. The Jacobian is sparse:
it is kept as a list of entries, and in a loop's rows each column is just that joint's twist.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kinematics import rotations
from ..kinematics.chain import Chain
from ..kinematics.constraints import ConstraintRows
from ..kinematics.relations import CamRelation
from ..model.geometry import Bools, Floats, Ints, cross_matrices
from .tolerances import EXACT, MissTolerance

_FLAT = 1e-3  # a cam's slope, scaled, below which it dwells
# From the 12 numbers of a motion to the sine of its turn, as a vector, then its shift, then the turn's trace.
_MISMATCH = np.zeros((3, 4, 7))
_MISMATCH[:, :3, :3] = cross_matrices(np.eye(3)).transpose(1, 2, 0) / 2
_MISMATCH[:, 3, 3:6] = _MISMATCH[:, :3, 6] = np.eye(3)
_MISMATCH = _MISMATCH.reshape(12, 7)
_ZERO = np.zeros(1)


class Condition(NamedTuple):
    """A loop, a constraint or a coupling is a few rows in a few columns."""

    subject: str
    row_count: int
    columns: list[int]
    length_mm: float  # what a residual of 1 stands for
    tolerance: MissTolerance


class LoopRows(NamedTuple):
    ends: Ints  # the last element of each loop
    origins: Floats  # of the joints that close the loops

    def residuals(self, motions: Floats) -> Floats:
        errors = motions.take(self.ends, axis=0)[:, :3]
        rows = errors.reshape(-1, 12) @ _MISMATCH
        if min(rows[:, 6].tolist()) < 1:  # past a quarter turn, the sine leads the wrong way
            for loop in np.flatnonzero(rows[:, 6] < 1):
                rows[loop, :3] = rotations.vector_of(errors[loop, :, :3])
        return rows[:, :6].ravel()

    def gaps(self, motions: Floats) -> Floats:
        """Return how far apart the two halves of each closing joint are."""
        errors = motions[self.ends, :3]
        return np.linalg.norm(
            np.einsum("nij,nj->ni", errors[..., :3] - np.eye(3), self.origins) + errors[..., 3], axis=1
        )


class CamRow(NamedTuple):
    cam: CamRelation
    source: int  # columns
    target: int


@dataclass(frozen=True, eq=False)
class Equations:
    """The conditions are the loops, the constraints, the linear ties and the cams, in that order.

    A Jacobian is each condition's entries in turn, column by column, and then one zero for tables to be padded with.
    """

    values: Ints  # for each column, its index among the model's values
    units: Floats
    conditions: tuple[Condition, ...]
    chain: Chain  # a path from `GROUND` for each loop and constraint; its values are columns
    loops: LoopRows | None
    constraints: ConstraintRows | None
    coefficients: Floats  # the linear ties' entries
    cams: tuple[CamRow, ...]
    row_count: int  # without the rows that only choose a sense

    @cached_property
    def is_curved(self) -> Bools:
        """This flags the columns in which some equation is not linear."""
        return np.isin(np.arange(len(self.values)), [*self.chain.values, *(cam.source for cam in self.cams)])

    @cached_property
    def curved(self) -> Ints:
        return np.flatnonzero(self.is_curved)

    @cached_property
    def ball_columns(self) -> Ints:
        return np.unique(self.chain.values[self.chain.ball_columns], axis=0)

    @cached_property
    def tolerance(self) -> MissTolerance:
        """This is the widest of any condition."""
        return MissTolerance(*self._tolerances.max(axis=1).tolist())

    def unknowns(self, values: Floats) -> Floats:
        return values[self.values] / self.units

    def evaluate(self, x: Floats, without_dwells: bool = False) -> tuple[Floats, Floats]:
        """Return the residuals and their Jacobian. `without_dwells` pretends that every cam is on a flank."""
        residuals, entries = [], []
        if self.loops or self.constraints:
            q = x.take(self.chain.values)
            motions = self.chain.motions(q)
            twists = self.chain.twists(q, motions)
            if self.loops:
                residuals.append(self.loops.residuals(motions))
                entries.append(twists.ravel()[: self._first_entries[len(self.loops.ends)]])
            if self.constraints:
                values, gradients = self.constraints.evaluate(motions)
                rows, columns = self._constraint_entries
                residuals.append(values)
                entries.append((gradients[rows] * twists[columns]).sum(axis=1))
        if len(self.coefficients):
            rows, columns = self._tie_entries
            residuals.append(np.bincount(rows, self.coefficients * x.take(columns)))
            entries.append(self.coefficients)
        for cam, source, target in self.cams:
            lift, slope, _ = cam.curve(float(x[source] * self.units[source]))
            slope *= self.units[source] / self.units[target]
            residuals.append([x[target] - (lift - cam.datum) / self.units[target]])
            entries.append([-1 if without_dwells and abs(slope) < _FLAT else -slope, 1])
        return np.concatenate(residuals), np.concatenate([*entries, _ZERO])

    def bias_acceleration(self, x: Floats, rates: Floats) -> Floats:
        """Return J̇ ẋ: the residuals' second derivatives when no unknown accelerates."""
        parts = []
        if self.loops or self.constraints:
            q = x[self.chain.values]
            motions = self.chain.motions(q)
            velocities, changes = self.chain.flow(q, motions, rates[self.chain.values], np.zeros_like(q))
            if self.loops:
                parts.append(changes[self.loops.ends].ravel())
            if self.constraints:
                parts.append(self.constraints.bias_acceleration(motions, velocities, changes))
        parts.append(np.zeros(len(self._ties)))
        for cam, source, target in self.cams:
            curvature = cam.curve(float(x[source] * self.units[source])).curvature
            parts.append([-curvature * (rates[source] * self.units[source]) ** 2 / self.units[target]])
        return np.concatenate(parts)

    def times(self, jacobian: Floats, vector: Floats) -> Floats:
        """Return the product J v."""
        rows, columns = self._entries
        return np.bincount(rows, jacobian[:-1] * vector.take(columns), self._first_rows[-1]).astype(float, copy=False)

    def rows_of(self, conditions: Iterable[int]) -> list[int]:
        return [row for one in conditions for row in range(self._first_rows[one], self._first_rows[one + 1])]

    def table(self, conditions: Sequence[int], columns: Sequence[int]) -> Ints:
        """Return the indices that make a dense part of a Jacobian."""
        place_of, row = {column: place for place, column in enumerate(columns)}, 0
        table = np.full((sum(self.conditions[one].row_count for one in conditions), len(columns)), -1)
        for one in conditions:
            first, count = self._first_entries[one], self.conditions[one].row_count
            for number, column in enumerate(self.conditions[one].columns):
                if column in place_of:
                    table[row : row + count, place_of[column]] = range(at := first + number * count, at + count)
            row += count
        return table

    def misses(self, residuals: Floats) -> Floats:
        """Return the norm of each condition's residuals."""
        return np.sqrt(np.add.reduceat(residuals**2, self._first_rows[:-1]))

    def closes(self, residuals: Floats, exactly: bool = False) -> bool:
        if np.abs(residuals).max() <= EXACT:
            return True
        return not exactly and bool((self.misses(residuals) <= self._tolerances[0]).all())

    def is_closed(self, x: Floats, exactly: bool = False) -> bool:
        return self.closes(self.evaluate(x)[0], exactly)

    def is_crossing(self, residuals: Floats) -> bool:
        """Return whether two branches with these residuals between them count as meeting."""
        return bool((self.misses(residuals) <= self._tolerances[1]).all())

    def worst_miss(self, x: Floats) -> tuple[str, float]:
        """Return the condition that is furthest from true, and by how many mm. An angle acts over its length."""
        residuals = np.abs(self.evaluate(x)[0])
        if self.loops:
            gaps = self.loops.gaps(self.chain.motions(x[self.chain.values]))
            residuals[: 6 * len(gaps)].reshape(-1, 6)[:, 3:] = gaps[:, None]
        misses_mm = np.maximum.reduceat(residuals, self._first_rows[:-1]) * [one.length_mm for one in self.conditions]
        return self.conditions[misses_mm.argmax()].subject, float(misses_mm.max())

    @cached_property
    def _tolerances(self) -> Floats:
        return np.transpose([one.tolerance for one in self.conditions])

    @cached_property
    def _first_rows(self) -> list[int]:
        return np.cumsum([0, *(one.row_count for one in self.conditions)]).tolist()

    @cached_property
    def _first_entries(self) -> list[int]:
        return np.cumsum([0, *(one.row_count * len(one.columns) for one in self.conditions)]).tolist()

    @cached_property
    def _entries(self) -> Ints:
        """These are the row and the column of each entry."""
        rows = [self.rows_of([index]) for index in range(len(self.conditions))]
        pairs = [(row, at) for own, one in zip(rows, self.conditions, strict=True) for at in one.columns for row in own]
        return np.array(pairs, int).reshape(-1, 2).T.copy()

    @cached_property
    def _ties(self) -> range:
        first = len(self.loops.ends if self.loops else ()) + (self.constraints.count if self.constraints else 0)
        return range(first, len(self.conditions) - len(self.cams))

    @cached_property
    def _tie_entries(self) -> tuple[Ints, Ints]:
        rows, columns = self._entries[:, self._first_entries[self._ties.start] : self._first_entries[self._ties.stop]]
        return rows - rows[0], columns

    @cached_property
    def _constraint_entries(self) -> tuple[Ints, Ints]:
        """These are each entry's row among the constraints', and its column of the chain."""
        first, last = len(self.loops.ends if self.loops else ()), self._ties.start
        repeats = [one.row_count for one in self.conditions[:last] for _ in one.columns]
        span = slice(self._first_entries[first], self._first_entries[last])
        return self._entries[0, span] - self._first_rows[first], np.repeat(np.arange(len(repeats)), repeats)[span]
