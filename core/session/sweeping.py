"""Each sweep that was run in the window is a clip on the playbar."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from psygnal import Signal

from ...base.issues import UserError
from ...base.progress import Progress
from ..document import Document
from ..motion.drives import Drive, DriveRequest
from ..motion.movements import SMOOTH_FRAMES
from ..motion.playing import DEFAULT_DURATION_S, SWEEP_CLIP, SweepClip
from ..motion.sweeps import DEFAULT_FRAMES, Sweep, run_sweep
from .state import ModelState
from .task import Task

_SHORT_OF_A_STOP = 1e-3  # of the way there: a mechanism cannot set out from a dead centre

Work = Callable[[Progress], Sweep]


class Sweeping:
    changed = Signal()  # `refusal`

    def __init__(self, state: ModelState) -> None:
        self._state = state
        self.task = Task(state.post)
        self.refusal = ""  # why the last sweep gave nothing to play
        self.blocked: Sweep | None = None  # that sweep, if a stop was the reason
        state.document_changed.connect(self._follow_document)

    def usual_drive(self, dof: str) -> Drive:
        """Drive from limit to limit. Without any, a hinge makes one turn, and a slider goes a little way each side."""
        state = self._state
        assert state.document
        found, here, (low, high) = state.document.dofs[dof], state.value_of(dof), state.range_of(dof)
        if found.is_limited or not found.unit:
            return Drive(dof, low, high)
        if found.unit == "deg":
            return Drive(dof, here, here + 360)
        return Drive(dof, here - (high - low) / 8, here + (high - low) / 8)

    def work(self, drive: DriveRequest, frames: int = DEFAULT_FRAMES, rate: float | None = None) -> Work:
        """Return the work of a sweep from the pose on screen. Any thread may run it, and it moves nothing here."""
        sweeper = self._sweeper()
        return lambda progress: sweeper(drive, frames, rate, progress)

    def run(self, drive: Drive, frames: int, seconds: float, others: Sequence[Drive] = ()) -> None:
        """Start a sweep whose rates are those at which it plays."""
        self._start(self.work([drive, *others], frames, (drive.end - drive.start) / seconds), seconds, play=False)

    def animate(self, dof: str) -> None:
        """Play a DOF through as much of its usual range as it can reach. A geared one brings its whole train."""
        state, sweeper = self._state, self._sweeper()
        assert state.document
        dof = state.document.dofs[dof].driven_by or dof
        usual, here, lowest = self.usual_drive(dof), state.value_of(dof), state.range_of(dof)[0]

        def furthest(goal: float, progress: Progress) -> float:
            sweep = sweeper([Drive(dof, here, goal)], 2, None, progress) if goal != here else None
            if sweep is None or sweep.stop is None:
                return goal
            return here + sweep.reach * (1 if sweep.status == "limit" else 1 - _SHORT_OF_A_STOP) * (goal - here)

        def work(progress: Progress) -> Sweep:
            end = furthest(usual.end, progress)
            start = furthest(usual.start if end == usual.end else lowest, progress)  # a rocker swings back too
            drive = usual if start == end else Drive(dof, start, end)  # if it is stuck, the sweep says why
            return sweeper([drive], SMOOTH_FRAMES, (drive.end - drive.start) / DEFAULT_DURATION_S, progress)

        self._start(work, DEFAULT_DURATION_S, play=True)

    def add(self, sweep: Sweep, duration_s: float = DEFAULT_DURATION_S) -> SweepClip | None:
        """Add a sweep, in place of any of the same DOFs, and show it. A former document's is dropped."""
        if sweep.document is not self._state.document:
            return None
        clip = clip_of(sweep, duration_s)
        self._state.add_sweep(clip)
        return clip

    def _follow_document(self) -> None:
        self.task.cancel()
        self._refuse("")

    def _sweeper(self) -> Callable[[DriveRequest, int, float | None, Progress], Sweep]:
        document, start, preferred = self._state.document, self._state.shown_pose, self._state.preferred_drivers
        assert document
        return lambda drive, frames, rate, progress: run_sweep(
            document, drive, frames=frames, rate=rate, start=start, preferred=preferred, progress=progress
        )

    def _start(self, work: Work, seconds: float, play: bool) -> None:
        self._refuse("")
        self.task.start(
            "Sweeping", work, lambda sweep: self._show(sweep, seconds, play), lambda error: self._refuse(str(error))
        )

    def _show(self, sweep: Sweep, seconds: float, play: bool) -> None:
        if sweep.stop and seconds * sweep.reach < 0.01:
            self._refuse(sweep.stop.message, sweep)
        elif self.add(sweep, seconds * sweep.reach) and play != self._state.playback.playing:
            self._state.playback.toggle()

    def _refuse(self, why: str, blocked: Sweep | None = None) -> None:
        self.refusal, self.blocked = why, blocked
        self.changed.emit()


def clip_of(sweep: Sweep, duration_s: float) -> SweepClip:
    return SweepClip(sweep, f"{SWEEP_CLIP} of {', '.join(drive.name for drive in sweep.drives)}", duration_s)


def carried_over(clips: Mapping[str, SweepClip], document: Document, preferred: Sequence[str]) -> dict[str, SweepClip]:
    """Return the sweeps that another version of the model can still make, with enough frames for their traces."""
    kept = {}
    for clip in clips.values():
        if document.moves_as(clip.sweep.document):
            kept[clip.id] = clip
            continue
        with suppress(UserError):
            start = document.pose_after(clip.sweep.document, clip.sweep.start)
            frames = max(2, min(len(clip.sweep), DEFAULT_FRAMES)) if clip.sweep.points else 2
            sweep = run_sweep(document, clip.sweep.drives, frames=frames, start=start, preferred=preferred)
            kept[clip.id] = replace(clip, sweep=sweep)
    return kept
