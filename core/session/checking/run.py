"""Every check runs in the background, and its result goes stale when the model changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Generic, TypeVar

from psygnal import Signal

from ....base.issues import Issue, Severity, UserError
from ....base.lengths import joined
from ....base.progress import Progress
from ..state import ModelState
from ..task import Task
from .checked import CheckIssue

T = TypeVar("T")


class Outcome(StrEnum):
    NOT_CHECKED = "not checked"
    PASSED = "passed"
    OPEN = "not settled"
    FAILED = "failed"
    STALE = "out of date"


@dataclass(frozen=True, eq=False)
class Result(Generic[T]):
    found: T
    outcome: Outcome
    headline: str
    evidence: str
    issues: Sequence[CheckIssue]
    is_on_screen: Callable[[], bool] = lambda: True  # whether it is about the pose that is showing


class Check(Generic[T]):
    """A subclass gives `_start` the work that makes a `Result`."""

    title = ""
    changed = Signal()  # the result; the job signals its own progress

    def __init__(self, state: ModelState) -> None:
        self._state = state
        self.job = Task(state.post)
        self.result: Result[T] | None = None
        self.error: Issue | None = None  # why the last run has no result
        self.is_stale = False
        self.issues: Sequence[CheckIssue] = ()

    @property
    def is_running(self) -> bool:
        return self.job.is_running

    @property
    def outcome(self) -> Outcome:
        if self.result is None:
            return Outcome.NOT_CHECKED
        return Outcome.STALE if self.is_stale else self.result.outcome

    @property
    def is_of_another_pose(self) -> bool:
        return self.result is not None and not self.is_stale and not self.result.is_on_screen()

    def clear(self) -> None:
        self.job.cancel()
        self._settle(None, None)

    def follow_document(self, reloaded: bool) -> None:
        self.job.cancel()
        if self.error or (self.result and not reloaded):
            self._settle(None, None)
        elif self.result and not self.is_stale:
            self.is_stale = True
            self.issues = list(map(_out_of_date, self.issues))
            if len(self.issues) > 1:
                message = joined([f"{self.title}: ", self.result.headline, "."], "")
                whole = _out_of_date(CheckIssue(Issue.note("check.out_of_date", message)))
                self.issues = [replace(whole, details=tuple(self.issues))]
            self.changed.emit()

    def _start(self, work: Callable[[Progress], Result[T]]) -> None:
        self.job.start("Starting", work, self._finish, self._fail)

    def _finish(self, result: Result[T]) -> None:
        self._settle(result, None)

    def _fail(self, error: UserError) -> None:
        self._settle(None, error.issue)

    def _settle(self, result: Result[T] | None, error: Issue | None) -> None:
        self.result, self.error, self.is_stale = result, error, False
        self.issues = result.issues if result else ()
        self.changed.emit()


def _out_of_date(entry: CheckIssue) -> CheckIssue:
    remedy = "The model has changed since this was found. Run the check again."
    message = joined(["Out of date:", entry.issue.message])
    issue = replace(entry.issue, severity=Severity.NOTE, message=message, remedy=remedy)
    return replace(entry, issue=issue, finding=None, details=tuple(map(_out_of_date, entry.details)))
