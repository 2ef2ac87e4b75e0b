"""The geometry worker's calls that read a file. They are apart, to blame a crash on what `parse` found."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from OCP.collections import Sequence_TCollection_AsciiString, Sequence_TDF_Label
from OCP.Message import Message
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from ....base import limits
from ....base.issues import Issue, Place, UserError
from ....base.progress import Progress
from ...assembly import Node
from ...mesh import Tolerance
from .. import names
from ..faults import GET_AGAIN, crash
from ..record import Facts, Record
from ..source import Source
from . import health
from .breps import write_shapes
from .gaps import gaps_in
from .labels import items
from .mirrors import restate_mirrors
from .parts import Part, mesh_part
from .structure import count_occurrences
from .tree import Placed, curve_color, walk

_UNITS = {"millimetre": "mm", "centimetre": "cm", "decimetre": "dm", "metre": "m", "kilometre": "km"}
_UNITS |= {"micrometre": "µm", "nanometre": "nm"}

Message.DefaultMessenger_s().ChangePrinters().Clear()
_parsed: list[tuple[Any, Source, str, int]] = []


def parse(source: Source) -> str:
    """Read the file's entities, and describe any damage."""
    reader = STEPCAFControl_Reader()
    with _blaming(source, ""):
        if reader.ReadFile(os.fsencode(source.text)) != health.DONE:
            message = f"{source.name} is damaged: its text is not valid STEP."
            raise UserError("step.syntax", message, GET_AGAIN, Place(source.name))
        session, model = reader.Reader().WS(), reader.Reader().StepModel()
        session.SetLoadedFile(os.fsencode(source.home))  # it must be absolute, or external files are lost
        damage = health.damage_in(session)
        listed = count_occurrences(model)
        restate_mirrors(model)
    _parsed.append((reader, source, damage, listed))
    return damage


def build(tolerance: Tolerance, progress: Progress) -> tuple[Record, bytes]:
    """Return the meshes, and the exact shapes that they were made from."""
    reader, source, damage, listed = _parsed.pop()
    with _blaming(source, damage):
        progress.report("Building the geometry")
        _document, placed, leaves = _transferred(reader)
        brep = _brep_of(leaves)
        parts, mesh_of = _mesh_each_once(leaves, tolerance, progress)

    external_hashes, issues = health.external_files(reader, source.home.parent)
    if not any(len(part.mesh.positions) for part in parts):
        raise _no_geometry(source, damage, issues)
    placements = np.array([leaf.placement for leaf in leaves])
    _check_extent(source, [placements, *(part.mesh.positions for part in parts)])
    nodes = [_node(one) for one in placed]
    issues += health.losses(reader.Reader().WS(), damage, "The model")
    issues += gaps_in(nodes, [parts[index] for index in mesh_of], listed)

    colors = [_color_of(leaf, parts[index]) for leaf, index in zip(leaves, mesh_of, strict=True)]
    facts = Facts(nodes, _unit(reader), issues, external_hashes)
    return Record(facts, [part.mesh for part in parts], np.array(mesh_of), placements, np.array(colors)), brep


def build_brep() -> bytes:
    """Like `build`, for a caller that has the meshes already."""
    reader, source, damage, _ = _parsed.pop()
    with _blaming(source, damage):
        _document, _, leaves = _transferred(reader)
        return _brep_of(leaves)


def _transferred(reader: Any) -> tuple[Any, list[Placed], list[Placed]]:
    """Return the document, which must outlive its labels, with every occurrence and with the leaves."""
    document = TDocStd_Document(TCollection_ExtendedString("BinXCAF"))
    reader.Transfer(document)
    roots = Sequence_TDF_Label()
    XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetFreeShapes(roots)
    placed = walk(list(items(roots)))
    return document, placed, [node for node in placed if not node.instance.product.instances]


def _brep_of(leaves: list[Placed]) -> bytes:
    products = dict.fromkeys(leaf.instance.product for leaf in leaves)
    return write_shapes(XCAFDoc_ShapeTool.GetShape_s(product.label) for product in products)


@contextmanager
def _blaming(source: Source, damage: str) -> Iterator[None]:
    """Turn the kernel's exceptions, which have no common base, into what its crashes become."""
    try:
        yield
    except Exception as error:
        if not type(error).__module__.startswith("OCP"):
            raise
        raise crash(source.name, damage, str(error) or type(error).__name__) from None


def _mesh_each_once(leaves: list[Placed], tolerance: Tolerance, progress: Progress) -> tuple[list[Part], list[int]]:
    products = {product: index for index, product in enumerate(dict.fromkeys(leaf.instance.product for leaf in leaves))}
    parts: list[Part] = []
    for product in products:
        progress.report("Meshing", len(parts), len(products))
        parts.append(mesh_part(product.label, tolerance))
    return parts, [products[leaf.instance.product] for leaf in leaves]


def _no_geometry(source: Source, damage: str, issues: list[Issue]) -> UserError:
    cause, remedy = "", "Export it again, with its solids or surfaces."
    if issues:
        cause, remedy = f" {issues[0].message}", issues[0].remedy
    elif damage:
        cause, remedy = f" It is damaged: {damage}.", GET_AGAIN
    return UserError("step.no_geometry", f"{source.name} holds no geometry to show.{cause}", remedy, Place(source.name))


def _check_extent(source: Source, arrays: list[Any]) -> None:
    if not all(np.abs(array).max(initial=0) <= limits.COORDINATE_MM for array in arrays):
        message = f"{source.name} has a point beyond the limit of {limits.COORDINATE_MM:g} mm from the origin."
        raise UserError("limit.extent", message, f"It is probably damaged. {GET_AGAIN}", Place(source.name))


def _color_of(leaf: Placed, part: Part) -> tuple[float, ...]:
    color = leaf.instance.color or part.body_color or leaf.instance.product.color or leaf.inherited_color
    return color or curve_color(leaf) or (np.nan,) * 4


def _unit(reader: Any) -> str:
    lengths, angles, solid_angles = (Sequence_TCollection_AsciiString() for _ in range(3))
    reader.ChangeReader().FileUnits(lengths, angles, solid_angles)
    unit = next((name.ToCString().lower().replace("meter", "metre") for name in items(lengths)), "mm")
    return _UNITS.get(unit, unit)


def _node(placed: Placed) -> Node:
    instance, product = placed.instance.name, placed.instance.product.name
    is_invented_root = placed.instance.product.label is None
    name = "" if is_invented_root else names.name_of(instance, product)
    return Node(placed.parent, names.label_of(instance, product), name, names.is_body(instance, product))
