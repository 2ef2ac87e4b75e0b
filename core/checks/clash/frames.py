"""A check looks at these frames, and has words for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....base.issues import UserError
from ....base.lengths import LengthUnit, phrase
from ....base.progress import Progress
from ....base.quantities import is_positive
from ....base.wording import figure, quote
from ...clips.protocol import Clip, KeyedClip, clip_time
from ...document import Document, PoseRequest
from ...frames.frame import Frame
from ...motion.drives import DriveRequest
from ...motion.playing import Motion, SweepClip
from ...motion.sweeps import DEFAULT_FRAMES, Sweep, check_frame_count, run_sweep


@dataclass(frozen=True, eq=False)
class CheckedFrames:
    frame_at: Callable[[float], Frame]  # by frame number; a fraction is a pose between two frames
    marks: Sequence[float | None]  # at each frame, the time or the first driver's value; None for a bare pose
    unit: str = ""  # of the marks
    driver: str = ""  # what the marks are values of, if they are not times
    clip: str | None = None  # the clip that shows these frames
    times_s: Sequence[float] = ()  # of each frame, in that clip or else in `played`
    played: Motion | None = None  # the motion through every instant, unless it is one pose

    def __len__(self) -> int:
        return len(self.marks)

    def time_at(self, number: float) -> float:
        return float(np.interp(number, np.arange(len(self)), self.times_s))

    def number_at(self, time_s: float) -> float:
        return float(np.interp(time_s, self.times_s, np.arange(len(self))))

    def mark_at(self, time_s: float) -> float:
        return float(np.interp(time_s, self.times_s, np.array(self.marks, float))) if self.driver else time_s

    def describe(self, first: float, last: float) -> str:
        """Say where some frames are: "at 1.2 s", "from pin = 24 to 36 deg"."""
        if self.marks[0] is None:
            return "in this pose"
        name = f"{self.driver} = " if self.driver else ""
        ends = np.interp([first, last], np.arange(len(self)), np.array(self.marks, float))

        def words(lengths: LengthUnit) -> str:
            unit, size = lengths if self.unit == "mm" else (self.unit, 1.0)
            start, end = (ends / size).tolist()
            low, high = figure(start), figure(end)
            if low == high:  # a short range, far from zero
                low, high = f"{start:.7g}", f"{end:.7g}"
            span = f"at {name}{figure(start)}" if first == last else f"from {name}{low} to {high}"
            return f"{span} {unit}".rstrip()

        return phrase(words)


def as_tested(frame: Frame, clip: Clip | None) -> Frame:
    """A timeline hides a part only to show what is behind it, and the part is still there."""
    return replace(frame, visible=np.ones_like(frame.visible)) if isinstance(clip, KeyedClip) else frame


def one_pose(frame: Frame, clip: Clip | None = None, time_s: float = 0.0) -> CheckedFrames:
    """Name the clip and the time if the frame is one of a clip's."""
    if clip is None:
        return CheckedFrames(lambda _: frame, [None])
    return CheckedFrames(lambda _: as_tested(frame, clip), [time_s], "s", clip=clip.id, times_s=[time_s])


def through_clip(
    document: Document, clip: Clip, kinematics: PoseRequest = None, frames: int | None = None
) -> CheckedFrames:
    """Spread frames evenly over the clip, which plays on top of the pose. Both of its ends are among them."""
    frames = DEFAULT_FRAMES if frames is None else frames
    check_frame_count(frames)
    motion, last = Motion(document, document.resolve_pose(kinematics)[0], clip), int(frames) - 1
    times_s = (clip.duration * np.arange(last + 1) / last).tolist()

    def frame_at(number: float) -> Frame:
        return as_tested(motion.frame_at(clip.duration * (number / last)), clip)

    return CheckedFrames(frame_at, times_s, "s", clip=clip.id, times_s=times_s, played=motion)


def through_sweep(sweep: Sweep) -> CheckedFrames:
    """Take the sweep's recorded frames, of which there must be one at least."""
    numbers, driver = np.arange(len(sweep)), sweep.document.dofs[sweep.drives[0].name]
    return CheckedFrames(
        lambda number: sweep.frame_at(float(np.interp(number, numbers, sweep.parameters))),
        sweep.drive_values[:, 0].tolist(),
        driver.unit,
        driver.name,
        times_s=sweep.parameters.tolist(),
        played=Motion(sweep.document, sweep.pose_at(0), SweepClip(sweep, duration=1.0, keeps_pace=True)),
    )


def through_whole_sweep(
    document: Document, drive: DriveRequest, kinematics: PoseRequest, frames: int | None, progress: Progress | None
) -> CheckedFrames:
    """A sweep that stops short is refused."""
    frames, start = DEFAULT_FRAMES if frames is None else frames, document.resolve_pose(kinematics)[0]
    sweep = run_sweep(document, drive, frames=frames, start=start, progress=progress)
    if sweep.stop:
        raise UserError.of(sweep.stop.issue)
    return through_sweep(sweep)


def requested(
    document: Document, kinematics: PoseRequest, animation: str | None, time: float | None, frames: int | None
) -> CheckedFrames:
    """A clip without a time is played through. Anything else is one pose."""
    if animation is not None and time is None:
        return through_clip(document, document.clip(animation), kinematics, frames)
    if frames is not None:
        remedy = "Leave out --time to test the whole clip." if animation else "Name a clip with --animation."
        raise UserError("bad_argument", "A number of frames was given for a single pose.", remedy)
    frame = document.frame(kinematics, animation, time)
    if animation is None:
        return one_pose(frame)
    clip = document.clip(animation)
    return one_pose(frame, clip, clip_time(clip, time or 0.0))


def check_length(value: float | None, flag: str) -> None:
    if value is not None and not is_positive(value):
        raise UserError("bad_argument", f"{flag} is {quote(value)}.", "Give a length in mm, above zero.")
