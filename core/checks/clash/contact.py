"""A contact is where two parts first meet along a drag.

Two parts cannot meet within a step if their gaps at its ends add up to more than they move across it. Any other step
is halved, so a wall is found however thin it is and however long the drag.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from ...frames.frame import Frame
from ...model.geometry import Floats, Ints
from .broad import overlapping
from .placing import Instant, Memo, Pair, PartPlacer, PlacedPair, PlacedParts
from .skin import SkinFit
from .stepping import short_steps, travels_mm

_FINEST_MM = 1e-3
_FINEST_SHARE = 1e-9
_BULGE = 0.1  # how far a path may stray from its chord across a short step, as a share of that chord
_SLIDING = 0.25  # gaps that add up to less than this share of the travel are of parts that slide along each other
_BACK_OFF = 50  # times the meshing's error, which allows for a glancing blow


@dataclass(frozen=True, slots=True)
class Contact:
    share: float  # of the drag. The parts touch there and do not yet clash, so the next drag stops at once too
    pairs: tuple[Pair, ...]


class ContactFinder:
    def __init__(self, placer: PartPlacer, angles: Collection[str], clashes: Callable[[PlacedPair], bool]) -> None:
        self._placer, self._angles, self._clashes = placer, angles, clashes
        self._gap_mm = Memo(lambda both: both.distance_mm(SkinFit.PAST_CONTACT))

    def first_contact(self, frame_at: Callable[[float], Frame], is_excused: Callable[[Pair], bool]) -> Contact | None:
        place = self._placer.place
        start = place(frame_at(0.0))
        search = _ContactSearch(lambda share: Instant(share, place(frame_at(share))), self._clashes, self._gap_mm)
        before = Instant(0.0, start)
        for share, frame in short_steps(frame_at, (0.0, start.frame), (1.0, frame_at(1.0)), self._angles):
            after = Instant(share, place(frame))
            pairs = _passing(before.placed, after.placed)
            is_watched = ~np.array([is_excused((one, other)) for one, other in pairs.tolist()], bool)
            may_clash = is_watched & (start.least_gaps(pairs) <= 0) & start.is_tested[pairs].all(axis=1)
            is_watched[may_clash] = [not self._clashes(both) for both in start.pairs_of(pairs[may_clash])]
            if contact := search.within(before, after, pairs[is_watched]):
                return contact
            before = after
        return None


def _passing(before: PlacedParts, after: PlacedParts) -> Ints:
    """Return the pairs that move against each other, and whose paths come near."""
    leaves = np.flatnonzero(after.is_tested)
    boxes = np.concatenate([before.world_boxes[leaves], after.world_boxes[leaves]], axis=1)
    margins = _BULGE * travels_mm(before.placements[leaves], after.placements[leaves], after.boxes[leaves])[:, None]
    pairs = leaves[overlapping(np.stack([boxes.min(axis=1) - margins, boxes.max(axis=1) + margins], axis=1))]
    return pairs[
        (_travels_mm(before, after, pairs) > 1e-9) & (after.part_of[pairs[:, 0]] != after.part_of[pairs[:, 1]])
    ]


def _travels_mm(before: PlacedParts, after: PlacedParts, pairs: Ints) -> Floats:
    """A gap changes by no more than either part moves as the other sees it."""
    each_way = [
        travels_mm(before.relative(ordered), after.relative(ordered), after.boxes[ordered[:, 1]])
        for ordered in (pairs, pairs[:, ::-1])
    ]
    return (1 + _BULGE) * np.minimum(*each_way)


@dataclass(frozen=True, slots=True)
class _ContactSearch:
    stop_at: Callable[[float], Instant]
    clashes: Callable[[PlacedPair], bool]
    gap_mm: Callable[[PlacedPair], float]

    def within(self, before: Instant, after: Instant, pairs: Ints) -> Contact | None:
        """None of the pairs clashes at `before`."""
        travels = _travels_mm(before.placed, after.placed, pairs)
        least = [np.maximum(stop.placed.least_gaps(pairs), 0) for stop in (before, after)]
        is_near = least[0] + least[1] <= travels
        pairs, travels = pairs[is_near], travels[is_near]
        starts, ends = before.placed.pairs_of(pairs), after.placed.pairs_of(pairs)
        clashes = np.array([self.clashes(end) for end in ends], bool)
        is_open = clashes.copy()
        for index in np.flatnonzero(~clashes):
            is_open[index] = self._may_meet(starts[index], ends[index], travels[index])
        if after.at - before.at < _FINEST_SHARE or not (travels[is_open] > _FINEST_MM).any():
            met = tuple((one, other) for one, other in pairs[clashes].tolist())
            return Contact(backed_off(self.stop_at, before, after, pairs[clashes]), met) if met else None
        middle = self.stop_at((before.at + after.at) / 2)
        return self.within(before, middle, pairs[is_open]) or self.within(middle, after, pairs[is_open])

    def _may_meet(self, start: PlacedPair, end: PlacedPair, travel_mm: float) -> bool:
        """Parts that slide have no gap to go by. They are tested at steps shorter than their walls are thick."""
        first, second = end.first.skin, end.second.skin
        cannot_pass = travel_mm <= max(_FINEST_MM, (first.thinnest_mm + second.thinnest_mm) / 2 - end.error_mm)
        if cannot_pass or (gaps_mm := self.gap_mm(start)) > travel_mm:
            return False
        gaps_mm += self.gap_mm(end)
        least_step_mm = max((first.wall_mm + second.wall_mm) / 2, 2 * end.error_mm, 0.02)
        is_sliding = gaps_mm < _SLIDING * travel_mm and travel_mm < least_step_mm
        return gaps_mm <= travel_mm and not is_sliding


def backed_off(stop_at: Callable[[float], Instant], before: Instant, after: Instant, pairs: Ints) -> float:
    """The meshes are now deep in each other by their error. Go back to where they only touch, if that is near."""
    reach_mm = _BACK_OFF * max(both.error_mm for both in before.placed.pairs_of(pairs))

    def crosses(stop: Instant) -> bool:
        return any(both.overlaps(SkinFit.PAST_CONTACT) for both in stop.placed.pairs_of(pairs))

    clear, crossing = before, after
    while crosses(clear):
        if clear.at == 0 or _travels_mm(clear.placed, before.placed, pairs).max() > reach_mm:
            return before.at
        clear, crossing = stop_at(max(0.0, 2 * clear.at - after.at)), clear
    while crossing.at - clear.at > 1.5 * (after.at - before.at):
        middle = stop_at((clear.at + crossing.at) / 2)
        clear, crossing = (clear, middle) if crosses(middle) else (middle, crossing)
    return clear.at
