"""The faults of a file beside a model are collected, while its sound entries are kept."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from ..base import limits, typed_json
from ..base.issues import Issue, Place, Severity, UserError
from ..base.wording import suggest
from .model import Lost

INVALID = "sidecar.invalid"
ALL_KINEMATICS: tuple[Lost, ...] = (("dof", ""), ("pose", ""))
ALL_CLIPS: tuple[Lost, ...] = (("clip", ""),)

_Entries = TypeVar("_Entries", list[Any], dict[str, Any])
_MOST_ADVISED = 50  # finding the nearest name is slow


class Findings:
    """A reader leaves a faulty entry out and carries on. A writer refuses it, since its author is there to mend it."""

    most_issues = 500  # a file of the wrong kind can hold a million faults

    def __init__(self, refuses: Collection[Severity] = ()) -> None:
        """An issue of a severity in `refuses` is raised at once, rather than collected."""
        self.refuses = refuses
        self.issues: list[Issue] = []
        self.lost: dict[Lost, Issue] = {}

    @property
    def outcome(self) -> str:
        """A message says this of what becomes of a faulty entry."""
        return "refused" if self.refuses else "left out"

    @property
    def advises(self) -> bool:
        return len(self.issues) < _MOST_ADVISED

    @property
    def is_full(self) -> bool:
        return len(self.issues) > self.most_issues

    def suggest(self, name: str, choices: Iterable[str]) -> str:
        return suggest(name, choices) if self.advises else ""

    def is_refused(self, issue: Issue) -> bool:
        return issue.severity in self.refuses

    def add(self, issue: Issue, *lost: Lost) -> None:
        if self.is_refused(issue):
            raise UserError.of(issue) from None
        if len(self.issues) < self.most_issues:
            self.issues.append(issue)
        elif len(self.issues) == self.most_issues:
            message = f"There are more than {self.most_issues} faults; the rest are not listed."
            self.issues.append(Issue.error("sidecar.many_faults", message, "Put these right first."))
        for entry in lost:
            self.lost.setdefault(entry, issue)

    @contextmanager
    def entry(self, *lost: Lost, subject: str = "", parts: tuple[str, ...] = ()) -> Iterator[None]:
        """Turn an error in the block into an issue, and carry on after it."""
        try:
            yield
        except UserError as error:
            issue = error.issue
            message = f"{subject} is {self.outcome}. {issue.message}" if subject else issue.message
            self.add(replace(issue, message=message, place=replace(issue.place, parts=parts)), *lost)

    def as_object(
        self, value: object, known: Iterable[str], place: Place, severity: Severity = Severity.ERROR
    ) -> dict[str, Any]:
        """Return `value`, which must be an object, and report each key of it that is not `known`."""
        entry = typed_json.convert(value, dict[str, Any], INVALID, place)
        if not self.is_full:
            shown = dict(list(entry.items())[: self.most_issues])
            for issue in typed_json.unknown_keys(shown, known, "sidecar.unknown_key", place):
                self.add(replace(issue, severity=severity))
        return entry


def refusing() -> Findings:
    """Return a collector that raises at the first fault of any kind."""
    return Findings(refuses=tuple(Severity))


def entries_in(value: object, kind: type[_Entries], place: Place) -> _Entries:
    """Return a section's list or object. Null counts as an empty one."""
    entries = kind() if value is None else typed_json.convert(value, kind, INVALID, place)
    if len(entries) > limits.SIDECAR_ENTRIES:
        message = f"There are {len(entries):,} entries here; the limit is {limits.SIDECAR_ENTRIES:,}."
        raise UserError("limit.sidecar_entries", message, "Remove those that are not needed.", place)
    return entries
