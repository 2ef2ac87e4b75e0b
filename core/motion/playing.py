"""A clip plays on a pose. A sweep plays as a clip, which is how `--drive` stands in for `--animation`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from ...base.issues import UserError
from ...base.lengths import LengthUnit, phrase
from ...base.quantities import SENSIBLE, is_number
from ...base.wording import quote
from ..clips.protocol import Clip, KeyedClip, Sample, played_on
from ..document import Document, PoseRequest
from ..frames.frame import Frame, make_frame
from ..kinematics.dofs import Pose
from ..timelines.course import Course
from .drives import Drive, DriveRequest

if TYPE_CHECKING:
    from .sweeps import Sweep

SWEEP_CLIP = "sweep"
DEFAULT_DURATION_S = 4.0

_SHORT_OF_A_DEAD_CENTRE = 1 - 1e-5  # so that a second walk along the same range is sure to get there


@dataclass(frozen=True, eq=False)
class Motion:
    """Every check looks at a motion: a document in a pose, with a clip on top of it if there is one."""

    document: Document
    pose: Pose
    clip: Clip | None

    def frame_at(self, time_s: float) -> Frame:
        """The time is from 0 to the clip's duration, and does not wrap."""
        sample = played_on(self.clip, self.pose).sample(time_s) if self.clip else None
        return make_frame(self.document.kinematics, self.pose, sample)

    @cached_property
    def course(self) -> Course | None:
        """The course has every joint's value and rates over time. Only a keyed clip, such as a timeline, has one."""
        return Course(self.document.linkage, self.clip, self.pose) if isinstance(self.clip, KeyedClip) else None


@dataclass(frozen=True, eq=False)
class SweepClip:
    """The drivers move at a steady speed. A sweep that was stopped plays as far as it got."""

    sweep: "Sweep"
    id: str = SWEEP_CLIP
    duration: float = DEFAULT_DURATION_S
    keeps_pace: bool = False  # as in a contract: if it was stopped, it stands still for the rest of any duration

    def __post_init__(self) -> None:
        if not (self.keeps_pace or (is_number(self.duration, SENSIBLE) and self.duration >= 1e-3)):
            raise UserError("bad_argument", f"The duration is {quote(self.duration)}.", "Give seconds, above 0.")

    @property
    def label(self) -> str:
        def words(unit: LengthUnit) -> str:
            dofs = self.sweep.document.dofs
            return ", ".join(
                f"{name} {' to '.join(dofs[name].figure(round(end, 3), unit) for end in ends)}"
                for name, *ends in self.drives
            )

        return phrase(words)

    @property
    def loop(self) -> bool:
        return self.sweep.is_cycle

    @property
    def drives(self) -> tuple[Drive, ...]:
        """The clip really plays these ranges."""
        if self.sweep.stop is None:
            return self.sweep.drives
        return tuple(one._replace(end=one.start + self.reach * (one.end - one.start)) for one in self.sweep.drives)

    def sample(self, time_s: float) -> Sample:
        return self.sweep.sample_at((1 if self.keeps_pace else self.reach) * time_s / self.duration)

    @property
    def reach(self) -> float:
        """The reach is the sweep's parameter at the end of the clip."""
        return self.sweep.reach * (1 if self.sweep.status in ("ok", "limit") else _SHORT_OF_A_DEAD_CENTRE)


def drive_clip(
    document: Document,
    drive: DriveRequest,
    kinematics: PoseRequest = None,
    duration_s: float | None = None,
) -> SweepClip:
    """Return the clip that `--drive` means, starting from a pose. A sweep that cannot be completed is refused."""
    from .sweeps import run_sweep  # most exports need no solver

    sweep = run_sweep(document, drive, frames=2, start=document.resolve_pose(kinematics)[0])
    if sweep.stop:
        raise UserError.of(sweep.stop.issue)
    return SweepClip(sweep, duration=DEFAULT_DURATION_S if duration_s is None else duration_s)


def with_drive(
    document: Document, drive: DriveRequest | None, kinematics: PoseRequest = None, duration_s: float | None = None
) -> Document:
    """Return the document with that clip under the id `SWEEP_CLIP`, or as it is if nothing is driven."""
    if not drive:
        return document
    lost = {entry: issue for entry, issue in document.lost.items() if entry[0] != "clip"}
    return replace(document, clips={SWEEP_CLIP: drive_clip(document, drive, kinematics, duration_s)}, lost=lost)


def check_drive_flags(drive: object, duration_s: float | None, has_clip: bool) -> None:
    if drive and has_clip:
        raise UserError("bad_argument", "--drive stands in for a clip, and a clip is named too.", "Give one of them.")
    if duration_s is not None and not drive:
        raise UserError("bad_argument", "--duration is how long a sweep lasts, and there is none.", "Add --drive.")
