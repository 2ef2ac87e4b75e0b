"""The evidence is all that the geometry says about pairs of parts, before anything is decided."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...base.progress import Progress
from ..kinematics.joints import JointAxis
from .bought import Bearing, find_bearings, find_horns
from .facings import Facing, find_facings
from .gears import FoundGear, GearPair, find_gears, pair_up
from .lines import are_in_line, are_parallel, off_line
from .meetings import How, Meeting, Socket, find_meetings, find_sockets
from .sliding import Run, find_runs
from .survey import Survey

_WHEEL_OF_MODEL, _WHEEL_OF_BORE = 0.08, 2.9  # its least diameter, over the model's size and over that of its axle


@dataclass(frozen=True, eq=False)
class Evidence:
    survey: Survey
    facings: Sequence[Facing]
    meetings: Sequence[Meeting]
    runs: dict[Meeting, Run]
    sockets: Sequence[Socket]
    gears: Sequence[FoundGear]
    gear_pairs: Sequence[GearPair]
    bearings: Sequence[Bearing]
    hardware: frozenset[int]  # screws, nuts, washers, shafts and one-piece bearings: round, and met only on their axis
    wheels: frozenset[int]  # round too, but so large that one would see them turn


def gather(survey: Survey, progress: Progress) -> Evidence:
    progress.report("Counting teeth")
    gears = find_gears(survey)
    gear_pairs, bearings = pair_up(gears), find_bearings(survey)
    meshing, rolling = {frozenset(one.leaves) for one in gear_pairs}, {leaf for one in bearings for leaf in one.between}

    def counts(leaves: tuple[int, int]) -> bool:
        return frozenset(leaves) not in meshing and rolling.isdisjoint(leaves)

    facings = [one for one in find_facings(survey, progress) if counts(one.leaves)]
    progress.report("Finding pins and holes")
    meetings = [one for one in find_meetings(survey, facings) if counts(one.leaves)]
    sockets = [one for one in find_sockets(survey) if counts(one.leaves)]

    by_leaf = defaultdict(list)
    for one in meetings:
        for leaf in one.leaves:
            by_leaf[leaf].append(one)
    wheels = {leaf for leaf in survey.turned if _is_wheel(survey, leaf, by_leaf[leaf])}
    working = {leaf for one in (*sockets, *gear_pairs) for leaf in one.leaves}
    working |= {leaf for leaf in survey.turned if _has_bolt_circle(survey, leaf)}
    working |= wheels | {leaf for one in bearings for leaf in (one.inner, one.outer)}
    hardware = {
        leaf
        for leaf, turned in survey.turned.items()
        if leaf not in working and all(are_in_line(one.axis, turned.axis) for one in by_leaf[leaf])
    }
    horns = find_horns(survey)
    meetings = [_through_horn(one, horns) for one in meetings]
    meetings += [Meeting(How.ROLLING, (one.inner, one.outer), one.axis, 0.0) for one in bearings]
    runs = find_runs(survey, meetings, facings)
    return Evidence(
        survey, facings, meetings, runs, sockets, gears, gear_pairs, bearings, frozenset(hardware), frozenset(wheels)
    )


def _through_horn(meeting: Meeting, horns: dict[int, JointAxis]) -> Meeting:
    """What is bolted to a horn turns about the horn's axis."""
    axis = next((horns[one] for one in meeting.rounds or () if one in horns), None)
    return meeting if axis is None else replace(meeting, how=How.HORN, axis=axis, rounds=None)


def _has_bolt_circle(survey: Survey, leaf: int) -> bool:
    """Such a disc is there to carry something, even where the bolts are left out."""
    axis, rounds = survey.turned[leaf].axis, survey.rounds[survey.rounds_of(leaf)]
    holes = rounds[rounds["is_hole"] & (rounds["wrap"] > 0.8) & are_parallel(axis.direction, rounds["direction"])]
    return len(set(holes["line"][off_line(axis, holes["middle"]) > 2 * holes["radius"]])) >= 3


def _is_wheel(survey: Survey, leaf: int, meetings: list[Meeting]) -> bool:
    turned = survey.turned[leaf]
    if 2 * turned.radius_mm < _WHEEL_OF_MODEL * survey.size_mm or turned.length_mm > 4 * turned.radius_mm:
        return False
    fits = [one for one in meetings if one.how == How.FIT]
    if any(one.leaves[0] == leaf and one.radius_mm > 0.8 * turned.radius_mm for one in fits):
        return False  # it is sunk in another part, as a bearing is
    bores = [one.radius_mm for one in meetings if one.how in (How.FIT, How.HOLES)]
    return not bores or turned.radius_mm > _WHEEL_OF_BORE * min(bores)
