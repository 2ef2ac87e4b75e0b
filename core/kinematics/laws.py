"""A cam law is a function of the cam's angle in degrees."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...base.issues import UserError
from ...base.wording import quote
from ...sidecar.mech import laws

TURN_DEG = 360.0

_DIFFERENCE_STEP_DEG = 0.05


class Lift(NamedTuple):
    lift: float  # mm
    slope: float  # mm per degree
    curvature: float  # mm per degree²


LiftCurve = Callable[[float], Lift]
# By id. Each takes degrees, and returns the lift alone or with its slope and curvature.
LawFunctions = Mapping[str, Callable[[float], Any]]


def curve_of(law: laws.Law, functions: LawFunctions) -> LiftCurve:
    match law:
        case laws.Dwell():
            return lambda _: Lift(law.lift, 0.0, 0.0)
        case laws.Linear():
            return lambda angle_deg: Lift(law.rate * angle_deg, law.rate, 0.0)
        case laws.Harmonic():
            return partial(_harmonic, law.amplitude, math.radians(law.lobes))
        case laws.Rise():
            return partial(_rise, _RISES[type(law)], law.rise, law.span or TURN_DEG)
        case laws.Segments():
            return _end_to_end(law.segments, functions)
        case laws.Table():
            return periodic_spline(law.lifts)
        case laws.Opaque() if law.id in functions:
            return partial(_supplied, law.id, functions[law.id])
        case laws.Opaque():
            remedy = f"Open the model from Python with laws={{{quote(law.id)}: function}}."
            raise UserError("opaque_law", f"Its law is the Python function {quote(law.id)}, which is missing.", remedy)
    raise UserError("bad_profile", "A profile has no lift without its cam and follower.", "Use it in a coupling.")


def periodic_spline(lifts: ArrayLike) -> LiftCurve:
    """Return the cubic with a continuous curvature through lifts that are spread evenly over a turn."""
    heights = np.asarray(lifts, float)
    count, step_deg = len(heights), TURN_DEG / len(heights)
    cosines = np.cos(2 * np.pi * np.fft.rfftfreq(count))  # its equations are circulant, so a transform solves them
    bends = np.fft.irfft(np.fft.rfft(heights) * 6 * (cosines - 1) / (cosines + 2), count)
    next_bends = np.roll(bends, -1)
    slopes = np.roll(heights, -1) - heights - (2 * bends + next_bends) / 6
    pieces = np.column_stack([heights, slopes, bends / 2, (next_bends - bends) / 6]).tolist()

    def curve(angle_deg: float) -> Lift:
        index, x = divmod(angle_deg / step_deg, 1)
        a, b, c, d = pieces[int(index) % count]
        return Lift(
            a + x * (b + x * (c + x * d)), (b + x * (2 * c + 3 * x * d)) / step_deg, (2 * c + 6 * x * d) / step_deg**2
        )

    return curve


def _harmonic(amplitude: float, pace: float, angle_deg: float) -> Lift:
    half, cosine = amplitude / 2, math.cos(pace * angle_deg)
    return Lift(half * (1 - cosine), half * pace * math.sin(pace * angle_deg), half * pace**2 * cosine)


def _rise(shape: LiftCurve, rise: float, span_deg: float, angle_deg: float) -> Lift:
    if not 0 <= angle_deg <= span_deg:
        return Lift(rise if angle_deg > 0 else 0.0, 0.0, 0.0)
    lift, slope, curvature = shape(angle_deg / span_deg)
    return Lift(rise * lift, rise * slope / span_deg, rise * curvature / span_deg**2)


def _cycloidal(x: float) -> Lift:
    sine = math.sin(math.tau * x)
    return Lift(x - sine / math.tau, 1 - math.cos(math.tau * x), math.tau * sine)


def _modified_trapezoid(x: float) -> Lift:
    if x > 0.5:
        lift, slope, curvature = _modified_trapezoid(1 - x)
        return Lift(1 - lift, slope, -curvature)
    peak, pace = 8 * math.pi / (2 + math.pi), 4 * math.pi
    # The acceleration grows along a sine, stays, and dies along a cosine. These are how far x is into each part.
    growing, steady, dying = min(x, 1 / 8), min(max(x - 1 / 8, 0), 1 / 4), max(x - 3 / 8, 0)
    slope = (1 - math.cos(pace * growing)) / pace
    lift = (growing - math.sin(pace * growing) / pace) / pace + slope * steady + steady**2 / 2
    slope += steady
    lift += slope * dying + (1 - math.cos(pace * dying)) / pace**2
    slope += math.sin(pace * dying) / pace
    return Lift(peak * lift, peak * slope, peak * math.sin(pace * growing) * math.cos(pace * dying))


_RISES: dict[type, LiftCurve] = {
    laws.HarmonicRise: partial(_harmonic, 1.0, math.pi),
    laws.Cycloidal: _cycloidal,
    laws.ModifiedTrapezoid: _modified_trapezoid,
}


def _end_to_end(segments: Sequence[Any], functions: LawFunctions) -> LiftCurve:
    curves, spans = [curve_of(one, functions) for one in segments], [one.span for one in segments]
    *starts, total = accumulate(spans, initial=0.0)
    firsts = [curve(0.0).lift for curve in curves]
    changes = (curve(span).lift - first for curve, span, first in zip(curves, spans, firsts, strict=True))
    *heights, net_rise = accumulate(changes, initial=0.0)
    pace = total / TURN_DEG

    def curve(angle_deg: float) -> Lift:
        turns, rest = divmod(angle_deg, TURN_DEG)
        index = bisect_right(starts, rest * pace) - 1
        lift, slope, curvature = curves[index](min(rest * pace - starts[index], spans[index]))
        return Lift(turns * net_rise + heights[index] + lift - firsts[index], slope * pace, curvature * pace**2)

    return curve


def _supplied(name: str, function: Callable[[float], Any], angle_deg: float) -> Lift:
    """A function that gives only the lift is differentiated numerically."""
    numbers = _numbers_from(name, function, angle_deg)
    if len(numbers) == 3:
        return Lift(*numbers)
    step = _DIFFERENCE_STEP_DEG
    a, b, c, d = (_numbers_from(name, function, angle_deg + count * step)[0] for count in (-2, -1, 1, 2))
    slope = (a - 8 * b + 8 * c - d) / (12 * step)
    return Lift(numbers[0], slope, (16 * (b + c) - a - d - 30 * numbers[0]) / (12 * step**2))


def _numbers_from(name: str, function: Callable[[float], Any], angle_deg: float) -> list[float]:
    result = function(angle_deg)
    try:
        numbers = np.asarray(result, float).ravel().tolist()
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) not in (1, 3) or not all(map(math.isfinite, numbers)):
        message = f"The law {quote(name)} returned {quote(result)} at {angle_deg:g}°."
        raise UserError("opaque_law", message, "Return a finite lift, or (lift, slope, curvature).")
    return numbers
