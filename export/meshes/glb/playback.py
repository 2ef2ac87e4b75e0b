"""A clip over its span, on top of a pose, timed from the start of the span as the file is."""

import math
from collections.abc import Iterator, Sequence

from ....base.progress import Progress
from ....core.clips.protocol import clip_time
from ....core.clips.script import sample_in_turn
from ....core.document import Document, PoseRequest
from ....core.frames.frame import Frame, make_frame
from ...span import Span

_SHORTEST_S = 1e-6  # so that the closing key differs from the first in float32


class Playback:
    def __init__(self, document: Document, kinematics: PoseRequest, clip: str, span: Span, progress: Progress) -> None:
        self.span, self.clip = span, document.clip(clip)
        self.end_s = max(span.seconds, _SHORTEST_S)
        self._document, self._progress = document, progress
        self._values, _ = document.resolve_pose(kinematics)

    def frames(self, times_s: Sequence[float], title: str) -> Iterator[Frame]:
        for done, sample in enumerate(sample_in_turn(self.clip, [self._clip_time(time_s) for time_s in times_s])):
            self._progress.report(title, done, len(times_s))
            yield make_frame(self._document.kinematics, self._values, sample)

    def _clip_time(self, time_s: float) -> float:
        moment, duration = self.span.start_s + time_s, self.clip.duration
        if self.clip.loop and time_s >= self.end_s and abs(math.remainder(moment, duration)) < 1e-9 * duration:
            return duration  # the closing key ends this lap; wrapped, it would begin the next
        return clip_time(self.clip, moment)
