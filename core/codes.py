"""Error codes have two spellings, both of which are promised.

Core raises dotted codes, such as `dof.unknown`, and new commands pass them on. The commands for mechanisms refuse with
four undotted ones instead. This is the one place that translates.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..base.issues import Issue, UserError

UNKNOWN_DOF = "unknown_dof"

# By a whole code, or by its family, which is what stands before the dot.
_REFUSALS = {
    "dof.unknown": UNKNOWN_DOF,
    "file": "bad_file",
    "step": "bad_file",
    "limit": "bad_file",
    **{code: code for code in ("bad_file", "bad_argument", UNKNOWN_DOF, "duplicate_driver")},
}
_SKIPPED_ENTRIES = {"part.unknown": "unknown_part", "part.ambiguous": "unknown_part"}


@contextmanager
def mechanism_codes() -> Iterator[None]:
    """Give every refusal in the block one of the four codes that the commands for mechanisms have."""
    try:
        yield
    except UserError as error:
        raise UserError.of(replace(error.issue, code=_refusal_code(error.issue))) from None


def skipped_entry_code(cause: Issue) -> str:
    """Return the code of the warning for an entry of a mechanism file that is skipped for this cause."""
    return _SKIPPED_ENTRIES.get(cause.code, cause.code)


def _refusal_code(issue: Issue) -> str:
    """A code that the table lacks goes by its place, which is a file, a flag or nothing."""
    source = issue.place.file
    if (issue.code, source) == ("json.repeated_key", "--kinematics"):
        return "duplicate_driver"
    by_place = "bad_file" if source and not source.startswith("-") else "bad_argument"
    return _REFUSALS.get(issue.code) or _REFUSALS.get(issue.code.rpartition(".")[0], by_place)
