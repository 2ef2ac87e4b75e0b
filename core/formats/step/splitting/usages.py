"""Repeated placements are taken out of the tree's shard, to be read a few hundred at a time.

A usage places a child in a parent. The kernel's time for one grows with all the other usages of that child and that
parent. The first usage of each pair stays in the tree, which so keeps its structure and its colours.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....model.geometry import Ints
from ..faults import Doubt
from ..outline import count_occurrences
from .index import Edit, Index
from .shard import Shard

_BATCH = 200


class UsageBatch(NamedTuple):
    shard: Shard
    usages: Ints
    places: list[int]  # of those, in the shard


class Usages:
    """`firsts` has, for each of `repeats`, the usage in the tree that places the same child in the same parent."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.all = index.of_kind("NEXT_ASSEMBLY_USAGE_OCCURRENCE")
        ends = (index.ref(self.all, position).tolist() for position in (0, 1))
        self.occurrence_count = count_occurrences(zip(*ends, strict=True))
        self._chains = chains = self._plain_chains() if len(self.all) > _BATCH else np.zeros((0, 5), int)
        ends = [index.ref(chains[:, link], position) for link in (0, 3) for position in (0, 1)]
        _, firsts, pairs = np.unique(np.transpose(ends), axis=0, return_index=True, return_inverse=True)
        self._first_rows = firsts[pairs]
        is_repeat = self._first_rows != np.arange(len(chains))
        self._rows = np.flatnonzero(is_repeat & (is_repeat.sum() > _BATCH))
        self.repeats, self.firsts = chains[self._rows, 0], chains[self._first_rows[self._rows], 0]
        self.is_left_out = index.flags(chains[self._rows].ravel())
        self.kept = self.all[~self.is_left_out[self.all]]

    def shortened_representations(self) -> dict[int, Edit]:
        """Take the repeats' axes out of every list. The kernel would move a root to axes that no usage refers to."""
        index = self._index
        axes = np.unique(index.refs(self._chains[self._rows, 4]))
        staying = index.of_kind("ITEM_DEFINED_TRANSFORMATION")
        is_spare = index.flags(axes) & ~index.flags(index.refs(staying[~self.is_left_out[staying]]))
        users = np.unique(index.users(np.flatnonzero(is_spare)))
        edits = {}
        for entity in users[~self.is_left_out[users]].tolist():
            members = index.members(entity)
            edits[entity] = index.listing(entity, kept := members[~is_spare[members]])
            if not len(kept) or is_spare[edits[entity].refs].any():
                raise Doubt("the axes of a placement have another use")
        return edits

    def batches(self) -> Iterator[UsageBatch]:
        """A batch's products have no shapes. The first usages are read too, to show that this changes nothing."""
        index, rows = self._index, np.union1d(self._rows, self._first_rows[self._rows])
        definitions = index.of_kind("SHAPE_DEFINITION_REPRESENTATION")
        for start in range(0, len(rows), _BATCH):
            chains = self._chains[rows[start : start + _BATCH]]
            shapes = np.unique([index.ref(chains[:, 3], position) for position in (0, 1)])
            axes = index.lists_of(np.unique(index.refs(chains[:, 4])), index.flags(shapes))
            edits = {one: index.listing(one, axes.get(one, [])) for one in shapes.tolist()}
            own = definitions[index.flags(shapes)[index.ref(definitions, -1)]]
            entities = np.sort(index.reach(np.r_[chains[:, 2], own], edits))
            yield UsageBatch(
                index.shard(entities, edits), chains[:, 0], np.searchsorted(entities, chains[:, 0]).tolist()
            )

    def _plain_chains(self) -> Ints:
        """Return a row for each usage that nothing else refers to, such as a colour or a layer.

        It has the usage, its shape, the link from that to a relationship, the relationship and its transformation.
        """
        index = self._index
        chains = self.all[index.ref_counts(self.all) == 2][:, None]
        for kind in ("PRODUCT_DEFINITION_SHAPE", "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION"):
            chains = chains[index.user_counts(chains[:, -1]) == 1]
            chains = np.c_[chains, index.users(chains[:, -1])]
            chains = chains[index.are(chains[:, -1], kind)]
        chains = chains[index.user_counts(chains[:, -1]) == 0]
        for position, ref_count in ((0, 3), (-1, 2)):
            chains = np.c_[chains, index.ref(chains[:, -1], position)]
            chains = chains[(index.user_counts(chains[:, -1]) == 1) & (index.ref_counts(chains[:, -1]) == ref_count)]
        return chains[index.are(chains[:, -1], "ITEM_DEFINED_TRANSFORMATION")]
