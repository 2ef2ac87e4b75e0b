"""A check's scope is set by the parts that were chosen, and by the overlaps that the mechanism file accepts."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from ....base.issues import UserError
from ....sidecar.mech.model import EMPTY, AcceptedEntry, MechFile
from ...document import Document
from ...model.assembly import Occurrence
from ...model.geometry import Bools, Ints


class Scope:
    def __init__(self, document: Document, only: Sequence[str] = (), ignore: Sequence[str] = ()) -> None:
        """A part that the model lacks is refused. An accepted one was warned of when the file was opened."""
        mask, references = document.assembly.mask, document.references
        self._is_wanted = mask(map(document.find, only)) if only else np.ones(len(document.leaves), bool)
        self._is_ignored = mask(map(document.find, ignore))
        self._accepted: list[tuple[AcceptedEntry, Bools, Bools]] = []
        for entry in document.mech.accepted if document.mech else ():
            one, other = references.matches(entry.a), references.matches(entry.b)
            if len(one) == len(other) == 1:
                self._accepted.append((entry, mask(one), mask(other)))

    def chosen(self, pairs: Ints) -> Ints:
        return pairs[self._is_wanted[pairs].any(axis=1) & ~self._is_ignored[pairs].any(axis=1)]

    def watched(self, pairs: Ints) -> Ints:
        """Return the chosen pairs that are not accepted."""
        pairs = self.chosen(pairs)
        for _, one, other in self._accepted:
            pairs = pairs[~(one[pairs] & other[pairs[:, ::-1]]).any(axis=1)]
        return pairs

    def accepting(self, pair: tuple[int, int]) -> AcceptedEntry | None:
        first, second = pair
        found = (entry for entry, a, b in self._accepted if (a[first] and b[second]) or (a[second] and b[first]))
        return next(found, None)


def with_accepted(document: Document, pairs: Iterable[tuple[Occurrence, Occurrence]], why: str) -> MechFile:
    """Return the document's mechanism file with these overlaps accepted."""
    document.require_sound_mech()
    if not why.strip():
        raise UserError("bad_argument", "An accepted overlap needs a reason.", "Say why it is meant.")

    mech, spelling = document.mech or EMPTY, document.references.stored_spelling
    added = (AcceptedEntry(spelling(one), spelling(other), why.strip()) for one, other in pairs)
    return replace(mech, accepted=tuple(dict.fromkeys((*mech.accepted, *added))))


def without_accepted(document: Document, entries: Iterable[AcceptedEntry]) -> MechFile:
    mech, gone = document.mech or EMPTY, set(entries)
    return replace(mech, accepted=tuple(entry for entry in mech.accepted if entry not in gone))
