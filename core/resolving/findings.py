"""A mechanism file's findings are the entries of a good file that a changed model has no place for."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ...base.issues import Issue, Place, UserError
from ...base.typed_json import inside, keys_of
from ...base.wording import quote
from ...sidecar.findings import Findings
from ...sidecar.mech.model import MechFile
from ...sidecar.model import Lost
from ..codes import skipped_entry_code

_HARMLESS = ("mobility_differs", "stale_state", "model_changed", "not_a_mesh")  # these spoil no entry


class MechFindings(Findings):
    """Each entry that is skipped gets a warning. An edit is refused instead, if it spoils an entry that worked."""

    most_issues = sys.maxsize  # the next edit must know every entry that is skipped already

    def __init__(self, file_name: str, before_edit: Iterable[Issue] | None = None) -> None:
        """For an edit, `before_edit` has the issues that the file had already."""
        super().__init__()
        self._known = None if before_edit is None else {(issue.code, issue.place.subject) for issue in before_edit}
        self._file = Place(file_name)
        self._positions: dict[Issue, tuple[int, int]] = {}

    @property
    def in_file_order(self) -> list[Issue]:
        return sorted(self.issues, key=self._positions.__getitem__)

    def is_refused(self, issue: Issue) -> bool:
        is_new = self._known is not None and (issue.code, issue.place.subject) not in self._known
        return is_new and issue.code not in _HARMLESS

    def warn(
        self, section: str, step: int | str | None, subject: str, code: str, message: str, remedy: str, *lost: Lost
    ) -> None:
        place = inside(self._file, section) if step is None else inside(inside(self._file, section), step)
        issue = Issue.warning(code, message, remedy, Place(place.file, place.key, subject=subject))
        self._positions[issue] = keys_of(MechFile).index(section), step if isinstance(step, int) else 0
        self.add(issue, *lost)

    @contextmanager
    def skipping(self, section: str, step: int | str | None, noun: str, name: str, *lost: Lost) -> Iterator[None]:
        """Turn an error in the block into a warning that the entry is skipped, and carry on after it."""
        try:
            yield
        except UserError as error:
            cause = replace(error.issue, code=skipped_entry_code(error.issue), place=Place(subject=name))
            message = f"The {noun} {quote(name)} {'cannot work' if self.is_refused(cause) else 'is skipped'}."
            self.warn(section, step, name, cause.code, f"{message} {cause.message}", cause.remedy, *lost)
