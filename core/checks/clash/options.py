"""The options say what an interference check is asked for. The command, the panel and the Python call all make them."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...attaching import with_named_bodies
from ...document import Document
from .frames import check_length

Parts = str | Iterable[str]


@dataclass(frozen=True, slots=True)
class ClashOptions:
    include_jointed: bool = False
    volumes: bool = False
    clearance_mm: float | None = None
    only: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    moving_only: bool = False
    prove: bool = False

    def __post_init__(self) -> None:
        check_length(self.clearance_mm, "--clearance")

    def if_wanted(self, interference: bool) -> "ClashOptions | None":
        """Any option implies the check."""
        return self if interference or self != ClashOptions() else None

    def prepared(self, document: Document) -> Document:
        """Return the document with a leaf for each body that is named here. A part that it lacks is refused."""
        document = with_named_bodies(document, (*self.only, *self.ignore))
        for reference in (*self.only, *self.ignore):
            document.find(reference)
        return document


def parts_in(parts: Parts) -> tuple[str, ...]:
    return (parts,) if isinstance(parts, str) else tuple(parts)
