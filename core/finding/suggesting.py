"""For two things that a user has picked, the search suggests the joint between them, or their teeth."""

from typing import NamedTuple

import numpy as np

from ...base.progress import Progress
from ..model.assembly import Assembly
from ..model.geometry import Bools, box_around
from .evidence import gather
from .gears import GearPair
from .given import Given
from .joints import close_calls_in, joints_in
from .linking import link_up
from .survey import Survey
from .verdicts import Guess

_NEAR = 0.03  # of the model's size


class Between(NamedTuple):
    joint: Guess | None
    gears: GearPair | None  # the fixed one's gear comes first


def look_between(assembly: Assembly, fixed: Bools, moving: Bools, progress: Progress) -> Between:
    """Search where the two come near each other. The likeliest joint is the one with most of each on its own side."""
    fixed = fixed & ~moving
    if not (fixed.any() and moving.any()):
        return Between(None, None)
    boxes, reach = assembly.boxes, _NEAR * assembly.size_mm
    around = np.array([box_around(boxes[side]) for side in (fixed, moving)])
    low, high = around[:, 0].max(axis=0) - reach, around[:, 1].min(axis=0) + reach
    survey = Survey(assembly, progress, np.flatnonzero(((boxes[:, 0] < high) & (boxes[:, 1] > low)).all(axis=1)))
    if not (fixed[survey.leaves].any() and moving[survey.leaves].any()):
        return Between(None, None)
    now = link_up(gather(survey, progress), Given([], [], [], np.ones(len(boxes), bool)), progress)

    def link_of(leaf: int) -> set[int]:
        return set(now.leaves_of.get(now.welds.group_of(leaf), survey.leaves[:0]).tolist())

    def fit_of(sides: tuple[set[int], set[int]]) -> float:
        ends = [[leaf for leaf in side if picked[leaf]] for side in sides for picked in (fixed, moving)]
        volumes = [survey.volumes_mm3[own].sum() for own in ends]
        return max(volumes[0] * volumes[3], volumes[1] * volumes[2])

    found = [(one, (link_of(one.leaves[0]), link_of(one.leaves[1]))) for one in joints_in(now)]
    found += [(one.guess, (link_of(one.guess.leaves[0]) - one.side, set(one.side))) for one in close_calls_in(now)]
    joint, _ = max((one for one in found if fit_of(one[1])), key=lambda one: fit_of(one[1]), default=(None, None))
    pairs = (GearPair(*(pair.a, pair.b)[::way]) for pair in now.evidence.gear_pairs for way in (1, -1))
    return Between(joint, next((pair for pair in pairs if fixed[pair.a.leaf] and moving[pair.b.leaf]), None))
