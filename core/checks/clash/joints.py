"""Which pairs of parts a mate excuses. A pin as wide as its bore crosses it once both are meshed."""

from collections import defaultdict

from ...document import Document
from ...model.assembly import Occurrence, nearest_of
from .placing import Pair, PartPlacer
from .skin import CONTACT_MM, SkinFit

Ends = tuple[Occurrence, Occurrence]  # of one mate


class JointedPairs:
    def __init__(self, document: Document, placer: PartPlacer) -> None:
        """What touches is judged as assembled, and not at a saved state, where parts may have run into each other."""
        self._leaves, self._assembled = document.leaves, placer.place(document.frame(document.linkage.home))
        self._partners: dict[Occurrence, set[Occurrence]] = defaultdict(set)
        for joint in document.graph.joints:
            if joint.parent:
                self._partners[joint.parent].add(joint.child)
                self._partners[joint.child].add(joint.parent)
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

    def _ends_around(self, part: Occurrence | None) -> set[Occurrence]:
        end = nearest_of(part, self._partners)
        return {end, *self._ends_around(end.parent)} if end else set()

    def _touches_as_assembled(self, pair: Pair) -> bool:
        both = self._assembled.pair_of(pair)
        return both.distance_mm() <= CONTACT_MM + both.error_mm or both.overlaps(SkinFit.PAST_CONTACT)
