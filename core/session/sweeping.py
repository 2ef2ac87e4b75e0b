"""Runs sweeps in the background, and puts each on the playbar."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from psygnal import Signal

from ...base.issues import UserError
from ...base.progress import Progress
from ..mechanism.drives import Drive
from ..mechanism.playing import DEFAULT_DURATION_S
from ..mechanism.sweeps import Sweep, run_sweep
from .loader import Loader

if TYPE_CHECKING:
    from .session import Session

SMOOTH_FRAMES = 181
_SHORT_OF_A_STOP = 1e-3  # of the range: a mechanism cannot set out from a dead centre


class Sweeping:
    changed = Signal()

    def __init__(self, session: "Session") -> None:
        self._session = session
        self.task = Loader(session.post)
        self.refusal = ""  # why the last sweep gave nothing to play
        session.document_changed.connect(self.task.cancel)

    def usual_drive(self, dof: str) -> Drive:
        """From limit to limit; for a hinge that has none, one turn from where it is."""
        session = self._session
        assert session.document
        if not (found := session.document.dofs[dof]).is_limited and found.unit == "deg":
            return Drive(dof, start := round(session.value_of(dof), 6), start + 360)
        return Drive(dof, *session.range_of(dof))

    def run(self, drive: Drive, frames: int, seconds: float) -> None:
        self._start(self._work(lambda _: drive, frames, seconds), seconds, play=False)

    def animate(self, dof: str) -> None:
        """Play a DOF through as much of its usual range as it can reach. A geared one brings its whole train."""
        session = self._session
        assert session.document
        dof = session.document.dofs[dof].driven_by or dof
        usual, here = self.usual_drive(dof), session.value_of(dof)
        document, start, preferred = session.document, session.shown_pose, session.preferred_drivers

        def furthest(goal: float, progress: Progress) -> float:
            if goal == here:
                return goal
            sweep = run_sweep(
                document, [Drive(dof, here, goal)], frames=2, start=start, preferred=preferred, progress=progress
            )
            reach = sweep.reach * (1 if sweep.status in ("ok", "limit") else 1 - _SHORT_OF_A_STOP)
            return goal if reach == 1 else here + reach * (goal - here)

        def reachable(progress: Progress) -> Drive:
            end = furthest(usual.end, progress)
            is_rocker = end != usual.end and usual.start == round(here, 6)  # it does not turn fully, so look back too
            low = min(usual.start, session_low) if is_rocker else usual.start
            return Drive(dof, furthest(low, progress), end)

        session_low = session.range_of(dof)[0]
        self._start(self._work(reachable, SMOOTH_FRAMES, DEFAULT_DURATION_S), DEFAULT_DURATION_S, play=True)

    def _work(self, plan: Callable[[Progress], Drive], frames: int, seconds: float) -> Callable[[Progress], Sweep]:
        """The rates are those of the sweep as it plays."""
        document, start, preferred = self._session.document, self._session.shown_pose, self._session.preferred_drivers
        assert document

        def work(progress: Progress) -> Sweep:
            drive = plan(progress)
            rate = (drive.end - drive.start) / seconds
            return run_sweep(
                document, [drive], frames=frames, rate=rate, start=start, preferred=preferred, progress=progress
            )

        return work

    def _start(self, work: Callable[[Progress], Sweep], seconds: float, play: bool) -> None:
        assert self._session.document
        self._refuse("")
        self.task.start(self._session.document.path, work, lambda sweep: self._show(sweep, seconds, play), self._fail)

    def _show(self, sweep: Sweep, seconds: float, play: bool) -> None:
        if sweep.stop and not sweep.reach:
            self._refuse(sweep.stop.message)
        elif self._session.add_sweep(sweep, seconds * sweep.reach) and play != self._session.playback.playing:
            self._session.playback.toggle()

    def _fail(self, error: UserError) -> None:
        self._refuse(str(error))

    def _refuse(self, why: str) -> None:
        self.refusal = why
        self.changed.emit()
