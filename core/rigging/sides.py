"""A user picks the two sides of a joint."""

from collections.abc import Sequence
from functools import cached_property

from ..document import Document
from ..model.assembly import Occurrence
from .links import LinkFinder, holds


class Sides:
    """The root as `fixed` means the world. The first of `moving` is the child, and the others ride on it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.fixed: Occurrence | None = None
        self.moving: list[Occurrence] = []
        self._fixed_leaf: Occurrence | None = None  # where it was clicked, if it may still narrow

    @cached_property
    def links(self) -> LinkFinder:
        return LinkFinder(self.document)

    @property
    def parent(self) -> Occurrence | None:
        return None if self.fixed is self.document.occurrences[0] else self.fixed

    def meant_by(self, leaf: Occurrence, is_fixed: bool, whole_groups: bool) -> Occurrence:
        """Return what a click on a leaf picks: its subassembly or its part, short of the other side."""
        others = self.moving[:1] if is_fixed else [one for one in [self._fixed_leaf or self.parent] if one]
        widest = self.links.widest(leaf, others)
        return widest if whole_groups or not holds(widest, leaf.part) else leaf.part

    def set_fixed(self, part: Occurrence, leaf: Occurrence | None = None) -> None:
        self.fixed, self._fixed_leaf = part, leaf
        self.moving = [one for one in self.moving if not holds(one, part)]

    def set_moving(self, parts: Sequence[Occurrence]) -> None:
        """What is on the fixed side, or inside another of them, is left out."""
        fixed = self._fixed_leaf or self.parent
        parts = [one for one in dict.fromkeys(parts) if one.parent and not (fixed and holds(one, fixed))]
        inner = {one for one in parts if _lies_in(one, set(parts)) and self.links.of(one) == self.links.of(one.parent)}
        self.moving = [one for one in parts if one not in inner]
        if self._fixed_leaf and self.fixed and any(holds(self.fixed, one) for one in self.moving):
            self.fixed = self.links.widest(self._fixed_leaf, self.moving)

    def toggle(self, part: Occurrence, leaf: Occurrence) -> None:
        """Take off whatever holds the leaf, or else add the part."""
        without = [one for one in self.moving if not holds(one, leaf)]
        self.set_moving(without if len(without) < len(self.moving) else [*self.moving, part])

    def with_riders(self, child: Occurrence) -> list[Occurrence]:
        return [child, *self.links.fastened_to(child), *self.links.beyond(self.parent, child)]


def _lies_in(part: Occurrence, groups: set[Occurrence]) -> bool:
    return part.parent is not None and (part.parent in groups or _lies_in(part.parent, groups))
