"""No pin and hole shows the motion of some bought parts: ball bearings, and servos that are drawn as one solid."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..checks.clash.broad import overlapping
from ..kinematics.joints import JointAxis
from ..model.geometry import Floats, apply
from .lines import about, are_in_line, are_parallel, off_line
from .survey import Survey

_FEWEST_BALLS = 5
_REACH = 1.2  # of a ball's radius, from its centre to a race


class Bearing(NamedTuple):
    axis: JointAxis
    inner: int
    outer: int
    between: tuple[int, ...]  # the balls or rollers, and their cage


def find_bearings(survey: Survey) -> list[Bearing]:
    """Look for a ring of equal balls or rollers, with a round part just inside it and another just outside."""
    rollers = dict(_rollers(survey))
    if len(rollers) < _FEWEST_BALLS:
        return []
    within = defaultdict(list)
    for pair in survey.leaves[overlapping(survey.assembly.boxes[survey.leaves])].tolist():
        for ring, roller in (pair, pair[::-1]):
            if roller in rollers and ring in survey.turned and ring not in rollers:
                within[ring].append(roller)
    found, spans = [], {}
    for ring, own in within.items():
        if len(own) >= _FEWEST_BALLS:
            mesh = survey.surfaces(ring).mesh
            radii = off_line(survey.turned[ring].axis, apply(survey.assembly.placements[ring], mesh.positions))
            spans[ring] = radii.min(), radii.max()
    for outer, (bore, _) in spans.items():
        axis, centres = survey.turned[outer].axis, np.array([rollers[one][0] for one in within[outer]])
        pitches, sizes = off_line(axis, centres), np.array([rollers[one][1] for one in within[outer]])
        is_rolling = (pitches < bore) & (bore < pitches + _REACH * sizes)
        if is_rolling.sum() < _FEWEST_BALLS or np.ptp(pitches[is_rolling]) > 0.1 * sizes[is_rolling].min():
            continue
        pitch, size, balls = pitches[is_rolling][0], sizes[is_rolling][0], np.array(within[outer])[is_rolling].tolist()
        rings = [one for one in spans if set(within[one]) & set(balls) and are_in_line(axis, survey.turned[one].axis)]
        if inner := [one for one in rings if pitch - _REACH * size < spans[one][1] < pitch]:
            cage = [one for one in rings if pitch - _REACH * size < spans[one][0] < pitch < spans[one][1] < bore + size]
            race = max(inner, key=lambda one: survey.volumes_mm3[one])
            found.append(Bearing(axis, race, outer, (*balls, *cage)))
    return found


def _rollers(survey: Survey) -> Iterator[tuple[int, tuple[Floats, float]]]:
    """Yield each leaf that is a plain ball or a short plain cylinder, with its centre and its radius."""
    for ball, leaf in zip(survey.balls, survey.leaf_of_ball.tolist(), strict=True):
        if ball["share"] > 0.9 and not ball["is_hole"]:
            yield leaf, (ball["middle"], float(ball["radius"]))
    for leaf, turned in survey.turned.items():
        solid_mm3 = np.pi * turned.radius_mm**2 * turned.length_mm
        if survey.volumes_mm3[leaf] > 0.93 * solid_mm3 and turned.radius_mm < turned.length_mm < 12 * turned.radius_mm:
            yield leaf, (turned.axis.origin, turned.radius_mm)


def find_horns(survey: Survey) -> dict[int, JointAxis]:
    """Return the axis of a servo's horn, for each bolt hole in it.

    The horn is a thin disc with a bolt circle, towards one end of a stout case. A flange is in the middle of its part.
    """
    rounds, found = survey.rounds, {}
    is_disc = ~rounds["is_hole"] & (rounds["wrap"] > 0.85) & (rounds["length"] < 0.6 * rounds["radius"])
    for disc in np.flatnonzero(is_disc).tolist():
        leaf, axis, radius = int(survey.leaf_of_round[disc]), survey.axis_of(disc), rounds["radius"][disc]
        own = survey.rounds_of(leaf)
        own = own[rounds["is_hole"][own] & are_parallel(axis.direction, rounds["direction"][own])]
        across, heights = about(axis, rounds["middle"][own])
        is_bolt = (np.abs(across) > 0.4 * radius) & (np.abs(across) + rounds["radius"][own] < radius)
        is_bolt &= np.abs(heights) < (rounds["length"][own] + rounds["length"][disc]) / 2 + 0.01
        if leaf in survey.turned or is_bolt.sum() < 3 or abs(across[is_bolt].mean()) > 0.05 * radius:
            continue
        case, depths = about(axis, apply(survey.assembly.placements[leaf], survey.surfaces(leaf).mesh.positions))
        reach = np.abs(case).max() / radius
        centre = apply(survey.assembly.placements[leaf], survey.surfaces(leaf).mesh.box.mean(axis=0))
        if 2 < reach < 6 and 2 < np.ptp(depths) / radius < 7 and off_line(axis, centre) > 0.5 * radius:
            found |= dict.fromkeys(own[is_bolt].tolist(), axis)
    return found
