"""A weld joins parts that were judged to move as one. Each judgement is kept, so that a user can overrule it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ...sidecar.mech.kinds import KindName
from ..kinematics.joints import JointAxis
from ..model.disjoint_sets import DisjointSets


class PossibleJoint(NamedTuple):
    """A weld might have been this joint instead."""

    kind: KindName
    axis: JointAxis
    reason: str


class Weld(NamedTuple):
    leaves: tuple[int, int]
    doubt: PossibleJoint | None


class Welds:
    """A group is known by its lowest leaf. The welds make a tree in each, so taking one out leaves two sides."""

    def __init__(self, apart: Iterable[tuple[int, int]]) -> None:
        self._sets = DisjointSets()
        self.made: list[Weld] = []
        self._apart: dict[int, list[int]] = defaultdict(list)
        for one, other in apart:
            self._apart[one].append(other)
            self._apart[other].append(one)

    def group_of(self, leaf: int) -> int:
        return self._sets.lowest(leaf)

    def groups_of(self, leaves: tuple[int, int]) -> tuple[int, int]:
        return self._sets.lowest(leaves[0]), self._sets.lowest(leaves[1])

    def may_weld(self, leaves: tuple[int, int]) -> bool:
        one, other = self.groups_of(leaves)
        return one != other and all(self.group_of(leaf) != other for leaf in self._apart.get(one, ()))

    def weld(self, leaves: tuple[int, int], doubt: PossibleJoint | None = None) -> bool:
        """Say whether it was done. Parts that must stay apart, such as two gears in mesh, are never welded."""
        if not self.may_weld(leaves):
            return False
        low, high = sorted(self.groups_of(leaves))
        self._sets.join(low, high)
        self._apart[low] += self._apart.pop(high, [])
        self.made.append(Weld(leaves, doubt))
        return True

    def side_of(self, weld: Weld) -> set[int]:
        """Return the leaves that would go with its second leaf, if it were undone."""
        neighbours = defaultdict(list)
        for one, other in (made.leaves for made in self.made if made is not weld):
            neighbours[one].append(other)
            neighbours[other].append(one)
        side, waiting = set(), [weld.leaves[1]]
        while waiting:
            side.add(leaf := waiting.pop())
            waiting += [one for one in neighbours[leaf] if one not in side]
        return side
