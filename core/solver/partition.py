"""A group's equations split into small blocks, each of which is solved once the earlier ones are.

That puts the followers' Jacobian in block triangular form. In a linkage the blocks are its Assur groups: a scissor
lift has one for each stage, and a gear train one for each wheel.
"""

import heapq
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..model.geometry import Bools, Floats
from .equations import Equations
from .tolerances import EXACT

DENSE_COLUMNS = 48  # up to so many, one dense factorization is about as quick as any other way

_STILL = 1e-8


class Block(NamedTuple):
    conditions: list[int]
    columns: list[int]
    rank: int


def partition(equations: Equations, jacobian: Floats, free: Bools, zero: float) -> list[Block]:
    """Return the blocks of the free columns, in order. The Jacobian is that of a pose that is nothing special.

    Singular values below `zero` do not count towards a block's rank.
    """
    unsolved = [{column for column in one.columns if free[column]} for one in equations.conditions]
    ranks = [
        min(one.row_count, len(one.columns))
        if one.row_count == 1
        else len(one.columns) - null_space(jacobian[equations.table([index], one.columns)], EXACT)[0].shape[1]
        for index, one in enumerate(equations.conditions)
    ]
    users = defaultdict(set)
    for index, columns in enumerate(unsolved):
        for column in columns:
            users[column].add(index)

    def grown(first: int) -> Block:
        """Take in neighbours until every column that the others need is determined."""
        members, columns = {first}, set(unsolved[first])
        while True:
            ordered = sorted(columns)
            motions = null_space(jacobian[equations.table(sorted(members), ordered)], zero)[0]
            moving = [column for column, row in zip(ordered, motions, strict=True) if row @ row > _STILL**2]
            if all(users[column] <= members for column in moving):
                return Block(sorted(members), ordered, len(ordered) - motions.shape[1])
            for _ in range(1 + len(members) // 4):  # so that a large block costs few factorizations
                if neighbours := {other for column in moving for other in users[column]} - members:
                    best = min(neighbours, key=lambda other: (len(unsolved[other] - columns) - ranks[other], other))
                    members.add(best)
                    moving += unsolved[best] - columns
                    columns |= unsolved[best]

    blocks, done = [], set()
    waiting = sorted((len(columns) - ranks[index], index) for index, columns in enumerate(unsolved))
    while waiting:
        if (first := heapq.heappop(waiting)[1]) in done:
            continue
        block = grown(first)
        done.update(block.conditions)
        for column in block.columns:
            for other in users.pop(column) - done:
                unsolved[other].remove(column)
                heapq.heappush(waiting, (len(unsolved[other]) - ranks[other], other))
        # An equation to spare can carry earlier blocks through their dead centres, as a third crank does.
        has_spare = sum(ranks[index] for index in block.conditions) > block.rank
        while has_spare and blocks and len(block.columns) + len(blocks[-1].columns) <= DENSE_COLUMNS:
            block = Block(*(before + own for before, own in zip(blocks.pop(), block, strict=True)))
        if block.columns:
            blocks.append(block)
    return blocks


def null_space(matrix: Floats, zero: float) -> tuple[Floats, float]:
    """Return an orthonormal basis, (columns, nullity), and the largest singular value that was taken for zero."""
    _, singular_values, directions = np.linalg.svd(matrix, full_matrices=len(matrix) < matrix.shape[1])
    rank = int((singular_values > zero).sum())
    return directions[rank:].T, float(singular_values[rank:].max(initial=0))
