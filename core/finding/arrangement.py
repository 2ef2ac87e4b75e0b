"""An arrangement has the groups of parts as they stand at one moment of the search, and what joins them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from ..model.disjoint_sets import DisjointSets
from ..model.geometry import Ints, groups
from ..rigging.relinking import WORLD_LEAF
from .evidence import Evidence
from .gears import FoundGear
from .given import Given
from .grounding import likeliest_ground
from .lines import are_in_line
from .meetings import Meeting
from .pairs import Pivot, sort_pairs
from .verdicts import Guess, judge
from .welds import Weld, Welds


class Arrangement:
    """An arrangement is out of date after the next weld. `hosts` has the part that holds each piece of hardware."""

    def __init__(
        self,
        evidence: Evidence,
        given: Given,
        welds: Welds,
        hosts: Mapping[int, int],
        meetings: Sequence[Meeting],
        guides: set[Meeting],
        jaws: Sequence[Guess],
    ) -> None:
        self.evidence, self.given, self.welds, self._hosts = evidence, given, welds, hosts
        self.pivots, self.pairs = sort_pairs(evidence, meetings, guides, welds)
        self.pivots_of: dict[int, list[Pivot]] = defaultdict(list)
        for pivot in self.pivots:
            for group in pivot.members:
                self.pivots_of[group].append(pivot)
        self.verdicts: dict[tuple[int, int], Weld | Guess | None] = {
            ends: judge(evidence, ends, pair, self.leaves_on(pair.pivots[0], *ends) if pair.pivots else ends)
            for ends, pair in self.pairs.items()
        }
        found = (one for one in (*self.verdicts.values(), *jaws) if isinstance(one, Guess))
        self.guesses = [one for one in found if len(set(welds.groups_of(one.leaves))) == 2]  # all but plain hinges
        leaves = evidence.survey.leaves
        owners = np.array([welds.group_of(leaf) for leaf in leaves.tolist()], int)
        self.leaves_of: dict[int, Ints] = {group: leaves[own] for group, own in groups(owners)}

    def volume_mm3(self, group: int) -> float:
        """The world has no leaves, and counts as the largest."""
        own = self.leaves_of.get(group)
        return np.inf if own is None else float(self.evidence.survey.volumes_mm3[own].sum())

    def leaves_on(self, pivot: Pivot, one: int, other: int) -> tuple[int, int]:
        return self._leaf_on(pivot, one), self._leaf_on(pivot, other)

    def carriers_of(self, gear: FoundGear) -> dict[int, int]:
        """Return the groups that a gear turns against on its own axis, each with a leaf."""
        own = self.welds.group_of(gear.leaf)
        pivots = [one for one in self.pivots_of[own] if are_in_line(gear.axis, one.axis)]
        return {group: self._leaf_on(one, group) for one in pivots for group in one.members if group != own}

    @cached_property
    def neighbours(self) -> dict[int, set[int]]:
        """These are the groups that each shares a joint with. One that has no joint is left out."""
        found = defaultdict(set)
        for one, other in self._joined():
            found[one].add(other)
            found[other].add(one)
        return dict(found)

    @cached_property
    def pieces(self) -> DisjointSets:
        """Groups are in one piece if joints lead from one to the other."""
        pieces = DisjointSets()
        for ends in self._joined():
            pieces.join(*ends)
        return pieces

    @cached_property
    def ground(self) -> int:
        if WORLD_LEAF in self.neighbours:
            return WORLD_LEAF
        moved = {self.welds.group_of(child) for _, child in self.given.moving}
        still = {group: own for group, own in self.leaves_of.items() if group not in moved}
        still = {group: own for group, own in still.items() if self.given.may_be_ground[own].any()} or still
        counts = Counter({group: len(own) for group, own in self.neighbours.items()})
        return likeliest_ground(self.evidence, still or self.leaves_of, counts)

    @cached_property
    def places(self) -> dict[int, int]:
        """The groups are numbered from the ground outward."""
        order, places = [self.ground], defaultdict(lambda: len(self.leaves_of) + 1, {self.ground: 0})
        for near in order:
            for far in sorted(self.neighbours.get(near, set()) - places.keys()):
                places[far] = len(order)
                order.append(far)
        return places

    def hub_of(self, pivot: Pivot) -> int:
        return min(pivot.members, key=self.places.__getitem__)

    def _joined(self) -> Iterator[tuple[int, int]]:
        for pivot in self.pivots:
            yield from combinations(pivot.members, 2)
        yield from map(self.welds.groups_of, (*self.given.moving, *(one.leaves for one in self.guesses)))

    def _leaf_on(self, pivot: Pivot, group: int) -> int:
        """Return the part of a group that bears on a pivot. A screw or a washer is one only if there is no other."""
        leaves = [leaf for one in pivot.members[group] for leaf in one.leaves if self.welds.group_of(leaf) == group]
        return next((leaf for leaf in leaves if leaf not in self._hosts), self._hosts.get(leaves[0], leaves[0]))
