"""A block triangular Jacobian is factored block by block, so the cost grows only as fast as the number of blocks.

With D a block's own part and L its part in earlier columns, F y = b is solved by y = D⁺ b − (D⁺ L) y_earlier.
The determinant of F is the product of the blocks', so F is singular only where some block is. Each block is judged
alone, and the verdict does not depend on how many others there are.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..model.geometry import Floats, Ints
from .equations import Equations
from .partition import Block

_TINY = 1e-12
_ONE = np.ones((1, 1))


class Factors(NamedTuple):
    jacobian: Floats
    blocks: list[Floats]  # D, as (blocks, rows, columns) for each batch
    inverses: list[Floats]  # D⁺
    gains: list[float]  # the entries of D⁺ L, in the order of substitution
    margin: float  # the least, over the blocks, of the smallest singular value that must not vanish over the largest


class _Batch:
    """Blocks of like size are padded with zeros to one shape, so that one call factors them all."""

    def __init__(self, equations: Equations, blocks: Sequence[Block], earlier: Sequence[list[int]]) -> None:
        rows = [equations.rows_of(block.conditions) for block in blocks]
        self.ranks = [block.rank for block in blocks]
        height = max(*map(len, rows), *self.ranks)
        self.rows = _padded([np.array([one]) for one in rows], 1, height)[:, 0, :, None]
        self.columns = _padded([np.array([block.columns]) for block in blocks], 1)[:, 0]
        self.own = _padded([equations.table(block.conditions, block.columns) for block in blocks], height)
        pairs = zip(blocks, earlier, strict=True)
        self.earlier = _padded([equations.table(block.conditions, columns) for block, columns in pairs], height)
        self.kept = (np.arange(min(self.own.shape[1:])) < np.array(self.ranks)[:, None]).astype(float)


class BlockSolver:
    """A block solver solves for the columns of some blocks, with all others fixed."""

    def __init__(self, equations: Equations, blocks: Sequence[Block]) -> None:
        self._size = len(equations.values)
        solved = {column for block in blocks for column in block.columns}
        earlier = [
            sorted(
                {at for one in conditions for at in equations.conditions[one].columns if at in solved} - set(columns)
            )
            for conditions, columns, _ in blocks
        ]
        by_size = defaultdict(list)
        for index, block in enumerate(blocks):
            by_size[(len(block.columns) // 8).bit_length()].append(index)
        self._batches, terms, first = [], {}, 0
        for indices in by_size.values():
            batch = _Batch(equations, [blocks[index] for index in indices], [earlier[index] for index in indices])
            self._batches.append(batch)
            height, width = batch.own.shape[2], batch.earlier.shape[2]
            for index in indices:
                terms[index] = [
                    (column, source, first + row * width + place)
                    for row, column in enumerate(blocks[index].columns)
                    for place, source in enumerate(earlier[index])
                ]
                first += height * width
        ordered = [term for index in range(len(blocks)) for term in terms[index]]
        self._targets, self._sources, places = ([term[part] for term in ordered] for part in range(3))
        self._places = np.array(places, int)

    def factor(self, jacobian: Floats, damping: float = 0.0) -> Factors:
        """With `damping` λ, a singular value σ is inverted as σ / (σ² + λ)."""
        blocks, inverses, gains, margin = [], [], [], 1.0
        for batch in self._batches:
            blocks.append(jacobian.take(batch.own))
            left, values, right = _svd(blocks[-1])
            for row, rank in zip(values.tolist(), batch.ranks, strict=True):
                if rank and (share := row[rank - 1] / row[0] if row[0] > 1 else row[rank - 1]) < margin:
                    margin = share
            weights = values / (values**2 + damping) if damping else batch.kept / np.maximum(values, _TINY)
            inverses.append(((left * weights[:, None]) @ right).transpose(0, 2, 1))
            if self._targets:
                gains.append((inverses[-1] @ jacobian.take(batch.earlier)).ravel())
        in_order = np.concatenate(gains).take(self._places).tolist() if gains else []
        return Factors(jacobian, blocks, inverses, in_order, margin)

    def correction(self, factors: Factors, residuals: Floats) -> Floats:
        """Return −F⁺ r: the least change of the unknowns that cancels the residuals."""
        change = np.zeros(self._size + 1)  # the last takes the padding
        for batch, inverses in zip(self._batches, factors.inverses, strict=True):
            change[batch.columns] = (inverses @ residuals.take(batch.rows))[..., 0]
        return self.substituted(factors, -change[:-1])

    def substituted(self, factors: Factors, change: Floats) -> Floats:
        """Return a change of some blocks, with what it does to the later ones."""
        if not factors.gains:
            return change
        numbers = change.tolist()  # each term needs the ones before it, and plain floats are quickest for that
        for target, source, gain in zip(self._targets, self._sources, factors.gains, strict=True):
            numbers[target] -= gain * numbers[source]
        return np.array(numbers)

    def weak_directions(self, factors: Factors, margin: float) -> Iterator[Floats]:
        """Yield each change of one block that is resisted by less than this margin, and should not be."""
        for batch, blocks in zip(self._batches, factors.blocks, strict=True):
            _, values, right = np.linalg.svd(blocks, full_matrices=False)
            for block, place in np.argwhere(batch.kept * (values < margin * np.maximum(values[:, :1], 1))):
                direction = np.zeros(self._size + 1)
                direction[batch.columns[block]] = right[block, place]
                yield direction[:-1]

    def eigenvalues(self, before: Factors, jacobian: Floats) -> Floats:
        """Return the real parts of the eigenvalues of each D⁺ (D′ − D). Where one is −1, D′ is singular."""
        batches = zip(self._batches, before.inverses, before.blocks, strict=True)
        changes = (inverses @ (jacobian.take(batch.own) - blocks) for batch, inverses, blocks in batches)
        return np.concatenate([[0.0], *(np.linalg.eigvals(change).real.ravel() for change in changes)])


def relative_change(before: Factors, after: Factors, enough: float) -> float:
    """Return the largest ‖D⁺ (D′ − D)‖ of any block; below `enough`, an upper bound. Below 1, D′ cannot be singular."""
    largest = 0.0
    for inverses, old, new in zip(before.inverses, before.blocks, after.blocks, strict=True):
        change = inverses @ (new - old)
        bound = max(np.einsum("nij,nij->n", change, change).tolist()) ** 0.5
        largest = max(largest, bound if bound < enough else float(np.linalg.svd(change, compute_uv=False).max()))
    return largest


def spectral_bound(before: Factors, after: Factors) -> float:
    """Return a bound on the eigenvalues of every M = D⁺ (D′ − D). It is √‖M²‖, which is much closer than ‖M‖."""
    changes = (
        inverses @ (new - old) for inverses, old, new in zip(before.inverses, before.blocks, after.blocks, strict=True)
    )
    return max((float(np.linalg.norm(change @ change)) ** 0.5 for change in changes), default=0.0)


def _svd(blocks: Floats) -> tuple[Floats, Floats, Floats]:
    """A single column, which is what a gear or a cam has, needs only its length."""
    if blocks.shape[2] > 1:
        return np.linalg.svd(blocks, full_matrices=False)
    lengths = np.sqrt(blocks.transpose(0, 2, 1) @ blocks)
    return blocks / np.maximum(lengths, _TINY), lengths[:, 0], _ONE


def _padded(tables: Sequence[Ints], height: int, width: int | None = None) -> Ints:
    padded = np.full((len(tables), height, width or max(table.shape[1] for table in tables)), -1)
    for place, table in zip(padded, tables, strict=True):
        place[: len(table), : table.shape[1]] = table
    return padded
