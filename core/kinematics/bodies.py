"""The bodies say which occurrences move as one, and which of those stay still."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..model.assembly import Occurrence, nearest_of
from ..model.geometry import Ints
from .chain import GROUND

Ends = tuple[Occurrence | None, Occurrence]  # a parent, which is None for the world, and a child


class Bodies:
    """A body is a part or a group at the end of a joint. A leaf belongs to the nearest one, or else to the ground."""

    def __init__(self, ends: Sequence[Ends], ground: Iterable[Occurrence] | None) -> None:
        """With no `ground`, every body that is never a child stays still."""
        self.children = children = dict.fromkeys(child for _, child in ends)
        outer = dict.fromkeys(parent for parent, _ in ends if parent and not nearest_of(parent, children))
        if ground is None:
            still = set(outer)
        else:
            still = {nearest_of(one, children) or one for one in ground}
            still |= {parent for parent in outer if nearest_of(parent, still)}  # a part of a grounded group
        self.moving = tuple(body for body in outer | children if body not in still)
        self._index = dict.fromkeys(still, GROUND) | {body: index for index, body in enumerate(self.moving)}

    def of(self, occurrence: Occurrence | None) -> int:
        """Return the index in `moving` of the body that carries the occurrence, or `GROUND`."""
        body = nearest_of(occurrence, self._index)
        return GROUND if body is None else self._index[body]

    def of_leaves(self, leaf_count: int) -> Ints:
        indices = np.full(leaf_count, GROUND)
        for body in sorted(self._index, key=lambda body: body.id.count(".")):
            indices[body.leaf_range.start : body.leaf_range.stop] = self._index[body]
        return indices
