"""An issue is a problem as data. The Issues panel and the command line show the same objects."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from traceback import format_exception, walk_tb
from typing import Any, Self

from .lengths import joined


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Place:
    """A place says where a problem is. Any field may be missing."""

    file: str = ""
    key: str = ""  # a path into a JSON file, such as kinematics.mates[2].axis
    line: int | None = None
    column: int | None = None
    clip: str | None = None
    time_s: float | None = None
    parts: tuple[str, ...] = ()  # occurrence ids
    subject: str = ""  # the name of the entry that `key` leads to

    def __str__(self) -> str:
        pieces = (
            self.file,
            self.key,
            self.line and f"line {self.line}",
            self.column and f"column {self.column}",
            self.clip is not None and f"clip {self.clip}",
            self.time_s is not None and f"{self.time_s:.3g} s",
            not self.key and " ".join(f"#{part}" for part in self.parts[:3]),
        )
        return ", ".join(piece for piece in pieces if piece)


NOWHERE = Place()


@dataclass(frozen=True, slots=True)
class Issue:
    """An issue gives a problem's cause, place and remedy. Its `code` is stable; its texts are not."""

    severity: Severity
    code: str
    message: str
    remedy: str = ""
    place: Place = NOWHERE
    traceback: str = field(default="", compare=False, repr=False)  # of a fault in stepmotion itself

    @classmethod
    def error(cls, code: str, message: str, remedy: str = "", place: Place = NOWHERE) -> Self:
        return cls(Severity.ERROR, code, message, remedy, place)

    @classmethod
    def warning(cls, code: str, message: str, remedy: str = "", place: Place = NOWHERE) -> Self:
        return cls(Severity.WARNING, code, message, remedy, place)

    @classmethod
    def note(cls, code: str, message: str, remedy: str = "", place: Place = NOWHERE) -> Self:
        return cls(Severity.NOTE, code, message, remedy, place)

    @classmethod
    def internal(cls, error: BaseException) -> Self:
        """Describe an exception that nothing expected. Its place is the last line of ours that it passed."""
        said = str(error).strip().rpartition("\n")[2][-300:].rstrip(".")
        message = f"stepmotion failed unexpectedly: {type(error).__name__}{': ' * bool(said)}{said}."
        remedy = "This is a fault in stepmotion. Please report it, with the traceback and what you were doing."
        lines = [(frame.f_globals.get("__name__", ""), line) for frame, line in walk_tb(error.__traceback__)]
        ours = [Place(module, line=line) for module, line in lines if module.startswith("stepmotion.")]
        place = ours[-1] if ours else NOWHERE
        return cls(Severity.ERROR, "internal", message, remedy, place, "".join(format_exception(error)))

    @property
    def with_remedy(self) -> str:
        """The text has the message and the remedy, for use where the place goes without saying."""
        return joined([self.message, self.remedy])

    def __str__(self) -> str:
        where = str(self.place)
        return joined([self.message, where and f"({where})", self.remedy])

    def to_json(self) -> dict[str, Any]:
        return {
            "severity": self.severity.value,
            "code": self.code,
            "message": self.message,
            "remedy": self.remedy,
            "where": str(self.place),
        }

    def to_warning_json(self) -> dict[str, str]:
        """Return the short form that results list under `warnings`."""
        place = self.place
        return {"code": self.code, "subject": place.subject or place.key or str(place), "message": self.message}


def gravest_first(issues: Iterable[Issue]) -> tuple[Issue, ...]:
    return tuple(sorted(issues, key=lambda issue: list(Severity).index(issue.severity)))


def faults_among(issues: Iterable[Issue]) -> list[Issue]:
    """Return the errors and the warnings."""
    return [issue for issue in issues if issue.severity != Severity.NOTE]


class UserError(Exception):
    """The user can put this error right. Its `issue` names the cause and the remedy."""

    def __init__(self, code: str, message: str, remedy: str = "", place: Place = NOWHERE) -> None:
        super().__init__(code, message, remedy, place)
        self.issue = Issue.error(code, message, remedy, place)

    @classmethod
    def of(cls, issue: Issue) -> Self:
        error = cls(issue.code, issue.message, issue.remedy, issue.place)
        error.issue = replace(issue, severity=Severity.ERROR)
        return error

    def __str__(self) -> str:
        return str(self.issue)


@contextmanager
def placed_at(place: Place) -> Iterator[None]:
    """Give this place to a `UserError` that is raised in the block."""
    try:
        yield
    except UserError as error:
        raise UserError.of(replace(error.issue, place=place)) from None
