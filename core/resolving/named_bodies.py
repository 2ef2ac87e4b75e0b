"""This module finds the parts whose bodies are named, and which must therefore be split."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from ...sidecar import Sidecar
from ...sidecar.mech.model import MechFile
from ..model.references import References

_STRING_LITERAL = re.compile(r"""(["'`])((?:(?!\1).){1,400})\1""")
_FEATURE_ENDING = re.compile(r"\.[fe][0-9]+\s*\Z")
_KEYS_OF_OTHER_NAMES = ("name", "kind", "from", "to", "suppress", "drivers", "poses", "limits", "gears", "values", "up")
_KEYS_OF_OTHER_NAMES += ("why", "dof", "material", "color", "finish")
_KEYS_OF_OTHER_NAMES += ("id", "label", "pose", "ease", "eases")


def parts_named_in(references: References, texts: Iterable[str]) -> set[str]:
    """Return the ids of the leaves that hold a body that one of the texts means, alone or in a list with commas."""
    if not references.has_bodies:
        return set()
    pieces = {piece for text in texts for piece in (text, *text.split(","))}
    pieces |= {_FEATURE_ENDING.sub("", piece.rpartition("#")[2]) for piece in pieces}
    found = (references.matches(piece) for piece in pieces)
    return {matches[0].whole.id for matches in found if len(matches) == 1 and matches[0].body_number}


def texts_of_sidecar(sidecar: Sidecar) -> Iterator[str]:
    """A script is not run for this, so it has to write a body's name or id out in full."""
    for mate in sidecar.mates:
        yield from (mate.parent_id or mate.parent, mate.child_id or mate.child)
    yield from sidecar.assignments
    if sidecar.animation:
        yield from (match[2] for match in _STRING_LITERAL.finditer(sidecar.animation.source))


def texts_of_mech(mech: MechFile | None) -> Iterator[str]:
    yield from _texts_in(msgspec.to_builtins(mech))


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts_in([item for key, item in value.items() if key not in _KEYS_OF_OTHER_NAMES])
        yield from value.get("opacity", ()) if "time" in value else ()  # the parts that a timeline's key fades
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts_in(item)
