"""The null space of a group's Jacobian says how it can move, and which values are held when some are driven."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..model.geometry import Bools, Floats
from .assembling import assemble, least_squares
from .equations import Equations
from .factoring import BlockSolver
from .partition import DENSE_COLUMNS, null_space, partition
from .tolerances import EXACT

_PROBES = (0.2, -0.2, 0.05, -0.05)  # scaled: how far away the nearby pose is, at each attempt
_INDEPENDENT = 1e-5
_LARGEST_ZERO = 0.01  # of a singular value, however loose the tolerance
_NOISE_GAIN = 20  # a null vector errs by about so many times the singular value that was taken for zero


@dataclass(frozen=True, slots=True)
class Roles:
    """Each role lists indices among the model's values."""

    leading: tuple[int, ...]  # the driven that each use up a freedom; any others can only agree or disagree
    held: tuple[int, ...]
    idle: int  # how many freedoms are still left


class Freedom:
    """Roles are chosen at a nearby pose, so that a model drawn on a dead centre has the same ones as any other."""

    def __init__(self, equations: Equations, x: Floats) -> None:
        self._equations = equations
        self._column_of = {value: column for column, value in enumerate(equations.values.tolist())}
        residuals, self._jacobian = equations.evaluate(x)
        self._here, self._noise = motions_of(equations, self._jacobian)
        self._usual, miss = self._here, np.abs(residuals).max()
        if self._here.size and equations.is_curved.any():
            self._usual, self._noise = self._here[:, :0], 0.0  # if no small move closes, it is only shaky
            if (nearby := _nearby(equations, x, self._here)) is not None:
                residuals, self._jacobian = equations.evaluate(nearby)
                self._usual, self._noise = motions_of(equations, self._jacobian)
                miss = max(miss, np.abs(residuals).max()) if self._usual.size else miss
                self._leave_dwells(nearby)
        self.usual: int = self._usual.shape[1]
        self.is_exact: bool = bool(max(self._noise, miss) <= EXACT)  # or else it moves only within its tolerance
        self._solvers: dict[bytes, BlockSolver] = {}

    def roles(self, driven: Sequence[int], preferred: Sequence[int], others: Sequence[int]) -> Roles:
        """Hold, from `preferred` and then `others`, each value that removes a further freedom."""
        least = max(_INDEPENDENT, _NOISE_GAIN * self._noise)
        usual, here = _Remaining(self._usual, least), _Remaining(self._here, least)

        def take(values: Sequence[int], only_if_free_here: bool = False) -> list[int]:
            taken = []
            for value in values:
                column = self._column_of[value]
                if usual.moves(column) and (not only_if_free_here or here.moves(column)):
                    usual.fix(column)
                    here.fix(column)
                    taken.append(value)
            return taken

        leading = take(driven)
        held = take(preferred) + take(others, only_if_free_here=True) + take(others)
        return Roles(tuple(leading), tuple(held), self.usual - len(leading) - len(held))

    def solver(self, follows: Bools, is_idle: bool) -> BlockSolver:
        """Return the solver for these followers. Unless a freedom is idle, every block must keep its full rank."""
        key = follows.tobytes() + bytes([is_idle])
        if key not in self._solvers:
            zero = _zero_of(self._equations) if is_idle and not self.is_exact else EXACT
            blocks = partition(self._equations, self._jacobian, follows, zero)
            blocks = blocks if is_idle else [block._replace(rank=len(block.columns)) for block in blocks]
            self._solvers[key] = BlockSolver(self._equations, blocks)
        return self._solvers[key]

    def _leave_dwells(self, x: Floats) -> None:
        """A follower can drive its cam on a flank, so roles are chosen as if every cam were on one."""
        if self._equations.cams:
            jacobian = self._equations.evaluate(x, without_dwells=True)[1]
            if (motions := motions_of(self._equations, jacobian)[0]).shape == self._usual.shape:
                self._usual, self._jacobian = motions, jacobian


class _Remaining:
    """These are the motions that are left as one unknown after another is fixed."""

    def __init__(self, motions: Floats, least: float) -> None:
        self.motions, self._least = motions, min(least, 0.1 * np.abs(motions).max(initial=0))

    def moves(self, column: int) -> bool:
        return bool(np.linalg.norm(self.motions[column]) > self._least)

    def fix(self, column: int) -> None:
        if self.moves(column):
            used = self.motions[column] / np.linalg.norm(self.motions[column])
            self.motions = self.motions - np.outer(self.motions @ used, used)


def motions_of(equations: Equations, jacobian: Floats) -> tuple[Floats, float]:
    """Return the Jacobian's null space, orthonormal, and the largest singular value that was taken for zero.

    A motion counts if it opens no loop by more than its tolerance in a radian. The conditions are taken a few at a
    time. Each lot keeps, of the motions N so far, the null space of [J_old N, J_new].
    """
    motions, noise = np.zeros((len(equations.values), 0)), 0.0
    for conditions, old, new in _lots(equations):
        # Motions are rescaled to be of size 1 here, or one that is spread over many loops would seem to fit anywhere.
        local, sizes, mixes = np.linalg.svd(motions[old])
        count = int((sizes > EXACT**2).sum())
        matrix = np.hstack(
            [jacobian[equations.table(conditions, old)] @ local[:, :count], jacobian[equations.table(conditions, new)]]
        )
        kept, dropped = null_space(matrix, _zero_of(equations))
        moved = motions @ (mixes[:count].T / sizes[:count]) @ kept[:count]
        moved[new] = kept[count:]
        motions, noise = np.linalg.qr(np.hstack([motions @ mixes[count:].T, moved]))[0], max(noise, dropped)
    return motions, noise


def assemble_freely(equations: Equations, start: Floats) -> Floats:
    """Return the nearest closed pose. In a large group, holding one unknown for each motion keeps the blocks small."""
    free = np.ones(len(start), bool)
    if len(start) > DENSE_COLUMNS:
        held = _pivots(motions_of(equations, equations.evaluate(start)[1])[0])
        if equations.is_closed(
            x := least_squares(equations, start, ~np.isin(np.arange(len(start)), held)), exactly=True
        ):
            return x
    return assemble(equations, start, free)


def _lots(equations: Equations) -> Iterator[tuple[list[int], list[int], list[int]]]:
    """Yield some conditions, with those of their columns that earlier ones have too, and the others."""
    seen, conditions, columns = set(), [], set()
    for index, condition in enumerate(equations.conditions):
        conditions.append(index)
        columns.update(condition.columns)
        if len(columns) >= DENSE_COLUMNS or index == len(equations.conditions) - 1:
            yield conditions, sorted(columns & seen), sorted(columns - seen)
            seen.update(columns)
            conditions, columns = [], set()


def _zero_of(equations: Equations) -> float:
    return min(equations.tolerance.closure, _LARGEST_ZERO)


def _nearby(equations: Equations, x: Floats, motions: Floats) -> Floats | None:
    """Return a closed pose a small move away, if there is one. As many unknowns are held as there are motions.

    A singular pose has more motions than the poses around it, so later attempts hold only one.
    """
    random, best, least = np.random.default_rng(0), None, np.inf
    for attempt, probe in enumerate(_PROBES):
        heading = motions @ random.normal(size=motions.shape[1])
        heading /= np.abs(heading).max() * np.sign(heading[np.abs(heading).argmax()])
        held = [np.abs(heading).argmax()] if attempt else _pivots(motions)
        nearby = least_squares(equations, x + probe * heading, ~np.isin(np.arange(len(x)), held))
        residuals, jacobian = equations.evaluate(nearby)
        miss = np.abs(residuals).max() / abs(probe)
        if miss < least and equations.closes(residuals) and motions_of(equations, jacobian)[0].size <= motions.size:
            best, least = nearby, miss
        if least <= EXACT:
            break
    return best


def _pivots(motions: Floats) -> list[int]:
    remaining, pivots = _Remaining(motions, 0.0), []
    for _ in range(motions.shape[1]):
        pivots.append(int(np.linalg.norm(remaining.motions, axis=1).argmax()))
        remaining.fix(pivots[-1])
    return pivots
