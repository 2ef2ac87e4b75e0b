"""Which clip is showing and at what time. Clips are sampled in the background, so a slow one never blocks."""

from psygnal import Signal

from ...base.background import Background, Post
from ...base.issues import Issue, UserError
from ..clips.protocol import Clip, Sample, clip_time

FRAMES_A_SECOND = 30  # for stepping


class Playback:
    changed = Signal()  # the clip, the time or a control
    chosen = Signal()  # the clip
    sampled = Signal()
    failed = Signal(Issue)

    def __init__(self, post: Post) -> None:
        self.clip: Clip | None = None
        self.time_s = 0.0
        self.playing = False
        self.loop = True
        self.speed = 1.0
        self.sample: Sample | None = None
        self.was_touched_last = False  # and not the pose
        self._sampler = Background(post)

    def choose(self, clip: Clip | None, time_s: float = 0.0, sample: Sample | None = None) -> None:
        """Show a clip, with its sample at that time if the caller has it."""
        self._sampler.forget()
        if clip is None or self.clip is None or clip.id != self.clip.id:
            self.loop = clip is None or clip.loop
        self.clip = clip
        self.playing &= clip is not None
        if clip is None or sample:
            self.time_s, self.was_touched_last = time_s, True
            self._show(sample)
            self.changed.emit()
        else:
            self.seek(time_s)
        self.chosen.emit()

    def seek(self, time_s: float) -> None:
        if (clip := self.clip) is None:
            return
        self.time_s = time_s = min(max(time_s, 0.0), clip.duration)
        self.was_touched_last = True
        self._sampler.run(
            lambda: clip.sample(clip_time(clip, time_s)),
            self._show,
            lambda error: self._fail(time_s, error),
        )
        self.changed.emit()

    def advance(self, elapsed_s: float) -> None:
        """Follow the clock. Frames that there was no time for are dropped."""
        if not (self.playing and self.clip):
            return
        time_s = self.time_s + elapsed_s * self.speed
        self.playing = self.loop or time_s < self.clip.duration
        self.seek(time_s % self.clip.duration if self.loop else time_s)

    def toggle(self) -> None:
        if self.clip:
            self.playing = not self.playing
            if self.playing and self.time_s >= self.clip.duration:
                self.seek(0.0)
            self.changed.emit()

    def pause(self) -> None:
        self.playing = False
        self.changed.emit()

    def set_aside(self) -> None:
        """Stop and rewind, so that the pose can be shown in the clip's place."""
        if self.playing or self.time_s:
            self.playing = False
            self.seek(0.0)
        self.was_touched_last = False

    def step(self, frames: int) -> None:
        self.playing = False
        self.seek((round(self.time_s * FRAMES_A_SECOND) + frames) / FRAMES_A_SECOND)

    def go_to_start(self) -> None:
        self.seek(0.0)

    def go_to_end(self) -> None:
        self.playing = False
        self.seek(self.clip.duration if self.clip else 0.0)

    def set_loop(self, loop: bool) -> None:
        self.loop = loop
        self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.changed.emit()

    def _show(self, sample: Sample | None) -> None:
        self.sample = sample
        self.sampled.emit()

    def _fail(self, time_s: float, error: UserError) -> None:
        if self.playing:  # stop at the fault, not where the clock has got to since
            self._sampler.forget()
            self.playing, self.time_s = False, time_s
        self._show(None)
        self.changed.emit()
        self.failed.emit(error.issue)
