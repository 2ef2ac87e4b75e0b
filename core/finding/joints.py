"""The links' pivots and guides become joints that lead away from the ground."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...base.lengths import joined
from ..kinematics.joints import JointAxis
from ..model.disjoint_sets import DisjointSets
from ..model.geometry import diagonal_of
from .arrangement import Arrangement
from .facings import stops_turn
from .lines import are_in_line
from .meetings import How
from .pairs import Pivot
from .verdicts import Guess
from .wording import of_meeting

_CONFIDENCE = {How.ENDS: 0.45, How.FAR_HOLES: 0.5, How.HORN: 0.55, How.TEETH: 0.7, How.HOLES: 0.75, How.ROLLING: 0.95}
_NOTICEABLE = 0.1  # of the model's size


class CloseCall(NamedTuple):
    """Two parts were welded, but might be a joint. `side` has the leaves that would move with the second."""

    guess: Guess
    side: frozenset[int]


def joints_in(now: Arrangement) -> list[Guess]:
    """Each has its parent's leaf first, and they come in order from the ground outward."""

    def places_of(guess: Guess) -> list[int]:
        return [now.places[group] for group in now.welds.groups_of(guess.leaves)]

    def without(guesses: list[Guess], taken: list[tuple[int, int]]) -> list[Guess]:
        pairs = {frozenset(now.welds.groups_of(leaves)) for leaves in taken}
        return [one for one in guesses if frozenset(now.welds.groups_of(one.leaves)) not in pairs]

    found = without(
        [one for pivot in now.pivots for one in _hinges_on(now, pivot)], [one.leaves for one in now.guesses]
    )
    found += [one if places_of(one) == sorted(places_of(one)) else one.reversed() for one in now.guesses]
    return sorted(without(found, now.given.moving), key=lambda one: places_of(one)[::-1])


def close_calls_in(now: Arrangement) -> Iterator[CloseCall]:
    """Yield the doubtful welds that nothing else holds, and whose motion one would notice."""
    survey, meetings = now.evidence.survey, now.evidence.meetings
    ends = np.reshape([one.leaves for one in meetings], (-1, 2))
    for weld in now.welds.made:
        if not (doubt := weld.doubt):
            continue
        side, link = now.welds.side_of(weld), now.leaves_of[now.welds.group_of(weld.leaves[0])]
        sides = [link[np.isin(link, list(side), invert=way)] for way in (True, False)]
        sizes = [diagonal_of(survey.assembly.boxes[own]) for own in sides]
        across = np.flatnonzero(np.isin(ends, sides[0]).any(axis=1) & np.isin(ends, sides[1]).any(axis=1))
        pins = [meetings[index] for index in across.tolist() if meetings[index].how == How.FIT]
        if min(sizes) > _NOTICEABLE * survey.size_mm and all(are_in_line(doubt.axis, one.axis) for one in pins):
            yield CloseCall(Guess(doubt.kind, weld.leaves, doubt.axis, 0.2, doubt.reason), frozenset(side))


def _hinges_on(now: Arrangement, pivot: Pivot) -> Iterator[Guess]:
    """Several links on one pivot are each hinged to the one that is nearest the ground."""
    evidence, hub, hinged = now.evidence, now.hub_of(pivot), DisjointSets()
    for meeting in pivot.meetings:
        if meeting.how == How.GIVEN:
            hinged.join(*now.welds.groups_of(meeting.leaves))
    gears = (gear for pair in evidence.gear_pairs for gear in (pair.a, pair.b))
    geared = (one.axis for one in gears if now.welds.group_of(one.leaf) in pivot.members)
    shared = next((axis for axis in geared if are_in_line(axis, pivot.axis)), None)  # a carrier needs one true line
    for group in [one for one in pivot.members if hinged.join(hub, one)]:
        direct = pivot.between(hub, group)
        step = min([*direct, *pivot.members[group]], key=lambda one: (one.how == How.GIVEN, one.how != How.FIT))
        step = next((one for one in direct if one.how == How.HORN), step)  # but for the horn, they would be bolted
        leaves, axis = now.leaves_on(pivot, hub, group), step.axis
        if shared:
            along = (axis.origin - shared.origin) @ shared.direction
            axis = JointAxis(shared.origin + along * shared.direction, shared.direction)
        said, confidence = of_meeting(evidence, step), _CONFIDENCE.get(step.how, 0.9)
        facings = now.pairs[min(hub, group), max(hub, group)].facings
        if stops_turn([one for one in facings if evidence.hardware.isdisjoint(one.leaves)], axis):
            said, confidence = joined([said, "A flat face beside it would rub as it turns."]), 0.4
        elif step.how == How.FIT and (pins := [leaf for leaf in step.leaves if leaf in evidence.hardware]):
            pin, one, other = map(evidence.survey.name_of, (pins[0], *leaves))
            said, confidence = f"{pin} joins {other} to {one} on one axis, and nothing else holds them.", 0.8
        yield Guess("revolute", leaves, axis, confidence, said, may_slide=any(one in evidence.runs for one in direct))
