"""These calls of the geometry worker read one shard each. With those of `jobs`, it can read the whole file too."""

from io import BytesIO
from typing import Any

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.collections import IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher as ShapeMap
from OCP.GeomAbs import GeomAbs_SurfaceType
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.STEPConstruct import STEPConstruct, STEPConstruct_Tool
from OCP.TDF import TDF_Label
from OCP.TopoDS import TopoDS_Iterator
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from .....base.process import give_way
from ....model.mesh import Tolerance
from ..faults import Doubt
from ..outline import Instance, Look, Product, distinct_parts, walk
from ..splitting.shard import PRODUCT, SPHERE, LonePart, Placements, Shard, StandInLeaf, TreeOutline
from . import health
from .densities import materials_of
from .entities import usages_in
from .harm import Tracer
from .jobs import build, build_brep, parse, transferred, unit_of
from .labels import Label, Shape, name_on
from .meshing import faces_of
from .parts import make_part
from .restating import restate
from .solids import SolidNames
from .tree import look_of, matrix_of, roots_in

__all__ = ["build", "build_brep", "give_way", "parse", "products_using", "read_outline", "read_part", "read_placements"]

_tree_reader: list[Any] = []


def read_outline(
    shard: Shard, items: list[int], usages: list[int], usage_count: int, tolerance: Tolerance, is_by_kernel: bool
) -> TreeOutline:
    """`items` and `usages` are places in the shard. `usage_count` is how many of those the limits were checked on."""
    reader = _parsed(shard.text(SPHERE), is_by_kernel)
    if sum(1 for _ in usages_in(reader.Reader().StepModel())) != usage_count:
        raise Doubt("a usage is of an unusual kind")
    document = _transferred(reader)
    if any(reader.ExternFiles()) or health.turned_shells(reader.Reader().WS()):
        raise Doubt("the tree refers to other files, or has flawed shells")
    roots, shapes, item_of = roots_in(document), ShapeMap(), {}
    for item, shape in zip(items, _shapes_at(reader, items), strict=True):
        item_of |= {} if shape.IsNull() else {shapes.Add(shape): item}
    products, pieces, parts, solid_names = distinct_parts(walk(roots)), {}, {}, SolidNames(reader)
    for product in products:
        shape = XCAFDoc_ShapeTool.GetShape_s(product.label)
        members = [shape] if shapes.Contains(shape) else _children(shape)
        if members and all(map(shapes.Contains, members)) and (len(members) > 1 or members[0] is shape):
            own = tuple(item_of[shapes.FindIndex(member)] for member in members)
            pieces[product] = StandInLeaf(own, _looks_of(product.label, members))
        elif any(map(_may_stand_in, faces_of(shape))):
            raise Doubt("a leaf is not made of whole items")
        else:
            parts[product] = make_part(product.label, tolerance, solid_names)
    materials, found = materials_of(products, reader), _instances_at(_labels_of(reader, document, usages), roots)
    _tree_reader[:] = [reader]
    for product in _products_under(roots):
        for one in (product, *product.instances):
            one.label = None
    for root in roots:
        root.label = None
    return TreeOutline(roots, pieces, parts, materials, found, unit_of(reader))


def products_using(items: list[int]) -> list[str]:
    """Return the names of the products that have these items of the last tree."""
    return Tracer(_tree_reader[0].Reader().WS()).products_resting_on(item + 1 for item in items)


def read_part(shard: Shard, item_count: int, tolerance: Tolerance, is_by_kernel: bool) -> LonePart:
    """The items follow the representation, which comes first."""
    reader = _parsed(shard.text(PRODUCT), is_by_kernel)
    document = _transferred(reader)
    roots, members = roots_in(document), _shapes_at(reader, list(range(1, item_count + 1)))
    if len(roots) != 1 or roots[0].product.instances or not np.array_equal(roots[0].matrix, np.eye(4)):
        raise Doubt("a part came out in pieces")
    label = roots[0].product.label
    shape = XCAFDoc_ShapeTool.GetShape_s(label)
    found = _children(shape) if item_count > 1 else [shape]
    if len(found) != item_count or not all(one.IsEqual(member) for one, member in zip(found, members, strict=True)):
        raise Doubt("a part lost an item")
    if 0 in (turned := health.turned_shells(reader.Reader().WS())):
        raise Doubt("faces were turned in no known shell")
    part = make_part(label, tolerance, SolidNames(reader))
    return LonePart(part, look_of(label), _looks_of(label, members), bool(turned))


def read_placements(shard: Shard, usages: list[int], is_by_kernel: bool) -> Placements:
    reader = _parsed(shard.text(), is_by_kernel)
    document = _transferred(reader)
    labels = _labels_of(reader, document, usages)
    if len(set(map(_tags, labels))) < len(usages):
        raise Doubt("a usage has no instance of its own")
    return Placements(list(map(name_on, labels)), np.array(list(map(matrix_of, labels))))


def _parsed(text: bytes, is_by_kernel: bool) -> Any:
    reader = STEPCAFControl_Reader()
    if reader.ReadStream("shard", BytesIO(text)) != health.DONE or health.damage_in(reader.Reader().WS()):
        raise Doubt("it is damaged")
    restate(reader, is_by_kernel)
    return reader


def _transferred(reader: Any) -> Any:
    document = transferred(reader)
    if health.unconverted(reader.Reader().WS()):
        raise Doubt("some of it cannot be converted")
    return document


def _shapes_at(reader: Any, items: list[int]) -> list[Shape]:
    session = reader.Reader().WS()
    model, process = session.Model(), session.TransferReader().TransientProcess()
    return [STEPConstruct.FindShape_s(process, model.Value(item + 1)) for item in items]


def _children(shape: Shape) -> list[Shape]:
    children, found = TopoDS_Iterator(shape), []
    while children.More():
        found.append(children.Value())
        children.Next()
    return found


def _may_stand_in(face: Shape) -> bool:
    return BRepAdaptor_Surface(face).GetType() == GeomAbs_SurfaceType.GeomAbs_Sphere


def _looks_of(product: Label, members: list[Shape]) -> list[Look]:
    tool, looks = XCAFDoc_DocumentTool.ShapeTool_s(product), []
    for member in members if len(members) > 1 else ():
        label = TDF_Label()
        looks.append(look_of(label) if tool.FindSubShape(product, member, label) else Look(None, None, False))
    return looks


def _products_under(roots: list[Instance]) -> set[Product]:
    found, waiting = set(), [root.product for root in roots]
    while waiting:
        if (product := waiting.pop()) not in found:
            found.add(product)
            waiting += (instance.product for instance in product.instances)
    return found


def _labels_of(reader: Any, document: Any, usages: list[int]) -> list[Label]:
    """Return the instance that each usage became."""
    session, tool = reader.Reader().WS(), XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    model, finder, of_shapes = session.Model(), STEPConstruct_Tool(session), reader.GetShapeLabelMap()
    labels = [STEPCAFControl_Reader.FindInstance_s(model.Value(usage + 1), tool, finder, of_shapes) for usage in usages]
    if any(label.IsNull() for label in labels):
        raise Doubt("a usage has no instance")
    return labels


def _instances_at(labels: list[Label], roots: list[Instance]) -> list[tuple[Product, Instance]]:
    """Return each with its parent."""
    known = {_tags(one.label): (parent, one) for parent in _products_under(roots) for one in parent.instances}
    try:
        return [known.pop(_tags(label)) for label in labels]
    except KeyError:
        raise Doubt("a usage has no instance of its own") from None


def _tags(instance: Label) -> tuple[int, int]:
    return instance.Father().Tag(), instance.Tag()
