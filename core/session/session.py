"""The open document, its pose and its issues. Panels know this and never each other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from psygnal import Signal

from ...base.background import Post
from ...base.issues import Issue, UserError
from ...base.progress import Progress
from ...sidecar.reading import sidecar_path
from ..assembly import Occurrence
from ..clips.protocol import Clip, Sample, clip_time
from ..document import Document, PoseRequest
from ..frame import Frame, make_frame
from ..opening import open_document
from .loader import Loader
from .marking import Marking
from .playback import Playback


@dataclass(frozen=True, slots=True)
class Start:
    """How a model is first shown. With no clip named, it is paused on its first."""

    kinematics: PoseRequest = None
    animation: str | None = None
    time_s: float | None = None


@dataclass(frozen=True, eq=False)
class _Opened:
    document: Document
    clip: Clip | None
    time_s: float
    sample: Sample | None  # taken before showing, so that the model never flashes up unposed


class Session:
    document_changed = Signal(bool)  # whether it is the same file, reloaded
    pose_changed = Signal()
    frame_changed = Signal()
    issues_changed = Signal()
    revealed = Signal()  # the selection should be brought into view

    def __init__(self, post: Post, wait_until_ready: Callable[[], object] = lambda: None) -> None:
        """`wait_until_ready` is called off the interface's thread, before a document is shown."""
        self.post = post
        self.document: Document | None = None
        self.own_values: dict[str, float] = {}
        self.loader = Loader(post)
        self.playback = Playback(post)
        self.marking = Marking()
        self._wait_until_ready = wait_until_ready
        self._later_issues: dict[str, Issue] = {}  # by subject, so that a fault met every frame is listed once
        self._frame: Frame | None = None
        # What a reload took away, as when a STEP is written a moment before its sidecar. The next gives it back.
        self._lost_values: dict[str, float] = {}
        self._lost_moment: tuple[str, float] | None = None
        self.playback.sampled.connect(self._reframe)
        self.playback.failed.connect(self._clip_failed)

    @property
    def issues(self) -> tuple[Issue, ...]:
        return (*self._later_issues.values(), *(self.document.issues if self.document else ()))

    @property
    def frame(self) -> Frame:
        assert self.document
        if self._frame is None:
            self._frame = make_frame(self.document.kinematics, self.own_values, self.playback.sample)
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
        self.playback.choose(None)
        if self.document:
            self.document.close()

    def value_of(self, dof: str) -> float:
        """What the DOF's control shows."""
        assert self.document
        return self.document.kinematics.shown_value(dof, self.own_values)

    def drive(self, dof: str, value: float) -> None:
        assert self.document
        self.set_pose(self.document.kinematics.drive(dof, value, self.own_values))

    def set_pose(self, values: Mapping[str, float]) -> None:
        assert self.document
        dofs = self.document.dofs
        self.own_values = {name: dofs[name].clamp(value) for name, value in values.items() if value and name in dofs}
        self.pose_changed.emit()
        self._reframe()

    def reset_pose(self) -> None:
        self.set_pose({})

    def report(self, subject: str, issue: Issue) -> None:
        self._later_issues[subject] = issue
        self.issues_changed.emit()

    def parts_of(self, issue: Issue) -> list[Occurrence]:
        by_id = self.document.assembly.by_id if self.document else {}
        return list(dict.fromkeys(by_id[part].part for part in issue.place.parts if part in by_id))

    def clip_of(self, issue: Issue) -> Clip | None:
        return self.document.clips.get(issue.place.clip) if self.document and issue.place.clip is not None else None

    def reveal(self, issue: Issue) -> None:
        """Go to the issue's clip and time, and single out its parts."""
        if clip := self.clip_of(issue):
            self.playback.playing = False
            self.playback.choose(clip, issue.place.time_s or 0.0)
        if parts := self.parts_of(issue):
            self.marking.set_visible(parts, True)
            self.marking.select(parts, ghost_others=True)
            self.revealed.emit()

    def _moment(self) -> tuple[str | None, float]:
        if self.playback.clip:
            return self.playback.clip.id, self.playback.time_s
        return self._lost_moment or (None, 0.0)

    def _load(self, path: Path, clip_id: str | None, time_s: float, progress: Progress) -> _Opened:
        document = open_document(path, progress=progress)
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
        values, issues = {}, []
        try:
            values, issues = opened.document.resolve_pose(start.kinematics)
            if start.animation is not None:
                opened.document.clip(start.animation)
        except UserError as error:
            issues = [] if error.issue in opened.document.issues else [error.issue]
        self._lost_values, self._lost_moment = {}, None
        self.playback.playing = False
        self._show(opened, values, issues, reloaded=False)

    def _show_reloaded(self, opened: _Opened) -> None:
        assert self.document
        document = opened.document
        if (unreadable := _unreadable_sidecar(document)) and not _unreadable_sidecar(self.document):
            document.close()
            self._reload_failed(UserError.of(unreadable))
            return
        values, (clip_id, time_s) = self._lost_values | self.own_values, self._moment()
        self._lost_values = {name: value for name, value in values.items() if name not in document.dofs}
        self._lost_moment = (clip_id, time_s) if clip_id is not None and not document.clips else None
        if clip_id is None and self.document.clips:  # the user chose to show no clip
            opened = _Opened(document, None, 0.0, None)
        elif opened.clip and (clip_id, time_s) != (opened.clip.id, opened.time_s):  # it moved on during the load
            opened = _Opened(document, document.clips.get(clip_id or "", opened.clip), time_s, None)
        self._show(opened, values, [], reloaded=True)

    def _show(self, opened: _Opened, values: Mapping[str, float], issues: list[Issue], reloaded: bool) -> None:
        old, self.document = self.document, opened.document
        self._later_issues = {f"start {number}": issue for number, issue in enumerate(issues)}
        self.marking.adopt(opened.document.assembly, keep=reloaded)
        # Nobody may hear of the pose or the clip before they have heard of the document that these belong to.
        with self.pose_changed.blocked(), self.frame_changed.blocked(), self.playback.changed.blocked():
            self.playback.sample = None
            self.set_pose(values)
            self.playback.choose(opened.clip, opened.time_s, opened.sample)
        if old:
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

    def _reframe(self) -> None:
        self._frame = None
        self.frame_changed.emit()


def _unreadable_sidecar(document: Document) -> Issue | None:
    name = sidecar_path(document.path).name
    codes = ("json.syntax", "json.encoding")
    return next((issue for issue in document.issues if issue.code in codes and issue.place.file == name), None)
