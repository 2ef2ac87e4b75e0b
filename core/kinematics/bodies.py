"""Which occurrences move as one, and which of those stay still."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..model.assembly import Occurrence
from ..model.geometry import Ints

STILL = -1  # as the index of a body: the ground, and everything that no body carries

Ends = tuple[Occurrence | None, Occurrence]  # a parent, which is None for the world, and a child


class Bodies:
    def __init__(self, ends: Sequence[Ends], ground: Iterable[Occurrence] | None) -> None:
        """With no `ground`, every body that is never a child stays still."""
        self.children = children = dict.fromkeys(child for _, child in ends)
        outer = dict.fromkeys(parent for parent, _ in ends if parent and not _nearest(parent, children))
        if ground is None:
            still = set(outer)
        else:
            still = {_nearest(one, children) or one for one in ground}
            still |= {parent for parent in outer if _nearest(parent, still)}  # a part of a grounded group
        self.moving = tuple(body for body in outer | children if body not in still)
        self._index = dict.fromkeys(still, STILL) | {body: index for index, body in enumerate(self.moving)}

    def of(self, occurrence: Occurrence | None) -> int:
        """Return the index in `moving` of the body that carries the occurrence, or `STILL`."""
        body = _nearest(occurrence, self._index)
        return STILL if body is None else self._index[body]

    def of_leaves(self, leaf_count: int) -> Ints:
        indices = np.full(leaf_count, STILL)
        for body in sorted(self._index, key=lambda body: body.id.count(".")):
            indices[body.leaf_range.start : body.leaf_range.stop] = self._index[body]
        return indices


def _nearest(occurrence: Occurrence | None, among: "set[Occurrence] | dict") -> Occurrence | None:
    return next((one for one in _lineage(occurrence) if one in among), None)


def _lineage(occurrence: Occurrence | None) -> Iterator[Occurrence]:
    while occurrence:
        yield occurrence
        occurrence = occurrence.parent
