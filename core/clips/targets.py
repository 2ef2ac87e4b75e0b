"""Targets are the sets of leaves that `m.get` hands out. The harness finds them in tables, and says what it found."""

import json
from collections import Counter, defaultdict

import numpy as np

from ...base import limits
from ..model.assembly import Assembly
from ..model.geometry import Ints, ranges


def target_tables(assembly: Assembly) -> str:
    """Return everything that `m.get` needs, so that it never calls back into Python."""
    leaves_by_label = defaultdict(list)
    for index, leaf in enumerate(assembly.leaves):
        leaves_by_label[leaf.whole.label].append(index)
    named = {}
    for kin in ([leaf for leaf in assembly.leaves if leaf.body_number], {leaf.whole: None for leaf in assembly.leaves}):
        uses = Counter(one.name for one in kin)
        named |= {one.name: one for one in kin if uses[one.name] == 1 and (one.body_number or not one.is_body)}
    names = [(name, one.leaf_range.start, len(one.leaf_range)) for name, one in named.items()]
    ids = [(one.id, one.leaf_range.start, len(one.leaf_range)) for one in assembly.occurrences]
    tables = {"labels": list(leaves_by_label.items()), "names": names, "ids": ids}
    return json.dumps(tables | {"mostMoves": limits.CLIP_MOVES_PER_FRAME})


class Targets:
    """This table mirrors the harness's, which has one target for each distinct `m.get`.

    A script that changes the built-ins can make the harness say anything, so nonsense raises `ValueError`.
    """

    def __init__(self, leaf_count: int) -> None:
        self.leaf_count = leaf_count
        # A target is a run of (first leaf, count) pairs.
        self._pairs = np.zeros((0, 2), int)
        self._first_pair = np.zeros(1, int)
        self._sizes = np.zeros(0, int)

    def extend(self, targets: list[list[int]]) -> None:
        if not targets:
            return
        pairs = np.concatenate(targets, dtype=int).reshape(-1, 2)
        if pairs.min() < 0 or pairs.max() > self.leaf_count or pairs.sum(axis=1).max() > self.leaf_count:
            raise ValueError("no such leaves")
        bounds = np.cumsum([0] + [len(target) // 2 for target in targets])
        self._sizes = np.append(self._sizes, np.add.reduceat(np.maximum(pairs[:, 1], 1), bounds[:-1]))
        self._first_pair = np.append(self._first_pair, len(self._pairs) + bounds[1:])
        self._pairs = np.vstack([self._pairs, pairs])

    def spread(self, called: list[int] | Ints) -> tuple[Ints, Ints]:
        """Return a leaf and a call's index for each leaf of each call, ordered by leaf and then by call."""
        targets = np.array(called, np.uint32)
        if self._sizes[targets].sum() > limits.CLIP_MOVES_PER_FRAME:
            raise ValueError("too many changes")
        pair_counts = self._first_pair[targets + 1] - self._first_pair[targets]
        pairs = self._pairs[ranges(self._first_pair[targets], pair_counts)]
        leaves = ranges(pairs[:, 0], pairs[:, 1])
        calls = np.repeat(np.repeat(np.arange(len(targets)), pair_counts), pairs[:, 1])
        order = np.argsort(leaves, kind="stable")
        return leaves[order], calls[order]

    def last_calls(self, called: list[int]) -> tuple[Ints, Ints]:
        """Return each leaf that is called on, and the index of its last call."""
        leaves, calls = self.spread(called)
        is_last = np.diff(leaves, append=-1) != 0
        return leaves[is_last], calls[is_last]
