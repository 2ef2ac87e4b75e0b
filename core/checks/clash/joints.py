"""Which pairs of parts a mate excuses. A pin as wide as its bore crosses it once both are meshed."""

from collections import defaultdict
from collections.abc import Iterable

from ...document import Document
from ...model.assembly import Occurrence
from .placing import Pair, PartPlacer, PlacedParts
from .skin import CONTACT_MM, SkinFit

Ends = tuple[Occurrence, Occurrence]  # of one mate


class JointedPairs:
    def __init__(self, leaves: tuple[Occurrence, ...], mates: Iterable[Ends], assembled: PlacedParts) -> None:
        self._leaves, self._assembled = leaves, assembled
        self._partners: dict[Occurrence, set[Occurrence]] = defaultdict(set)
        for one, other in mates:
            self._partners[one].add(other)
            self._partners[other].add(one)
        self._known: dict[Pair, bool] = {}

    def excuses(self, pair: Pair) -> bool:
        if not self._partners:
            return False
        if pair not in self._known:
            mates = self._mates_across(pair)
            names_both = any(one.is_part and other.is_part for one, other in mates)
            self._known[pair] = names_both or (bool(mates) and self._touches_as_assembled(pair))
        return self._known[pair]

    def _mates_across(self, pair: Pair) -> list[Ends]:
        """One end may lie inside the other, and then a pair that is wholly in the inner end is not across."""
        first, second = (self._ends_around(self._leaves[leaf]) for leaf in pair)
        mates = [(one, other) for one in first for other in self._partners[one] & second]
        return [(one, other) for one, other in mates if one not in second or other not in first]

    def _ends_around(self, leaf: Occurrence) -> set[Occurrence]:
        ends = set()
        at: Occurrence | None = leaf
        while at:
            if at in self._partners:
                ends.add(at)
            at = at.parent
        return ends

    def _touches_as_assembled(self, pair: Pair) -> bool:
        placed_pair = self._assembled.placed_pair(pair)
        return placed_pair.distance_mm() <= CONTACT_MM + placed_pair.error_mm or placed_pair.overlaps(
            SkinFit.PAST_CONTACT
        )


def jointed_in(document: Document, placer: PartPlacer) -> JointedPairs:
    """What touches is judged as assembled, and not at a saved state, where parts may have run into each other."""
    mates = [(joint.parent, joint.child) for joint in document.graph.joints if joint.parent]
    assembled = document.frame(document.linkage.home)
    return JointedPairs(document.leaves, mates, placer.place(assembled))


def angle_dofs(document: Document) -> list[str]:
    return [dof.name for dof in document.dofs.values() if dof.unit == "deg"]
