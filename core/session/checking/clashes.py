"""Interference and swept volumes of what is on screen."""

from typing import TYPE_CHECKING

from ....base.progress import Progress
from ....base.wording import count, volume
from ...model.assembly import Occurrence
from .checked import CheckedMotion, CheckIssue
from .run import Check, Outcome, Result

if TYPE_CHECKING:
    from ...checks.clash.results import Interference
    from ...checks.clash.swept import SweptVolume


class InterferenceCheck(Check["Interference"]):
    title = "Interference"

    def run(
        self,
        frames: int | None = None,
        *,
        include_jointed: bool = False,
        volumes: bool = False,
        clearance_mm: float | None = None,
    ) -> None:
        """Test so many frames of the clip on the playbar, or with None only what is on screen."""
        state = self._state
        state.playback.pause()  # drawing would slow the check, and leave the pose that it is about
        time_s = state.playback.time_s
        checked = CheckedMotion.on_screen(state) if frames else CheckedMotion.at_this_instant(state)

        def is_on_screen() -> bool:
            is_then = checked.has_clip_of(state) and (not checked.clip or state.playback.time_s == time_s)
            return checked.has_pose_of(state) and (is_then or bool(frames and checked.clip))

        def work(progress: Progress) -> Result["Interference"]:
            from ...checks.clash.running import ClashOptions, find_interference

            motion = checked.through(frames) if frames and checked.clip else checked.at(time_s)
            options = ClashOptions(include_jointed, volumes, clearance_mm)
            found = find_interference(checked.document, motion, options, progress)
            issues = [
                CheckIssue(
                    one.issue,
                    checked,
                    (one.span_s,) if one.span_s else (),
                    one.leaves if one.issue.code in ("clash.overlap", "clash.clearance") else (),
                )
                for one in found.findings()
            ]
            return Result(found, _outcome(found), _headline(found), found.evidence, issues, is_on_screen)

        self._start(work)


class SweptCheck(Check["SweptVolume"]):
    title = "Swept volume"

    def run(self, part: Occurrence, frames: int, max_travel_mm: float | None = None) -> None:
        """Follow a part through the clip on the playbar."""
        checked = CheckedMotion.on_screen(self._state)

        def work(progress: Progress) -> Result["SweptVolume"]:
            from ...checks.clash.swept import sweep_volume

            swept = sweep_volume(checked.document, checked.through(frames), f"#{part.id}", max_travel_mm, progress)
            evidence = " ".join([swept.evidence, *(issue.message for issue in swept.issues)])
            headline = f"{part.name} sweeps {volume(swept.volume_mm3)} (mesh)"
            outcome = Outcome.OPEN if swept.issues else Outcome.PASSED
            return Result(swept, outcome, headline, evidence, [CheckIssue(issue) for issue in swept.issues])

        self._start(work)


def _outcome(found: "Interference") -> Outcome:
    if found.has_fault:
        return Outcome.FAILED
    return Outcome.OPEN if found.not_tested.keys() - {"hidden_in_file"} or found.undecided else Outcome.PASSED


def _headline(found: "Interference") -> str:
    clashes, gaps = len(found.clashes), len(found.gaps)
    headline = count(clashes, "clashing pair") if clashes else "No clash"
    if constant := len(found.constant):
        headline += f" ({constant:,} in every frame)"
    if found.clearance_mm is not None:
        tight = count(gaps, "other" if clashes else "pair") if gaps else "no other" if clashes else "no pair"
        headline += f", and {tight} within {found.clearance_mm:g} mm"
    return headline + (", in what could be tested" if _outcome(found) == Outcome.OPEN else "")
