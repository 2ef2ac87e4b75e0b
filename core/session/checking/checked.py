"""The motion that a check looked at is kept, so that a finding can be put on screen again."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from ....base.issues import Issue
from ...clips.protocol import Clip, clip_time
from ...motion.playing import Motion, SweepClip
from ..state import ModelState
from ..sweeping import clip_of

if TYPE_CHECKING:
    from ...checks.clash.findings import ClashFinding
    from ...checks.clash.frames import CheckedFrames

Span = tuple[float, float]  # seconds


@dataclass(frozen=True, eq=False)
class CheckedMotion(Motion):
    @classmethod
    def on_screen(cls, state: ModelState) -> Self:
        assert state.document
        return cls(state.document, state.pose_under(state.playback.clip), state.playback.clip)

    @classmethod
    def at_this_instant(cls, state: ModelState) -> Self:
        """Leave out a clip that has been set aside for the pose."""
        assert state.document
        return cls(state.document, state.pose, None) if state.is_clip_set_aside else cls.on_screen(state)

    def has_clip_of(self, state: ModelState) -> bool:
        shown = None if self.clip is None and state.is_clip_set_aside else state.playback.clip
        if isinstance(self.clip, SweepClip) and self.document.moves_as(state.document):
            return self._is_our_sweep(shown)
        return (shown and shown.id) == (self.clip and self.clip.id)

    def has_pose_of(self, state: ModelState) -> bool:
        """The joints that a sweep moves do not count, since it sets them whatever the sliders say."""
        swept = self.clip.sweep.moved if isinstance(self.clip, SweepClip) else ()
        ours, theirs = self.pose, state.pose_under(self.clip)
        return ours is theirs or all(
            abs(ours.get(name, 0.0) - theirs.get(name, 0.0)) < 1e-9 for name in {*ours, *theirs}.difference(swept)
        )

    def show(self, state: ModelState, time_s: float) -> None:
        """Go back to the pose and the clip, as far as the document that is open now still has them."""
        assert state.document
        clip, is_current = self.clip, self.document.moves_as(state.document)
        state.playback.playing = False
        if not (is_current and self.has_pose_of(state)):
            state.go_to(self.pose if is_current else state.document.pose_after(self.document, self.pose))
        if isinstance(clip, SweepClip) and is_current:
            if (listed := next(filter(self._is_our_sweep, state.clips.values()), None)) is None:
                state.add_sweep(listed := clip_of(clip.sweep, clip.duration))
            clip = listed
        elif clip:
            clip = state.clips.get(clip.id)
        if clip and clip.loop:  # whose very end would be drawn as its start
            time_s = min(time_s, math.nextafter(clip.duration, 0))
        if clip and is_current and not self.has_pose_of(state):  # it was checked on top of a pose that it tears
            state.set_plays_on_pose(True)
        if clip or not state.is_clip_set_aside:
            state.playback.choose(clip, time_s)

    def through(self, frames: int) -> "CheckedFrames":
        from ...checks.clash.frames import through_clip

        assert self.clip
        return self._in_its_own_terms(through_clip(self.document, self.clip, self.pose, frames))

    def at(self, time_s: float) -> "CheckedFrames":
        from ...checks.clash.frames import one_pose

        clip = self.clip
        time_s = clip_time(clip, time_s) if clip else 0.0
        return self._in_its_own_terms(one_pose(self.frame_at(time_s), clip, time_s))

    def _is_our_sweep(self, clip: Clip | None) -> bool:
        """Compare by more than the id, which the next sweep of the same joint takes over."""
        ours = self.clip
        return isinstance(clip, SweepClip) and isinstance(ours, SweepClip) and clip.sweep is ours.sweep

    def _in_its_own_terms(self, motion: "CheckedFrames") -> "CheckedFrames":
        """A place in a sweep is told by its first driver's value, as on the command line."""
        if not isinstance(clip := self.clip, SweepClip):
            return motion
        name, start, end = clip.drives[0]
        marks = np.interp(motion.times_s, (0, clip.duration), (start, end)).round(9) + 0.0
        return replace(motion, marks=marks.tolist(), unit=self.document.dofs[name].unit, driver=name)


@dataclass(frozen=True, eq=False)
class CheckIssue:
    """A check's issue comes with what it takes to show it."""

    issue: Issue
    checked: CheckedMotion | None = None  # None if it is about no pose
    spans_s: tuple[Span, ...] = ()  # where in the clip it is true
    finding: "ClashFinding | None" = None  # of an interference check, unless that is out of date
    details: tuple["CheckIssue", ...] = ()  # what it unfolds into

    def __iter__(self) -> Iterator["CheckIssue"]:
        """Yield itself, and all that it unfolds into."""
        yield self
        for detail in self.details:
            yield from detail
