"""Collects the entries of a good file that a changed model has no place for."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...base.issues import Issue, Place, UserError
from ...base.typed_json import inside, keys_of
from ...base.wording import quote
from ...sidecar.mech.model import MechFile
from ...sidecar.model import Lost
from ..codes import skipped_entry_code

_MOST_ADVISED = 50


class Skips:
    def __init__(self, file_name: str) -> None:
        self.lost: dict[Lost, Issue] = {}
        self._file = Place(file_name)
        self._found: list[tuple[int, int, Issue]] = []

    @property
    def issues(self) -> list[Issue]:
        """In the order of the file."""
        return [issue for _, _, issue in sorted(self._found, key=lambda found: found[:2])]

    @property
    def advises(self) -> bool:
        return len(self._found) < _MOST_ADVISED

    def warn(self, section: str, step: int | str | None, subject: str, code: str, message: str, remedy: str) -> Issue:
        place = inside(self._file, section) if step is None else inside(inside(self._file, section), step)
        issue = Issue.warning(code, message, remedy, Place(place.file, place.key, subject=subject))
        self._found.append((keys_of(MechFile).index(section), step if isinstance(step, int) else 0, issue))
        return issue

    @contextmanager
    def entry(self, section: str, step: int | str | None, noun: str, name: str, *lost: Lost) -> Iterator[None]:
        """Turn an error in the block into a warning that the entry is skipped, and carry on after it."""
        try:
            yield
        except UserError as error:
            cause = error.issue
            message = f"The {noun} {quote(name)} is skipped. {cause.message}"
            issue = self.warn(section, step, name, skipped_entry_code(cause), message, cause.remedy)
            self.lost.update(dict.fromkeys(lost, issue))
