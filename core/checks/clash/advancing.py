"""This module searches every instant of a motion for a fault.

Two parts cannot meet within a step if their gaps at its ends add up to more than they can move against each other
across it. That is the longest chord of any point, which is measured, and twice what a point can stray from its chord,
which is bounded. Any other step is halved.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ....base.progress import Progress
from ...model.geometry import Bools, Floats, Ints, moved_boxes
from ..bounds.deviation import DeviationBounds
from ..bounds.transforms import Span, joined
from .broad import overlapping
from .gauging import Gauge
from .placing import Instant, Pair, PlacedPair, PlacedParts
from .stepping import travels_mm

Doubt = Literal["margin", "budget"]

FINEST_MM = 1e-3
_STILL_MM = 1e-9
_FINEST_SHARE = 1e-12  # of the time
_MOST_READINGS = {False: 20_000, True: 600}  # of one pair, after which it is only sampled; fewer to find a range
_MOST_HUNTED, _ZOOMS, _TIMES_A_ZOOM = 4, 3, 9
_READINGS_BEFORE_HINGES = 8  # they cost about as much as the test that settles a hinged pair


@dataclass(frozen=True, slots=True)
class Fault:
    before: Instant  # the pairs are not at fault here, unless it is where a stretch begins
    after: Instant
    pairs: tuple[Pair, ...]


@dataclass(frozen=True, eq=False)
class _Bounds:
    """The bounds are for each pair, on one smooth piece. The last axis has the acceleration and the slack."""

    pairs: Ints
    each_way: Floats  # (p, 2, 2): the second as the first sees it, and the reverse; if not rigid, each in the world
    is_rigid: Bools

    def __getitem__(self, chosen: Ints) -> "_Bounds":
        return _Bounds(self.pairs[chosen], self.each_way[chosen], self.is_rigid[chosen])


class Advancement:
    """With `finds_first`, a fault is traced back to where it begins. Otherwise any instant of it will do."""

    def __init__(
        self, place_at: Callable[[float], PlacedParts], gauge: Gauge, progress: Progress, *, finds_first: bool = False
    ) -> None:
        self._place_at, self._gauge, self._progress, self._finds_first = place_at, gauge, progress, finds_first
        self.sampled: dict[Pair, float] = {}  # the pairs that slide, with their steps in mm
        self.doubts: list[tuple[float, float, Pair, Doubt]] = []
        self.unbounded_s: list[tuple[float, float]] = []  # searched as if every path were straight
        self._readings: Counter[Pair] = Counter()
        self._most_readings = _MOST_READINGS[finds_first]
        self._settled: set[Pair] = set()  # for the whole motion

    def instant(self, time_s: float) -> Instant:
        return Instant(time_s, self._place_at(time_s))

    def search(self, deviation: DeviationBounds, title: str) -> Fault | None:
        after = None
        for piece, (start_s, end_s) in enumerate(np.transpose(deviation.pieces).tolist()):
            self._progress.report(title, piece, len(deviation.pieces.starts_s))
            before = after if after and after.at == start_s else self.instant(start_s)
            if before is not after and (pairs := self.faults_at(before, deviation.carrier_of, deviation.is_rigid)):
                return Fault(after or before, before, pairs)
            after = self.instant(end_s)
            in_world = deviation.in_world(piece)
            if not np.isfinite(in_world).all():
                self.unbounded_s.append((start_s, end_s))
            in_world = np.nan_to_num(in_world, posinf=0.0)
            pairs = self._passing(before, after, in_world, deviation)
            is_rigid = deviation.is_rigid[pairs[:, 0]] & deviation.is_rigid[pairs[:, 1]]
            each_way = in_world[pairs]
            for way, ordered in enumerate((pairs, pairs[:, ::-1])):
                each_way[is_rigid, way] = np.nan_to_num(deviation.between(ordered[is_rigid], piece), posinf=0.0)
            if fault := self._within(before, after, _Bounds(pairs, each_way, is_rigid)):
                return fault
        return None

    def doubtful_stretches(self) -> list[tuple[Pair, Span]]:
        """Return where each pair was too close to call, the longest first."""
        spans_s: dict[Pair, list[Span]] = defaultdict(list)
        for start_s, end_s, pair, doubt in self.doubts:
            spans_s[pair] += [(start_s, end_s)] * (doubt == "margin")
        stretches = [(pair, span) for pair, own in spans_s.items() for span in joined(own)]
        return sorted(stretches, key=lambda one: one[1][0] - one[1][1])

    def hunt(self) -> Fault | None:
        """Close in on the least gap of the doubtful stretches, since trying to prove them used up the exact tests."""
        self._gauge.renew_budget()
        for pair, (start_s, end_s) in self.doubtful_stretches()[:_MOST_HUNTED]:
            for _ in range(_ZOOMS):
                self._progress.report("Looking closer")
                instants = list(map(self.instant, np.linspace(start_s, end_s, _TIMES_A_ZOOM).tolist()))
                for one in instants:
                    self._read(one, one.placed.pair_of(pair), self._gauge.doubts_mm(one.placed, np.array([pair]))[0])
                    if one.faults[pair]:
                        return Fault(one, one, (pair,))
                least = int(np.argmin([one.rooms_mm.get(pair, np.inf) for one in instants]))
                start_s, end_s = instants[max(least - 1, 0)].at, instants[min(least + 1, len(instants) - 1)].at
        return None

    def faults_at(self, instant: Instant, carrier_of: Ints, is_rigid: Bools) -> tuple[Pair, ...]:
        placed, gauge = instant.placed, self._gauge
        pairs = gauge.watched(_moving(placed.near(gauge.clearance_mm + placed.most_error_mm), carrier_of, is_rigid))
        doubts_mm = gauge.doubts_mm(placed, pairs)
        is_near = placed.least_gaps(pairs) <= gauge.clearance_mm + doubts_mm
        for both, doubt_mm in zip(placed.pairs_of(pairs[is_near]), doubts_mm[is_near].tolist(), strict=True):
            self._read(instant, both, doubt_mm, is_fresh=True)
        return tuple(pair for pair, is_fault in instant.faults.items() if is_fault)

    def _passing(self, before: Instant, after: Instant, in_world: Floats, deviation: DeviationBounds) -> Ints:
        """Return the pairs that move against each other, and whose paths come near."""
        one, other = before.placed, after.placed
        leaves = np.flatnonzero(one.is_tested | other.is_tested)
        boxes = np.concatenate([one.world_boxes[leaves], other.world_boxes[leaves]], axis=1)
        margin_mm = (self._gauge.clearance_mm + max(one.most_error_mm, other.most_error_mm)) / 2
        margins_mm = margin_mm + _strays_mm(in_world[leaves], after.at - before.at)[:, None]
        pairs = leaves[overlapping(np.stack([boxes.min(axis=1) - margins_mm, boxes.max(axis=1) + margins_mm], axis=1))]
        pairs = self._gauge.watched(_moving(pairs, deviation.carrier_of, deviation.is_rigid))
        return pairs[np.array([(one, other) not in self._settled for one, other in pairs.tolist()], bool)]

    def _within(self, before: Instant, after: Instant, bounds: _Bounds) -> Fault | None:
        self._progress.raise_if_cancelled()
        gauge, pairs = self._gauge, bounds.pairs
        moves_mm, slacks_mm, apart_mm = _across(before, after, bounds)
        doubts_mm = np.maximum(*(gauge.doubts_mm(one.placed, pairs) for one in (before, after)))
        needs_mm = doubts_mm + [gauge.keep_mm((one, other)) for one, other in pairs.tolist()]
        boxed_mm = np.array([_box_gaps_mm(one.placed, pairs) - needs_mm for one in (before, after)])
        is_near = (moves_mm > _STILL_MM) & (apart_mm <= needs_mm) & (boxed_mm.sum(axis=0) <= moves_mm + slacks_mm)
        near = np.flatnonzero(is_near)
        unsettled, faults = [], []
        ends = zip(near.tolist(), *(one.placed.pairs_of(pairs[near]) for one in (before, after)), strict=True)
        for index, start, end in ends:
            step = _PairStep(
                before, after, start, end, *(float(one[index]) for one in (moves_mm, slacks_mm, doubts_mm))
            )
            if self._is_settled(end.pair) or self._is_clear(step, *boxed_mm[:, index]):
                continue
            if after.faults.get(end.pair):
                faults.append(index)
            elif not self._gives_up(step):
                unsettled.append(index)
        is_shortest = after.at - before.at <= _FINEST_SHARE * after.at
        is_traced = not unsettled and moves_mm[faults].max(initial=0) <= FINEST_MM
        if faults and (is_traced or is_shortest or not self._finds_first):
            return Fault(before, after, tuple((one, other) for one, other in pairs[faults].tolist()))
        if is_shortest:
            self.doubts.extend((before.at, after.at, (a, b), "margin") for a, b in pairs[unsettled].tolist())
        if is_shortest or not (unsettled or faults):
            return None
        middle, bounds = self.instant((before.at + after.at) / 2), bounds[np.array(unsettled + faults)]
        return self._within(before, middle, bounds) or self._within(middle, after, bounds)

    def _is_settled(self, pair: Pair) -> bool:
        if self._readings[pair] > _READINGS_BEFORE_HINGES and self._gauge.turns_clear(pair):
            self._settled.add(pair)
        return pair in self._settled

    def _is_clear(self, step: "_PairStep", first_mm: float, last_mm: float) -> bool:
        """Read no more gaps than it takes. What is left of one is carried forward, which may spare the next."""
        pair, travel_mm = step.end.pair, step.move_mm + step.slack_mm
        step.before.rooms_mm[pair] = max(first_mm, step.before.rooms_mm.get(pair, -np.inf))
        step.after.rooms_mm[pair] = max(last_mm, step.after.rooms_mm.get(pair, -np.inf))
        for instant, both in ((None, None), (step.after, step.end), (step.before, step.start)):
            if instant and both and pair not in instant.faults:
                self._read(instant, both, step.doubt_mm)
            if step.after.faults.get(pair):
                return False
            first_mm = step.before.rooms_mm[pair]
            last_mm = step.after.rooms_mm[pair] = max(step.after.rooms_mm[pair], first_mm - travel_mm)
            if first_mm + last_mm > travel_mm:
                return True
        return False

    def _gives_up(self, step: "_PairStep") -> bool:
        """Halving proves nothing where there is no gap. It then goes on only until no wall can be stepped over."""
        gauge, pair = self._gauge, step.end.pair
        least_mm, most_mm = sorted(one.rooms_mm[pair] - step.slack_mm for one in (step.before, step.after))
        if least_mm >= gauge.least_gap_mm(step.doubt_mm) and self._readings[pair] < self._most_readings:
            return False
        if step.move_mm > (step_mm := gauge.step_mm(step.end)):
            return False
        if least_mm < gauge.least_gap_mm(step.doubt_mm) and not gauge.keep_mm(pair) and gauge.slides(pair):
            self.sampled[pair] = step_mm
        elif most_mm < FINEST_MM or step.move_mm <= FINEST_MM:
            self.doubts.append((step.before.at, step.after.at, pair, "margin"))
        elif self._readings[pair] >= self._most_readings:
            self.doubts.append((step.before.at, step.after.at, pair, "budget"))
        else:
            return False
        return True

    def _read(self, instant: Instant, both: PlacedPair, doubt_mm: float, is_fresh: bool = False) -> None:
        pair = both.pair
        self._readings[pair] += 1
        if not instant.placed.is_tested[list(pair)].all():  # a GLB hides a part by shrinking it to a point
            instant.faults[pair] = False
            return
        is_scaled = (both.first.stretch != np.eye(3)).any() or (both.second.stretch != np.eye(3)).any()
        room_mm, instant.faults[pair] = self._gauge.read(both, doubt_mm, is_fresh or bool(is_scaled))
        instant.rooms_mm[pair] = max(room_mm, instant.rooms_mm.get(pair, -np.inf))


@dataclass(frozen=True, slots=True)
class _PairStep:
    """A pair step follows one pair of parts from one instant to the next."""

    before: Instant
    after: Instant
    start: PlacedPair
    end: PlacedPair
    move_mm: float  # the most that the gap can change along the smooth path
    slack_mm: float  # and by the solver's tolerance, however short the step
    doubt_mm: float


def _moving(pairs: Ints, carrier_of: Ints, is_rigid: Bools) -> Ints:
    return pairs[(carrier_of[pairs[:, 0]] != carrier_of[pairs[:, 1]]) | ~is_rigid[pairs[:, 0]]]


def _strays_mm(bounds: Floats, length_s: float) -> Floats:
    """Slack counts twice: at the ends that were measured, and at the instant between them."""
    return bounds[..., 0] * length_s**2 / 8 + 2 * bounds[..., 1]


def _box_gaps_mm(placed: PlacedParts, pairs: Ints) -> Floats:
    return np.where(placed.is_tested[pairs].all(axis=1), np.maximum(placed.least_gaps(pairs), 0), 0)


def _across(before: Instant, after: Instant, bounds: _Bounds) -> tuple[Floats, Floats, Floats]:
    """Return for each pair how far it can move, its slack, and a gap that its boxes keep all the way."""
    one, other, pairs, is_rigid = before.placed, after.placed, bounds.pairs, bounds.is_rigid
    strays_mm, slacks_mm = _strays_mm(bounds.each_way, after.at - before.at), 4 * bounds.each_way[..., 1]
    travels, apart_mm = np.empty((len(pairs), 2)), np.full(len(pairs), -np.inf)
    for way, ordered in enumerate((pairs, pairs[:, ::-1])):
        ends, (own, boxes) = (one.relative(ordered), other.relative(ordered)), other.boxes[ordered.T]
        travels[:, way] = travels_mm(*ends, boxes) + 2 * strays_mm[:, way]
        seen = np.concatenate([moved_boxes(end, boxes) for end in ends], axis=1)
        sides_mm = np.maximum(seen.min(axis=1) - own[:, 1], own[:, 0] - seen.max(axis=1)).max(axis=1)
        apart_mm = np.where(is_rigid, np.maximum(apart_mm, sides_mm - strays_mm[:, way]), -np.inf)
    best = np.arange(len(pairs)), travels.argmin(axis=1)
    travel_mm, slack_mm = travels[best], slacks_mm[best]
    if not is_rigid.all():  # a part that changes its shape has no frame to be seen from
        loose = pairs[~is_rigid].ravel()
        chords_mm = travels_mm(one.matrices[loose], other.matrices[loose], one.own_boxes[loose]).reshape(-1, 2)
        travel_mm[~is_rigid] = (chords_mm + 2 * strays_mm[~is_rigid]).sum(axis=1)
        slack_mm[~is_rigid] = slacks_mm[~is_rigid].sum(axis=1)
    return travel_mm - slack_mm, slack_mm, apart_mm
