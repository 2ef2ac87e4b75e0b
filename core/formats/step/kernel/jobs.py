"""The geometry worker's calls that read a file. They are apart, to blame a crash on what `parse` found."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from OCP.collections import Sequence_TDF_Label
from OCP.Message import Message
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from .....base import limits
from .....base.issues import Issue, Place, UserError
from .....base.progress import Progress
from ....model.assembly import Node, build_tree
from ....model.mesh import Tolerance
from ...origins import mesh_placements, origin_for
from .. import names
from ..faults import GET_AGAIN, crash
from ..record import Record, RecordHeader
from ..source import StepFile
from . import health
from .breps import write_shapes
from .densities import materials_by_mesh
from .gaps import gaps_in
from .labels import items
from .parts import TriangulatedPart, mesh_part
from .restating import restate, units_of
from .solids import bodies_by_mesh
from .structure import count_occurrences
from .tree import Placed, curve_color, walk
from .visibility import hidden_leaves, reveal_transparent

_UNITS = {"millimetre": "mm", "centimetre": "cm", "decimetre": "dm", "metre": "m", "kilometre": "km"}
_UNITS |= {"micrometre": "µm", "nanometre": "nm"}

Message.DefaultMessenger_s().ChangePrinters().Clear()
_parsed: list[tuple[Any, StepFile, str, int]] = []


def parse(source: StepFile) -> str:
    """Read the file's entities, and describe any damage."""
    reader = STEPCAFControl_Reader()
    with blaming(source, ""):
        if reader.ReadFile(os.fsencode(source.text)) != health.DONE:
            message = f"{source.name} is damaged: its text is not valid STEP."
            raise UserError("step.syntax", message, GET_AGAIN, Place(source.name))
        session, model = reader.Reader().WS(), reader.Reader().StepModel()
        session.SetLoadedFile(os.fsencode(source.home))  # it must be absolute, or external files are lost
        damage = health.damage_in(session)
        listed = count_occurrences(model)
        restate(reader, source)
    _parsed.append((reader, source, damage, listed))
    return damage


def build(tolerance: Tolerance, progress: Progress) -> tuple[Record, bytes]:
    """Return the meshes, and the exact shapes that they were made from."""
    reader, source, damage, listed = _parsed.pop()
    with blaming(source, damage):
        progress.report("Building the geometry")
        document = transferred(reader)
        placed = occurrences_in(document)
        brep = brep_of(placed)
        place_of = partial(_place_of, placed)
        external_hashes, issues = health.external_files(reader, source.home.parent, _shaped(placed), place_of)
        record = record_of(placed, source, tolerance, progress, _no_geometry(source, damage, issues), listed)
        bodies, materials = bodies_by_mesh(placed, reader), materials_by_mesh(placed, reader)
    issues += health.losses(reader.Reader().WS(), "The model", place_of, may_be_damaged=bool(damage))
    facts = RecordHeader(record.facts.nodes, _unit(reader), issues + record.facts.issues, external_hashes)
    facts.bodies, facts.materials, facts.hidden_leaves = bodies, materials, record.facts.hidden_leaves
    return replace(record, facts=facts), brep


def build_brep() -> bytes:
    """Like `build`, for a caller that has the meshes already."""
    reader, source, damage, _ = _parsed.pop()
    with blaming(source, damage):
        document = transferred(reader)
        return brep_of(occurrences_in(document))


def transferred(reader: Any) -> Any:
    """Return the document, which must outlive its labels."""
    document = TDocStd_Document(TCollection_ExtendedString("BinXCAF"))
    reader.Transfer(document)
    return document


def occurrences_in(document: Any) -> list[Placed]:
    roots = Sequence_TDF_Label()
    XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetFreeShapes(roots)
    return walk(list(items(roots)))


def record_of(
    placed: list[Placed],
    source: StepFile,
    tolerance: Tolerance,
    progress: Progress,
    if_empty: UserError,
    listed: int = 0,
) -> Record:
    """Mesh the parts. `listed` is how many occurrences the file says that it has."""
    leaves = _leaves(placed)
    parts, mesh_of = _mesh_each_once(leaves, tolerance, progress)
    if not any(len(part.mesh.positions) for part in parts):
        raise if_empty
    meshes = [part.mesh for part in parts]
    placements = mesh_placements(np.array([leaf.placement for leaf in leaves]), meshes, np.array(mesh_of))
    _check_extent(source, [placements, *(mesh.positions for mesh in meshes)])
    nodes = [_node(one) for one in placed]
    gaps = gaps_in(nodes, [parts[index] for index in mesh_of], listed, source.has_lost_letters)
    facts = RecordHeader(nodes, "mm", list(gaps), {})
    facts.hidden_leaves = hidden_leaves(placed, [len(meshes[index].positions) > 0 for index in mesh_of])
    colors = [_color_of(leaf, parts[index]) for leaf, index in zip(leaves, mesh_of, strict=True)]
    record = Record(facts, meshes, np.array(mesh_of), placements, np.array(colors))
    facts.issues += reveal_transparent(record)
    return record


def brep_of(placed: list[Placed]) -> bytes:
    products = dict.fromkeys(leaf.instance.product for leaf in _leaves(placed))
    return write_shapes((XCAFDoc_ShapeTool.GetShape_s(one.label), origin_for(one.box)) for one in products)


def _leaves(placed: list[Placed]) -> list[Placed]:
    return [node for node in placed if not node.instance.product.instances]


@contextmanager
def blaming(source: StepFile, damage: str) -> Iterator[None]:
    """Turn the kernel's exceptions, which have no common base, into what its crashes become."""
    try:
        yield
    except Exception as error:
        if not type(error).__module__.startswith("OCP"):
            raise
        raise crash(source.name, damage, str(error) or type(error).__name__) from None


def _mesh_each_once(
    leaves: list[Placed], tolerance: Tolerance, progress: Progress
) -> tuple[list[TriangulatedPart], list[int]]:
    products = {product: index for index, product in enumerate(dict.fromkeys(leaf.instance.product for leaf in leaves))}
    parts: list[TriangulatedPart] = []
    for product in products:
        progress.report("Meshing", len(parts), len(products))
        parts.append(mesh_part(product, tolerance))
    return parts, [products[leaf.instance.product] for leaf in leaves]


def _no_geometry(source: StepFile, damage: str, issues: list[Issue]) -> UserError:
    cause, remedy = "", "Export it again, with its solids or surfaces."
    if issues:
        cause, remedy = f" {issues[0].message}", issues[0].remedy
    elif damage:
        cause, remedy = f" It is damaged: {damage}.", GET_AGAIN
    return UserError("step.no_geometry", f"{source.name} holds no geometry to show.{cause}", remedy, Place(source.name))


def _check_extent(source: StepFile, arrays: list[Any]) -> None:
    if not all(np.abs(array).max(initial=0) <= limits.COORDINATE_MM for array in arrays):
        message = f"{source.name} has a point beyond the limit of {limits.COORDINATE_MM:g} mm from the origin."
        raise UserError("limit.extent", message, f"It is probably damaged. {GET_AGAIN}", Place(source.name))


def _color_of(leaf: Placed, part: TriangulatedPart) -> tuple[float, ...]:
    color = leaf.instance.color or part.body_color or leaf.instance.product.color or leaf.inherited_color
    return color or curve_color(leaf) or (np.nan,) * 4


def _unit(reader: Any) -> str:
    unit = units_of(reader)[0].replace("meter", "metre") or "mm"
    return _UNITS.get(unit, unit)


def _shaped(placed: list[Placed]) -> set[str]:
    """Return the names that only products with a shape have."""
    products = {node.instance.product for node in placed}
    bare = {product.name for product in products if not product.instances and not product.box.any()}
    return {names.clean(product.name) for product in products if product.name not in bare} - {""}


def _place_of(placed: list[Placed], products: list[str]) -> Place:
    tree = build_tree([_node(one) for one in placed], "")
    own_names = (names.clean(one.instance.product.name) for one in placed)
    return Place(parts=tuple(one.id for one, name in zip(tree, own_names, strict=True) if name in products))


def _node(placed: Placed) -> Node:
    instance, product = placed.instance.name, placed.instance.product.name
    is_invented_root = placed.instance.product.label is None
    name = "" if is_invented_root else names.name_of(instance, product)
    return Node(placed.parent, names.label_of(instance, product), name, names.is_body(instance, product))
