"""The evidence between groups of parts is sorted afresh whenever groups have been welded."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from ..kinematics.joints import JointAxis
from ..model.disjoint_sets import DisjointSets
from .evidence import Evidence
from .facings import Facing
from .lines import are_in_line
from .meetings import How, Meeting, Socket
from .welds import Welds


@dataclass(eq=False)
class Pivot:
    """Any two groups on a pivot share its axis, whether or not they touch."""

    meetings: list[Meeting]  # the surest first
    members: dict[int, list[Meeting]]  # for each group, those that it takes part in

    @property
    def axis(self) -> JointAxis:
        return self.meetings[0].axis

    def between(self, one: int, other: int) -> list[Meeting]:
        theirs = set(self.members[other])
        return [meeting for meeting in self.members[one] if meeting in theirs]

    def weakest_step(self, one: int, other: int) -> Meeting:
        """Return the best meeting of the two, or else the lesser of the best that each has."""
        return next(iter(self.between(one, other)), min(self.members[one][0], self.members[other][0], key=sureness))


@dataclass(eq=False)
class Pair:
    """This is all that lies between two groups. Its facings lead from the lower to the higher."""

    pivots: list[Pivot] = field(default_factory=list)
    guides: list[Meeting] = field(default_factory=list)  # fits that are free to slide
    sockets: list[Socket] = field(default_factory=list)
    facings: list[Facing] = field(default_factory=list)


def sureness(meeting: Meeting) -> tuple[int, float]:
    return meeting.how, -abs(meeting.clearance_mm) if meeting.length_mm > 0 else meeting.length_mm


def sort_pairs(
    evidence: Evidence, meetings: Sequence[Meeting], guides: set[Meeting], welds: Welds
) -> tuple[list[Pivot], dict[tuple[int, int], Pair]]:
    pairs: dict[tuple[int, int], Pair] = defaultdict(Pair)
    turning = []
    for meeting in meetings:
        low, high = sorted(welds.groups_of(meeting.leaves))
        if low != high:
            (pairs[low, high].guides if meeting in guides else turning).append(meeting)
    # Other faces of a sliding pair, such as a piston's second land, say no more than that they are in line.
    turning = [one for one in turning if not _is_along_guide(one, pairs, welds)]
    pivots = _pivots(turning, welds)
    for pivot in pivots:
        for pair in combinations(sorted(pivot.members), 2):
            pairs[pair].pivots.append(pivot)
    for socket in evidence.sockets:
        low, high = sorted(welds.groups_of(socket.leaves))
        if low != high:
            pairs[low, high].sockets.append(socket)
    for facing in evidence.facings:
        one, other = welds.groups_of(facing.leaves)
        if one != other:
            pairs[min(one, other), max(one, other)].facings.append(facing if one < other else facing.reversed())
    return pivots, dict(pairs)


def _is_along_guide(meeting: Meeting, pairs: dict[tuple[int, int], Pair], welds: Welds) -> bool:
    low, high = sorted(welds.groups_of(meeting.leaves))
    guides = pairs[low, high].guides if (low, high) in pairs else ()
    is_beside = meeting.how != How.FIT or any(meeting.leaves == one.leaves for one in guides)
    return is_beside and any(are_in_line(one.axis, meeting.axis) for one in guides)


def _pivots(meetings: list[Meeting], welds: Welds) -> list[Pivot]:
    """Meetings are on one pivot if they are in line and have a group in common."""
    meetings = sorted(meetings, key=sureness, reverse=True)
    origins, directions = (np.reshape([one.axis[side] for one in meetings], (-1, 3)) for side in (0, 1))
    of_group, joined = defaultdict(list), DisjointSets()
    for index, meeting in enumerate(meetings):
        for group in welds.groups_of(meeting.leaves):
            of_group[group].append(index)
    for waiting in map(np.array, of_group.values()):
        while len(waiting) > 1:
            alike = are_in_line(meetings[waiting[0]].axis, JointAxis(origins[waiting], directions[waiting]))
            alike[0] = True
            for index in waiting[alike].tolist():
                joined.join(int(waiting[0]), index)
            waiting = waiting[~alike]
    pivots: dict[int, Pivot] = {}
    for index, meeting in enumerate(meetings):
        pivot = pivots.setdefault(joined.lowest(index), Pivot([], {}))
        pivot.meetings.append(meeting)
        for group in welds.groups_of(meeting.leaves):
            pivot.members.setdefault(group, []).append(meeting)
    return list(pivots.values())
