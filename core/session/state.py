"""The state has the open document and how it is shown: its pose, its clip, its marks and its issues."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from psygnal import Signal

from ...base.background import Post
from ...base.issues import Issue
from ...sidecar.mech.fields import UpAxis
from ..clips.protocol import Clip, Sample
from ..document import Document
from ..frames.frame import Frame, make_frame
from ..kinematics.dofs import Pose
from ..kinematics.joints import JointAxis
from ..model.assembly import Occurrence
from ..model.geometry import Bools, Floats
from ..motion.playing import SweepClip
from ..motion.readings import axes_at, points_in
from ..solver.counting import Mobility, count_mobility
from ..solver.linkage import Move
from ..solver.stops import Stop
from ..timelines.timeline import Timeline
from .footprints import Footprints, differing
from .marking import Marking
from .playback import Playback
from .posing import Controls


@dataclass(frozen=True, eq=False)
class ClipPosition:
    clip: Clip | None = None
    time_s: float = 0.0
    sample: Sample | None = None  # taken before showing, so that the model never flashes up unposed
    edited: str | None = None  # this and the next as in `Playback`
    gives_way: bool = False


@dataclass(frozen=True, eq=False)
class LoadedDocument:
    """A document comes with all that it takes to show it."""

    document: Document
    controls: Controls
    pose: Pose
    position: ClipPosition
    sweeps: dict[str, SweepClip]
    issues: list[Issue] = field(default_factory=list)
    is_reload: bool = False
    plays_on_pose: bool = False
    up: UpAxis = "z"


class ModelState:
    """The state makes the frame on screen from the pose and the clip.

    A script turns parts about fixed points in the world, so it would tear apart those that the pose has moved. Unless
    `plays_on_pose` is set, such a clip plays from the model as written, and only one of the two is shown: whichever
    the user touched last.
    """

    document_leaving = Signal()  # another model is about to take its place
    document_changed = Signal(bool)  # whether it is the same file, reloaded
    pose_changed = Signal()  # or `stop`, or the values that a clip gives the joints
    drivers_changed = Signal()  # which DOFs have sliders
    frame_changed = Signal()
    layering_changed = Signal()  # whether the clip would tear the pose, or `plays_on_pose`
    sweeps_changed = Signal()
    up_changed = Signal()  # with no change of document
    issues_changed = Signal()
    revealed = Signal()  # the selection should be brought into view

    def __init__(self, post: Post) -> None:
        self.post = post
        self.document: Document | None = None
        self.pose = Pose()
        self.stop: Stop | None = None  # why the last move fell short, if it did
        self.stopped: str | None = None  # the DOF whose control made that move
        self.controls: Controls  # of the document, once there is one
        self.sweeps: dict[str, SweepClip] = {}
        self.plays_on_pose = False
        self.follows_partial = False  # the document took the place of a partial one of the same file
        self.up: UpAxis = "z"
        self.playback = Playback(post, lambda: self.pose)
        self.marking = Marking()
        self.footprints = Footprints(post)
        self._later_issues: dict[str, Issue] = {}  # by subject, so that a fault met every frame is listed once
        self._frame: Frame | None = None
        self._shown: Pose | None = None
        self._posed_leaves: tuple[Pose, Bools] | None = None
        self._clip_sets_values = self._would_tear = False
        self.footprints.surveyed.connect(self._follow_survey)
        self.playback.sampled.connect(self._resampled)
        self.playback.failed.connect(self._clip_failed)

    @property
    def model_issues(self) -> tuple[Issue, ...]:
        return (*self._later_issues.values(), *(self.document.issues if self.document else ()))

    @property
    def clips(self) -> dict[str, Clip]:
        """The clips are the document's, and the sweeps that were added."""
        return {**(self.document.clips if self.document else {}), **self.sweeps}

    @property
    def own_values(self) -> dict[str, float]:
        """Only the sliders that are not at zero have a value here."""
        return self.controls.slider_values(self.shown_pose) if self.document else {}

    @property
    def preferred_drivers(self) -> tuple[str, ...]:
        return self.controls.preferred

    @property
    def shown_pose(self) -> Pose:
        """The shown pose has the values that the clip gives some joints."""
        if self._shown is None:
            sample = self.playback.sample
            self._shown = Pose({**self.pose, **sample.values}) if sample and sample.values else self.pose
        return self._shown

    @property
    def frame(self) -> Frame:
        assert self.document
        if self._frame is None:
            clip = self.shown_clip
            sample = self.playback.sample if clip else None
            self._frame = make_frame(self.document.kinematics, self.pose_under(clip), sample)
        return self._frame

    @property
    def shown_clip(self) -> Clip | None:
        """The playbar's clip is shown, unless it has failed or the pose stands in its place."""
        return None if self.is_clip_set_aside or not self.playback.sample else self.playback.clip

    @property
    def is_clip_set_aside(self) -> bool:
        return not self.playback.was_touched_last and not self.plays_on_pose and self.would_tear(self.playback.clip)

    def would_tear(self, clip: Clip | None, pose: Pose | None = None) -> bool:
        """Return whether a pose, by default the sliders', has moved a leaf that the clip moves."""
        pose = self.pose if pose is None else pose
        if clip is None or clip.id in self.sweeps or not self.document or pose == self.controls.zero:
            return False
        if (footprint := self.footprints.of(clip)) is None:
            return False
        if self._posed_leaves is None or self._posed_leaves[0] is not pose:
            kinematics = self.document.kinematics
            posed, written = (kinematics.deltas(kinematics.effective(one)) for one in (pose, self.controls.zero))
            self._posed_leaves = pose, differing(posed, written)
        return bool((footprint & self._posed_leaves[1]).any())

    def pose_under(self, clip: Clip | None) -> Pose:
        """Return the pose on top of which the clip plays."""
        return self.controls.zero if not self.plays_on_pose and self.would_tear(clip) else self.pose

    def set_plays_on_pose(self, is_on: bool) -> None:
        self.plays_on_pose = is_on
        self._redraw()
        self.layering_changed.emit()

    def show(self, loaded: LoadedDocument) -> None:
        old, position, was_touched_last = self.document, loaded.position, self.playback.was_touched_last
        if not loaded.is_reload:
            self.document_leaving.emit()
            self.plays_on_pose, was_touched_last = loaded.plays_on_pose, position.time_s > 0
            self.playback.playing, self.playback.speed = False, 1.0
        self.document, self.controls, self.sweeps = loaded.document, loaded.controls, loaded.sweeps
        self._later_issues = {f"start {number}": issue for number, issue in enumerate(loaded.issues)}
        self._posed_leaves, self.up = None, loaded.up
        self.follows_partial = bool(old and old.is_partial and old.path == loaded.document.path)
        self.marking.adopt(self.document.assembly, loaded.is_reload or self.follows_partial, self.follows_partial)
        self.footprints.adopt(self.document.clips)
        later = (self.playback.chosen, self.playback.changed, self.layering_changed)
        # Nobody may hear of the pose or the clip before they have heard of the document that these belong to.
        with ExitStack() as hush:
            for signal in (self.pose_changed, self.frame_changed, *later):
                hush.enter_context(signal.blocked())
            self.playback.sample = None
            self.pose, self.stop, self.stopped = loaded.pose, None, None
            self.playback.edit(position.edited, position.clip, position.time_s, position.sample, position.gives_way)
            self.playback.was_touched_last = was_touched_last
            self._frame = self._shown = None
        if old and old.close is not self.document.close:  # they share it after `set_mech`
            old.close()
        self.document_changed.emit(loaded.is_reload)
        for signal in (*later, self.issues_changed):
            signal.emit()

    @property
    def rest_values(self) -> dict[str, float]:
        """These are the `own_values` of the model as written. An .xbf may have been built away from zero."""
        return self.controls.slider_values(self.controls.zero)

    def value_of(self, dof: str) -> float:
        """Return what the DOF's control or readout shows."""
        return self.controls.value_of(self.shown_pose, dof)

    def has_slider(self, dof: str) -> bool:
        """Return whether the DOF drives. If not, it follows the others."""
        return dof not in self.controls.followers

    def range_of(self, dof: str) -> tuple[float, float]:
        """Return a finite range for the DOF's slider. Without limits, it grows to take in the value."""
        return self.controls.range_of(self.shown_pose, dof)

    def keep_clip_values(self) -> None:
        """Put away a clip that sets joints, and leave those where it had them."""
        self.pose, self._shown = self.shown_pose, None
        self.playback.give_way()

    def add_sweep(self, clip: SweepClip) -> None:
        """Show a sweep, in place of any of the same id."""
        self.sweeps = self.sweeps | {clip.id: clip}
        self.sweeps_changed.emit()
        self.playback.choose(clip, 0.0, clip.sample(0.0))

    def drive_instead(self, dof: str) -> None:
        """Give a follower a slider. The driver that this leaves no freedom for becomes a follower."""
        assert self.document
        self.controls = Controls(self.document, tuple(dict.fromkeys((dof, *self.controls.preferred))))
        self.stop = self.stopped = None
        self.drivers_changed.emit()

    def set_pose(self, values: Mapping[str, float]) -> None:
        """Go to some sliders' values, with the others at zero. If that cannot be done, stay, and set `stop`."""
        move = self.controls.from_zero(values)
        if self.playback.sample and self.playback.sample.values and not move.stop:
            self.playback.give_way()  # it would hide the new pose
        self.take(Move(self.pose, move.stop) if move.stop else move, move.stop and move.stop.dof)

    def go_to(self, pose: Pose) -> None:
        """Return to a pose that this document had before."""
        if pose != self.pose:
            if isinstance(self.playback.clip, SweepClip):
                self.playback.choose(None)
            self.take(Move(pose), None)

    def reset_pose(self) -> None:
        self.set_pose({})

    def pose_options(self, clip: Clip | None = None) -> dict[str, Any]:
        """Return the arguments that give an export the pose under a clip or, with none, what the sliders show."""
        pose = self.pose_under(clip) if clip else self.shown_pose
        if isinstance(clip, SweepClip):  # its joints set out from where they were when it was made
            pose = Pose({**pose, **{name: clip.sweep.start.get(name, 0.0) for name in clip.sweep.moved}})
        elif isinstance(clip, Timeline):  # where the sliders left the joints that it sets does not matter
            pose = Pose({**pose, **{name: self.controls.start.get(name, 0.0) for name in clip.moved}})
        request = self.controls.request_for(pose)
        return {"kinematics": request} if request else {}

    def clip_options(self, clip: Clip) -> dict[str, Any]:
        """Return the arguments that make an export play one of `clips`."""
        if isinstance(clip, SweepClip):
            return {"drive": list(map(str, clip.drives)), "duration": clip.duration}
        return {"animation": clip.id}

    def joint_axes(self) -> dict[str, JointAxis]:
        """Return where the axis of each joint's DOF is in the world, in the pose on screen."""
        assert self.document
        return axes_at(self.document.kinematics, self.document.kinematics.effective(self.shown_pose))

    def points(self) -> dict[str, Floats]:
        """Return where the mechanism's named points are on screen."""
        assert self.document
        return points_in(self.document.graph, self.frame)

    def mobility(self) -> Mobility:
        assert self.document
        return count_mobility(self.document.linkage, self.document.start, self.controls.preferred)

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
        return list(dict.fromkeys(by_id[part].listed for part in issue.place.parts if part in by_id))

    def clip_of(self, issue: Issue) -> Clip | None:
        return None if issue.place.clip is None else self.clips.get(issue.place.clip)

    def single_out(self, parts: list[Occurrence]) -> None:
        if parts:
            self.marking.set_visible(parts, True)
            self.marking.select(parts, ghost_others=True)
            self.revealed.emit()

    def take(self, move: Move, dof: str | None) -> None:
        """Show the outcome of a move, which the control of `dof` made."""
        self.pose, self.stop, self.stopped = move.pose, move.stop, dof if move.stop else None
        self._frame = self._shown = None
        self.playback.follow_pose()
        self.playback.was_touched_last = False
        if self.is_clip_set_aside:
            self.playback.set_aside()
        self.pose_changed.emit()
        self._redraw()

    def _clip_failed(self, issue: Issue) -> None:
        if (subject := f"clip {issue.place.clip}") not in self._later_issues:
            self.report(subject, issue)

    def _resampled(self) -> None:
        clip, sample = self.playback.clip, self.playback.sample
        did, self._clip_sets_values = self._clip_sets_values, bool(sample and sample.values)
        self._frame = self._shown = None
        if clip and sample and self.document and self.document.dofs:
            self.footprints.note(clip, sample)
        if did or self._clip_sets_values:
            self.pose_changed.emit()
        self._redraw()

    def _follow_survey(self) -> None:
        if self.would_tear(self.playback.clip) != self._would_tear:
            self._redraw()

    def _redraw(self) -> None:
        would, self._would_tear, self._frame = self._would_tear, self.would_tear(self.playback.clip), None
        self.frame_changed.emit()
        if would != self._would_tear:
            self.layering_changed.emit()
