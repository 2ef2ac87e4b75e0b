"""These issues say what the picture and the tree lack: faces, whole parts, and letters of names."""

from collections.abc import Iterable, Iterator

from ....base.issues import Issue, Place
from ....base.wording import count, listing
from ...model.assembly import Node, Occurrence, build_tree
from .code_pages import ENCODING_VARIABLE, NAME_ENCODING
from .parts import Part

_LOAD_ALL = "If that is not meant, export it again with all of its parts loaded."
_REPAIR = "Repair the part in the CAD system, or export the file with other settings."


def gaps_in(nodes: list[Node], part_of_leaf: list[Part], listed_count: int, has_lost_letters: bool) -> Iterator[Issue]:
    if (absent := listed_count - len(nodes)) > 0:
        message = f"The model is incomplete: the file lists {count(absent, 'part')} for which it has no shape."
        yield Issue.warning("step.absent_parts", message, _LOAD_ALL)
    tree = build_tree(nodes, "the model")
    parts = dict(zip((occurrence for occurrence in tree if occurrence.is_leaf), part_of_leaf, strict=True))
    if holed := [leaf for leaf, part in parts.items() if part.flaws.unmeshed_areas]:
        areas = [area for leaf in holed for area in parts[leaf].flaws.unmeshed_areas]
        size = f" ({sum(areas):.3g} mm²)" if all(areas) else ""
        message = f"The picture has holes: {count(len(areas), 'face')} of {_names(holed)} could not be meshed{size}."
        yield Issue.warning("step.unmeshed_faces", message, _REPAIR, _place(holed))
    if wrong := [leaf for leaf, part in parts.items() if part.flaws.misshapen or part.flaws.open_mm]:
        flaws = parts[wrong[0]].flaws
        cause = f"the mesh of #{wrong[0].id} has {flaws.open_mm:.3g} mm of open edges, where a solid has none"
        if flaws.misshapen:
            cause = f"the triangles of #{wrong[0].id}.f{flaws.misshapen[0] + 1} are far from that face's exact area"
        message = f"The picture, exports and checks may be wrong for {_names(wrong)}: {cause}."
        yield Issue.warning("step.wrong_mesh", message, _REPAIR, _place(wrong))
    if turned := [leaf for leaf, part in parts.items() if part.flaws.is_inside_out]:
        message = f"A solid of {_names(turned)} is inside out. Its mesh is mended, but exact checks may be wrong."
        yield Issue.warning("step.inside_out", message, _REPAIR, _place(turned))
    if bare := [leaf for leaf, part in parts.items() if not len(part.mesh.positions) and not leaf.is_body]:
        yield Issue.warning(
            "step.empty_parts", f"There is nothing to draw for {_names(bare)}.", _LOAD_ALL, _place(bare)
        )
    garbled = [occurrence for occurrence in tree if "\N{REPLACEMENT CHARACTER}" in occurrence.name]
    if garbled and has_lost_letters:  # otherwise they were lost before the file was written, and nothing helps
        message = f"Some names are in an encoding that the file does not state: {_names(garbled)}."
        remedy = (
            "Choose it in the window, with File > Encoding of Names; commands then follow that choice. "
            f"Or set {ENCODING_VARIABLE} to a code page such as gbk, cp932, cp1251 or cp1252."
        )
        yield Issue.note(NAME_ENCODING, message, remedy, _place(garbled))


def _names(occurrences: Iterable[Occurrence]) -> str:
    return listing(dict.fromkeys(occurrence.part.name for occurrence in occurrences), 4)


def _place(occurrences: Iterable[Occurrence]) -> Place:
    return Place(parts=tuple(occurrence.id for occurrence in occurrences))
