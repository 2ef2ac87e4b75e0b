"""The least distance within each pair of parts that comes closer than a limit."""

from dataclasses import dataclass

import numpy as np

from ....base.progress import Progress
from .booleans import Booleans
from .placing import Memo, Pair, PlacedPair, PlacedParts
from .results import PairGap
from .skin import CONTACT_MM

_MOST_EXACT = 50  # gaps that are measured again for their digits alone; each takes the kernel up to seconds
_SAME_MM = 1e-6


@dataclass(frozen=True, slots=True)
class _Closest:
    distance_mm: float
    frame: int
    both: PlacedPair


class Clearance:
    """Meshes find the closest frame. Then the exact solids measure it, where there are any."""

    def __init__(self, limit_mm: float) -> None:
        self.limit_mm = limit_mm
        self._distance_mm = Memo(PlacedPair.distance_mm)
        self._closest: dict[Pair, _Closest] = {}

    def measure(self, placed_pairs: list[PlacedPair], placed: PlacedParts, frame: int, progress: Progress) -> None:
        pairs = np.array([both.pair for both in placed_pairs], int).reshape(-1, 2)
        for both, bound_mm in zip(placed_pairs, placed.least_gaps(pairs).tolist(), strict=True):
            progress.raise_if_cancelled()
            known = self._closest.get(both.pair)
            to_beat_mm = known.distance_mm - _SAME_MM if known else self.limit_mm + both.error_mm
            if max(bound_mm, 0) < to_beat_mm and (distance_mm := self._distance_mm(both)) < to_beat_mm:
                self._closest[both.pair] = _Closest(distance_mm, frame, both)

    def gaps(self, left_out: set[Pair], booleans: Booleans, progress: Progress) -> dict[Pair, PairGap]:
        found = [one for pair, one in self._closest.items() if pair not in left_out]
        # Parts that touch come last, since a designer already knows that their gap is nil.
        found.sort(key=lambda one: (one.distance_mm < CONTACT_MM, one.distance_mm))
        gaps = {}
        for rank, one in enumerate(found):
            progress.report("Measuring gaps", rank, len(found))
            may_pass = one.distance_mm + one.both.error_mm >= self.limit_mm
            exact_mm = booleans.distance_mm(one.both) if may_pass or rank < _MOST_EXACT else None
            distance_mm = one.distance_mm if exact_mm is None else exact_mm
            # A gap drawn at the limit meets it.
            if distance_mm < self.limit_mm - min(CONTACT_MM, self.limit_mm / 2):
                rounded_mm = 0.0 if distance_mm < CONTACT_MM else round(distance_mm, 9)
                gaps[one.both.pair] = PairGap(rounded_mm, one.frame, "mesh" if exact_mm is None else "exact")
        return dict(sorted(gaps.items()))
