"""A schedule has the times at which a check looks."""

from collections.abc import Iterable

import numpy as np

from ...model.geometry import Floats
from .contract import Scheduled
from .tracks import TrackedMotion, TrackedPoint, Unmeasured

SAME_TIME_S = 1e-12
MOST_SAMPLES = 100_000


def scheduled_times(parameters: Scheduled, motion: TrackedMotion, tracks: Iterable[TrackedPoint]) -> Floats:
    start, end = parameters.interval_s
    require_covered(motion, end)
    if parameters.times_s:
        times_s = _distinct(np.array(parameters.times_s))
    else:
        require_few(parameters.segments + 1)
        times_s = _distinct(np.linspace(start, end, parameters.segments + 1))
    if parameters.schedule == "keys-and-midpoints":
        keys_s = np.concatenate([track.keys_s for track in tracks])
        inner_s = keys_s[(keys_s >= start + SAME_TIME_S) & (keys_s <= end - SAME_TIME_S)]
        times_s = _distinct(np.append(times_s, inner_s))
        times_s = _distinct(np.append(times_s, (times_s[:-1] + times_s[1:]) / 2))
    require_few(len(times_s))
    return times_s


def require_covered(motion: TrackedMotion, time_s: float) -> None:
    timing = motion.timing()
    end_s, why = timing.stop or (timing.duration_s, "")
    if time_s > end_s + SAME_TIME_S:
        message = f"The check runs to {time_s:.15g} s, but the motion ends at {end_s:.15g} s. {why}"
        raise Unmeasured("interval_not_covered", message.strip())


def require_few(count: int) -> None:
    if count > MOST_SAMPLES:
        message = f"The schedule has more than {MOST_SAMPLES:,} times. Use fewer segments or a shorter interval."
        raise Unmeasured("too_many_samples", message)


def _distinct(times_s: Floats) -> Floats:
    times_s = np.sort(times_s)
    return times_s[np.diff(times_s, prepend=-np.inf) >= SAME_TIME_S]
