"""A clip is sampled until straight lines between the samples follow it, and then the few that are needed are kept."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from ....base.progress import Progress
from ....core.clips.protocol import Clip, KeyedClip, Sample
from ....core.clips.script import sample_in_turn
from ....core.model.geometry import Floats, Ints

# An array for each thing that a sample changes, in units of the error that is allowed there.
Reading = Mapping[Hashable, Floats]

TICK_S = 1e-6  # times are stored as whole ticks
_FIRST_HZ = 24
_SHORTEST_S = 5e-4  # a jump is narrowed down to this
_MOST_SAMPLES = 20_000
_MOST_NUMBERS = 20_000_000  # in the readings of all the samples


def sample_closely(
    clip: Clip, read: Callable[[Sample], Reading], progress: Progress
) -> tuple[dict[float, Sample], bool]:
    """Return samples in the order of their times, and whether there was room for as many as the clip needs."""
    samples: dict[float, Sample] = {}

    def take(times_s: Sequence[float]) -> None:
        for done, (time_s, sample) in enumerate(zip(times_s, sample_in_turn(clip, times_s), strict=True)):
            progress.report(f"Baking {clip.label}", done, len(times_s))
            samples[time_s] = sample

    take(keys_s := _keys_of(clip))
    numbers = max(sum(array.size for array in read(sample).values()) for sample in samples.values())
    most = min(_MOST_SAMPLES, _MOST_NUMBERS // (numbers + 1))
    rate_hz = min(_FIRST_HZ, most / 3 / clip.duration)
    spaced = (np.linspace(start, end, math.ceil((end - start) * rate_hz) + 1) for start, end in pairwise(keys_s))
    take([time_s for times in spaced for time_s in times[1:-1].tolist()])
    doubtful = list(pairwise(sorted(samples)))
    while doubtful := [(start, (start + end) / 2, end) for start, end in doubtful if end - start > _SHORTEST_S]:
        if len(samples) + len(doubtful) > most:
            break
        take([middle for _, middle, _ in doubtful])
        bent = (times for times in doubtful if not _is_between(*(read(samples[time_s]) for time_s in times)))
        doubtful = [half for times in bent for half in pairwise(times)]
    return dict(sorted(samples.items())), not doubtful


def needed_rows(times_s: Floats, rows: Floats) -> Ints:
    """Return the rows between which straight lines miss no number by more than 1, by Douglas and Peucker's method."""
    kept, spans = {0, len(rows) - 1}, [(0, len(rows) - 1)]
    while spans:
        first, last = spans.pop()
        shares = (times_s[first:last] - times_s[first]) / (times_s[last] - times_s[first])
        misses = np.abs(rows[first:last] - rows[first] - shares[:, None] * (rows[last] - rows[first])).max(axis=1)
        if misses.max() > 1:
            kept.add(worst := first + int(misses.argmax()))
            spans += [(first, worst), (worst, last)]
    return np.array(sorted(kept))


def _keys_of(clip: Clip) -> list[float]:
    """Return the times that must be sampled: the ends, each key, and the moment before each jump."""
    keys_s = [*clip.curve.keys_s, *(clip.curve.jumps_s - 2 * TICK_S)] if isinstance(clip, KeyedClip) else []
    return sorted({0.0, clip.duration, *(float(time_s) for time_s in keys_s if time_s > 0)})


def _is_between(before: Reading, middle: Reading, after: Reading) -> bool:
    """Once the middle is a sample too, what is left of its miss is a quarter."""
    return before.keys() == middle.keys() == after.keys() and all(
        np.abs(array - (before[key] + after[key]) / 2).max(initial=0) <= 4 for key, array in middle.items()
    )
