"""This module judges how one group of parts can move against another, from all that lies between the two."""

from typing import NamedTuple

import numpy as np

from ...base.lengths import joined
from ...sidecar.mech.fields import Line
from ..kinematics.joints import JointAxis
from ..rigging.axes import plain, upward
from .evidence import Evidence
from .facings import Facing, stops_turn, ways_stopped
from .lines import LOOSE_MM, are_in_line, are_on_line, are_parallel, off_line
from .meetings import How, Meeting
from .pairs import Pair, sureness
from .sliding import Run, directions_held, flat_guide
from .welds import PossibleJoint, Weld
from .wording import length, of_meeting


class Guess(NamedTuple):
    """A guess is a joint that the search has found."""

    kind: str  # a key of `JOINT_KINDS`
    leaves: tuple[int, int]  # where it bears on each side
    axis: JointAxis  # a ball's has no direction
    confidence: float
    evidence: str
    may_slide: bool = False  # of a hinge
    may_turn: bool = False  # of a slider

    @property
    def line(self) -> Line:
        """Axes are fitted to single-precision points, so their last digits are noise."""
        origin, direction = self.axis
        direction = upward(direction) if self.kind == "revolute" else direction
        return Line(plain(origin, 4), plain(direction, 6) if direction.any() else None)

    def reversed(self) -> "Guess":
        return self._replace(leaves=self.leaves[::-1])


def judge(evidence: Evidence, groups: tuple[int, int], pair: Pair, leaves: tuple[int, int]) -> Weld | Guess | None:
    """Return None for a plain hinge, which is a matter for its whole pivot, and for mere touch.

    `leaves` has one leaf of each group, for when nothing says where the two meet.
    """
    facings = [one for one in pair.facings if evidence.hardware.isdisjoint(one.leaves)]
    steps = sorted((pivot.weakest_step(*groups) for pivot in pair.pivots), key=sureness, reverse=True)
    if pair.guides:
        return _of_guides(evidence, pair, steps, facings)
    if pair.sockets:
        return _of_sockets(evidence, pair, steps)
    if len(steps) > 1:
        is_close = len(steps) == 2 and steps[0].how == How.FIT and steps[1].how < How.FIT
        reason = of_meeting(evidence, steps[0], "But they also line up on a second axis.")
        return Weld(leaves, PossibleJoint("revolute", steps[0].axis, reason) if is_close else None)
    if steps:
        return _of_pivot(evidence, pair.pivots[0].between(*groups), steps[0], facings, leaves)
    return _of_flats(evidence, facings) if facings else None


def _of_pivot(
    evidence: Evidence, direct: list[Meeting], step: Meeting, facings: list[Facing], leaves: tuple[int, int]
) -> Weld | None:
    if any(one.how == How.KEY for one in direct):
        return Weld(leaves, None)
    is_threaded = evidence.survey.rounds["is_thread"]
    if any(
        one.how == How.FIT and one.rounds and is_threaded[list(one.rounds)].any()
        for one in direct
        if evidence.hardware.isdisjoint(one.leaves)
    ):
        return Weld(
            leaves, PossibleJoint("revolute", step.axis, of_meeting(evidence, step, "But they are screwed together."))
        )
    if not stops_turn(facings, step.axis) or is_turn_meant(evidence, direct, facings):
        return None
    if directions_held([one for one in facings if abs(one.normal @ step.axis.direction) < 0.99])[1]:
        return Weld(leaves, None)  # it sits in a pocket
    reason = of_meeting(evidence, step, "But flat faces would stop them turning.")
    return Weld(leaves, PossibleJoint("revolute", step.axis, reason))


def is_turn_meant(evidence: Evidence, direct: list[Meeting], facings: list[Facing]) -> bool:
    """Designers draw a journal on a part so that it turns, even if they leave a flat beside it that would rub."""
    journals = [one for one in direct if one.how == How.FIT and evidence.hardware.isdisjoint(one.leaves)]
    if not journals:
        return False
    axis, radius = journals[0].axis, journals[0].radius_mm
    beside = [one for one in facings if abs(one.normal @ axis.direction) < 0.99]
    is_clear = all(abs((one.points[0] - axis.origin) @ one.normal) > 1.2 * radius for one in beside)
    return is_clear and (not beside or directions_held(beside) == (1, False))


def _of_guides(evidence: Evidence, pair: Pair, steps: list[Meeting], facings: list[Facing]) -> Weld | Guess | None:
    guide = max(pair.guides, key=lambda one: one.length_mm)
    axis, (rod, sleeve) = guide.axis, map(evidence.survey.name_of, guide.leaves)
    rails = [one for one in pair.guides if not are_in_line(axis, one.axis)]
    is_askew = not all(are_parallel(axis.direction, one.axis.direction) for one in (*rails, *steps))
    on_rails = bool(rails) and sum(evidence.runs[one] == Run.RAIL for one in pair.guides) > 1
    if is_askew or pair.sockets or ways_stopped(facings, axis.direction) == 2 or (steps and not on_rails):
        return Weld(guide.leaves, None)
    if rails:
        return Guess("slider", guide.leaves, axis, 0.9, f"{sleeve} runs on parallel rods, with room to slide.")
    said = joined([f"{rod} runs in a bore", length(guide.length_mm), f"long in {sleeve}, with room to slide"])
    if stops_turn(facings, axis):
        return Guess("slider", guide.leaves, axis, 0.9, joined([said, "and flats keep it from turning."], ", "))
    return Guess("slider", guide.leaves, axis, 0.6, joined([said, "It could turn as well."], ". "), may_turn=True)


def _of_sockets(evidence: Evidence, pair: Pair, steps: list[Meeting]) -> Weld | Guess | None:
    socket = pair.sockets[0]
    ball, cup = map(evidence.survey.name_of, socket.leaves)
    centres = np.array([one.centre for one in pair.sockets])
    furthest = centres[np.linalg.norm(centres - socket.centre, axis=1).argmax()] - socket.centre
    pins = [one for one in steps if one.how == How.FIT]
    if len(pins) > 1 or not all(are_on_line(one.axis, centres).all() for one in pins):
        return Weld(socket.leaves, None)
    if pins:
        return None
    if (span := np.linalg.norm(furthest)) < LOOSE_MM:
        said = joined(["A ball of", length(2 * socket.radius_mm), f"on {ball} sits in a socket in {cup}."])
        return Guess("spherical", socket.leaves, JointAxis(socket.centre, np.zeros(3)), 0.9, said)
    axis = JointAxis(socket.centre, furthest / span)
    if off_line(axis, centres).max() > LOOSE_MM:
        return Weld(socket.leaves, None)
    return Guess("revolute", socket.leaves, axis, 0.7, f"Two balls on {ball} sit in sockets in {cup}.")


def _of_flats(evidence: Evidence, facings: list[Facing]) -> Weld | Guess | None:
    rank, is_gripped = directions_held(facings)
    if rank < 2 or not is_gripped:
        return None
    leaves, guide = max(facings, key=lambda one: one.area_mm2).leaves, flat_guide(evidence.survey, facings)
    if not guide:
        return Weld(leaves, None)
    one, other = map(evidence.survey.name_of, leaves)
    said = joined([f"Flat faces guide {one} along {other}, with", length(guide.travel_mm), "to spare."])
    if guide.is_at_end:
        return Weld(leaves, PossibleJoint("slider", guide.axis, joined([said, "But it rests against one end."])))
    return Guess("slider", leaves, guide.axis, 0.7, said)
