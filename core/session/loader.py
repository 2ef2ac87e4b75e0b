"""Opens and reloads documents in the background, and decides what of the former one carries over."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.issues import Issue, Severity, UserError
from ...base.progress import Cancelled, Progress
from ...sidecar.mech.model import MechFile
from ...sidecar.reading import sidecar_path
from ..attaching import with_mech
from ..clips.protocol import Clip, Sample, clip_time
from ..document import Document, PoseRequest
from ..kinematics.dofs import Pose
from ..model.mesh import DEFAULT_TOLERANCE
from ..motion.drives import DriveRequest
from ..motion.playing import DEFAULT_DURATION_S, SweepClip, check_drive_flags
from ..motion.sweeps import run_sweep
from ..opening import open_document
from .posing import Controls
from .sweeping import carried_over, clip_of
from .task import Task

if TYPE_CHECKING:
    from .session import Session


@dataclass(frozen=True, slots=True)
class Start:
    """How a model is first shown. With no clip named, it is paused on its first."""

    kinematics: PoseRequest = None
    animation: str | None = None
    time_s: float | None = None
    drive: DriveRequest | None = None  # a sweep, in place of `animation`
    duration_s: float | None = None


@dataclass(frozen=True, eq=False)
class Moment:
    clip: Clip | None = None
    time_s: float = 0.0
    sample: Sample | None = None  # taken before showing, so that the model never flashes up unposed


@dataclass(frozen=True, eq=False)
class Arrival:
    """A document, with all that the session needs to show it."""

    document: Document
    controls: Controls
    pose: Pose
    moment: Moment
    sweeps: dict[str, SweepClip]
    issues: list[Issue] = field(default_factory=list)
    is_reload: bool = False


class Loader(Task):
    def __init__(self, session: "Session", wait_until_ready: Callable[[], object]) -> None:
        """`wait_until_ready` is called off the interface's thread, before a document is shown."""
        super().__init__(session.post)
        self.tolerance = DEFAULT_TOLERANCE
        self._session, self._wait_until_ready = session, wait_until_ready
        self._path = Path()
        # What a reload took away, as when a STEP is written a moment before its sidecar. The next gives it back.
        self._lost_values: dict[str, float] = {}
        self._lost_place: tuple[str, float] | None = None

    @property
    def path(self) -> Path | None:
        """Of what is being opened."""
        return self._path if self.is_running else None

    def open(self, path: Path, start: Start) -> None:
        self.cancel()
        self._path = path
        self.start(
            "Opening",
            lambda progress: self._load_new(path, start, progress),
            self._show_new,
            lambda error: self._session.report("open", error.issue),
        )

    def reload(self, path: Path) -> None:
        self.cancel()
        self._path, (clip_id, time_s) = path, self._place()
        self.start(
            "Opening",
            lambda progress: self._load(path, clip_id, time_s, progress),
            lambda loaded: self._show_reloaded(*loaded),
            self._reload_failed,
        )

    def set_mech(self, former: Document, mech: MechFile) -> None:
        playback = self._session.playback
        keeps_clip = not isinstance(playback.clip, SweepClip)
        moment = Moment(playback.clip, playback.time_s, playback.sample) if keeps_clip else Moment()
        self._carry_over(former, with_mech(former, mech), moment)

    def _place(self) -> tuple[str | None, float]:
        """The clip and the time to return to."""
        playback = self._session.playback
        return (playback.clip.id, playback.time_s) if playback.clip else self._lost_place or (None, 0.0)

    def _load(self, path: Path, clip_id: str | None, time_s: float, progress: Progress) -> tuple[Document, Moment]:
        document = open_document(path, tolerance=self.tolerance, progress=progress)
        clip = document.clips.get(clip_id or "") or next(iter(document.clips.values()), None)
        moment = _moment(clip, time_s) if clip else Moment()
        self._wait_until_ready()
        if progress.cancelled:
            document.close()
        return document, moment

    def _load_new(self, path: Path, start: Start, progress: Progress) -> Arrival:
        document, moment = self._load(path, start.animation, start.time_s or 0.0, progress)
        try:
            arrival = _arrival(start, document, moment, progress)
            progress.raise_if_cancelled()
            return arrival
        except Cancelled:
            document.close()
            raise

    def _show_new(self, arrival: Arrival) -> None:
        self._lost_values, self._lost_place = {}, None
        self._session.playback.playing = False
        self._session.editing.opened(arrival.document)
        self._session.show(arrival)

    def _show_reloaded(self, document: Document, moment: Moment) -> None:
        session, former = self._session, self._session.document
        assert former
        try:
            if (unreadable := _unreadable_file(document)) and not _unreadable_file(former):
                raise UserError.of(unreadable)
            document = session.editing.reloaded(former, document)
        except UserError as error:
            document.close()
            self._reload_failed(error)
            return
        clip_id, time_s = self._place()
        self._lost_place = (clip_id, time_s) if clip_id is not None and not document.clips else None
        if clip_id is None and session.clips:  # the user chose to show no clip
            moment = Moment()
        elif moment.clip and (clip_id, time_s) != (moment.clip.id, moment.time_s):  # it moved on during the load
            moment = Moment(document.clips.get(clip_id or "", moment.clip), time_s)
        self._carry_over(former, document, moment)

    def _carry_over(self, former: Document, document: Document, moment: Moment) -> None:
        """Show another version of the model, with the pose, the drivers and the sweeps that still fit it."""
        session, playback = self._session, self._session.playback
        controls, pose = Controls(document, session.preferred_drivers), document.pose_after(former, session.pose)
        if regained := {name: value for name, value in self._lost_values.items() if name in document.dofs}:
            pose = controls.from_zero(controls.slider_values(pose) | regained).pose
        lost = self._lost_values | session.own_values
        self._lost_values = {name: value for name, value in lost.items() if name not in document.dofs}
        sweeps = carried_over(session.sweeping.clips, document, controls.preferred)
        if playback.clip and (clip := sweeps.get(playback.clip.id)):
            moment = _moment(clip, playback.time_s)
        session.show(Arrival(document, controls, pose, moment, sweeps, is_reload=True))

    def _reload_failed(self, error: UserError) -> None:
        message = f"Reloading failed, so the last good model is shown. {error.issue.message}"
        self._session.report("open", replace(error.issue, message=message))


def _arrival(start: Start, document: Document, moment: Moment, progress: Progress) -> Arrival:
    """A start that the model cannot make becomes an issue."""
    pose, issues, sweeps = document.start, [], {}
    try:
        pose, issues = document.resolve_pose(start.kinematics)
        check_drive_flags(start.drive, start.duration_s, start.animation is not None)
        if start.animation is not None:
            document.clip(start.animation)
        if start.drive:
            sweep = run_sweep(document, start.drive, frames=2, start=pose, progress=progress)
            clip = clip_of(sweep, DEFAULT_DURATION_S if start.duration_s is None else start.duration_s)
            issues += [replace(sweep.stop.issue, severity=Severity.WARNING)] if sweep.stop else []
            sweeps, moment = {clip.id: clip}, _moment(clip, start.time_s or 0.0)
    except UserError as error:
        issues = [] if error.issue in document.issues else [error.issue]
    return Arrival(document, Controls(document), pose, moment, sweeps, issues)


def _moment(clip: Clip, time_s: float) -> Moment:
    time_s = time_s if 0 <= time_s <= clip.duration else clip_time(clip, time_s)
    with suppress(UserError):  # playback samples it again, and reports the fault
        return Moment(clip, time_s, clip.sample(clip_time(clip, time_s)))
    return Moment(clip, time_s)


def _unreadable_file(document: Document) -> Issue | None:
    if document.mech_fault:
        return document.mech_fault
    name = sidecar_path(document.path).name
    codes = ("json.syntax", "json.encoding")
    return next((issue for issue in document.issues if issue.code in codes and issue.place.file == name), None)
