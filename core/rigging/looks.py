"""These edits change the colours and finishes of parts."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from ...sidecar.mech.looks import LookEntry
from ...sidecar.mech.model import EMPTY, MechFile
from ..document import Document
from ..model.assembly import Occurrence, nearest_of
from .entries import part_of

Aspect = Literal["color", "finish"]


def with_look(document: Document, parts: Sequence[Occurrence], aspect: Aspect, value: str | None) -> MechFile:
    """Give the parts a colour or a finish, or with None take it away. A group's replaces those that are inside it."""
    mech, references, chosen = document.mech or EMPTY, document.references, set(parts)
    entries, waiting = [], dict.fromkeys(parts)
    for entry in mech.looks:
        part = part_of(entry.part, references)
        if nearest_of(part, chosen):
            entry = replace(entry, **{aspect: value if part in chosen else None})
        if part:
            waiting.pop(part, None)
        entries.append(entry)
    entries += [replace(LookEntry(references.stored_spelling(part)), **{aspect: value}) for part in waiting]
    return replace(mech, looks=tuple(entry for entry in entries if entry.color or entry.finish))


def stated_look(document: Document, parts: Sequence[Occurrence], aspect: Aspect) -> set[str | None]:
    """Return what holds for each of the parts: its own entry's, or else that of the innermost group around it."""
    entries = (document.mech or EMPTY).looks
    stated = {part_of(one.part, document.references): getattr(one, aspect) for one in entries if getattr(one, aspect)}
    holders = {part: value for part, value in stated.items() if part}
    return {holder and holders[holder] for holder in (nearest_of(part, holders) for part in parts)}


def without_look(mech: MechFile, name: str) -> MechFile:
    return replace(mech, looks=tuple(one for one in mech.looks if one.part.removeprefix("#") != name))
