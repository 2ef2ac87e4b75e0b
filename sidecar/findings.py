"""Collects the faults of one sidecar while its sound entries are kept."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..base import typed_json
from ..base.issues import Issue, Place, Severity, UserError
from .model import Lost

INVALID = "sidecar.invalid"
ALL_KINEMATICS: tuple[Lost, ...] = (("dof", ""), ("pose", ""))
ALL_CLIPS: tuple[Lost, ...] = (("clip", ""),)

_MOST_ISSUES = 500  # a file of the wrong kind can hold a million faults


class Findings:
    def __init__(self) -> None:
        self.issues: list[Issue] = []
        self.lost: dict[Lost, Issue] = {}

    def add(self, issue: Issue, *lost: Lost) -> None:
        if len(self.issues) < _MOST_ISSUES:
            self.issues.append(issue)
        elif len(self.issues) == _MOST_ISSUES:
            message = f"There are more than {_MOST_ISSUES} faults; the rest are not listed."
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
            message = f"{subject} is left out. {issue.message}" if subject else issue.message
            self.add(replace(issue, message=message, place=replace(issue.place, parts=parts)), *lost)

    def as_object(
        self, value: object, known: Iterable[str], place: Place, severity: Severity = Severity.ERROR
    ) -> dict[str, Any]:
        """Return `value`, which must be an object, and report each key of it that is not `known`."""
        entry = typed_json.convert(value, dict[str, Any], INVALID, place)
        if len(self.issues) <= _MOST_ISSUES:
            shown = dict(list(entry.items())[:_MOST_ISSUES])
            for issue in typed_json.unknown_keys(shown, known, "sidecar.unknown_key", place):
                self.add(replace(issue, severity=severity))
        return entry
