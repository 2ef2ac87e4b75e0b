"""The clearance check finds the least distance within each pair of parts that comes closer than a limit."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ....base.progress import Progress
from .booleans import Booleans, ExactBudget
from .placing import Memo, Pair, PlacedPair, PlacedParts
from .records import PairGap
from .skin import CONTACT_MM

_MOST_EXACT = 50  # gaps that are measured again for their digits alone; each takes the kernel up to seconds
_SAME_MM = 1e-6


@dataclass(frozen=True, slots=True)
class _MeshDistance:
    distance_mm: float  # of the meshes
    frame: int
    both: PlacedPair

    @property
    def least_mm(self) -> float:
        """The exact faces are no closer."""
        return max(self.distance_mm - self.both.first.skin.sag_mm - self.both.second.skin.sag_mm, 0.0)


def falls_short(distance_mm: float, limit_mm: float) -> bool:
    """A gap drawn at the limit meets it."""
    return distance_mm < limit_mm - min(CONTACT_MM, limit_mm / 2)


class Clearance:
    """Meshes find the frames that may be the closest. Then the exact solids choose among them, where there are any."""

    def __init__(self, limit_mm: float, booleans: Booleans, progress: Progress) -> None:
        self.limit_mm, self._booleans, self._progress = limit_mm, booleans, progress
        self.lost: set[Pair] = set()  # they may be too close, and the kernel failed to say
        self._distance_mm = Memo(PlacedPair.distance_mm)
        self._closest: dict[Pair, _MeshDistance] = {}
        self._rivals: dict[Pair, dict[bytes, _MeshDistance]] = defaultdict(dict)  # by pose
        self._budget = ExactBudget()

    def measure(self, placed_pairs: list[PlacedPair], placed: PlacedParts, frame: int) -> None:
        pairs = np.array([both.pair for both in placed_pairs], int).reshape(-1, 2)
        for both, bound_mm in zip(placed_pairs, placed.least_gaps(pairs).tolist(), strict=True):
            self._progress.raise_if_cancelled()
            known, doubt_mm = self._closest.get(both.pair), both.error_mm * self._booleans.has_shapes
            to_beat_mm = min(self.limit_mm + both.error_mm, known.distance_mm + doubt_mm if known else np.inf)
            if max(bound_mm, 0) < to_beat_mm and (distance_mm := self._distance_mm(both)) < to_beat_mm:
                reading = self._rivals[both.pair].setdefault(both.pose, _MeshDistance(distance_mm, frame, both))
                if not known or distance_mm < known.distance_mm - _SAME_MM:
                    self._closest[both.pair] = reading

    def gaps(self, left_out: Collection[Pair]) -> dict[Pair, PairGap]:
        found = [one for pair, one in self._closest.items() if pair not in left_out]
        # Parts that touch come last, since a designer already knows that their gap is nil.
        found.sort(key=lambda one: (one.distance_mm < CONTACT_MM, one.distance_mm))
        gaps = {}
        for rank, one in enumerate(found):
            self._progress.report("Measuring gaps", rank, len(found))
            may_pass = one.distance_mm + one.both.error_mm >= self.limit_mm
            wants_exact = self._booleans.has_shapes and (may_pass or rank < _MOST_EXACT)
            gap = (wants_exact and self._exact(one, may_pass)) or PairGap(one.distance_mm, one.frame, "mesh")
            if falls_short(gap.distance_mm, self.limit_mm):
                self.lost.discard(one.both.pair)
                rounded_mm = 0.0 if gap.distance_mm < CONTACT_MM else round(gap.distance_mm, 9)
                gaps[one.both.pair] = PairGap(rounded_mm, gap.frame, gap.grade)
        return dict(sorted(gaps.items()))

    def _exact(self, closest: _MeshDistance, may_pass: bool) -> PairGap | None:
        """Every frame that could change the verdict is measured. For the digits alone, only as many as are cheap."""
        rivals = sorted(self._rivals[closest.both.pair].values(), key=lambda one: (one is not closest, one.distance_mm))
        best: PairGap | None = None
        for one in rivals:
            if best and one.least_mm > best.distance_mm - CONTACT_MM:
                break
            is_settled = best is not None and falls_short(best.distance_mm, self.limit_mm)
            if best and not is_settled and not falls_short(one.least_mm, self.limit_mm):
                break
            if best and is_settled and not self._budget.allows(one.both):
                return PairGap(best.distance_mm, best.frame, "mesh")  # only the meshes say that no frame is closer
            if (distance_mm := self._booleans.distance_mm(one.both)) is None:
                self.lost.update([one.both.pair] * may_pass)
                return best and PairGap(best.distance_mm, best.frame, "mesh")
            is_earlier = best and one.frame < best.frame
            if not best or distance_mm < best.distance_mm + (_SAME_MM if is_earlier else -_SAME_MM):
                best = PairGap(distance_mm, one.frame, "exact")
        return best
