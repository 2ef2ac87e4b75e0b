"""A shaft that carries a wheel must turn, as must a gear in mesh, though its bearing alone does not say so."""

import numpy as np

from ..rigging.relinking import WORLD_LEAF
from .arrangement import Arrangement
from .gears import FoundGear
from .lines import are_in_line, are_parallel
from .meetings import How, Meeting
from .verdicts import Guess


def shafts_among_guides(now: Arrangement) -> set[Meeting]:
    """A lone rod with room to slide is a shaft all the same if it carries a wheel, or is the pin of a lever."""
    evidence, shafts = now.evidence, set()
    spinning = [(leaf, evidence.survey.turned[leaf].axis) for leaf in evidence.wheels]
    spinning += [(gear.leaf, gear.axis) for pair in evidence.gear_pairs for gear in (pair.a, pair.b)]
    for ends, pair in now.pairs.items():
        guess = now.verdicts[ends]
        if pair.guides and isinstance(guess, Guess) and guess.may_turn:
            (rod, sleeve), axis = guess.leaves, guess.axis
            hinges = now.pivots_of[now.welds.group_of(sleeve)] if rod in evidence.hardware else ()
            is_lever = any(are_parallel(axis.direction, one.axis.direction) for one in hinges)
            carrying = [now.welds.group_of(leaf) for leaf, own in spinning if are_in_line(axis, own)]
            near = {group for end in ends for one in now.pivots_of[end] for group in one.members}
            if is_lever or not near.union(ends).isdisjoint(carrying):
                shafts.update(pair.guides)
    return shafts


def missing_bearings(now: Arrangement) -> list[Meeting]:
    """Two gears stay in mesh only if one link holds both their axes. Hinge on it a gear that has no bearing."""
    pairs, wanting = now.evidence.gear_pairs, []
    for gear, other in ((pair.a, pair.b)[::way] for pair in pairs for way in (1, -1)):
        own, theirs = now.carriers_of(gear), now.carriers_of(other)
        ends = now.welds.groups_of((gear.leaf, other.leaf))
        both = {now.pieces.lowest(end) for end in ends}
        if not (own.keys() & theirs.keys() or ends[0] in theirs or (own and len(both) == 1)):
            wanting += [(carrier, leaf, gear, both) for carrier, leaf in theirs.items()]
    geared, found, taken = _geared(now), [], set()
    wanting.sort(key=lambda one: (one[0] in geared, -len(now.pivots_of[one[0]]), -now.volume_mm3(one[0])))
    for carrier, leaf, gear, both in wanting:
        if taken.isdisjoint(both) and not (found and carrier in geared):
            found.append(Meeting(How.TEETH, (gear.leaf, leaf), gear.axis, gear.radius_mm))
            taken |= both
    for pair in () if found else pairs:
        if not (now.carriers_of(pair.a) or now.carriers_of(pair.b)):
            gear = min(pair.a, pair.b, key=lambda one: now.volume_mm3(now.welds.group_of(one.leaf)))
            return [_loose_bearing(now, gear)]
    return found or [_loose_bearing(now, gear) for gear in now.evidence.gears if _lies_loose(now, gear)]


def _lies_loose(now: Arrangement, gear: FoundGear) -> bool:
    group = now.welds.group_of(gear.leaf)
    is_alone = group not in now.neighbours and len(now.leaves_of[group]) == 1
    return is_alone and gear.leaf in now.evidence.wheels and not gear.is_ring and group != now.ground


def _loose_bearing(now: Arrangement, gear: FoundGear) -> Meeting:
    return Meeting(How.TEETH, (gear.leaf, _frame_near(now, gear)), gear.axis, gear.radius_mm)


def _geared(now: Arrangement) -> set[int]:
    return {now.welds.group_of(leaf) for pair in now.evidence.gear_pairs for leaf in pair.leaves}


def _frame_near(now: Arrangement, gear: FoundGear) -> int:
    geared = _geared(now) | {now.welds.group_of(one.leaf) for one in now.evidence.gears if _lies_loose(now, one)}
    leaves = {leaf for group, own in now.leaves_of.items() if group not in geared for leaf in own.tolist()}
    boxes, middle = now.evidence.survey.assembly.boxes, gear.axis.origin
    leaves = sorted(leaves - now.evidence.hardware)
    return min(leaves, key=lambda leaf: float(np.linalg.norm(middle.clip(*boxes[leaf]) - middle)), default=WORLD_LEAF)
