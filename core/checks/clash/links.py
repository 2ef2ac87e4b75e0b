"""This module says which parts move as one in a motion, and the names by which people know them."""

import math
from collections import Counter
from collections.abc import Collection
from functools import cached_property

import numpy as np

from ...document import Document
from ...frames.frame import Frame
from ...model.assembly import Occurrence
from ...model.geometry import Ints
from ...model.references import distinct_names


class PartNames:
    """A result calls each leaf and each subassembly by these names."""

    def __init__(self, document: Document) -> None:
        self._document, self._references = document, document.references
        self._shown = distinct_names(map(self.occurrence, range(len(document.leaves))))

    def occurrence(self, leaf: int) -> Occurrence:
        """Return the leaf's part, unless that has other pieces or bodies that are tested apart."""
        own = self._document.unit_of(leaf)
        return own.part if own.part.leaf_range == own.leaf_range else own

    def reference(self, leaf: int) -> str:
        return self.reference_to(self.occurrence(leaf))

    def reference_to(self, own: Occurrence) -> str:
        return self._references.spelling(own, [own.name if own.body_number else own.label])

    def ends(self, pair: tuple[int, int]) -> dict[str, str]:
        return {"a": self.reference(pair[0]), "b": self.reference(pair[1])}

    def shown(self, leaf: int) -> str:
        return self._shown[self.occurrence(leaf)]

    def both(self, pair: tuple[int, int]) -> str:
        return " and ".join(map(self.shown, pair))

    def name_of(self, own: Occurrence) -> str:
        return self._shown.get(own) or self._groups[own]

    def holder_of(self, parts: list[Occurrence]) -> str | None:
        """Name the subassembly that holds these different parts, if any of them has namesakes elsewhere."""
        if len(set(parts)) < 2 or all(self.name_of(one) == one.name for one in parts):
            return None
        first, stop = min(one.leaf_range.start for one in parts), max(one.leaf_range.stop for one in parts)
        around = parts[0].parent
        while around and not (around.leaf_range.start <= first and stop <= around.leaf_range.stop):
            around = around.parent
        return self.name_of(around) if around and around.parent else None

    @cached_property
    def _groups(self) -> dict[Occurrence, str]:
        return distinct_names(one for one in self._document.occurrences if one not in self._shown)


class Links:
    """Leaves are on one link if no joint lies between them, and no clip moves them apart in the frames that it saw."""

    def __init__(self, document: Document, names: PartNames) -> None:
        self.names, graph = names, document.graph
        self._jointed = graph.link_of_leaf
        self._signatures, self._frames = np.zeros((len(document.leaves), 12)), 0
        self._counts: dict[Occurrence, Counter[int]] = {}

    def add(self, frame: Frame) -> None:
        """The weights differ, so that two motions do not add up alike."""
        self._frames += 1
        self._signatures += (2 + math.cos(self._frames)) * frame.delta[:, :3].reshape(-1, 12)

    @cached_property
    def of_leaf(self) -> Ints:
        rows = np.column_stack([self._jointed, np.round(self._signatures / max(self._frames, 1), 5) + 0.0])
        return np.unique(rows, axis=0, return_inverse=True)[1].ravel()

    def component(self, leaf: int, apart_from: int = -1, share: float = 0.5) -> Occurrence:
        """Return the largest subassembly around a leaf that has over `share` of its leaves on the leaf's link.

        That is the servo, even if its horn turns. It is never the whole model, and never holds the leaf `apart_from`.
        """
        own, link = self.names.occurrence(leaf), int(self.of_leaf[leaf])
        while (parent := own.parent) and len(parent.leaf_range) < len(self.of_leaf):
            if parent not in self._counts:
                self._counts[parent] = Counter(self.of_leaf[parent.leaf_range].tolist())
            on_link, total = self._counts[parent][link], len(parent.leaf_range)
            if apart_from in parent.leaf_range or not (on_link == total or on_link > share * total):
                break
            own = parent
        return own

    def around(self, leaves: Collection[int]) -> Occurrence:
        """Return the smallest subassembly that holds these leaves."""
        own = self.names.occurrence(min(leaves))
        while max(leaves) not in own.leaf_range and own.parent:
            own = own.parent
        return own
