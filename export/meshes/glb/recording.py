"""A recording plays the span once, and keeps each distinct motion and a note of every other effect."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ....base.issues import UserError
from ....base.progress import Progress
from ....core.clips.protocol import clip_time, played_on
from ....core.clips.script import sample_in_turn
from ....core.document import Document, PoseRequest
from ....core.frames.exploding import Explosion
from ....core.frames.frame import Frame, make_frame
from ....core.model.geometry import Bools, Floats, Ints
from ....core.timelines.timeline import is_exploding
from ...span import ClipSpan

_FEWEST_PROBES = 32
_GOLDEN = (math.sqrt(5) - 1) / 2
_MOST_MATRICES = 16_000_000  # 2 GB
_SHORTEST_S = 1e-6  # so that the closing key differs from the first in float32


class ClipSampler:
    def __init__(
        self, document: Document, kinematics: PoseRequest, clip: str, span: ClipSpan, progress: Progress
    ) -> None:
        self._values, _ = document.resolve_pose(kinematics)
        self.span, self.clip = span, played_on(document.clip(clip), self._values)
        self.end_s = max(span.seconds, _SHORTEST_S)
        self._document, self._progress = document, progress
        self._explosion = Explosion(document.assembly) if is_exploding(self.clip) else None

    def frames(self, times_s: Sequence[float], title: str) -> Iterator[Frame]:
        for done, sample in enumerate(sample_in_turn(self.clip, [self._clip_time(time_s) for time_s in times_s])):
            self._progress.report(title, done, len(times_s))
            frame = make_frame(self._document.kinematics, self._values, sample)
            yield self._explosion.as_keyed(frame) if self._explosion else frame

    def _clip_time(self, time_s: float) -> float:
        moment, duration = self.span.start_s + time_s, self.clip.duration
        if self.clip.loop and time_s >= self.end_s and abs(math.remainder(moment, duration)) < 1e-9 * duration:
            return duration  # the closing key ends this lap; wrapped, it would begin the next
        return clip_time(self.clip, moment)


@dataclass(frozen=True, eq=False)
class Recording:
    """The samples are the keys and, between them, probes that show what the keys alone would hide."""

    times_s: Floats  # (s,)
    keys: Ints  # (k,) which samples are keys; the first and the last are
    first: Frame
    tracks: Floats  # (s, m, 4, 4) each distinct world motion, away from the first frame
    track_of: Ints  # (n,) for each leaf
    faded: Bools  # (n,) the leaves that are, at any sample, less than opaque,
    vanished: Bools  # hidden,
    deformed: Bools  # or bent
    moved_dofs: set[str]


def record(sampler: ClipSampler) -> Recording:
    times_s, keys = _schedule(sampler)
    frames = sampler.frames(times_s.tolist(), "Sampling the clip")
    frame = first = next(frames)
    tracks = _Tracks(first.delta, len(times_s))
    faded, vanished, deformed = np.zeros((3, len(first.delta)), bool)
    moved: set[str] = set()
    while frame is not None:
        moved.update(name for name, _ in frame.values.items() - first.values.items())
        tracks.add(frame.delta)
        faded |= frame.opacity < 1
        vanished |= ~frame.visible
        deformed[list(frame.shapes)] = True
        frame = next(frames, None)
    return Recording(times_s, keys, first, tracks.gathered(), tracks.of_leaf, faded, vanished, deformed, moved)


def _schedule(sampler: ClipSampler) -> tuple[Floats, Ints]:
    span = sampler.span
    key_times = [index / span.fps for index in range(span.frame_count)] + [sampler.end_s]
    probes = math.ceil(_FEWEST_PROBES / span.frame_count)
    times = []
    for start, end in pairwise(key_times):
        times.append(start)
        for probe in range(1, probes + 1):
            # Evenly spaced probes would miss a spin of whole turns from each to the next.
            offset = 0.6 * (len(times) * _GOLDEN % 1 - 0.5)
            times.append(start + (end - start) * (probe + offset) / (probes + 1))
    return np.array([*times, sampler.end_s]), np.arange(len(key_times)) * (probes + 1)


class _Tracks:
    """Leaves that have moved alike so far share a track, so a large rigid group costs as much as one part."""

    def __init__(self, first: Floats, sample_count: int) -> None:
        self.of_leaf: Ints = np.zeros(len(first), int)
        self._back = np.linalg.inv(first)
        self._leaders: Ints = np.zeros(1, int)  # the first leaf of each track
        self._sample_count = sample_count
        self._samples: list[tuple[Ints, Floats]] = []

    def add(self, delta: Floats) -> None:
        if len(self._leaders) < len(delta) and not np.array_equal(delta, delta[self._leaders[self.of_leaf]]):
            rows = np.column_stack([self.of_leaf, delta.reshape(-1, 16)]) + 0.0
            rows = np.ascontiguousarray(rows).view(f"V{rows[0].nbytes}").ravel()
            _, firsts, inverse = np.unique(rows, return_index=True, return_inverse=True)
            self._leaders, self.of_leaf = np.unique(firsts[inverse], return_inverse=True)
            if len(self._leaders) * self._sample_count > _MOST_MATRICES:
                message = (
                    f"{len(self._leaders):,} separate motions at {self._sample_count:,} samples each "
                    f"are more than the limit of {_MOST_MATRICES:,} in all."
                )
                raise UserError("limit.glb_motion", message, "Ask for fewer seconds, or a lower fps.")
        self._samples.append((self.of_leaf, delta[self._leaders] @ self._back[self._leaders]))

    def gathered(self) -> Floats:
        tracks = np.empty((len(self._samples), len(self._leaders), 4, 4))
        while self._samples:  # each is let go as it is copied
            of_leaf, matrices = self._samples.pop()
            matrices.take(of_leaf[self._leaders], axis=0, out=tracks[len(self._samples)], mode="clip")
        return tracks
