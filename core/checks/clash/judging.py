"""A judge decides whether two placed parts clash: by their meshes if those are enough, and else by the exact solids."""

from .booleans import Booleans, BooleanVerdict
from .joints import JointedPairs
from .placing import Memo, PlacedPair
from .skin import SkinFit


class Judge:
    def __init__(self, booleans: Booleans, jointed: JointedPairs | None) -> None:
        self._booleans, self._jointed = booleans, jointed
        self._by_meshes = Memo(_by_meshes)

    def __call__(self, both: PlacedPair) -> BooleanVerdict:
        if verdict := self._by_meshes(both):
            return verdict
        return BooleanVerdict.CLEAR if self._jointed and self._jointed.only_slide(both) else self._booleans.settle(both)


def _by_meshes(both: PlacedPair) -> BooleanVerdict | None:
    if not both.overlaps(SkinFit.PAST_CONTACT):
        return BooleanVerdict.CLEAR
    return BooleanVerdict.CLASH if both.surely_clashes() else None
