"""Two parts meet where they share an axis or a centre: a pin in a hole, holes in line, a ball in a socket."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..checks.clash.broad import overlapping
from ..kinematics.joints import JointAxis
from ..model.geometry import Bools, Floats
from .facings import Facing, stops_turn
from .lines import LOOSE_MM, are_in_line, are_parallel, mean_direction, off_line
from .survey import Survey

# How far a hole's radius may be from its pin's. A threaded hole is often drawn smaller than its screw.
_MISFIT, _LEAST_MISFIT_MM, _MOST_MISFIT_MM = 0.3, 0.3, 1.6
_HOLES_APART, _HOLES_APART_MM, _ENDS_APART = 2.5, 2.5, 3.0  # in radii
_HOLES_OF_MODEL = 0.04
_ABUTTING_MM = 0.6


class How(IntEnum):
    """The surest evidence of a shared axis comes last."""

    ENDS = 0  # round faces meet end to end
    FAR_HOLES = 1
    HORN = 2  # a servo's, where it is one solid with its case
    TEETH = 3  # a gear in mesh must turn about its axis, though no bearing is drawn
    KEY = 4  # flats of a shaft
    HOLES = 5
    ROLLING = 6
    FIT = 7
    GIVEN = 8  # the model has this hinge already


@dataclass(frozen=True, eq=False, slots=True)
class Meeting:
    how: How
    leaves: tuple[int, int]  # in a fit, the pin's and then the hole's
    axis: JointAxis
    radius_mm: float
    length_mm: float = 0.0  # how far they overlap; negative for a gap
    clearance_mm: float = 0.0
    rounds: tuple[int, int] | None = None

    @property
    def grip(self) -> float:
        """This is roughly the area over which the two hold each other, less for a loose fit."""
        if self.how == How.FIT:
            tightness = 4.0 if self.clearance_mm < -0.01 else 0.06 / (max(self.clearance_mm, 0) + 0.03)
            return tightness * 2 * np.pi * self.radius_mm * self.length_mm
        if self.how in (How.ENDS, How.FAR_HOLES, How.HOLES):
            return self.radius_mm**2 / (1 + max(-self.length_mm, 0))
        return np.inf if self.how == How.KEY else 0.0


@dataclass(frozen=True, eq=False, slots=True)
class Socket:
    leaves: tuple[int, int]  # the ball's, and then the socket's
    centre: Floats
    radius_mm: float


def find_meetings(survey: Survey, facings: list[Facing]) -> list[Meeting]:
    meetings = list(_of_rounds(survey, {frozenset(one.leaves) for one in facings}))
    return [*meetings, *_of_keys(survey, facings, meetings)]


def find_sockets(survey: Survey) -> list[Socket]:
    balls, leaves = survey.balls, survey.leaf_of_ball
    slack = LOOSE_MM + 0.05 * balls["radius"][:, None]
    pairs = overlapping(np.stack([balls["middle"] - slack, balls["middle"] + slack], axis=1))
    found = []
    for pair in pairs.tolist():
        ball, socket = sorted(pair, key=lambda one: bool(balls["is_hole"][one]))
        is_paired = balls["is_hole"][socket] and not balls["is_hole"][ball] and leaves[ball] != leaves[socket]
        if is_paired and _fits(balls["radius"][ball], balls["radius"][socket]):
            ends = int(leaves[ball]), int(leaves[socket])
            found.append(Socket(ends, balls["middle"][ball], float(balls["radius"][ball])))
    return found


def _fits(pins_mm: Floats, holes_mm: Floats) -> Bools:
    allowed = np.clip(_MISFIT * pins_mm, _LEAST_MISFIT_MM, np.maximum(_MOST_MISFIT_MM, 0.03 * pins_mm))
    return np.abs(holes_mm - pins_mm) < allowed


def _of_rounds(survey: Survey, touching: set[frozenset[int]]) -> Iterator[Meeting]:
    rounds, leaves = survey.rounds, survey.leaf_of_round
    reach = np.maximum((_HOLES_APART * rounds["radius"]).clip(max=_HOLES_OF_MODEL * survey.size_mm), _HOLES_APART_MM)
    far_reach = np.maximum(reach, _ENDS_APART * _end_radii(survey))
    halves = rounds["length"] / 2 + np.where(rounds["is_hole"], far_reach / 2, _ABUTTING_MM)
    halves = np.abs(rounds["direction"]) * halves[:, None] + LOOSE_MM + 0.03 * rounds["radius"][:, None]
    pairs = overlapping(np.stack([rounds["middle"] - halves, rounds["middle"] + halves], axis=1))
    pairs = pairs[leaves[pairs[:, 0]] != leaves[pairs[:, 1]]]
    pairs = pairs[are_parallel(rounds["direction"][pairs[:, 0]], rounds["direction"][pairs[:, 1]])]
    pairs = np.where(rounds["is_hole"][pairs[:, :1]], pairs[:, ::-1], pairs)  # a pin comes first
    one, other = rounds[pairs[:, 0]], rounds[pairs[:, 1]]

    along = ((other["middle"] - one["middle"]) * one["direction"]).sum(axis=1)
    low = np.maximum(-one["length"] / 2, along - other["length"] / 2)
    high = np.minimum(one["length"] / 2, along + other["length"] / 2)
    middles, overlaps = one["middle"] + ((low + high) / 2)[:, None] * one["direction"], high - low
    small, large = np.sort([one["radius"], other["radius"]], axis=0)
    slack = np.clip(0.03 * small, np.minimum(LOOSE_MM, 0.4 * small), None)
    is_in_line = off_line(JointAxis(other["middle"], other["direction"]), middles) <= slack
    wraps = np.minimum(one["wrap"], other["wrap"])

    is_fit = ~one["is_hole"] & other["is_hole"] & _fits(one["radius"], other["radius"])
    is_fit &= (overlaps > 0.05 * small) & (wraps > 0.45)
    are_holes = one["is_hole"] & (large <= 2.05 * small) & (wraps > 0.6)
    are_holes &= (wraps > 0.8) | (large < _HOLES_OF_MODEL * survey.size_mm)  # or else it is the wall of a housing
    tests = [
        is_fit,
        are_holes & (-overlaps <= reach[pairs].min(axis=1)),
        are_holes & (-overlaps <= far_reach[pairs].min(axis=1)),
        (np.abs(overlaps) < _ABUTTING_MM) & (wraps > 0.7),
    ]
    hows = np.where(is_in_line, np.select(tests, [How.FIT, How.HOLES, How.FAR_HOLES, How.ENDS], -1), -1)
    for index in np.flatnonzero(hows >= 0).tolist():
        first, second = pairs[index].tolist()
        how, ends = How(hows[index]), (int(leaves[first]), int(leaves[second]))
        if how != How.ENDS or frozenset(ends) in touching:
            axis = JointAxis(middles[index], mean_direction(rounds["direction"][[first, second]]))
            radius, clearance = rounds["radius"][first], rounds["radius"][second] - rounds["radius"][first]
            radius = radius if how == How.FIT else small[index]
            yield Meeting(how, ends, axis, float(radius), float(overlaps[index]), float(clearance), (first, second))


def _end_radii(survey: Survey) -> Floats:
    """Return, for each hole in the rounded end of a link, the radius of that end."""
    rounds = survey.rounds
    keys = survey.line_of_round
    is_end = ~rounds["is_hole"] & (rounds["wrap"] < 0.85)
    largest = np.zeros(len(rounds))
    np.maximum.at(largest, keys[is_end], rounds["radius"][is_end])
    return np.minimum(largest[keys], 4 * rounds["radius"])


def _of_keys(survey: Survey, facings: list[Facing], meetings: list[Meeting]) -> Iterator[Meeting]:
    """Yield the round parts that cannot turn in another: a shaft with a flat, a hexagonal one, or a nut in a pocket."""
    held, met = defaultdict(list), defaultdict(list)
    for facing in facings:
        for one in (facing, facing.reversed()):
            turned = survey.turned.get(one.leaves[0])
            if turned and abs(one.normal @ turned.axis.direction) < 0.05:
                held[one.leaves].append(one)
    for meeting in meetings:
        met[frozenset(meeting.leaves)].append(meeting)
    for (shaft, hub), own in held.items():
        turned, normals, others = (
            survey.turned[shaft],
            np.array([one.normal for one in own]),
            met[frozenset((shaft, hub))],
        )
        is_gripped = (normals @ normals.T).min() < -0.4 or any(one.how == How.FIT for one in others)
        # The cheeks of a fork are no key, though they are flats on a round part.
        if is_gripped and stops_turn(own, turned.axis) and all(are_in_line(one.axis, turned.axis) for one in others):
            heights = (np.vstack([one.points for one in own]) - turned.axis.origin) @ turned.axis.direction
            axis = JointAxis(turned.axis.origin + heights.mean() * turned.axis.direction, turned.axis.direction)
            yield Meeting(How.KEY, (shaft, hub), axis, turned.radius_mm, float(np.ptp(heights)))
