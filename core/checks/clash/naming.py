"""What a result calls a leaf."""

from collections import Counter

from ...assembly import Occurrence
from ...document import Document


class Names:
    def __init__(self, document: Document) -> None:
        self._leaves, self._references = document.leaves, document.references
        self._name_uses = Counter(leaf.name for leaf in document.leaves)

    def occurrence(self, leaf: int) -> Occurrence:
        """The leaf's part, unless that has other bodies."""
        own = self._leaves[leaf]
        return own.part if len(own.part.leaf_range) == 1 else own

    def reference(self, leaf: int) -> str:
        return self.reference_to(self.occurrence(leaf))

    def reference_to(self, occurrence: Occurrence) -> str:
        is_unique = self._references.matches(f"#{occurrence.label}") == [occurrence]
        return f"#{occurrence.label if is_unique else occurrence.id}"

    def shown(self, leaf: int) -> str:
        occurrence = self.occurrence(leaf)
        return occurrence.name if self._name_uses[occurrence.name] <= 1 else f"{occurrence.name} (#{occurrence.id})"
