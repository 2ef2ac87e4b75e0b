"""Issues for what the picture and the tree lack: faces, whole parts, and letters of names."""

from collections.abc import Iterable, Iterator

from .....base.issues import Issue, Place
from .....base.wording import count, listing
from ....model.assembly import Node, Occurrence, build_tree
from ..source import ENCODING_VARIABLE
from .parts import TriangulatedPart

_LOAD_ALL = "If that is not meant, export it again with all of its parts loaded."


def gaps_in(nodes: list[Node], part_of_leaf: list[TriangulatedPart], listed_count: int) -> Iterator[Issue]:
    if (absent := listed_count - len(nodes)) > 0:
        message = f"The model is incomplete: the file lists {count(absent, 'part')} for which it has no shape."
        yield Issue.warning("step.absent_parts", message, _LOAD_ALL)
    tree = build_tree(nodes, "the model")
    parts = dict(zip((occurrence for occurrence in tree if occurrence.is_leaf), part_of_leaf, strict=True))
    if holed := [leaf for leaf, part in parts.items() if part.unmeshed_areas]:
        areas = [area for leaf in holed for area in parts[leaf].unmeshed_areas]
        size = f" ({sum(areas):.3g} mm²)" if all(areas) else ""
        message = f"The picture has holes: {count(len(areas), 'face')} of {_names(holed)} could not be meshed{size}."
        remedy = "Repair the face in the CAD system, or export the file with other settings."
        yield Issue.warning("step.unmeshed_faces", message, remedy, _place(holed))
    if bare := [leaf for leaf, part in parts.items() if not len(part.mesh.positions) and not leaf.is_body]:
        yield Issue.warning(
            "step.empty_parts", f"There is nothing to draw for {_names(bare)}.", _LOAD_ALL, _place(bare)
        )
    if garbled := [occurrence for occurrence in tree if "\N{REPLACEMENT CHARACTER}" in occurrence.name]:
        message = f"Some names are in an encoding that the file does not state: {_names(garbled)}."
        remedy = (
            f"Set {ENCODING_VARIABLE} to the code page of the computer that wrote it: gbk (Chinese), "
            "cp932 (Japanese), cp949 (Korean), cp1251 (Cyrillic) or cp1252 (Western European)."
        )
        yield Issue.note("step.name_encoding", message, remedy, _place(garbled))


def _names(occurrences: Iterable[Occurrence]) -> str:
    return listing(dict.fromkeys(occurrence.part.name for occurrence in occurrences), 4)


def _place(occurrences: Iterable[Occurrence]) -> Place:
    return Place(parts=tuple(occurrence.id for occurrence in occurrences))
