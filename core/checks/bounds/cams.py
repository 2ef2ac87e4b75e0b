"""The follower of a cam is bounded by the curvature of its law."""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self

import numpy as np

from ....base.wording import quote
from ....sidecar.mech import laws
from ...clips.curves import Hulls, Pieces
from ...kinematics.laws import TURN_DEG, LiftCurve, periodic_spline
from ...kinematics.relations import CamRelation
from ...model.geometry import Floats
from .transforms import Unprovable

_MOST_JOINS = 200_000  # a proof has to look at each
_BESIDE_DEG = 1e-6

# The largest second derivative of a unit rise over a unit span.
_PEAKS = {
    laws.HarmonicRise: math.pi**2 / 2,
    laws.Cycloidal: math.tau,
    laws.ModifiedTrapezoid: 8 * math.pi / (2 + math.pi),
}


@dataclass(frozen=True, eq=False)
class CamPath:
    """A follower's value against time is `gain` × lift + `offset`. Between its keys the slope is continuous."""

    curve: LiftCurve
    start_deg: float
    pace: float  # degrees a second
    curvature: float  # the law's largest, in mm per degree²
    keys_s: Floats
    gain: float
    offset: float
    jumps_s = np.zeros(0)

    @classmethod
    def of(cls, cam: CamRelation, law: Any, range_deg: tuple[float, float], pace: float, gain: float) -> Self:
        try:
            curvature = _curvature_of(cam, law)
            keys_s = (_joins(law, *sorted(range_deg)) - range_deg[0]) / pace if pace else np.zeros(0)
        except Unprovable as obstacle:
            raise Unprovable(f"The cam {quote(cam.name)} {obstacle.message}.") from None
        return cls(cam.curve, range_deg[0], pace, curvature, np.sort(keys_s), gain, -gain * cam.datum)

    def hulls(self, pieces: Pieces) -> Hulls:
        """Only sizes are known, so each hull is the one point that is furthest out."""
        middles_deg = self.start_deg + self.pace * (pieces.starts_s + pieces.ends_s) / 2
        half_deg = abs(self.pace) * (pieces.ends_s - pieces.starts_s) / 2
        # With |s″| ≤ κ, within Δ of the middle |s′| ≤ |s′(middle)| + κΔ, and s moves by at most Δ times that.
        lifts, slopes, _ = np.transpose([self.curve(angle_deg) for angle_deg in middles_deg.tolist()])
        steepest = abs(self.gain) * (np.abs(slopes) + self.curvature * half_deg)
        size = np.abs(self.gain * lifts + self.offset) + steepest * half_deg
        bend = np.full(len(size), abs(self.gain) * self.curvature)
        return Hulls(*(one[:, None, None] for one in (size, steepest * abs(self.pace), bend * self.pace**2)))


def smooth_curvature(cam: CamRelation, law: Any) -> float:
    """Return the law's largest curvature, for a cam that is driven unevenly. Its slope must not jump."""
    try:
        curvature = _curvature_of(cam, law)
        for angle_deg in _joins(law, 0, TURN_DEG).tolist():
            before, after = (cam.curve(angle_deg + side * _BESIDE_DEG).slope for side in (-1, 1))
            if abs(after - before) > 2 * _BESIDE_DEG * curvature + 1e-12:
                raise Unprovable("has a corner in its law, and is not driven at a steady speed")
    except Unprovable as obstacle:
        raise Unprovable(f"The cam {quote(cam.name)} {obstacle.message}.") from None
    return curvature


def _curvature_of(cam: CamRelation, law: Any) -> float:
    return _spline_curvature(cam.curve, law.samples) if isinstance(law, laws.Profile) else _curvature(law)


def _curvature(law: Any) -> float:
    match law:
        case laws.Dwell() | laws.Linear():
            return 0.0
        case laws.Harmonic():
            return abs(law.amplitude) / 2 * math.radians(law.lobes) ** 2
        case laws.Rise():
            return _PEAKS[type(law)] * abs(law.rise) / (law.span or TURN_DEG) ** 2
        case laws.Table():
            return _spline_curvature(periodic_spline(law.lifts), len(law.lifts))
        case laws.Segments():
            squeeze = sum(_spans(law)) / TURN_DEG
            return squeeze**2 * max(map(_curvature, law.segments))
    raise Unprovable("has an opaque law")


def _spans(law: Any) -> list[float]:
    return [segment.span for segment in law.segments]


def _spline_curvature(curve: LiftCurve, knots: int) -> float:
    """A cubic spline's curvature is linear between its knots."""
    return max(abs(curve(TURN_DEG * index / knots).curvature) for index in range(knots))


def _joins(law: Any, low_deg: float, high_deg: float) -> Floats:
    """Return the angles in a range at which one segment meets the next, and so the slope may jump."""
    if not isinstance(law, laws.Segments):
        return np.zeros(0)
    spans = _spans(law)
    *starts, total = accumulate(spans, initial=0.0)
    inner = (start + _joins(one, 0, span) for one, start, span in zip(law.segments, starts, spans, strict=True))
    in_a_turn = np.concatenate([starts, *inner]) * TURN_DEG / total
    first, last = low_deg // TURN_DEG, high_deg // TURN_DEG
    if (last - first + 1) * len(in_a_turn) > _MOST_JOINS:
        raise Unprovable("passes too many segments")
    angles_deg = (TURN_DEG * np.arange(first, last + 1)[:, None] + in_a_turn).ravel()
    return angles_deg[(angles_deg >= low_deg) & (angles_deg <= high_deg)]
