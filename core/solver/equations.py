"""The equations of one group, with their exact first and second derivatives.

The unknowns `x` are the group's values divided by `units`, so that radians and lengths are of like size.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kinematics import rotations
from ..kinematics.chain import Chain
from ..kinematics.constraints import ConstraintRows
from ..kinematics.relations import Cam
from ..model.geometry import Bools, Floats, Ints, cross_matrices

CLOSED = 1e-6  # the largest residual of a pose that counts as assembled, since people type six decimals
ZERO_RANK = 1e-6  # a singular value below this share of the largest counts as zero

_FLAT = 1e-3  # a cam's slope, scaled, below which it dwells
# From the 12 numbers of a motion to the sine of its turn, as a vector, then its shift, then the turn's trace.
_MISMATCH = np.zeros((3, 4, 7))
_MISMATCH[:, :3, :3] = cross_matrices(np.eye(3)).transpose(1, 2, 0) / 2
_MISMATCH[:, 3, 3:6] = _MISMATCH[:, :3, 6] = np.eye(3)
_MISMATCH = _MISMATCH.reshape(12, 7)


class LoopRows(NamedTuple):
    ends: Ints  # elements
    children: Ints
    origins: Floats  # of the joints that close the loops

    def mismatches(self, motions: Floats) -> Floats:
        """Return (loops, 3, 4): the motion from where the tree puts each child to where its closing joint does."""
        children, errors = motions.take(self.children, axis=0), motions.take(self.ends, axis=0)[:, :3]
        errors[..., :3] = errors[..., :3] @ children[:, :3, :3].transpose(0, 2, 1)
        errors[..., 3:] -= errors[..., :3] @ children[:, :3, 3:]
        return errors

    def residuals(self, motions: Floats) -> Floats:
        errors = self.mismatches(motions)
        rows = errors.reshape(-1, 12) @ _MISMATCH
        if min(rows[:, 6].tolist()) < 1:  # past a quarter turn, the sine leads the wrong way
            for loop in np.flatnonzero(rows[:, 6] < 1):
                rows[loop, :3] = rotations.vector_of(errors[loop, :, :3])
        return rows[:, :6].ravel()


class CamRow(NamedTuple):
    cam: Cam
    source: int  # columns
    target: int


@dataclass(frozen=True, eq=False)
class Equations:
    """Its rows are the loops', the constraints', the ratios' and the cams', in that order."""

    values: Ints  # for each column, its index among the model's values; the chain's columns come first
    units: Floats
    is_curved: Bools  # the columns in which some equation is not linear
    length_mm: float
    chain: Chain
    loops: LoopRows | None
    constraints: ConstraintRows | None
    gearing: Floats  # (ratios, columns)
    cams: tuple[CamRow, ...]
    subjects: tuple[str, ...]  # whose each row is
    row_count: int  # without the rows that only choose a sense

    @cached_property
    def pattern(self) -> Bools:
        """Which entries of the Jacobian can be other than zero."""
        signs = [np.repeat(self._loop_signs[:, 0], 6, axis=0)] if self.loops else []
        signs += [self._constraint_signs] if self.constraints else []
        others = len(self.values) - len(self.chain.values)
        cams = [np.isin(np.arange(len(self.values)), cam[1:]) for cam in self.cams]
        return np.vstack([*(np.pad(rows, ((0, 0), (0, others))) for rows in signs), self.gearing, *cams]) != 0

    def unknowns(self, values: Floats) -> Floats:
        return values[self.values] / self.units

    def evaluate(self, x: Floats, without_dwells: bool = False) -> tuple[Floats, Floats]:
        """Return the residuals and their Jacobian. `without_dwells` pretends that every cam is on a flank."""
        residuals, jacobian = np.empty(len(self.subjects)), np.zeros((len(self.subjects), len(x)))
        row = 0
        if self.loops or self.constraints:
            q = x[: len(self.chain.values)]
            motions = self.chain.motions(q)
            twists = self.chain.twists(q, motions).T
            if self.loops:
                row = 6 * len(self.loops.ends)
                residuals[:row] = self.loops.residuals(motions)
                jacobian[:row, : len(q)] = (self._loop_signs * twists).reshape(row, len(q))
            if self.constraints:
                rows = slice(row, row := row + len(self._constraint_signs))
                residuals[rows], gradients = self.constraints.evaluate(motions)
                jacobian[rows, : len(q)] = self._constraint_signs * (gradients @ twists)
        if len(self.gearing):
            rows = slice(row, row := row + len(self.gearing))
            residuals[rows], jacobian[rows] = self.gearing @ x, self.gearing
        for at, (cam, source, target) in enumerate(self.cams, row):
            lift, slope, _ = cam.curve(float(x[source] * self.units[source]))
            slope *= self.units[source] / self.units[target]
            residuals[at] = x[target] - (lift - cam.datum) / self.units[target]
            jacobian[at, source], jacobian[at, target] = -1 if without_dwells and abs(slope) < _FLAT else -slope, 1
        return residuals, jacobian

    def bias_acceleration(self, x: Floats, rates: Floats) -> Floats:
        """Return J̇ ẋ: the residuals' second derivatives when no unknown accelerates."""
        parts = []
        if self.loops or self.constraints:
            q, q_rates = x[: len(self.chain.values)], rates[: len(self.chain.values)]
            motions = self.chain.motions(q)
            velocities, changes = self.chain.flow(q, motions, q_rates, np.zeros_like(q))
            if self.loops:
                parts.append((changes[self.loops.ends] - changes[self.loops.children]).ravel())
            if self.constraints:
                parts.append(self.constraints.drift(motions, velocities, changes))
        parts.append(np.zeros(len(self.gearing)))
        for cam, source, target in self.cams:
            curvature = cam.curve(float(x[source] * self.units[source])).curvature
            parts.append([-curvature * (rates[source] * self.units[source]) ** 2 / self.units[target]])
        return np.concatenate(parts)

    def is_closed(self, x: Floats, within: float = CLOSED) -> bool:
        return bool(np.abs(self.evaluate(x)[0]).max() <= within)

    def worst_miss(self, x: Floats) -> tuple[str, float]:
        """Return the equation that is furthest from true, and by how many mm. An angle acts over the group's length."""
        misses = np.abs(self.evaluate(x)[0])
        if self.loops:
            errors = self.loops.mismatches(self.chain.motions(x[: len(self.chain.values)]))
            gaps = np.einsum("nij,nj->ni", errors[..., :3] - np.eye(3), self.loops.origins) + errors[..., 3]
            misses[: 6 * len(gaps)].reshape(-1, 6)[:, 3:] = np.linalg.norm(gaps, axis=1, keepdims=True)
        worst = int(misses.argmax())
        return self.subjects[worst], float(misses[worst] * self.length_mm)

    @cached_property
    def _loop_signs(self) -> Floats:
        assert self.loops
        return self._signs(self.loops.children, self.loops.ends)[:, None]

    @cached_property
    def _constraint_signs(self) -> Floats:
        assert self.constraints
        return self._signs(self.constraints.parents, self.constraints.children)

    def _signs(self, starts: Ints, ends: Ints) -> Floats:
        """Return 1, −1 or 0 for each column: whether it moves the end, the start, or both alike."""
        carried = self.chain.summed(np.eye(len(self.chain.values)))
        return carried[ends] - carried[starts]


def rank_of(singular_values: Floats, threshold: float = ZERO_RANK) -> int:
    """Rows are scaled to be near 1, so a matrix whose every entry is tiny has lost its rank too."""
    return int((singular_values > threshold * singular_values.max(initial=1)).sum())


def null_space(matrix: Floats) -> Floats:
    """Return (columns, nullity), orthonormal."""
    _, singular_values, directions = np.linalg.svd(matrix, full_matrices=len(matrix) < matrix.shape[1])
    return directions[rank_of(singular_values) :].T
