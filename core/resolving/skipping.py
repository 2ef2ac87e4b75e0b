"""Collects the entries of a good file that a changed model has no place for."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from ...base.issues import Issue, Place, UserError
from ...base.typed_json import inside, keys_of
from ...base.wording import quote
from ...sidecar.mech.model import MechFile
from ...sidecar.model import Lost
from ..codes import skipped_entry_code

_MOST_ADVISED = 50
_HARMLESS = ("mobility_differs", "stale_state", "model_changed", "not_a_mesh")  # these spoil no entry


class Skips:
    """Each entry that is skipped gets a warning. An edit is refused instead, if it spoils an entry that worked."""

    def __init__(self, file_name: str, before_edit: Iterable[Issue] | None = None) -> None:
        """For an edit, `before_edit` has the issues that the file had already."""
        self._known = None if before_edit is None else {(issue.code, issue.place.subject) for issue in before_edit}
        self.lost: dict[Lost, Issue] = {}
        self._file = Place(file_name)
        self._found: list[tuple[int, int, Issue]] = []

    @property
    def issues(self) -> list[Issue]:
        """The issues come in the order of the file."""
        return [issue for _, _, issue in sorted(self._found, key=lambda found: found[:2])]

    @property
    def advises(self) -> bool:
        return len(self._found) < _MOST_ADVISED

    def warn(self, section: str, step: int | str | None, subject: str, code: str, message: str, remedy: str) -> Issue:
        place = inside(self._file, section) if step is None else inside(inside(self._file, section), step)
        issue = Issue.warning(code, message, remedy, Place(place.file, place.key, subject=subject))
        if self._refuses(code, subject):
            raise UserError.of(issue) from None
        self._found.append((keys_of(MechFile).index(section), step if isinstance(step, int) else 0, issue))
        return issue

    @contextmanager
    def entry(self, section: str, step: int | str | None, noun: str, name: str, *lost: Lost) -> Iterator[None]:
        """Turn an error in the block into a warning that the entry is skipped, and carry on after it."""
        try:
            yield
        except UserError as error:
            cause, code = error.issue, skipped_entry_code(error.issue)
            outcome = "cannot work" if self._refuses(code, name) else "is skipped"
            message = f"The {noun} {quote(name)} {outcome}. {cause.message}"
            self.lost.update(dict.fromkeys(lost, self.warn(section, step, name, code, message, cause.remedy)))

    def _refuses(self, code: str, subject: str) -> bool:
        return self._known is not None and (code, subject) not in self._known and code not in _HARMLESS
