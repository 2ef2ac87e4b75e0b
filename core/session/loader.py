"""The loader opens and reloads documents in the background, and decides what of the former one carries over."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from psygnal import Signal

from ...base import limits
from ...base.issues import Issue, Severity, UserError
from ...base.progress import OPENING, Cancelled, Progress
from ...sidecar.mech.fields import UpAxis
from ...sidecar.mech.model import EMPTY, MechFile
from ...sidecar.mech.reading import read_mech
from ...sidecar.reading import sidecar_path
from ..attaching import with_bodies, with_mech, with_other_looks
from ..clips.protocol import Clip, clip_time
from ..document import Document, PoseRequest
from ..model.bodies import parts_with_bodies
from ..model.mesh import DEFAULT_TOLERANCE
from ..motion.drives import DriveRequest
from ..motion.playing import DEFAULT_DURATION_S, SweepClip, check_drive_flags
from ..motion.sweeps import run_sweep
from ..opening import open_showing
from ..timelines.resolving import differs_only_in_timelines, with_other_timelines
from ..timelines.timeline import Timeline
from .editing import Editing
from .playback import Playback
from .posing import Controls
from .state import ClipPosition, LoadedDocument, ModelState
from .sweeping import carried_over, clip_of
from .task import Task


@dataclass(frozen=True, slots=True)
class Start:
    """A start says how a model is first shown. With no clip named, the model is paused on its first."""

    kinematics: PoseRequest = None
    animation: str | None = None
    time_s: float | None = None
    drive: DriveRequest | None = None  # a sweep, in place of `animation`
    duration_s: float | None = None
    up: UpAxis | None = None


class Loader(Task):
    put_off = Signal(Path, Start)  # a model was read but not shown, since the one on screen was in use

    def __init__(self, state: ModelState, editing: Editing, wait_until_ready: Callable[[], object]) -> None:
        """`wait_until_ready` is called off the interface's thread, before a document is shown."""
        super().__init__(state.post)
        self.tolerance = DEFAULT_TOLERANCE
        self.is_in_use: Callable[[], bool] = lambda: False  # as by a dialog
        self.is_drawn: Callable[[], bool] = lambda: True  # whether the document has been on screen yet
        self.remembered_up: Callable[[Path], UpAxis] = lambda _: "z"
        self.unrigged_up: UpAxis = "z"  # what holds while the mechanism file names no axis
        self._state, self._editing, self._wait_until_ready = state, editing, wait_until_ready
        self._path, self._start = Path(), Start()
        self._newest: tuple[Progress, LoadedDocument, UpAxis | None] | None = None  # a partial one, not yet shown
        # What a reload took away, as when a STEP is written a position before its sidecar. The next gives it back.
        self._lost_values: dict[str, float] = {}
        self._lost_place: tuple[str, float] | None = None

    @property
    def path(self) -> Path | None:
        """The path is that of the model that is being opened, if one is."""
        return self._path if self.is_running else None

    def open(self, path: Path, start: Start) -> None:
        """Whatever is unsaved now is given up, but not what is edited while this loads."""
        self.cancel()
        self._path, self._start, given_up = path, start, self._state.document and self._state.document.mech
        self.start(
            OPENING,
            lambda progress: self._load_new(path, start, progress),
            lambda loaded: self._show_new(loaded, start, given_up),
            self._open_failed,
        )

    def cancel(self) -> None:
        super().cancel()
        self._post(self._report_if_partial)

    def reload(self, path: Path) -> None:
        if self._is_partly_shown(path):
            self.open(path, self._start if path == self._path else Start())
            return
        self.cancel()
        self._path, (clip_id, time_s) = path, self._place()
        self.start(
            OPENING,
            lambda progress: self._load(path, clip_id, time_s, progress),
            lambda loaded: self._show_reloaded(*loaded),
            self._reload_failed,
        )

    def show_arrivals(self) -> None:
        """Show the newest partial document. It waits for the last to be drawn, or a slow view would draw none."""
        if (newest := self._newest) and self.is_running and not newest[0].cancelled:
            if self.is_drawn() or not self._is_partly_shown(newest[1].document.path):
                self._newest = None
                self._show_partial(*newest[1:])
        else:
            self._newest = None

    def set_mech(self, mech: MechFile) -> None:
        former, playback = self._state.document, self._state.playback
        assert former
        keeps_clip = not isinstance(playback.clip, SweepClip)
        position = ClipPosition(playback.clip, playback.time_s, playback.sample) if keeps_clip else ClipPosition()
        attach = with_other_timelines if differs_only_in_timelines(former, mech) else with_mech
        self._carry_over(former, with_other_looks(former, mech) or attach(former, mech), position)

    def _place(self) -> tuple[str | None, float]:
        """Return the clip and the time to come back to."""
        playback = self._state.playback
        return (playback.clip.id, playback.time_s) if playback.clip else self._lost_place or (None, 0.0)

    def _load(
        self,
        path: Path,
        clip_id: str | None,
        time_s: float,
        progress: Progress,
        show: Callable[[Document], object] | None = None,
    ) -> tuple[Document, ClipPosition]:
        document = _with_every_body(open_showing(path, self.tolerance, progress, show))
        clip = document.clips.get(clip_id or "") or next(iter(document.clips.values()), None)
        position = _position(clip, time_s) if clip else ClipPosition()
        self._wait_until_ready()
        if progress.cancelled:
            document.close()
        return document, position

    def _load_new(self, path: Path, start: Start, progress: Progress) -> LoadedDocument:
        document, position = self._load(
            path, start.animation, start.time_s or 0.0, progress, partial(self._pass_on, start, progress)
        )
        try:
            loaded = _started(start, document, position, progress)
            progress.raise_if_cancelled()
            return loaded
        except Cancelled:
            document.close()
            raise

    def _pass_on(self, start: Start, progress: Progress, document: Document) -> None:
        """Have a partial document shown. This is called off the interface's thread."""
        up = start.up
        with suppress(UserError):  # the whole document reports it
            up = up or (read_mech(document.path) or EMPTY).up
        loaded = LoadedDocument(document, Controls(document), document.start, ClipPosition(), {})
        self._wait_until_ready()
        self._newest = progress, loaded, up
        self._post(self.show_arrivals)

    def _show_partial(self, loaded: LoadedDocument, up: UpAxis | None) -> None:
        """A model that is in use, or unsaved, stays until the next is whole. Cancelling must leave it as it is."""
        path, former = loaded.document.path, self._state.document
        follows = self._is_partly_shown(path)
        if follows or not (former and (self.is_in_use() or self._editing.is_unsaved(former))):
            self._editing.opened(loaded.document)
            self._state.show(replace(loaded, is_reload=follows, up=up or self.remembered_up(path)))

    def _is_partly_shown(self, path: Path) -> bool:
        return bool((document := self._state.document) and document.is_partial and document.path == path)

    def _open_failed(self, error: UserError) -> None:
        self._state.report("open", error.issue)
        self._report_if_partial()

    def _report_if_partial(self) -> None:
        if not self.is_running and (document := self._state.document) and document.is_partial:
            message = f"Only some of {document.path.name} is shown, since opening it was stopped."
            remedy = "Choose File > Reload to go on. The parts that have arrived are not read again."
            self._state.report("partial", Issue.warning("open.partial", message, remedy))

    def _show_new(self, loaded: LoadedDocument, start: Start, given_up: MechFile | None) -> None:
        former = self._state.document
        is_needed = former and (self.is_in_use() or (former.mech != given_up and self._editing.is_unsaved(former)))
        if is_needed and not self._is_partly_shown(loaded.document.path):
            loaded.document.close()
            self.put_off.emit(loaded.document.path, start)
            return
        self._lost_values, self._lost_place = {}, None
        self._editing.opened(document := loaded.document)
        self.unrigged_up = start.up or self.remembered_up(document.path)
        self._state.show(replace(loaded, up=start.up or _up_in_mech(document) or self.unrigged_up))

    def _show_reloaded(self, document: Document, position: ClipPosition) -> None:
        state, former = self._state, self._state.document
        assert former
        try:
            if (unreadable := _unreadable_file(document)) and not _unreadable_file(former):
                raise UserError.of(unreadable)
            document = self._editing.reloaded(former, document)
        except UserError as error:
            document.close()
            self._reload_failed(error)
            return
        clip_id, time_s = self._place()
        self._lost_place = (clip_id, time_s) if clip_id is not None and not document.clips else None
        if clip_id is None and state.clips:  # the user chose to show no clip
            position = ClipPosition()
        elif position.clip and (clip_id, time_s) != (position.clip.id, position.time_s):  # it moved on during the load
            position = ClipPosition(document.clips.get(clip_id or "", position.clip), time_s)
        self._carry_over(former, document, position)

    def _carry_over(self, former: Document, document: Document, position: ClipPosition) -> None:
        """Show another version of the model, with the pose, the drivers and the sweeps that still fit it."""
        state, playback = self._state, self._state.playback
        controls, pose = Controls(document, state.preferred_drivers), document.pose_after(former, state.pose)
        if playback.edited or isinstance(playback.clip, Timeline):
            position = _timeline_position(playback, document)
        if regained := {name: value for name, value in self._lost_values.items() if name in document.dofs}:
            pose = controls.from_zero(controls.slider_values(pose) | regained).pose
        lost = self._lost_values | state.own_values
        self._lost_values = {name: value for name, value in lost.items() if name not in document.dofs}
        sweeps = carried_over(state.sweeps, document, controls.preferred)
        if playback.clip and (clip := sweeps.get(playback.clip.id)):
            position = _position(clip, playback.time_s)
        up = state.up if _up_in_mech(document) == _up_in_mech(former) else _up_in_mech(document) or self.unrigged_up
        state.show(LoadedDocument(document, controls, pose, position, sweeps, is_reload=True, up=up))

    def _reload_failed(self, error: UserError) -> None:
        message = f"Reloading failed, so the last good model is shown. {error.issue.message}"
        self._state.report("open", replace(error.issue, message=message))


def _up_in_mech(document: Document) -> UpAxis | None:
    return document.mech.up if document.mech else None


def _with_every_body(document: Document) -> Document:
    """Any body may be picked or hidden in the window. Past the limit, only those that the model's files name can."""
    assembly, part_ids = document.assembly.whole, parts_with_bodies(document.assembly)
    body_count = sum(len(assembly.bodies_of(assembly.by_id[one])) for one in part_ids)
    return with_bodies(document, part_ids) if body_count <= limits.LISTED_BODIES else document


def _started(start: Start, document: Document, position: ClipPosition, progress: Progress) -> LoadedDocument:
    """A start that the model cannot make becomes an issue."""
    pose, issues, sweeps = document.start, [], {}
    try:
        pose, issues = document.resolve_pose(start.kinematics)
        check_drive_flags(start.drive, start.duration_s, start.animation is not None)
        if start.animation is not None:
            document.clip(start.animation)
        elif start.kinematics is not None and isinstance(position.clip, Timeline):  # it would hide that pose
            position = ClipPosition()
        if start.drive:
            sweep = run_sweep(document, start.drive, frames=2, start=pose, progress=progress)
            clip = clip_of(sweep, DEFAULT_DURATION_S if start.duration_s is None else start.duration_s)
            issues += [replace(sweep.stop.issue, severity=Severity.WARNING)] if sweep.stop else []
            sweeps, position = {clip.id: clip}, _position(clip, start.time_s or 0.0)
    except UserError as error:
        issues = [] if error.issue in document.issues else [error.issue]
    is_layered = start.kinematics is not None and start.animation is not None  # as in every other command
    return LoadedDocument(document, Controls(document), pose, position, sweeps, issues, plays_on_pose=is_layered)


def _timeline_position(playback: Playback, document: Document) -> ClipPosition:
    """A timeline is made anew with its rig. It is edited for as long as the file has it, even at fault."""
    clip_id = playback.clip.id if playback.clip else playback.edited or ""
    is_edited = playback.edited and any(entry.id == clip_id for entry in (document.mech or EMPTY).clips)
    edited = clip_id if is_edited else None
    return ClipPosition(document.clips.get(clip_id), playback.playhead_s, None, edited, playback.gives_way)


def _position(clip: Clip, time_s: float) -> ClipPosition:
    time_s = time_s if 0 <= time_s <= clip.duration else clip_time(clip, time_s)
    if isinstance(clip, Timeline):  # playback samples it at once, on the pose
        return ClipPosition(clip, time_s)
    with suppress(UserError):  # playback samples it again, and reports the fault
        return ClipPosition(clip, time_s, clip.sample(clip_time(clip, time_s)))
    return ClipPosition(clip, time_s)


def _unreadable_file(document: Document) -> Issue | None:
    if document.mech_fault:
        return document.mech_fault
    name = sidecar_path(document.path).name
    codes = ("json.syntax", "json.encoding")
    return next((issue for issue in document.issues if issue.code in codes and issue.place.file == name), None)
