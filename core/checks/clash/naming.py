"""What a result calls a leaf."""

from ...document import Document
from ...model.assembly import Occurrence
from ...model.references import distinct_names


class Names:
    def __init__(self, document: Document) -> None:
        self._leaves, self._references = document.leaves, document.references
        self._shown = distinct_names(map(self.occurrence, range(len(self._leaves))))

    def occurrence(self, leaf: int) -> Occurrence:
        """The leaf's part, unless that has other bodies."""
        own = self._leaves[leaf]
        return own.part if len(own.part.leaf_range) == 1 else own

    def reference(self, leaf: int) -> str:
        return self._references.spelling(self.occurrence(leaf))

    def shown(self, leaf: int) -> str:
        return self._shown[self.occurrence(leaf)]
