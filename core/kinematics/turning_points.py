"""A cam's lift only rises or only falls between its turning points, so a solver that stops at each misses no lobe."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...sidecar.mech import laws
from .laws import TURN_DEG, LiftCurve, periodic_spline

_OPAQUE_STEP_DEG = 0.5  # nothing is known of a Python function, so it is sampled
_CLOSEST_DEG = 0.01
_SAME_DEG = 1e-7
_RIPPLE_MM = 1e-9


class TurningPoints(NamedTuple):
    angles_deg: Sequence[float] = ()  # in order, within one period from 0
    period_deg: float = TURN_DEG

    def distance_deg(self, angle_deg: float, is_forward: bool) -> float:
        """Return how far off the next one is, other than one at this very angle."""
        angles, same = self.angles_deg, _SAME_DEG + 1e-14 * abs(angle_deg)
        if not angles:
            return math.inf
        rest = (angle_deg + (same if is_forward else -same)) % self.period_deg
        periods, index = divmod(
            bisect_right(angles, rest) if is_forward else bisect_left(angles, rest) - 1, len(angles)
        )
        return abs(periods * self.period_deg + angles[index] - rest) + same


def turning_points_of(law: laws.Law) -> TurningPoints:
    match law:
        case laws.Harmonic() if law.lobes:
            return TurningPoints([0.0], max(TURN_DEG / 2 / abs(law.lobes), _CLOSEST_DEG))
        case laws.Table():
            return of_spline(periodic_spline(law.lifts), len(law.lifts))
        case laws.Segments():
            return _end_to_end(law.segments)
        case laws.Opaque():
            return TurningPoints([0.0], _OPAQUE_STEP_DEG)
    return TurningPoints()


def of_spline(curve: LiftCurve, count: int) -> TurningPoints:
    """On each of the spline's pieces the slope is a parabola, whose roots these are."""
    step = TURN_DEG / count
    _, c, b = np.transpose([curve(index * step) for index in range(count)])
    a = (np.roll(b, -1) - b) / (2 * step)
    with np.errstate(divide="ignore", invalid="ignore"):
        q = -(b + np.copysign(np.sqrt(b**2 - 4 * a * c), b)) / 2
        roots = np.array([q / a, c / q])
    angles = (roots + step * np.arange(count))[(roots > -_SAME_DEG) & (roots < step + _SAME_DEG)]
    kept, height = [], math.inf
    for angle in np.sort(angles % TURN_DEG).tolist():
        if abs((lift := curve(angle).lift) - height) > _RIPPLE_MM:  # a dwell ripples in its last digits
            kept.append(angle)
            height = lift
    return TurningPoints(kept)


def _end_to_end(segments: Sequence[laws.Law]) -> TurningPoints:
    spans = [getattr(one, "span", None) or TURN_DEG for one in segments]
    start, pace, angles = 0.0, TURN_DEG / sum(spans), []
    for segment, span in zip(segments, spans, strict=True):
        own, at = turning_points_of(segment), 0.0
        while at < span:
            angles.append((start + at) * pace)
            at += max(own.distance_deg(at, True), min(_CLOSEST_DEG, span * pace / 1000) / pace)
        start += span
    return TurningPoints(angles)
