"""Hinges that would do nothing are welded: those of a truss, and those of parts that would only spin."""

from collections import defaultdict
from collections.abc import Iterator

from ...base.lengths import joined
from .arrangement import Arrangement
from .lines import are_in_line, are_on_line, are_parallel
from .meetings import How, Meeting
from .pairs import Pivot
from .welds import PossibleJoint, Weld
from .wording import of_meeting

_ALL_BUT = 0.9  # of a group's volume
_LOOSER_MM = 0.02


def trusses(now: Arrangement) -> Iterator[Weld]:
    """Three links that are hinged to each other on three axes cannot move."""
    for (one, other), pair in now.pairs.items():
        for base in pair.pivots[:1]:
            near, far = (
                {group: pivot for pivot in now.pivots_of[end] if pivot is not base for group in pivot.members}
                for end in (one, other)
            )
            for third in (near.keys() & far.keys()) - base.members.keys():
                steps = [base.weakest_step(one, other)]
                steps += [near[third].weakest_step(one, third), far[third].weakest_step(other, third)]
                if not any(_may_be_a_ram(now, step, steps) for step in steps):
                    yield Weld(now.leaves_on(base, one, other), None)


def _may_be_a_ram(now: Arrangement, step: Meeting, steps: list[Meeting]) -> bool:
    is_across = sum(bool(are_parallel(step.axis.direction, one.axis.direction)) for one in steps) == 1
    return is_across and step in now.evidence.runs


def idle_welds(now: Arrangement) -> Iterator[Weld]:
    """Look at each group whose joints all lie on one line. Each pivot loses its smallest such group at most."""
    others = defaultdict(list)
    for guess in now.guesses:
        for group in now.welds.groups_of(guess.leaves):
            others[group].append(guess)
    for guess in now.guesses:
        rod = now.welds.group_of(guess.leaves[0])
        is_bare = len(now.neighbours[rod]) == 1 and now.evidence.hardware.issuperset(now.leaves_of[rod].tolist())
        if guess.may_turn and is_bare:
            reason = joined([guess.evidence, "But it carries nothing, so it was taken for a dowel."])
            yield Weld(guess.reversed().leaves, PossibleJoint("slider", guess.axis, reason))
    named = {group for leaves in now.given.moving for group in now.welds.groups_of(leaves)}
    for pivot in now.pivots:
        for group in sorted(pivot.members.keys() & now.leaves_of.keys() - named, key=now.volume_mm3):
            is_in_line = all(
                one.kind == "spherical" and are_on_line(pivot.axis, one.axis.origin) for one in others[group]
            )
            if (
                len(now.pivots_of[group]) == 1
                and is_in_line
                and (weld := _idle_weld(now, pivot, group, bool(others[group])))
            ):
                yield weld
                break


def _idle_weld(now: Arrangement, pivot: Pivot, group: int, has_ball: bool) -> Weld | None:
    evidence, survey, leaves = now.evidence, now.evidence.survey, now.leaves_of[group].tolist()
    partners = [
        other
        for pair in evidence.gear_pairs
        for gear, other in ((pair.a, pair.b), (pair.b, pair.a))
        if now.welds.group_of(gear.leaf) == group
    ]
    holds = _holds_on(now, pivot, group, {one for gear in partners for one in now.carriers_of(gear)})
    turned = [leaf for leaf in leaves if leaf in survey.turned and are_in_line(pivot.axis, survey.turned[leaf].axis)]
    turned += [
        leaf for bearing in evidence.bearings for leaf in bearing.between if leaf in leaves and leaf not in turned
    ]
    is_round = survey.volumes_mm3[turned].sum() >= _ALL_BUT * now.volume_mm3(group)
    is_race = any(one.how == How.ROLLING for one in pivot.members[group])
    is_unseen = is_round and not partners and evidence.wheels.isdisjoint(leaves)
    if has_ball or is_unseen or (is_race and is_round):
        return Weld(now.leaves_on(pivot, next(iter(holds)), group), None) if holds else None

    # A wheel or a gear is fixed to a shaft that turns. A lever is only if the shaft runs more freely in its bearing.
    hub = now.hub_of(pivot)
    bearing_mm = min((one.clearance_mm for one in pivot.members[hub] if one.how == How.FIT), default=0.0)
    for shaft, fit in holds.items():
        is_tight = is_round or partners or fit.clearance_mm < bearing_mm - _LOOSER_MM
        if hub not in (shaft, group) and fit.how == How.FIT and is_tight:
            reason = of_meeting(evidence, fit, "That was taken for a tight fit.")
            return Weld(now.leaves_on(pivot, shaft, group), PossibleJoint("revolute", pivot.axis, reason))
    return None


def _holds_on(now: Arrangement, pivot: Pivot, group: int, barred: set[int]) -> dict[int, Meeting]:
    """Return the groups that it could be welded to, the one that grips it hardest first, each with its best meeting."""
    grips = defaultdict(list)
    for meeting in pivot.members[group]:
        (other,) = set(now.welds.groups_of(meeting.leaves)) - {group}
        if meeting.grip and other not in barred and now.welds.may_weld((group, other)):
            grips[other].append(meeting)
    ranked = sorted(grips, key=lambda other: -sum(one.grip for one in grips[other]))
    return {other: max(grips[other], key=lambda one: one.grip) for other in ranked}
