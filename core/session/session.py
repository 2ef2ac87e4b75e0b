"""The open document, its pose and its issues. Panels know this and never each other."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from psygnal import Signal

from ...base.background import Post
from ...base.issues import Issue, Severity, UserError
from ...base.progress import Progress
from ...sidecar.mech.model import MechFile
from ...sidecar.reading import sidecar_path
from ..assembly import Occurrence
from ..clips.protocol import Clip, Sample, clip_time
from ..document import Document, PoseRequest
from ..frame import Frame, make_frame
from ..geometry import Floats
from ..kinematics.dofs import Pose
from ..mechanism.attaching import with_mech
from ..mechanism.counting import Mobility, count_mobility
from ..mechanism.drives import DriveRequest
from ..mechanism.joints import Axis
from ..mechanism.linkage import Move
from ..mechanism.playing import DEFAULT_DURATION_S, SWEEP_CLIP, SweepClip, check_drive_flags
from ..mechanism.readings import axes_at, points_in
from ..mechanism.stops import Stop
from ..mechanism.sweeps import DEFAULT_FRAMES, Sweep, run_sweep
from ..mesh import DEFAULT_TOLERANCE
from ..opening import open_document
from .checking import Checks
from .editing import Editing
from .history import History
from .loader import Loader
from .marking import Marking
from .playback import Playback
from .posing import Controls
from .sweeping import Sweeping


@dataclass(frozen=True, slots=True)
class Start:
    """How a model is first shown. With no clip named, it is paused on its first."""

    kinematics: PoseRequest = None
    animation: str | None = None
    time_s: float | None = None
    drive: DriveRequest | None = None  # a sweep, in place of `animation`
    duration_s: float | None = None


@dataclass(frozen=True, eq=False)
class _Opened:
    document: Document
    clip: Clip | None
    time_s: float
    sample: Sample | None  # taken before showing, so that the model never flashes up unposed


class Session:
    document_changed = Signal(bool)  # whether it is the same file, reloaded
    pose_changed = Signal()  # or `stop`, or the values that a clip gives the joints
    drivers_changed = Signal()  # which DOFs have sliders
    clips_changed = Signal()  # a sweep was added or removed
    frame_changed = Signal()
    issues_changed = Signal()
    revealed = Signal()  # the selection should be brought into view

    def __init__(self, post: Post, wait_until_ready: Callable[[], object] = lambda: None) -> None:
        """`wait_until_ready` is called off the interface's thread, before a document is shown."""
        self.post = post
        self.document: Document | None = None
        self.tolerance = DEFAULT_TOLERANCE  # of the next load
        self.pose = Pose()
        self.stop: Stop | None = None  # why the last move fell short, if it did
        self.stopped: str | None = None  # the DOF whose control made that move
        self.loader = Loader(post)
        self.playback = Playback(post)
        self.marking = Marking()
        self.editing = Editing()
        self._wait_until_ready = wait_until_ready
        self._later_issues: dict[str, Issue] = {}  # by subject, so that a fault met every frame is listed once
        self._frame: Frame | None = None
        self._shown: Pose | None = None
        self._controls: Controls  # of the document, once there is one
        self._sweeps: dict[str, SweepClip] = {}
        self._clip_sets_values = False
        # What a reload took away, as when a STEP is written a moment before its sidecar. The next gives it back.
        self._lost_values: dict[str, float] = {}
        self._lost_moment: tuple[str, float] | None = None
        self.checks = Checks(self)
        self.history = History(self)
        self.sweeping = Sweeping(self)
        self.playback.sampled.connect(self._resampled)
        self.playback.failed.connect(self._clip_failed)

    @property
    def issues(self) -> tuple[Issue, ...]:
        return (*self.checks.exhibits, *self._later_issues.values(), *(self.document.issues if self.document else ()))

    @property
    def clips(self) -> dict[str, Clip]:
        """The document's, and the sweeps that were added."""
        return {**(self.document.clips if self.document else {}), **self._sweeps}

    @property
    def own_values(self) -> dict[str, float]:
        """Of the sliders that are not at zero."""
        return self._controls.slider_values(self.pose) if self.document else {}

    @property
    def preferred_drivers(self) -> tuple[str, ...]:
        return self._controls.preferred

    @property
    def shown_pose(self) -> Pose:
        """The pose, with the values that the clip gives some joints."""
        if self._shown is None:
            sample = self.playback.sample
            self._shown = Pose({**self.pose, **sample.values}) if sample and sample.values else self.pose
        return self._shown

    @property
    def frame(self) -> Frame:
        assert self.document
        if self._frame is None:
            self._frame = make_frame(self.document.kinematics, self.pose, self.playback.sample)
        return self._frame

    def open(self, path: Path, start: Start | None = None) -> None:
        start = start or Start()
        self.loader.start(
            path,
            lambda progress: self._load(path, start.animation, start.time_s or 0.0, progress),
            lambda opened: self._show_new(opened, start),
            lambda error: self.report("open", error.issue),
        )

    def reload(self) -> None:
        """Keep the pose, time, selection and visibility. If the files cannot be read, keep the last good model."""
        if self.document is None:
            return
        path, (clip_id, time_s) = self.document.path, self._moment()
        self.loader.start(
            path, lambda progress: self._load(path, clip_id, time_s, progress), self._show_reloaded, self._reload_failed
        )

    def close(self) -> None:
        self.loader.close()
        self.sweeping.task.close()
        self.checks.close()
        self.playback.choose(None)
        if self.document:
            self.document.close()

    def value_of(self, dof: str) -> float:
        """What the DOF's control or readout shows."""
        return self._controls.value_of(self.shown_pose, dof)

    def has_slider(self, dof: str) -> bool:
        """Whether it drives. If not, it follows the others."""
        return dof not in self._controls.followers

    def range_of(self, dof: str) -> tuple[float, float]:
        """The finite range for the DOF's slider. Without limits, it grows to take in the value."""
        return self._controls.range_of(self.shown_pose, dof)

    def drive(self, dof: str, value: float) -> None:
        """Move a DOF as far towards the value as it goes. A clip that was moving it gives way."""
        if (sample := self.playback.sample) and dof in sample.values:
            self.pose, self._shown = self.shown_pose, None
            self.playback.choose(None)
        if self.checks.live.stops and self.checks.live.is_ready:
            self.checks.live.drive(self._controls, dof, value, lambda move: self._take(move, dof))
        else:
            self._take(self._controls.drag(self.pose, dof, value), dof)

    def drive_instead(self, dof: str) -> None:
        """Give a follower a slider. The driver that this leaves no freedom for becomes a follower."""
        assert self.document
        self._controls = Controls(self.document, tuple(dict.fromkeys((dof, *self._controls.preferred))))
        self.stop = self.stopped = None
        self.drivers_changed.emit()

    def set_pose(self, values: Mapping[str, float]) -> None:
        """Go to some sliders' values, with the others at zero. If that cannot be done, stay, and set `stop`."""
        move = self._controls.from_zero(values)
        if self.playback.sample and self.playback.sample.values and not move.stop:
            self.playback.choose(None)  # it would hide the new pose
        self._take(Move(self.pose, move.stop) if move.stop else move, move.stop and move.stop.dof)

    def go_to(self, pose: Pose) -> None:
        """Return to a pose that this document had before."""
        if pose != self.pose:
            if isinstance(self.playback.clip, SweepClip):
                self.playback.choose(None)
            self._take(Move(pose), None)

    def reset_pose(self) -> None:
        self.set_pose({})

    def pose_options(self) -> dict[str, Any]:
        """The arguments that make an export show this pose, under whatever clip is showing."""
        pose, clip = self.pose, self.playback.clip
        if isinstance(clip, SweepClip):  # its joints set out from where they were when it was made
            pose = Pose({**pose, **{name: clip.sweep.start.get(name, 0.0) for name in clip.sweep.moved}})
        request = self._controls.request_for(pose)
        return {"kinematics": request} if request else {}

    def clip_options(self, clip: Clip) -> dict[str, Any]:
        """The arguments that make an export play one of `clips`."""
        if isinstance(clip, SweepClip):
            return {"drive": list(map(str, clip.drives)), "duration": clip.duration}
        return {"animation": clip.id}

    def joint_axes(self) -> dict[str, Axis]:
        """Where the axis of each joint's DOF is in the world, in the pose on screen."""
        assert self.document
        return axes_at(self.document.linkage, self.document.kinematics.effective(self.shown_pose))

    def points(self) -> dict[str, Floats]:
        """Where the mechanism's named points are on screen."""
        assert self.document
        return points_in(self.document.mech_linkage, self.frame) if self.document.mech_linkage else {}

    def mobility(self) -> Mobility:
        assert self.document
        return count_mobility(self.document.linkage, self.document.start, self._controls.preferred)

    def sweeper(
        self, drive: DriveRequest, frames: int = DEFAULT_FRAMES, rate: float | None = None, accel: float | None = None
    ) -> Callable[[Progress], Sweep]:
        """Return the work of a sweep from the present pose. Any thread may run it, and it moves nothing here."""
        assert self.document
        document, start, preferred = self.document, self.pose, self._controls.preferred
        return lambda progress: run_sweep(
            document, drive, frames=frames, rate=rate, accel=accel, start=start, preferred=preferred, progress=progress
        )

    def add_sweep(self, sweep: Sweep, duration_s: float = DEFAULT_DURATION_S) -> SweepClip | None:
        """Add a sweep to `clips`, in place of any of the same DOFs, and show it. A former document's is dropped."""
        if sweep.document is not self.document:
            return None
        clip = _clip_of(sweep, duration_s)
        self._sweeps = self._sweeps | {clip.id: clip}
        self.clips_changed.emit()
        self.playback.choose(clip, 0.0, clip.sample(0.0))
        return clip

    def remove_sweep(self, clip_id: str) -> None:
        if self.playback.clip is self._sweeps.get(clip_id):
            self.playback.choose(None)
        self._sweeps = {key: clip for key, clip in self._sweeps.items() if key != clip_id}
        self.clips_changed.emit()

    def set_mech(self, mech: MechFile) -> None:
        """Show the model with another mechanism file, as a reload would. Nothing is saved; a broken one raises."""
        assert self.document
        document, playback = with_mech(self.document, mech), self.playback
        clip = None if isinstance(playback.clip, SweepClip) else playback.clip
        self._carry_over(_Opened(document, clip, playback.time_s, playback.sample if clip else None))

    def report(self, subject: str, issue: Issue) -> None:
        self._later_issues[subject] = issue
        self.issues_changed.emit()

    def parts_of(self, issue: Issue) -> list[Occurrence]:
        by_id = self.document.assembly.by_id if self.document else {}
        return list(dict.fromkeys(by_id[part].part for part in issue.place.parts if part in by_id))

    def clip_of(self, issue: Issue) -> Clip | None:
        return None if issue.place.clip is None else self.clips.get(issue.place.clip)

    def reveal(self, issue: Issue) -> None:
        """Go to the issue's clip and time, and single out its parts."""
        if issue in self.checks.exhibits:
            self.checks.reveal(issue)
            return
        if clip := self.clip_of(issue):
            self.playback.playing = False
            self.playback.choose(clip, issue.place.time_s or 0.0)
        self.single_out(self.parts_of(issue))

    def single_out(self, parts: list[Occurrence]) -> None:
        if parts:
            self.marking.set_visible(parts, True)
            self.marking.select(parts, ghost_others=True)
            self.revealed.emit()

    def _moment(self) -> tuple[str | None, float]:
        if self.playback.clip:
            return self.playback.clip.id, self.playback.time_s
        return self._lost_moment or (None, 0.0)

    def _load(self, path: Path, clip_id: str | None, time_s: float, progress: Progress) -> _Opened:
        document = open_document(path, tolerance=self.tolerance, progress=progress)
        clip = document.clips.get(clip_id or "") or next(iter(document.clips.values()), None)
        sample = None
        if clip:
            time_s = time_s if 0 <= time_s <= clip.duration else clip_time(clip, time_s)
            try:
                sample = clip.sample(clip_time(clip, time_s))
            except UserError:
                sample = None  # playback samples it again, and reports the fault
        self._wait_until_ready()
        if progress.cancelled:
            document.close()
        return _Opened(document, clip, time_s, sample)

    def _show_new(self, opened: _Opened, start: Start) -> None:
        document, pose, issues, sweeps = opened.document, opened.document.start, [], {}
        try:
            pose, issues = document.resolve_pose(start.kinematics)
            check_drive_flags(start.drive, start.duration_s, start.animation is not None)
            if start.animation is not None:
                document.clip(start.animation)
            if start.drive:
                sweep = run_sweep(document, start.drive, frames=2, start=pose)
                clip = _clip_of(sweep, DEFAULT_DURATION_S if start.duration_s is None else start.duration_s)
                issues += [replace(sweep.stop.issue, severity=Severity.WARNING)] if sweep.stop else []
                sweeps, opened = {clip.id: clip}, _showing(document, clip, start.time_s or 0.0)
        except UserError as error:
            issues = [] if error.issue in document.issues else [error.issue]
        self._lost_values, self._lost_moment, self._sweeps = {}, None, sweeps
        self.playback.playing = False
        self.editing.opened(document)
        self._show(opened, Controls(document), pose, issues, reloaded=False)

    def _show_reloaded(self, opened: _Opened) -> None:
        assert self.document
        document = opened.document
        try:
            if (unreadable := _unreadable_file(document)) and not _unreadable_file(self.document):
                raise UserError.of(unreadable)
            document = self.editing.reloaded(self.document, document)
        except UserError as error:
            document.close()
            self._reload_failed(error)
            return
        opened = replace(opened, document=document)
        clip_id, time_s = self._moment()
        self._lost_moment = (clip_id, time_s) if clip_id is not None and not document.clips else None
        if clip_id is None and self.clips:  # the user chose to show no clip
            opened = _Opened(document, None, 0.0, None)
        elif opened.clip and (clip_id, time_s) != (opened.clip.id, opened.time_s):  # it moved on during the load
            opened = _Opened(document, document.clips.get(clip_id or "", opened.clip), time_s, None)
        self._carry_over(opened)

    def _carry_over(self, opened: _Opened) -> None:
        """Show another version of the model, with the pose, the drivers and the sweeps that still fit it."""
        assert self.document
        document, controls = opened.document, Controls(opened.document, self._controls.preferred)
        pose = document.pose_after(self.document, self.pose)
        if regained := {name: value for name, value in self._lost_values.items() if name in document.dofs}:
            pose = controls.from_zero(controls.slider_values(pose) | regained).pose
        lost = self._lost_values | self.own_values
        self._lost_values = {name: value for name, value in lost.items() if name not in document.dofs}
        former, self._sweeps = self._sweeps, {}
        for clip in former.values():
            with suppress(UserError):
                start = document.pose_after(self.document, clip.sweep.start)
                sweep = run_sweep(document, clip.sweep.drives, frames=2, start=start, preferred=controls.preferred)
                self._sweeps[clip.id] = replace(clip, sweep=sweep)
        if self.playback.clip and (clip := self._sweeps.get(self.playback.clip.id)):
            opened = _showing(document, clip, self.playback.time_s)
        self._show(opened, controls, pose, [], reloaded=True)

    def _show(self, opened: _Opened, controls: Controls, pose: Pose, issues: list[Issue], reloaded: bool) -> None:
        old, self.document, self._controls = self.document, opened.document, controls
        self._later_issues = {f"start {number}": issue for number, issue in enumerate(issues)}
        self.marking.adopt(opened.document.assembly, keep=reloaded)
        # Nobody may hear of the pose or the clip before they have heard of the document that these belong to.
        with self.pose_changed.blocked(), self.frame_changed.blocked(), self.playback.changed.blocked():
            self.playback.sample = None
            self._take(Move(pose), None)
            self.playback.choose(opened.clip, opened.time_s, opened.sample)
        if old and old.close is not opened.document.close:  # they share it after `set_mech`
            old.close()
        self.document_changed.emit(reloaded)
        self.playback.changed.emit()
        self.issues_changed.emit()

    def _reload_failed(self, error: UserError) -> None:
        message = f"Reloading failed, so the last good model is shown. {error.issue.message}"
        self.report("open", replace(error.issue, message=message))

    def _clip_failed(self, issue: Issue) -> None:
        if (subject := f"clip {issue.place.clip}") not in self._later_issues:
            self.report(subject, issue)

    def _take(self, move: Move, dof: str | None) -> None:
        self.pose, self.stop, self.stopped = move.pose, move.stop, dof if move.stop else None
        self._frame = self._shown = None
        self.pose_changed.emit()
        self.frame_changed.emit()

    def _resampled(self) -> None:
        did, self._clip_sets_values = self._clip_sets_values, bool(self.playback.sample and self.playback.sample.values)
        self._frame = self._shown = None
        if did or self._clip_sets_values:
            self.pose_changed.emit()
        self.frame_changed.emit()


def _clip_of(sweep: Sweep, duration_s: float) -> SweepClip:
    return SweepClip(sweep, f"{SWEEP_CLIP} of {', '.join(drive.name for drive in sweep.drives)}", duration_s)


def _showing(document: Document, clip: Clip, time_s: float) -> _Opened:
    time_s = time_s if 0 <= time_s <= clip.duration else clip_time(clip, time_s)
    return _Opened(document, clip, time_s, clip.sample(time_s))


def _unreadable_file(document: Document) -> Issue | None:
    if document.mech_fault:
        return document.mech_fault
    name = sidecar_path(document.path).name
    codes = ("json.syntax", "json.encoding")
    return next((issue for issue in document.issues if issue.code in codes and issue.place.file == name), None)
