"""Playback knows which clip shows, and its time. Scripts are sampled in the background, so a slow one never blocks."""

from collections.abc import Callable
from dataclasses import replace

from psygnal import Signal

from ...base.background import Background, Post
from ...base.issues import Issue, UserError
from ..clips.protocol import Clip, Sample, clip_time
from ..kinematics.dofs import Pose
from ..timelines.timeline import Timeline

FRAMES_A_SECOND = 30  # for stepping


class Playback:
    """While a timeline is `edited`, the playhead may pass its end, and a move of the joints shows over its own pose.

    One that has no length yet, or is at fault, is edited with no `clip`.
    """

    changed = Signal()  # the clip, the time or a control
    chosen = Signal()  # the clip
    sampled = Signal()
    failed = Signal(Issue)

    def __init__(self, post: Post, pose: Callable[[], Pose]) -> None:
        self.clip: Clip | None = None
        self.time_s = 0.0  # in the clip
        self.playhead_s = 0.0
        self.edited: str | None = None
        self.gives_way = False  # the edited timeline does, to a pose that is not recorded
        self._pose = pose
        self.playing = False
        self.loop = True
        self.speed = 1.0
        self.sample: Sample | None = None
        self.was_touched_last = False  # and not the pose
        self._sampler = Background(post)

    def choose(self, clip: Clip | None, time_s: float = 0.0, sample: Sample | None = None) -> None:
        """Show a clip, with its sample at that time if the caller has it. Editing goes on only with a timeline."""
        self.edit(clip.id if self.edited and isinstance(clip, Timeline) else None, clip, time_s, sample)

    def edit(
        self,
        edited: str | None,
        clip: Clip | None,
        time_s: float,
        sample: Sample | None = None,
        gives_way: bool = False,
    ) -> None:
        """Choose a clip, and the timeline that is edited, if any."""
        self._sampler.forget()
        self.edited, self.gives_way, self.playhead_s = edited, gives_way and edited is not None, time_s
        if edited or clip is None or self.clip is None or clip.id != self.clip.id:
            self.loop = not edited if clip is None else clip.loop
        self.clip = clip
        self.playing &= clip is not None
        if not edited and (clip is None or sample):
            self.time_s, self.was_touched_last = time_s, True
            self._show(sample)
            self.changed.emit()
        else:
            self.seek(time_s)
        self.chosen.emit()

    def seek(self, time_s: float) -> None:
        """A pose that is not recorded comes along to a time after the timeline's end, where there is no other."""
        if (clip := self.clip) is None and not self.edited:
            return
        before_s, time_s = self.playhead_s, max(time_s, 0.0)
        self.time_s = min(time_s, clip.duration if clip else 0.0)
        self.playhead_s = time_s if self.edited else self.time_s
        self.gives_way &= clip is None or time_s == before_s or time_s > clip.duration
        self.was_touched_last = True
        self._take_sample()
        self.changed.emit()

    def sets(self, *dofs: str | None) -> bool:
        """Return whether the clip has to give way before one of these DOFs can be moved."""
        values = self.sample.values if self.sample else {}
        felt = self.clip.loops.sliders if isinstance(self.clip, Timeline) and self.clip.loops else {}
        return bool(values) and (bool(self.edited) or any(dof in values or dof in felt for dof in dofs))

    def give_way(self) -> None:
        """Stop setting the joints, for a pose that is about to be shown. Only an edited timeline stays chosen."""
        if not self.edited:
            self.choose(None)
            return
        self.gives_way, self.sample = True, self.sample and replace(self.sample, values={})
        if self.playing:
            self.pause()

    def follow_pose(self) -> None:
        """The pose under the clip has changed."""
        if self.edited:
            self.give_way()
        elif isinstance(self.clip, Timeline) and self.clip.loops:
            self._take_sample()

    def advance(self, elapsed_s: float) -> None:
        """Follow the clock. Frames that there was no time for are dropped."""
        if not (self.playing and self.clip):
            return
        time_s = self.time_s + elapsed_s * self.speed
        self.playing = self.loop or time_s < self.clip.duration
        self.seek(time_s % self.clip.duration if self.loop else min(time_s, self.clip.duration))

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
        self.seek((round(self.playhead_s * FRAMES_A_SECOND) + frames) / FRAMES_A_SECOND)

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

    def _take_sample(self) -> None:
        """A timeline is as quick as a slider, and is sampled at once so that what is recorded is what is shown."""
        clip, time_s = self.clip, self.time_s
        if clip is None:
            self._show(None)
        elif not isinstance(clip, Timeline):
            self._sampler.run(
                lambda: clip.sample(clip_time(clip, time_s)), self._show, lambda error: self._fail(time_s, error)
            )
        elif self.gives_way:
            self._show(clip.staging.sample(time_s, {}))
        else:
            try:
                sample = clip.on(self._pose()).sample(time_s if self.edited else clip_time(clip, time_s))
            except UserError as error:
                self._fail(time_s, error)
            else:
                self._show(sample)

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
