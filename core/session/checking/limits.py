"""Find Limits says how far each slider is free to go from the pose on screen."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from ....base.lengths import joined
from ....base.progress import Progress
from ....base.wording import count
from ....sidecar.mech.model import MechFile
from ...kinematics.dofs import Pose
from ..state import ModelState
from .checked import CheckIssue
from .run import Check, Outcome, Result

if TYPE_CHECKING:
    from ...checks.clash.travel import Travels


class FreeTravel(NamedTuple):
    """An end is infinite where nothing stops the slider."""

    low: float
    high: float
    holds: bool  # no other slider has moved since


class LimitsCheck(Check["Travels"]):
    title = "Limits"

    def __init__(self, state: ModelState, set_mech: Callable[[MechFile], object]) -> None:
        super().__init__(state)
        self._set_mech = set_mech

    @property
    def can_store(self) -> bool:
        if not self.result or self.is_stale or (document := self.result.found.document).has_own_joints:
            return False
        return self.result.found.as_limits().limits != (document.mech.limits if document.mech else {})

    def run(self, dofs: Iterable[str] = (), clearance_mm: float | None = None) -> None:
        """With no `dofs`, every slider is tried."""
        state = self._state
        assert state.document
        state.playback.pause()
        document, pose, preferred, dofs = state.document, state.shown_pose, state.preferred_drivers, list(dofs)

        def work(progress: Progress) -> Result["Travels"]:
            from ...checks.clash.travel import find_travels

            found = find_travels(document, pose, dofs, clearance_mm, preferred, progress)
            stopped = sum(any(end and end.pair for end in one.ends) for one in found.ranges.values())
            headline = f"Parts stop {stopped:,} of {count(len(found.ranges), 'slider')}" if stopped else "No parts meet"
            evidence = joined([found.evidence, *(issue.message for issue in found.issues)])
            outcome = Outcome.OPEN if found.issues else Outcome.PASSED
            return Result(found, outcome, headline, evidence, list(map(CheckIssue, found.issues)))

        self._start(work)

    def store(self) -> None:
        """Make the ranges the joints' limits. It is an edit of the mechanism file, which can be undone."""
        if self.can_store and self.result:
            now = self._state.document and self._state.document.mech  # its looks may be newer than the result
            self._set_mech(replace(self.result.found.as_limits(), looks=now.looks if now else ()))
            self.clear()

    def free_travel(self, dof: str) -> FreeTravel | None:
        if not self.result or self.is_stale or (travel := self.result.found.ranges.get(dof)) is None:
            return None
        state, (low, high) = self._state, travel.ends
        if not self.result.found.document.moves_as(state.document):
            return None

        def others(pose: Pose) -> dict[str, float]:
            return {name: value for name, value in state.controls.slider_values(pose).items() if name != dof}

        holds = others(self.result.found.pose) == others(state.shown_pose)
        return FreeTravel(low.value if low else -float("inf"), high.value if high else float("inf"), holds)

    def go_to_end(self, dof: str, is_high: bool) -> None:
        """Show where a slider stops, and single out the parts that meet there."""
        if not self.result or self.is_stale or (end := self.result.found.ranges[dof].ends[is_high]) is None:
            return
        state, found = self._state, self.result.found
        state.playback.choose(None)
        state.take(state.controls.drag(found.pose, dof, end.value), dof)
        if end.pair:
            state.single_out([found.names.occurrence(leaf).listed for leaf in end.pair])
        else:
            state.marking.select(())
