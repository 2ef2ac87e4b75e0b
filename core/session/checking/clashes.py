"""These checks find the interference and the swept volumes of what is on screen."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from psygnal import Signal

from ....base.issues import UserError
from ....base.lengths import joined, phrase
from ....base.progress import Progress
from ....sidecar.mech.model import MechFile
from ...model.assembly import Occurrence
from ..state import ModelState
from .checked import CheckedMotion, CheckIssue
from .run import Check, Outcome, Result

if TYPE_CHECKING:
    from ...checks.clash.findings import ClashFinding
    from ...checks.clash.options import ClashOptions
    from ...checks.clash.results import Interference
    from ...checks.clash.swept import SweptVolume

_OUTCOMES = {"pass": Outcome.PASSED, "open": Outcome.OPEN, "fail": Outcome.FAILED}


class InterferenceCheck(Check["Interference"]):
    title = "Interference"
    wanted_again = Signal()  # what it looked at is back on screen, to be checked with the choices as they are now

    def __init__(self, state: ModelState, set_mech: Callable[[MechFile], object]) -> None:
        super().__init__(state)
        self._set_mech = set_mech
        self._again: Callable[[], None] = lambda: None

    def run(self, frames: int | None = None, options: "ClashOptions | None" = None) -> None:
        """Test so many frames of the clip on the playbar, or with None only what is on screen."""
        state = self._state
        state.playback.pause()  # drawing would slow the check, and leave the pose that it is about
        time_s = state.playback.time_s
        checked = CheckedMotion.on_screen(state) if frames else CheckedMotion.at_this_instant(state)

        def is_on_screen() -> bool:
            is_then = checked.has_clip_of(state) and (not checked.clip or state.playback.time_s == time_s)
            return checked.has_pose_of(state) and (is_then or bool(frames and checked.clip))

        def work(progress: Progress) -> Result["Interference"]:
            from ...checks.clash.running import find_interference

            motion = checked.through(frames) if frames and checked.clip else checked.at(time_s)
            found = find_interference(checked.document, motion, options, progress)
            findings = found.findings
            rows = [_listed(one, checked) for one in findings]
            return Result(found, _OUTCOMES[findings.outcome], findings.headline, findings.summary, rows, is_on_screen)

        def again() -> None:
            checked.show(state, state.playback.time_s if frames else time_s)
            self.wanted_again.emit()

        self._again = again
        self._start(work)

    def accept(self, findings: Iterable["ClashFinding"], why: str) -> None:
        """Record in the mechanism file that overlaps are meant, and check again. Raises `UserError` if it cannot."""
        from ...checks.clash.scope import with_accepted

        assert self._state.document
        if self.is_stale:
            raise UserError("bad_argument", "The model has changed since this was found.", "Run the check again.")
        pairs = [pair for finding in findings for pair in finding.covers]
        self._set_mech(with_accepted(self._state.document, pairs, why))
        self._again()

    def withdraw(self, findings: Iterable["ClashFinding"]) -> None:
        """No longer accept overlaps, and check again."""
        from ...checks.clash.scope import without_accepted

        assert self._state.document
        entries = [entry for finding in findings for entry in finding.accepted_by]
        self._set_mech(without_accepted(self._state.document, entries))
        self._again()


class SweptCheck(Check["SweptVolume"]):
    title = "Swept volume"

    def run(self, part: Occurrence, frames: int, max_travel_mm: float | None = None) -> None:
        """Follow a part through the clip on the playbar."""
        checked = CheckedMotion.on_screen(self._state)

        def work(progress: Progress) -> Result["SweptVolume"]:
            from ...checks.clash.swept import sweep_volume

            swept = sweep_volume(checked.document, checked.through(frames), f"#{part.id}", max_travel_mm, progress)
            evidence = joined([swept.evidence, *(issue.message for issue in swept.issues)])
            headline = phrase(lambda unit: f"{part.name} sweeps {unit.volume(swept.volume_mm3)} (mesh)")
            outcome = Outcome.OPEN if swept.issues else Outcome.PASSED
            return Result(swept, outcome, headline, evidence, [CheckIssue(issue) for issue in swept.issues])

        self._start(work)


def _listed(finding: "ClashFinding", checked: CheckedMotion) -> CheckIssue:
    details = tuple(_listed(detail, checked) for detail in finding.details)
    return CheckIssue(finding.issue, checked, finding.spans_s, finding, details)
