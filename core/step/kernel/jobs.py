"""The geometry worker's two calls. They are apart so that a crash in `build` can be blamed on what `parse` found."""

import mmap
from pathlib import Path

import numpy as np
from OCP.collections import Sequence_TCollection_AsciiString, Sequence_TDF_Label
from OCP.Message import Message
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.XCAFDoc import XCAFDoc_DocumentTool

from ....base.issues import Issue, Place, UserError
from ....base.progress import Progress
from ....base.wording import count, listing
from ...assembly import Node, build_tree
from ...mesh import Tolerance
from .. import names
from ..record import Facts, Record
from ..source import GET_AGAIN
from . import health
from .labels import items
from .parts import Part, mesh_part
from .tree import Placed, curve_color, walk

_UNITS = {"millimetre": "mm", "centimetre": "cm", "metre": "m", "micrometre": "µm", "kilometre": "km"}
_CODE_PAGES = ("cp1252", "cp1251", "gb18030", "cp932", "cp949")

Message.DefaultMessenger_s().ChangePrinters().Clear()
_reader = STEPCAFControl_Reader()
_parsed: list[tuple[Path, str, str]] = []


def parse(text: Path, name: str) -> str:
    """Read the file's entities, and describe any damage. `text` must be absolute, or external files are lost."""
    if _reader.ReadFile(str(text)) != health.DONE:
        raise UserError("step.syntax", f"{name} is damaged: its text is not valid STEP.", GET_AGAIN, Place(name))
    damage = health.damage_in(_reader.Reader().WS())
    _parsed.append((text, name, damage))
    return damage


def build(tolerance: Tolerance, progress: Progress) -> Record:
    text, name, damage = _parsed.pop()
    progress.report("Building the geometry")
    document = TDocStd_Document(TCollection_ExtendedString("BinXCAF"))
    _reader.Transfer(document)
    roots = Sequence_TDF_Label()
    XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetFreeShapes(roots)
    placed = walk(list(items(roots)))
    leaves = [node for node in placed if not node.instance.product.instances]

    products = {product: index for index, product in enumerate(dict.fromkeys(leaf.instance.product for leaf in leaves))}
    parts: list[Part] = []
    for product in products:
        progress.report("Meshing", len(parts), len(products))
        parts.append(mesh_part(product.label, tolerance))
    mesh_of = [products[leaf.instance.product] for leaf in leaves]

    external_hashes, issues = health.external_files(_reader, text.parent)
    if not any(len(part.mesh.positions) for part in parts):
        cause = issues[0].message if issues else f"It is damaged: {damage}." if damage else ""
        remedy = issues[0].remedy if issues else "Export it again, with its solids or surfaces."
        raise UserError("step.no_geometry", f"{name} holds no geometry to show. {cause}".strip(), remedy, Place(name))
    if damage:
        issues.append(Issue.warning("step.damaged", f"The model may be incomplete: {damage}.", GET_AGAIN))
    else:
        issues += health.transfer_issues(_reader.Reader().WS())
    nodes = _nodes(placed, text, issues)
    issues += _holes(nodes, parts, mesh_of)

    colors = [_color_of(leaf, parts[index]) for leaf, index in zip(leaves, mesh_of, strict=True)]
    placements = np.array([leaf.placement for leaf in leaves])
    facts = Facts(nodes, _unit(), issues, external_hashes)
    return Record(facts, [part.mesh for part in parts], np.array(mesh_of), placements, np.array(colors))


def _color_of(leaf: Placed, part: Part) -> tuple[float, ...]:
    color = leaf.instance.color or part.body_color or leaf.instance.product.color or leaf.inherited_color
    return color or curve_color(leaf) or (np.nan,) * 4


def _unit() -> str:
    lengths, angles, solid_angles = (Sequence_TCollection_AsciiString() for _ in range(3))
    _reader.ChangeReader().FileUnits(lengths, angles, solid_angles)
    unit = next((name.ToCString().lower().replace("meter", "metre") for name in items(lengths)), "mm")
    return _UNITS.get(unit, unit)


def _nodes(placed: list[Placed], text: Path, issues: list[Issue]) -> list[Node]:
    pairs = [(node.instance.name, node.instance.product.name) for node in placed]
    readable = _recode({name for pair in pairs for name in pair}, text, issues)
    nodes = []
    for node, (instance, product) in zip(placed, pairs, strict=True):
        is_body = names.is_body(instance, product)
        name = names.name_of(readable.get(instance, instance), readable.get(product, product))
        is_invented_root = node.instance.product.label is None
        nodes.append(Node(node.parent, names.label_of(instance, product), "" if is_invented_root else name, is_body))
    return nodes


def _recode(raw_names: set[str], text: Path, issues: list[Issue]) -> dict[str, str]:
    """Some exporters write names in their system's code page, which the reader then takes for Latin-1."""
    suspects = {name: name.encode("latin-1") for name in sorted(raw_names) if name and "\x7f" < max(name) <= "\xff"}
    if suspects:
        with text.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(next(iter(suspects.values())).partition(b"'")[0]) < 0:  # it was properly escaped
                return {}
    if not suspects:
        return {}
    import chardet

    encoding = chardet.detect(b" ".join(suspects.values()), include_encodings=_CODE_PAGES)["encoding"] or "cp1252"
    message = f"The file does not say how its names are encoded; they are shown as {encoding}."
    issues.append(Issue.note("step.name_encoding", message, "If they look wrong, export the file with Unicode names."))
    return {name: raw.decode(encoding, errors="replace") for name, raw in suspects.items()}


def _holes(nodes: list[Node], parts: list[Part], mesh_of: list[int]) -> list[Issue]:
    leaves = [occurrence for occurrence in build_tree(nodes, "the model") if occurrence.is_leaf]
    holed = [(leaf, parts[index]) for leaf, index in zip(leaves, mesh_of, strict=True) if parts[index].unmeshed_areas]
    issues = []
    if holed:
        areas = [area for _, part in holed for area in part.unmeshed_areas]
        where = listing(dict.fromkeys(leaf.part.name for leaf, _ in holed), 4)
        message = f"The picture has holes: {count(len(areas), 'face')} of {where} could not be meshed"
        remedy = "Repair the face in the CAD system, or export the file with other settings."
        place = Place(parts=tuple(leaf.id for leaf, _ in holed))
        issues.append(Issue.warning("step.unmeshed_faces", f"{message} ({sum(areas):.3g} mm²).", remedy, place))
    bare = [leaf for leaf, index in zip(leaves, mesh_of, strict=True) if not len(parts[index].mesh.positions)]
    if bare := [leaf for leaf in bare if not leaf.is_body]:
        message = f"The file has nothing to draw for {listing(dict.fromkeys(leaf.name for leaf in bare), 4)}."
        remedy = "If that is not meant, export it again with all of its parts loaded."
        issues.append(Issue.warning("step.empty_parts", message, remedy, Place(parts=tuple(leaf.id for leaf in bare))))
    return issues
