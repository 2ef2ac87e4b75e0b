"""A mate that follows a curve is guided along the path of its point, which may run beside the curve."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from ...base.wording import figure
from ...sidecar.mech.kinds import JointKind
from ..kinematics.guides import Carriage, Guide
from ..kinematics.joints import JointAxis
from ..kinematics.paths import Path, PathPoint
from ..kinematics.rotations import cross
from ..model.geometry import Floats, apply, unit
from .curves import GuideCurve, bad_curve

_ROUNDED_RAD = 0.003  # a direction to three decimals is no further off
_TIGHT = 0.1  # a hollow that leaves the pin less than this share of its radius is the end of a slot
_FILLET = 1e-4  # of the curve's size: how far before a corner the path begins to turn
_SMOOTH = 1e-9
_SHARPEST_RAD = math.radians(170)
_NEWTON_ROUNDS = 8


def guide_of(kind: JointKind, curve: GuideCurve, pin: JointAxis, is_on_child: bool, is_reversed: bool) -> Guide:
    """A carriage is fixed to the curve's nearest point. Anything else keeps its distance from the curve."""
    carries = "carry" in kind.motions.values()
    normal, is_flat = _plane_of(curve, pin.direction, must_be_across=kind.needs_direction)
    point = pin.origin
    if is_flat:
        flattening = _flattening(normal, curve.stretches[0].points[0])
        curve, point = curve.moved(flattening), apply(flattening, point)
    paths = [stretch.path for stretch in curve.stretches]
    ahead_mm, aside = _seen_from(Path.end_to_end(paths, curve.is_closed), point)[1:]
    aside_mm = float(np.linalg.norm(aside))
    if abs(ahead_mm) > aside_mm + curve.slack_mm:
        message = f"Its point lies {figure(abs(ahead_mm))} mm beyond the end of its curve."
        raise bad_curve(message, "Add the edge that runs past the point.")
    runs: list[Path | None] = list(paths)
    offset_mm = 0.0
    if is_flat and not carries and aside_mm > _SMOOTH * curve.size_mm:
        whole = Path.end_to_end(paths)
        offset_mm = math.copysign(aside_mm, aside @ cross(normal, whole.at(whole.nearest(point)).tangent))
        runs = [run for path in paths for run in _parallels(path, normal, offset_mm)]
    elif not carries and aside_mm > curve.slack_mm:
        message = f"Its curve is not flat, so its point must lie on it, and is {figure(aside_mm)} mm away."
        raise bad_curve(message, 'Give the line that the point itself follows, such as a "spline".')
    found = _joined(runs, curve, normal * offset_mm)
    path = min(found, key=lambda one: _miss_mm(one, point), default=None)
    start, ahead_mm, aside = _seen_from(path, point) if path else (0.0, 0.0, aside)
    # A loose pin at the end of its slot is a little off the path. One that is far off is wedged in a corner.
    is_wedged = offset_mm and np.linalg.norm(aside) > 2 * _TIGHT * aside_mm + curve.slack_mm
    if path is None or is_wedged or abs(ahead_mm) > aside_mm + curve.slack_mm:
        message = f"Its point, {figure(aside_mm)} mm from the curve, has no room to move beside it."
        raise bad_curve(message, "Pick only the edges along one side of the slot.")
    start += ahead_mm
    # The two sides of a slot's outline run opposite ways. The first gives the direction, whichever is nearer.
    first = found[0].at(found[0].nearest(point))
    is_opposed = first.tangent @ path.at(start).tangent < 0 and _miss_mm(found[0], point) <= aside_mm
    if is_opposed != is_reversed:
        path, start = path.reversed(), path.length - start
    carriage = Carriage.on(path, normal) if carries else None
    return Guide(path, start, normal if is_flat else None, carriage, is_on_child)


def _plane_of(curve: GuideCurve, direction: Floats, must_be_across: bool) -> tuple[Floats, bool]:
    """Return the direction along which the curve's slope varies least, and whether it is flat across that."""
    paths = [stretch.path for stretch in curve.stretches]
    points = np.vstack([path.at(path.stations).point for path in paths])
    rise_mm = float(np.ptp(points @ direction))
    if direction.any() and rise_mm <= curve.slack_mm + _ROUNDED_RAD * curve.size_mm:
        return direction, True
    if must_be_across:
        message = f"Its curve does not lie across the pin's axis, but rises {figure(rise_mm)} mm along it."
        raise bad_curve(message, 'Pick the pin and an edge along its slot, or use the kind "pointOnCurve".')
    normal = _least_spread(points)
    if np.ptp(points @ normal) <= curve.slack_mm:
        return normal, True
    whole = Path.end_to_end(paths)
    return _least_spread(whole.at(np.linspace(0, whole.length, 200)).tangent), False  # the axis, of a helix


def _least_spread(vectors: Floats) -> Floats:
    return np.linalg.eigh(np.cov(vectors.T))[1][:, 0]


def _flattening(normal: Floats, point: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3] += np.outer(normal, [*-normal, normal @ point])
    return matrix


def _miss_mm(path: Path, point: Floats) -> float:
    return float(np.linalg.norm(path.at(path.nearest(point)).point - point))


def _seen_from(path: Path, point: Floats) -> tuple[float, float, Floats]:
    """Return where the path is nearest to the point, how far that is past an end, and the rest of the way."""
    distance = path.nearest(point)
    foot, tangent, _ = path.at(distance)
    is_at_end = not (path.is_closed or 0 < distance < path.length)
    ahead = float((point - foot) @ tangent) * is_at_end
    return distance, ahead, point - foot - ahead * tangent


def _parallels(path: Path, normal: Floats, offset_mm: float) -> Iterator[Path | None]:
    """Yield the stretches of the path at this distance to its left, with None for each hollow that is too tight."""
    points, tangents, bends = path.arcs
    stretching = 1 - offset_mm * (bends @ normal)
    for fits, indices in groupby(range(len(points)), key=lambda index: stretching[index] > _TIGHT):
        own = list(indices)
        beside = points[own] + offset_mm * cross(normal, tangents[own])
        factors = stretching[own]
        yield (
            Path(PathPoint(beside, tangents[own], bends[own] / factors[:, None]), path.lengths[own] * factors)
            if fits
            else None
        )


def _joined(runs: list[Path | None], curve: GuideCurve, offset: Floats) -> list[Path]:
    """Return the smooth paths that these make, in the order of their first edges.

    Parallels cross at an inside corner, and part at an outside one.
    `offset` is the plane's normal, times the distance to the left at which they run.
    """
    count, offset_mm = len(runs), float(np.linalg.norm(offset))
    spans = np.array([(0, run.length if run else 0) for run in runs], float)
    joins = {}  # by the run before each
    for index in range(count if curve.is_closed else count - 1):
        following = (index + 1) % count
        if (one := runs[index]) and (other := runs[following]) and (ends := _meeting(one, other, offset)):
            (spans[index, 1], spans[following, 0]), joins[index] = ends, following
    lengths = spans[:, 1] - spans[:, 0]
    # The end wall of a square slot has next to nothing left, and so it stops the pin.
    kept = {
        index: run
        for index, run in enumerate(runs)
        if run and lengths[index] > max(min(2 * _TIGHT * offset_mm, run.length / 2), 0)
    }
    joins = {index: following for index, following in joins.items() if index in kept and following in kept}
    bridges = {}
    for index, following in joins.items():
        end, start = kept[index].at(spans[index, 1]), kept[following].at(spans[following, 0])
        kink, gap_mm = np.linalg.norm(start.tangent - end.tangent), np.linalg.norm(start.point - end.point)
        if kink > _SMOOTH or gap_mm > _SMOOTH * curve.size_mm:
            # A gap that no corner explains is one in the edges, and is crossed gently.
            slip_mm = max(gap_mm - kink * offset_mm, 0)
            cut_mm = min(max(_FILLET * curve.size_mm, 20 * slip_mm), lengths[index] / 3, lengths[following] / 3)
            spans[index, 1] -= cut_mm
            spans[following, 0] += cut_mm
            end, start = kept[index].at(spans[index, 1]), kept[following].at(spans[following, 0])
            bridges[index] = Path.through(np.array([end.point, start.point]), np.array([end.tangent, start.tangent]))
    firsts, paths = [index for index in kept if index not in joins.values()], {}
    for first in firsts or list(kept)[:1]:
        pieces, index, lowest = [], first, first
        while index is not None and not (pieces and index == first):
            pieces += filter(None, (kept[index].between(*spans[index]), bridges.get(index)))
            lowest, index = min(lowest, index), joins.get(index)
        paths[lowest] = Path.end_to_end(pieces, is_closed=not firsts)
    return [paths[lowest] for lowest in sorted(paths)]


def _meeting(one: Path, other: Path, offset: Floats) -> tuple[float, float] | None:
    """Return where one path should end and the next begin, or None if the way from one to the other is barred."""
    before, after = one.at(one.length).tangent, other.at(0).tangent
    across = cross(before, after)
    angle, inward = math.atan2(np.linalg.norm(across), before @ after), float(unit(across) @ offset)
    if angle > _SHARPEST_RAD and inward >= 0:
        return None
    if inward <= 0:
        return one.length, 0.0
    cut = inward * math.tan(angle / 2)
    guess = ends = np.array([one.length - cut, cut])
    for _ in range(_NEWTON_ROUNDS):  # the guess is exact for two lines
        end, start = one.at(ends[0]), other.at(ends[1])
        ends = ends + np.linalg.lstsq(np.column_stack([end.tangent, -start.tangent]), start.point - end.point)[0]
    first, second = (ends if np.abs(ends - guess).max() < cut else guess).tolist()
    return first, second
