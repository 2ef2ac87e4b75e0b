"""This module says what a loose part rests on, where no pin or guide holds it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from ..kinematics.joints import JointAxis
from ..model.disjoint_sets import DisjointSets
from ..model.geometry import Ints, apply, groups, unit
from ..rigging.contacts import Contacts
from .arrangement import Arrangement
from .facings import Facing
from .survey import Survey
from .verdicts import Guess
from .welds import Weld

_Leaves = tuple[int, int]
_SAME_PART, _SAME_GROUP = 8.0, 2.0  # how much more a touch counts within one part, and within one subassembly
_HAND = 0.25  # of the largest link's volume


def rests_in(now: Arrangement) -> list[Weld]:
    """Join the pieces that no joint joins, each where it touches another most."""
    piece_of_leaf = np.full(len(now.evidence.survey.assembly.leaves), -1)
    for group, own in now.leaves_of.items():
        piece_of_leaf[own] = now.pieces.lowest(group) + 1  # the world is −1
    for candidates in _rests(now, piece_of_leaf) if np.ptp(piece_of_leaf[piece_of_leaf >= 0]) else ():
        joined = DisjointSets()
        allowed = (leaves for leaves in candidates if now.welds.may_weld(leaves))
        if found := [Weld(one, None) for one in allowed if joined.join(*piece_of_leaf[list(one)].tolist())]:
            return found
    return []


def _rests(now: Arrangement, piece_of_leaf: Ints) -> Iterator[list[_Leaves]]:
    """Yield pairs of leaves, the best first: by flats, or failing that by rough touch, or else by nearness."""
    survey = now.evidence.survey
    tree = survey.assembly.leaves

    def tree_weight(leaves: _Leaves) -> float:
        one, other = (tree[leaf].part for leaf in leaves)
        return _SAME_PART if one is other else _SAME_GROUP if one.parent is other.parent else 1.0

    def best_first(areas: Mapping[_Leaves, float]) -> list[_Leaves]:
        return sorted(areas, key=lambda leaves: -areas[leaves] * tree_weight(leaves))

    yield [(bearing.outer, leaf) for bearing in now.evidence.bearings for leaf in bearing.between]
    yield best_first(
        {
            max(own, key=lambda one: one.area_mm2).leaves: sum(one.area_mm2 / (1 + 10 * one.gap_mm) for one in own)
            for own in (pair.facings for pair in now.pairs.values() if pair.facings)
        }
    )
    touching, cells = Contacts(survey.assembly, np.where(piece_of_leaf < 0, -1, np.arange(len(tree)))).touching()
    yield best_first({(one, other): int(count) for (one, other), count in zip(touching.tolist(), cells, strict=True)})
    yield _nearest(survey, piece_of_leaf)


def _nearest(survey: Survey, piece_of_leaf: Ints) -> list[_Leaves]:
    """Pair the largest leaf of each piece with the nearest leaf of any other."""
    boxes, found = survey.assembly.boxes[survey.leaves], []
    middles = boxes.mean(axis=1)
    for _, own in groups(piece_of_leaf[survey.leaves]):
        main = own[survey.volumes_mm3[survey.leaves[own]].argmax()]
        apart = np.maximum(boxes[:, 0] - boxes[main, 1], boxes[main, 0] - boxes[:, 1]).clip(min=0)
        gaps = np.linalg.norm(apart, axis=1) + 0.01 * np.linalg.norm(middles - middles[main], axis=1)
        gaps[own] = np.inf
        found.append((gaps.min(), int(survey.leaves[gaps.argmin()]), int(survey.leaves[main])))
    return [(one, other) for _, one, other in sorted(found)]


def jaws_in(now: Arrangement) -> list[Guess]:
    """Find a gripper: two like fingers that stand side by side on the last link of an arm, with nothing to fix them."""
    touches, fingers = defaultdict(list), defaultdict(list)
    for (low, high), pair in now.pairs.items():
        touches[low] += [one.reversed() for one in pair.facings]
        touches[high] += pair.facings
    largest_mm3 = max(map(now.volume_mm3, now.leaves_of))
    for finger, facings in touches.items():
        if len(facings) == 1 and finger not in now.neighbours:
            palm = now.welds.group_of(facings[0].leaves[0])
            if len(now.neighbours.get(palm, ())) == 1 and now.volume_mm3(palm) < _HAND * largest_mm3:
                fingers[palm] += facings
    survey = now.evidence.survey
    pairs = [own for own in fingers.values() if len(own) == 2 and _are_jaws(survey, *own)]
    return [_jaw(survey, *own[::way]) for own in pairs for way in (1, -1)]


def _are_jaws(survey: Survey, one: Facing, other: Facing) -> bool:
    finger, twin = one.leaves[1], other.leaves[1]
    points = apply(survey.assembly.placements[finger], survey.surfaces(finger).mesh.positions)
    is_long = np.ptp(points @ one.normal) > 2 * one.area_mm2**0.5
    are_alike = np.isclose(survey.volumes_mm3[finger], survey.volumes_mm3[twin], rtol=0.01)
    return bool(is_long and are_alike and one.normal @ other.normal > 0.999) and finger not in survey.turned


def _jaw(survey: Survey, own: Facing, twin: Facing) -> Guess:
    palm, finger = map(survey.name_of, own.leaves)
    middle, other = (survey.assembly.boxes[facing.leaves[1]].mean(axis=0) for facing in (own, twin))
    said = f"{finger} stands on {palm} beside its twin, as a gripper's jaw does. No guide is drawn."
    return Guess("slider", own.leaves, JointAxis(own.points.mean(axis=0), unit(other - middle)), 0.3, said)
