"""This module checks the open model's connections, and knows which of them is on show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from psygnal import Signal

from ....base.issues import Issue
from ....base.progress import Progress
from ....base.wording import count, listing
from ...clips.protocol import Clip
from ...kinematics.dofs import Pose
from ...motion.playing import SweepClip
from ...motion.sweeps import run_sweep
from ..state import ModelState
from ..sweeping import SMOOTH_FRAMES
from .checked import CheckedMotion, CheckIssue
from .run import Check, Outcome, Result

if TYPE_CHECKING:
    from ...checks.connections.contract import Parameters
    from ...checks.connections.reading import ContractSource
    from ...checks.connections.results import CheckResult, Report


@dataclass(frozen=True, eq=False)
class Connection:
    check: "CheckResult"
    checked: CheckedMotion | None  # None if it follows no motion
    issue: Issue | None
    report: "Report"  # of the run that it came from


class ConnectionCheck(Check[list[Connection]]):
    """The connections of a result are listed gravest first."""

    title = "Connections"
    chosen = Signal()  # `current`

    def __init__(self, state: ModelState) -> None:
        super().__init__(state)
        self.current: Connection | None = None  # the one that is plotted
        self._again: Callable[[], None] = self.run_mates

    @property
    def has_mates(self) -> bool:
        document = self._state.document
        return bool(document and document.graph.joints)

    @property
    def report(self) -> "Report | None":
        """The report is the last run's, if that measured something and still holds."""
        return self.result.found[0].report if self.result and self.result.found and not self.is_stale else None

    @property
    def can_run(self) -> bool:
        return self.has_mates or self._again != self.run_mates

    def run(self) -> None:
        """Repeat the last check. At first that is the one of the mates."""
        self._again()

    def run_mates(self) -> None:
        """Hold every clip, played as the window would, to the mates. With no clips, the sweep on the playbar."""
        checked = replace(CheckedMotion.on_screen(self._state), pose=self._pose_under_clips())
        document, zero = checked.document, self._state.controls.zero

        def work(progress: Progress) -> Result[list[Connection]]:
            from ...checks.connections import run_checks

            sweep = None if document.clips else checked.clip
            report = run_checks(document, clip=sweep, pose=checked.pose, progress=progress)
            checked_motions = [
                None if one.clip is None else replace(checked, clip=sweep or document.clips[one.clip])
                for one in report.checks
            ]
            posed = "" if checked.pose in (document.start, zero) else ", with the clips playing on the sliders' pose"
            result = _result(report, checked_motions, f"the model's own mates{posed}")
            return replace(result, is_on_screen=lambda: self._pose_under_clips() == checked.pose)

        self._again = self.run_mates
        self._start(work)

    def run_contract(self, contract: Path | Mapping[str, Any]) -> None:
        """A check that names no clip takes the one on the playbar. The pose is the contract's, not the sliders'."""
        checked, clips = CheckedMotion.on_screen(self._state), self._state.clips
        name = contract.name if isinstance(contract, Path) else "the picked points"
        self._again = lambda: self.run_contract(contract)
        self._start(lambda progress: _of_contract(contract, name, checked, clips, progress))

    def choose(self, connection: Connection | None) -> None:
        self.current = connection
        self.chosen.emit()

    def follow_document(self, reloaded: bool) -> None:
        if not reloaded:
            self._again = self.run_mates
        super().follow_document(reloaded)

    def _pose_under_clips(self) -> Pose:
        state = self._state
        return state.pose_under(next(filter(state.would_tear, state.clips.values()), None))

    def _settle(self, result: Result[list[Connection]] | None, error: Issue | None) -> None:
        self.current = result.found[0] if result and result.found else None
        super()._settle(result, error)


def _of_contract(
    contract: "ContractSource", name: str, shown: CheckedMotion, clips: Mapping[str, Clip], progress: Progress
) -> Result[list[Connection]]:
    from ...checks.connections import run_checks
    from ...checks.connections.reading import read_contract

    asked = read_contract(contract)
    report = run_checks(shown.document, contract, clip=shown.clip, progress=progress)
    clips = dict(clips)
    checked_motions = [
        _checked(one.parameters, result.clip, shown, clips, progress)
        for one, result in zip(asked, report.checks, strict=True)
    ]
    return _result(report, checked_motions, name)


def _checked(
    parameters: "Parameters | None",
    clip_id: str | None,
    shown: CheckedMotion,
    clips: dict[str, Clip],
    progress: Progress,
) -> CheckedMotion | None:
    """A contract's `drive` becomes a sweep that the playbar can show. It is added to `clips` for the next check."""
    if parameters is None or clip_id is None:
        return None
    document = shown.document
    pose = document.resolve_pose(parameters.kinematics)[0]
    if not parameters.drive:
        return CheckedMotion(document, pose, clips.get(clip_id))
    sweep = run_sweep(document, parameters.drive, frames=SMOOTH_FRAMES, start=pose, progress=progress)
    duration_s = (parameters.duration_s or 1.0) * sweep.reach
    if not len(sweep) or duration_s < 1e-3:
        return None
    made = SweepClip(sweep, f"contract {len(clips)}", duration_s)
    clip = next((one for one in clips.values() if _is_same_sweep(one, made)), made)
    clips[clip.id] = clip
    return CheckedMotion(document, pose, clip)


def _is_same_sweep(clip: Clip, made: SweepClip) -> bool:
    if not (isinstance(clip, SweepClip) and (clip.drives, clip.duration) == (made.drives, made.duration)):
        return False
    ours, theirs = clip.sample(0).values, made.sample(0).values  # a loop may be on another branch
    return ours.keys() == theirs.keys() and np.allclose([*ours.values()], [theirs[name] for name in ours])


def _result(report: "Report", checked_motions: list[CheckedMotion | None], source: str) -> Result[list[Connection]]:
    from ...checks.connections.results import Status, Verdict

    listed = [
        Connection(one, checked, one.issue, report) for one, checked in zip(report.checks, checked_motions, strict=True)
    ]
    listed = [one for one in listed if one.check.check != "model" or one.issue]  # a sound load is no connection
    listed.sort(key=lambda one: (list(Status).index(one.check.finding.status), not one.check.required))
    issues = [CheckIssue(one.issue, one.checked, tuple(one.check.finding.ranges_s)) for one in listed if one.issue]
    failed = sum(one.check.finding.status == Status.FAIL for one in listed)
    checks = count(len(listed), "check")
    outcome, headline = {
        Verdict.REJECT: (Outcome.FAILED, f"{failed:,} of {checks} failed"),
        Verdict.INSUFFICIENT_EVIDENCE: (Outcome.OPEN, "Not enough evidence"),
        Verdict.NEEDS_REVIEW: (Outcome.OPEN, "The samples pass, but there is no proof"),
        Verdict.ACCEPT_FOR_USE: (Outcome.PASSED, "The required checks passed" if issues else f"{checks} passed"),
    }[report.verdict]
    evidence = f"Checked against {source}."
    if not listed:
        outcome, headline = Outcome.OPEN, "No connection was measured"
        evidence = "That takes a clip and a hinge, ball or fastened mate, or else a contract."
    if report.not_covered:
        evidence += f" Not checked: {listing(report.not_covered, 6)}."
    return Result(listed, outcome, headline, evidence, issues)
