"""The live checks light up clashes as things move, and halt a drag where parts first meet."""

from collections.abc import Callable
from threading import Lock
from typing import TYPE_CHECKING

from psygnal import Signal

from ....base.background import Background
from ....base.issues import Issue, UserError
from ....base.progress import Progress
from ....base.wording import count
from ...frames.frame import make_frame
from ...kinematics.dofs import Pose
from ...solver.linkage import Move
from ...solver.stops import Stop
from ..state import ModelState
from ..task import Task
from .guarded_drag import GuardedDrag, Take

if TYPE_CHECKING:
    from ...checks.clash.links import Links
    from ...checks.clash.live import LiveChecker
    from ...checks.clash.placing import Pair

_MOST_NAMED = 40  # pairs; the rest are only counted


class Live:
    """Lighting runs in the background and skips frames, so a large model never holds up a drag or a clip."""

    changed = Signal()  # a switch, or what clashes

    def __init__(self, state: ModelState) -> None:
        self._state = state
        self.lights = self.stops = self.include_jointed = False
        self.pairs: list[Pair] | None = None  # in the last frame that was tested
        self.error: Issue | None = None
        self._drag: GuardedDrag | None = None  # the last slider's move, which may be waiting or under way
        self.job = Task(state.post)
        self._tester = Background(state.post)
        self._checker: LiveChecker | None = None
        self._links: Links
        self._lock = Lock()  # a checker is for one thread at a time
        state.frame_changed.connect(self._test)

    @property
    def is_ready(self) -> bool:
        return self._checker is not None

    @property
    def status(self) -> str:
        if self.error:
            return str(self.error)
        if not (self.lights or self.stops):
            return ""
        if not self.is_ready or (self.lights and self.pairs is None):
            return "Preparing live checks…"
        if not self.lights:
            return "Drags stop at contact"
        return f"Clash: {self._both(self.pairs, 2)}" if self.pairs else "No clash in this pose"

    def toggle_lights(self) -> None:
        self.lights, self.pairs = not self.lights, None
        self._switched()

    def toggle_stops(self) -> None:
        self.stops = not self.stops
        self._switched()

    def set_include_jointed(self, is_on: bool) -> None:
        self.include_jointed = is_on
        self.start_afresh()

    def start_afresh(self) -> None:
        self.job.cancel()
        self._replace_drag(None)
        self._checker = self.pairs = None
        self.stops &= bool(self._state.document and self._state.document.dofs)
        self._switched()

    def close(self) -> None:
        self.job.close()
        self._replace_drag(None)
        self._checker = None
        self._tester.forget()
        self._tester.join()

    def drive(self, dof: str, value: float, take: Take) -> None:
        """The move waits until the parts are prepared."""
        self._replace_drag(GuardedDrag(self._state, dof, value, self.halted, take))
        self._start_drag()

    def halted(self, move: Move, dof: str, pose_at: Callable[[float], Pose]) -> Move:
        """Cut a move short where parts first meet. `pose_at` follows it, from share 0 to 1."""
        state = self._state
        if not (self.stops and state.document) or move.pose == state.pose:
            return move
        if self._checker is None:  # nothing may move unchecked while the parts are prepared
            return Move(state.pose)
        kinematics = state.document.kinematics
        is_layered = state.plays_on_pose or not state.would_tear(state.playback.clip, move.pose)
        sample = state.playback.sample if is_layered else None
        with self._lock:
            contact = self._checker.first_contact(lambda share: make_frame(kinematics, pose_at(share), sample))
        if contact is None:
            return move
        pose = pose_at(contact.share)
        values = kinematics.named(kinematics.effective(pose))
        cause, remedy = f"Stopped at contact: {self._both(contact.pairs, 3)}.", "Turn off Stop at Contact to go on."
        return Move(pose, Stop("limit", dof, values.get(dof), values, (), cause, remedy))

    def _replace_drag(self, drag: GuardedDrag | None) -> None:
        if self._drag:
            self._drag.cancel()
        self._drag = drag

    def _start_drag(self) -> None:
        if self._drag and (self.is_ready or not self.stops):
            self._drag.start()

    def _both(self, pairs: "list[Pair] | tuple[Pair, ...]", most: int) -> str:
        """Name them as a check does: a bought part, and not what is inside it."""
        from ...checks.clash.grouping import subject_of

        subjects = [subject_of(pair, self._links) for pair in pairs[:_MOST_NAMED]]
        named = list(dict.fromkeys(subjects))[:most]
        more = len(pairs) - sum(map(subjects.count, named))
        return "; ".join(named + [count(more, "more pair")] * (more > 0))

    def _switched(self) -> None:
        document, include_jointed = self._state.document, self.include_jointed

        def prepare(progress: Progress) -> tuple["LiveChecker", "Links"]:
            from ...checks.clash.links import Links, PartNames
            from ...checks.clash.live import LiveChecker

            assert document
            return LiveChecker(document, progress, include_jointed=include_jointed), Links(
                document, PartNames(document)
            )

        self.error = None
        self._tester.forget()
        if not (self.lights or self.stops):
            self.job.cancel()
        elif document and not (self._checker or self.job.is_running):
            self.job.start("Preparing parts", prepare, self._adopt, self._fail)
        self._start_drag()
        self._test()
        self.changed.emit()

    def _adopt(self, prepared: tuple["LiveChecker", "Links"]) -> None:
        self._checker, self._links = prepared
        self._switched()

    def _test(self) -> None:
        if not (self.lights and (checker := self._checker)):
            return
        frame = self._state.frame

        def test() -> list["Pair"]:
            with self._lock:
                return checker(frame)

        self._tester.run(test, self._show, self._fail)

    def _show(self, pairs: list["Pair"]) -> None:
        if pairs != self.pairs:
            self.pairs = pairs
            self.changed.emit()

    def _fail(self, error: UserError) -> None:
        self._replace_drag(None)
        self.lights = self.stops = False
        self.pairs, self.error = None, error.issue
        self.changed.emit()
