"""The open document, its pose and its issues. Panels know this and never each other."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from psygnal import Signal

from ...base.background import Post
from ...base.issues import Issue
from ...sidecar.mech.model import MechFile
from ..clips.protocol import Clip
from ..document import Document
from ..frames.frame import Frame, make_frame
from ..kinematics.dofs import Pose
from ..kinematics.joints import Axis
from ..model.assembly import Occurrence
from ..model.geometry import Floats
from ..motion.playing import SweepClip
from ..motion.readings import axes_at, points_in
from ..solver.counting import Mobility, count_mobility
from ..solver.linkage import Move
from ..solver.stops import Stop
from .checking import Checks
from .editing import Editing
from .history import History
from .loader import Arrival, Loader, Start
from .marking import Marking
from .playback import Playback
from .posing import Controls
from .sweeping import Sweeping


class Session:
    document_changed = Signal(bool)  # whether it is the same file, reloaded
    pose_changed = Signal()  # or `stop`, or the values that a clip gives the joints
    drivers_changed = Signal()  # which DOFs have sliders
    frame_changed = Signal()
    issues_changed = Signal()
    revealed = Signal()  # the selection should be brought into view

    def __init__(self, post: Post, wait_until_ready: Callable[[], object] = lambda: None) -> None:
        self.post = post
        self.document: Document | None = None
        self.pose = Pose()
        self.stop: Stop | None = None  # why the last move fell short, if it did
        self.stopped: str | None = None  # the DOF whose control made that move
        self.loader = Loader(self, wait_until_ready)
        self.playback = Playback(post)
        self.marking = Marking()
        self.editing = Editing()
        self._later_issues: dict[str, Issue] = {}  # by subject, so that a fault met every frame is listed once
        self._frame: Frame | None = None
        self._shown: Pose | None = None
        self._controls: Controls  # of the document, once there is one
        self._clip_sets_values = False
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
        return {**(self.document.clips if self.document else {}), **self.sweeping.clips}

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
        self.loader.open(path, start or Start())

    def reload(self) -> None:
        """Keep the pose, time, selection and visibility. If the files cannot be read, keep the last good model."""
        if self.document:
            self.loader.reload(self.document.path)

    def set_mech(self, mech: MechFile) -> None:
        """Show the model with another mechanism file, as a reload would. Nothing is saved; a broken one raises."""
        assert self.document
        self.loader.set_mech(self.document, mech)

    def show(self, arrival: Arrival) -> None:
        old, moment = self.document, arrival.moment
        self.document, self._controls, self.sweeping.clips = arrival.document, arrival.controls, arrival.sweeps
        self._later_issues = {f"start {number}": issue for number, issue in enumerate(arrival.issues)}
        self.marking.adopt(self.document.assembly, keep=arrival.is_reload)
        # Nobody may hear of the pose or the clip before they have heard of the document that these belong to.
        with self.pose_changed.blocked(), self.frame_changed.blocked(), self.playback.changed.blocked():
            self.playback.sample = None
            self._take(Move(arrival.pose), None)
            self.playback.choose(moment.clip, moment.time_s, moment.sample)
        if old and old.close is not self.document.close:  # they share it after `set_mech`
            old.close()
        self.document_changed.emit(arrival.is_reload)
        self.playback.changed.emit()
        self.issues_changed.emit()

    def close(self) -> None:
        self.loader.close()
        self.sweeping.task.close()
        self.checks.close()
        self.playback.choose(None)
        if self.document:
            self.document.close()

    @property
    def rest_values(self) -> dict[str, float]:
        """What `own_values` is in the model as written. An .xbf may have been built away from zero."""
        return self._controls.slider_values(self._controls.zero)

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

    def pose_options(self, frozen: bool = False) -> dict[str, Any]:
        """The arguments that make an export show this pose under the clip, or `frozen` where a sweep has taken it."""
        pose, clip = self.shown_pose if frozen else self.pose, self.playback.clip
        if isinstance(clip, SweepClip) and not frozen:  # its joints set out from where they were when it was made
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
        return axes_at(self.document.kinematics, self.document.kinematics.effective(self.shown_pose))

    def points(self) -> dict[str, Floats]:
        """Where the mechanism's named points are on screen."""
        assert self.document
        return points_in(self.document.graph, self.frame)

    def mobility(self) -> Mobility:
        assert self.document
        return count_mobility(self.document.linkage, self.document.start, self._controls.preferred)

    def report(self, subject: str, issue: Issue) -> None:
        """List an issue in place of the last on that subject, until the document changes."""
        if issue not in self._later_issues.values():
            self._later_issues[subject] = issue
            self.issues_changed.emit()

    def report_fault(self, issue: Issue) -> None:
        """List a fault of our own, once for each line that raises one."""
        if (subject := f"fault {issue.place}") not in self._later_issues:
            self.report(subject, issue)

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
