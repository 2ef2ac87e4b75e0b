"""A search through time asks of one pair at one instant how much room is surely left, and whether it is at fault."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...document import Document
from ...frames.frame import Frame
from ...model.geometry import Bools, Floats, Ints
from .booleans import Booleans, BooleanVerdict, ExactBudget
from .clearance import falls_short
from .joints import JointedPairs
from .judging import Judge
from .placing import Memo, Pair, PartPlacer, PlacedPair, PlacedParts
from .revolving import Hinges
from .scope import Scope
from .skin import CONTACT_MM

_LEAST_GAP_MM = 0.01  # parts with less room than this, beyond the error of their meshes, touch
_STEPS_A_RADIUS = (8, 200)  # the fewest and the most, at which sliding parts are sampled


class RoomReading(NamedTuple):
    room_mm: float  # the exact parts are at least this much further apart than they need be; it may be negative
    is_fault: bool = False


class Gauge:
    def __init__(
        self,
        document: Document,
        placer: PartPlacer,
        start: Frame,
        *,
        scope: Scope,
        jointed: JointedPairs | None,
        clearance_mm: float | None,
        booleans: Booleans | None = None,
        obeys_joints: bool = True,
    ) -> None:
        """Pairs that touch as assembled or at the `start` slide. With no `booleans`, a doubtful gap is at fault."""
        self._at_rest = placer.place(document.frame(document.linkage.home)), placer.place(start)
        self._scope, self._jointed, self._has_shapes = scope, jointed, document.shapes is not None
        self._booleans, self._budget, self._judge = booleans, ExactBudget(), booleans and Judge(booleans, jointed)
        self._hinges = Hinges(document, self._at_rest[0]) if obeys_joints else None
        self._turns_clear: dict[Pair, bool] = {}
        self._beyond_contact: dict[Pair, Callable[[Floats], float] | None] = {}
        self.clearance_mm = clearance_mm or 0.0
        self.excused: set[Pair] = set()  # left out altogether
        self.may_touch: set[Pair] = set()  # held to no clearance
        self._distance_mm, self._clashes = Memo(PlacedPair.distance_mm), Memo(PlacedPair.surely_clashes)
        self._slides: dict[Pair, bool] = {}

    @property
    def in_contact(self) -> list[Pair]:
        """These hinged pairs had their gaps read without the faces that slide on each other."""
        return [pair for pair, rest in self._beyond_contact.items() if rest]

    def watched(self, pairs: Ints) -> Ints:
        pairs, jointed = self._scope.watched(pairs), self._jointed
        is_out: Bools = np.array(
            [pair in self.excused or bool(jointed and jointed.overlap_as_written(pair)) for pair in _tuples(pairs)],
            bool,
        )
        return pairs[~is_out]

    def keep_mm(self, pair: Pair) -> float:
        """Return the gap that the pair has to keep."""
        if not self.clearance_mm or pair in self.may_touch:
            return 0.0
        return 0.0 if self._jointed and self._jointed.need_no_clearance(pair, self.clearance_mm) else self.clearance_mm

    def doubts_mm(self, placed: PlacedParts, pairs: Ints) -> Floats:
        """Return how much closer the exact parts may be than their meshes."""
        skins = (placed.colliders[leaf].skin for leaf in pairs.ravel().tolist())
        return np.reshape([skin.outset_mm for skin in skins], (-1, 2)).sum(axis=1)

    def read(self, both: PlacedPair, doubt_mm: float, is_fresh: bool = False) -> RoomReading:
        """A gap between surfaces says nothing of one part inside another, which is looked for if `is_fresh`."""
        pair, keep_mm, least_mm = both.pair, self.keep_mm(both.pair), self.least_gap_mm(doubt_mm)
        distance_mm = rest(both.relative) if (rest := self._beyond_contact.get(pair)) else self._distance_mm(both)
        room_mm = distance_mm - doubt_mm - keep_mm
        if (is_fresh or distance_mm < least_mm) and self.overlaps(both):
            return RoomReading(room_mm, True)
        if room_mm < least_mm and self.turns_clear(pair):
            return RoomReading(math.inf)
        if room_mm < least_mm and not keep_mm and self.slides(pair):
            if self._hinges and pair not in self._beyond_contact:
                self._beyond_contact[pair] = self._hinges.beyond_contact(pair)
                return self.read(both, doubt_mm)
            return RoomReading(room_mm)
        if room_mm >= least_mm:
            return RoomReading(room_mm)
        if not (self._booleans and self._judge):
            return RoomReading(room_mm, bool(keep_mm) and falls_short(distance_mm - doubt_mm, keep_mm))
        if keep_mm and falls_short(distance_mm + both.error_mm * self._has_shapes, keep_mm):
            return RoomReading(room_mm, True)
        if not (self._has_shapes and self._budget.allows(both)):
            return RoomReading(room_mm)
        if (exact_mm := self._booleans.distance_mm(both)) is None:
            return RoomReading(room_mm)
        if keep_mm:
            return RoomReading(exact_mm - keep_mm, falls_short(exact_mm, keep_mm))
        return (
            RoomReading(exact_mm)
            if exact_mm > CONTACT_MM
            else RoomReading(room_mm, self._judge(both) == BooleanVerdict.CLASH)
        )

    def renew_budget(self) -> None:
        self._budget = ExactBudget()

    def overlaps(self, both: PlacedPair) -> bool:
        return self._clashes(both) and (self._judge is None or self._judge(both) == BooleanVerdict.CLASH)

    def turns_clear(self, pair: Pair) -> bool:
        """Say whether the pair is hinged so that it keeps its gap at any angle."""
        if pair not in self._turns_clear:
            self._turns_clear[pair] = self._hinges is not None and self._hinges.keeps_apart(pair, self.keep_mm(pair))
        return self._turns_clear[pair]

    def slides(self, pair: Pair) -> bool:
        if pair not in self._slides:
            pairs = np.array([pair])
            self._slides[pair] = False
            for placed in (one for one in self._at_rest if one.is_tested[pairs].all()):
                doubt_mm = float(self.doubts_mm(placed, pairs)[0])
                self._slides[pair] |= self._distance_mm(placed.pair_of(pair)) < doubt_mm + self.least_gap_mm(doubt_mm)
        return self._slides[pair]

    @staticmethod
    def least_gap_mm(doubt_mm: float) -> float:
        return max(_LEAST_GAP_MM, doubt_mm / 4)

    @staticmethod
    def step_mm(both: PlacedPair) -> float:
        """Return a step in which neither part can pass through the other, as far as the count of steps allows."""
        radius_mm = min(both.first.radius_mm, both.second.radius_mm)
        walls_mm = (both.first.skin.thinnest_mm + both.second.skin.thinnest_mm) / 2
        return max(min(walls_mm, radius_mm / _STEPS_A_RADIUS[0]), radius_mm / _STEPS_A_RADIUS[1], _LEAST_GAP_MM)


def _tuples(pairs: Ints) -> list[Pair]:
    return [(one, other) for one, other in pairs.tolist()]
