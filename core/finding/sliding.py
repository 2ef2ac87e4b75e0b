"""One part can slide on another by a rod with room to run in its bore, or by flats along a guide."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..kinematics.joints import JointAxis
from ..model.geometry import Floats, apply, unit
from .facings import Facing, ways_stopped
from .lines import AxialExtent
from .meetings import How, Meeting
from .survey import Survey

# These are in diameters of the rod.
_LEAST_BEARING, _LEAST_PLAY, _LEAST_RUN, _LONG_RUN, _RAIL, _PLUNGER = 1.4, 0.3, 1.5, 4.0, 10.0, 5.5
_LONGER_GUIDE = 1.5
_NARROWEST_MM = 3.0  # less is a connector's pin


class Run(IntEnum):
    SOME = 1  # it could slide one way, as a shaft can be drawn out of its bearing
    FREE = 2
    RAIL = 3


class FlatGuide(NamedTuple):
    axis: JointAxis
    travel_mm: float
    is_at_end: bool


def find_runs(survey: Survey, meetings: Sequence[Meeting], facings: Sequence[Facing]) -> dict[Meeting, Run]:
    """Return the fits that have room to slide."""
    partners: dict[int, list[int]] = defaultdict(list)
    fits = [(one, one.rounds) for one in meetings if one.how == How.FIT and one.rounds]
    for _, (pin, hole) in fits:
        partners[pin].append(hole)
        partners[hole].append(pin)
    flats = defaultdict(list)
    for facing in facings:
        flats[frozenset(facing.leaves)].append(facing)
    runs = {one: _run_of(survey, one, *rounds, partners, flats[frozenset(one.leaves)]) for one, rounds in fits}
    return {one: run for one, run in runs.items() if run}


def _run_of(
    survey: Survey, fit: Meeting, pin: int, hole: int, partners: dict[int, list[int]], flats: list[Facing]
) -> Run | None:
    rounds, diameter = survey.rounds, 2 * fit.radius_mm
    if (
        fit.clearance_mm < -0.05
        or abs(rounds["length"][pin] - fit.length_mm) + abs(rounds["length"][hole] - fit.length_mm)
        < diameter * _LEAST_PLAY
    ):
        return None
    if rounds["is_thread"][pin] or rounds["is_thread"][hole]:
        return None

    def stretch(one: int) -> AxialExtent:
        middle, half = (rounds["middle"][one] - fit.axis.origin) @ fit.axis.direction, rounds["length"][one] / 2
        return AxialExtent((middle - half) / diameter, (middle + half) / diameter)

    def room(short: int, long: int) -> tuple[AxialExtent, float, float]:
        """Return what the one's part covers of the other, and how much of that is bare before and behind it."""
        leaves, meshes = survey.leaf_of_round, survey.assembly.mesh_of
        whole, own = stretch(long), stretch(short)
        others = []
        for one in sorted(partners[long], key=lambda one: abs(sum(stretch(one)))):
            low, high = at = stretch(one)
            is_next = max(low - own.high, own.low - high) < 1
            if leaves[one] == leaves[short] or (
                is_next and leaves[one] in survey.turned and meshes[leaves[one]] == meshes[leaves[short]]
            ):
                own = AxialExtent(min(own.low, low), max(own.high, high))
            else:
                others.append(at)
        behind = own.low - max([whole.low, *(one.high for one in others if one.low < own.low)])
        return own, behind, min([whole.high, *(one.low for one in others if one.high > own.high)]) - own.high

    rod, (sleeve, *bare), (_, *empty) = stretch(pin), room(hole, pin), room(pin, hole)
    bearing, turned = min(rod.high, sleeve.high) - max(rod.low, sleeve.low), survey.turned.get(fit.leaves[0])
    is_through = min(sleeve.low - rod.low, rod.high - sleeve.high) > _LEAST_PLAY
    is_screw = turned and turned.radius_mm > 1.3 * fit.radius_mm and fit.radius_mm <= 5
    if bearing >= _LEAST_BEARING and not is_screw:
        if is_through and turned and rod.length >= _RAIL and max(bare) >= _LONG_RUN:
            return Run.RAIL
        is_telescope = max(min(bare[0], empty[1]), min(bare[1], empty[0])) >= _LEAST_RUN
        is_midway = any(min(one) >= _LEAST_PLAY and sum(one) >= _LEAST_RUN for one in (bare, empty))
        if (is_telescope or is_midway) and not ways_stopped(flats, fit.axis.direction):
            return Run.FREE
        has_stroke = max(empty) >= _LEAST_PLAY or max(bare) >= _LEAST_RUN
        if bearing >= _PLUNGER and has_stroke and not turned and ways_stopped(flats, fit.axis.direction) < 2:
            return Run.FREE
    return Run.SOME if max(*bare, *empty) >= _LEAST_PLAY else None


def directions_held(facings: Sequence[Facing]) -> tuple[int, bool]:
    """Return in how many directions the flats face, and whether they grip from opposite sides."""
    normals = np.unique(np.round([one.normal for one in facings], 2), axis=0)
    rank = int((np.linalg.svd(normals, compute_uv=False) > 0.2).sum())
    return rank, bool((normals @ normals.T).min() < -0.45)


def flat_guide(survey: Survey, facings: list[Facing]) -> FlatGuide | None:
    """Return the guide that the flats make, if those of one side run well past those of the other."""
    largest = max(facings, key=lambda one: one.area_mm2)
    crossing = [one for one in facings if abs(one.normal @ largest.normal) < 0.95]
    best = None
    for other in sorted(crossing, key=lambda one: -one.area_mm2)[:4]:
        direction = unit(np.cross(largest.normal, other.normal))
        along = [one for one in facings if abs(one.normal @ direction) < 0.03]
        stops = ways_stopped(facings, direction)
        if stops == 2 or directions_held(along) != (2, True):
            continue
        short, long = sorted(
            (_shared_stretch(survey, along, side, direction) for side in (0, 1)), key=lambda one: one.length
        )
        points = np.vstack([one.points for one in along])
        width = float(np.linalg.norm(np.ptp(np.cross(points, direction), axis=0)))
        is_stout = _NARROWEST_MM < width < 5 * short.length  # a thin plate would jam
        travel = long.length - short.length
        if is_stout and long.length >= _LONGER_GUIDE * short.length and (best is None or travel > best.travel_mm):
            best = FlatGuide(JointAxis(points.mean(axis=0), direction), travel, stops > 0)
    return best


def _shared_stretch(survey: Survey, facings: list[Facing], side: int, direction: Floats) -> AxialExtent:
    """Return how far one side's flats reach in every direction that they face."""
    by_normal = defaultdict(list)
    for one in facings:
        leaf = one.leaves[side]
        points = survey.surfaces(leaf).points_of(np.array([one.faces[side]]))
        by_normal[tuple(one.normal.round(1) + 0.0)].append(apply(survey.assembly.placements[leaf], points) @ direction)
    reaches = [np.concatenate(own) for own in by_normal.values()]
    return AxialExtent(float(max(map(np.min, reaches))), float(min(map(np.max, reaches))))
