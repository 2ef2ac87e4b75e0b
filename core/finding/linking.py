"""Parts are gathered into rigid links. Groups are welded, and judged afresh, until nothing more holds still."""

from collections import defaultdict
from collections.abc import Iterable

from ...base.progress import Progress
from .arrangement import Arrangement
from .evidence import Evidence
from .given import Given
from .meetings import Meeting
from .resting import jaws_in, rests_in
from .shafts import missing_bearings, shafts_among_guides
from .sliding import Run
from .tidying import idle_welds, trusses
from .verdicts import Guess
from .welds import Weld, Welds


def link_up(evidence: Evidence, given: Given, progress: Progress) -> Arrangement:
    """Return an arrangement in which each group is a link, and joints lead from the ground to them all.

    The surer rules come first, and after any change they are all tried again from the top.
    """
    welds = Welds([*given.moving, *(pair.leaves for pair in evidence.gear_pairs)])
    for leaves in given.fastened:
        welds.weld(leaves)
    meetings = [*evidence.meetings, *given.hinges]
    guides = {one for one, run in evidence.runs.items() if run >= Run.FREE}
    hosts = _seat_hardware(evidence, given, guides, welds)
    jaws: list[Guess] = []

    def make(candidates: Iterable[Weld]) -> bool:
        return sum(welds.weld(*one) for one in list(candidates)) > 0

    while True:
        progress.report("Gathering parts into links")
        now = Arrangement(evidence, given, welds, hosts, meetings, guides, jaws)
        rigid = [one for one in now.verdicts.values() if isinstance(one, Weld)]
        if make(one for one in rigid if not one.doubt) or make(rigid):
            continue
        if shafts := shafts_among_guides(now):
            guides -= shafts
        elif bearings := missing_bearings(now):
            meetings += bearings
        elif fingers := jaws_in(now):
            jaws += fingers
        elif not (make(rests_in(now)) or make(trusses(now)) or make(idle_welds(now))):
            return now


def _seat_hardware(evidence: Evidence, given: Given, guides: set[Meeting], welds: Welds) -> dict[int, int]:
    """Weld each piece of hardware to the part that grips it hardest, and return those parts.

    A stack of screw, washers and nut then acts as one pin through all that it passes.
    """
    hardware, grips = evidence.hardware, defaultdict(float)
    for one in evidence.meetings:
        if one not in guides and one.grip and not hardware.isdisjoint(one.leaves):
            grips[min(one.leaves), max(one.leaves)] += one.grip
    named = {leaf for leaves in (*given.moving, *given.fastened) for leaf in leaves}
    hosts = {welds.group_of(leaf): leaf for leaf in {*evidence.survey.leaves.tolist()} - hardware | named}
    for leaves in sorted(grips, key=lambda one: -grips[one]):
        own = [hosts[group] for group in welds.groups_of(leaves) if group in hosts]
        if len(own) < 2 and welds.weld(leaves) and own:
            hosts[welds.group_of(leaves[0])] = own[0]
    return {leaf: hosts.get(welds.group_of(leaf), leaf) for leaf in hardware}
