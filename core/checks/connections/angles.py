"""The checks phase, direction and uniform_speed are on a point that goes round an axis."""

from collections.abc import Sequence

import numpy as np

from ....base.progress import Progress
from ....base.wording import count, figure
from ...model.geometry import Floats, unit
from .contract import AngleAxis, Direction, Phase, UniformSpeed
from .gaps import judge, locate
from .results import CheckFinding, Samples, Status, runs
from .schedules import require_covered, scheduled_times
from .tracks import TrackedMotion, TrackedPoint, Unmeasured

_LARGEST_STEP_DEG = 170.0  # near a half turn, there is no telling which way a point went
_ROUNDING_DEG = 1e-9
_JITTER_DEG = 1e-4  # of a pause whose keys are single precision
_ON_AXIS_MM = 1e-6


def phase(parameters: Phase, motion: TrackedMotion, tracks: Sequence[TrackedPoint], _: Progress) -> CheckFinding:
    time_s = parameters.time_s
    require_covered(motion, time_s)
    measured = _degrees(tracks[0], np.array([time_s]), parameters.axis, motion)[0]
    degrees = round(float(measured), 10) % 360
    holds = abs(_wrapped(degrees - parameters.degrees)) <= parameters.tolerance_deg + _ROUNDING_DEG
    wanted = f"{parameters.degrees:g}° ± {parameters.tolerance_deg:g}°"
    seen = figure(degrees, None if holds else parameters.degrees)
    return CheckFinding(
        Status.PASS if holds else Status.FAIL,
        f"The point is at {seen}° at {time_s:g} s; {wanted} is wanted.",
        ranges_s=[] if holds else [(time_s, time_s)],
        figures={"degrees": degrees, "sample_count": 1, "samples": [{"time_s": time_s, "degrees": degrees}]},
    )


def direction(
    parameters: Direction, motion: TrackedMotion, tracks: Sequence[TrackedPoint], _: Progress
) -> CheckFinding:
    times_s = scheduled_times(parameters, motion, tracks)
    measured = _degrees(tracks[0], times_s, parameters.axis, motion)
    steps = _wrapped(np.diff(measured))
    if len(leaps := np.flatnonzero(np.abs(steps) > _LARGEST_STEP_DEG)):
        step, time_s = abs(steps[leaps[0]]), float(times_s[leaps[0]])
        message = f"The point turns {step:.4g}° in the step after {figure(time_s)} s, too far to tell which way."
        raise Unmeasured("too_coarse", f"{message} Use more segments.", time_s)
    turned = np.append(0, steps.cumsum())
    onward = np.sign(parameters.turns) * turned
    # Counted from the furthest point so far, so that many tiny steps back do not pass for a pause.
    goes_back = (np.maximum.accumulate(onward) - onward > _JITTER_DEG)[1:] & (np.diff(onward) < 0)
    ranges_s = runs(goes_back, times_s[:-1], times_s[1:])
    adds_up = abs(turned[-1] - 360 * parameters.turns) <= parameters.tolerance_deg + _ROUNDING_DEG
    turns = float(turned[-1] / 360)
    way = f"goes the wrong way after {figure(ranges_s[0][0])} s" if ranges_s else "never goes back"
    wanted = f"{parameters.turns:g}, within {parameters.tolerance_deg:g}°,"
    seen = f"At {count(len(times_s), 'sampled time')} the point {way}."
    rows = zip(times_s.tolist(), (measured[0] + turned).tolist(), strict=True)
    return CheckFinding(
        Status.PASS if adds_up and not ranges_s else Status.FAIL,
        f"{seen} Its turns add up to {figure(turns, None if adds_up else parameters.turns)}; {wanted} is wanted.",
        ranges_s=ranges_s,
        figures={
            "turns": turns,
            "sample_count": len(times_s),
            "samples": [{"time_s": time_s, "degrees": degrees} for time_s, degrees in rows],
        },
    )


def uniform_speed(
    parameters: UniformSpeed, motion: TrackedMotion, tracks: Sequence[TrackedPoint], _: Progress
) -> CheckFinding:
    times_s, (start, end) = scheduled_times(parameters, motion, tracks), parameters.interval_s
    origin, basis = _frame_of(parameters.axis, motion)
    x, y, z = basis @ (locate(tracks[0], np.array([start]))[0] - origin)
    turned = (x + 1j * y) * np.exp(2j * np.pi * parameters.turns * (times_s - start) / (end - start))
    steady = origin + np.column_stack([turned.real, turned.imag, np.full(len(times_s), z)]) @ basis
    samples = Samples(times_s, locate(tracks[0], times_s), steady)
    return judge(samples, parameters.mm("max_gap") or 0.0, "The point is {} from where a steady turn would put it")


def _frame_of(axis: AngleAxis, motion: TrackedMotion) -> tuple[Floats, Floats]:
    """Return the origin in mm, and as rows the directions of 0°, of 90° and of the axis."""
    along = unit(axis.dir)
    quarter = unit(np.cross(along, unit(axis.zero)))
    return np.multiply(axis.origin, motion.unit_mm()), np.array([np.cross(quarter, along), quarter, along])


def _degrees(track: TrackedPoint, times_s: Floats, axis: AngleAxis, motion: TrackedMotion) -> Floats:
    origin, basis = _frame_of(axis, motion)
    x, y, _ = basis @ (locate(track, times_s) - origin).T
    if (on_axis := np.hypot(x, y) < _ON_AXIS_MM).any():
        time_s = float(times_s[on_axis.argmax()])
        message = f"The point is on the axis at {figure(time_s)} s, where it has no angle. Choose one beside it."
        raise Unmeasured("evaluation_failed", message, time_s)
    return np.degrees(np.arctan2(y, x))


def _wrapped(degrees: Floats | float) -> Floats:
    return np.remainder(np.add(degrees, 180), 360) - 180
