"""Every way of reading a file ends here, where a tree and its parts are put together."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ....base import limits
from ....base.issues import Place, UserError
from ...model.assembly import FileMaterial, Node, build_tree
from ...model.geometry import Floats, Ints
from ...model.mesh import Mesh
from ..origins import mesh_placements
from . import names
from .faults import GET_AGAIN
from .gaps import gaps_in
from .outline import Placed, Product, leaves_of
from .parts import Part
from .record import Record, RecordHeader
from .source import StepFile
from .unseen import hidden_leaves, reveal_transparent


def record_of(
    placed: list[Placed],
    parts: Mapping[Product, Part],
    materials: Mapping[Product, FileMaterial],
    source: StepFile,
    listed: int = 0,
) -> Record:
    """`parts` are in the order of `distinct_parts`. `listed` is how many occurrences the file says that it has."""
    leaves, nodes = leaves_of(placed), nodes_of(placed)
    meshes, mesh_of, placements, colors = geometry_of(leaves, parts)
    _check_extent(source, [placements, *(mesh.positions for mesh in meshes)])
    gaps = gaps_in(nodes, [parts[leaf.instance.product] for leaf in leaves], listed, source.has_lost_letters)
    facts = RecordHeader(nodes, "mm", list(gaps), {}, hidden_leaves=hidden_leaves(placed, parts))
    facts.bodies = {index: part.bodies for index, part in enumerate(parts.values()) if part.bodies}
    facts.materials = {index: materials[product] for index, product in enumerate(parts) if product in materials}
    record = Record(facts, meshes, mesh_of, placements, colors)
    facts.issues += reveal_transparent(record)
    return record


def geometry_of(leaves: list[Placed], parts: Mapping[Product, Part]) -> tuple[list[Mesh], Ints, Floats, Floats]:
    """Return the meshes, and each leaf's mesh, placement and colour."""
    indices, meshes = {product: index for index, product in enumerate(parts)}, [part.mesh for part in parts.values()]
    mesh_of = np.array([indices[leaf.instance.product] for leaf in leaves])
    placements = mesh_placements(np.array([leaf.placement for leaf in leaves]), meshes, mesh_of)
    return meshes, mesh_of, placements, np.array([_color_of(leaf, parts[leaf.instance.product]) for leaf in leaves])


def nodes_of(placed: list[Placed]) -> list[Node]:
    return [_node(one) for one in placed]


def place_of(placed: list[Placed], products: list[str]) -> Place:
    """Return the occurrences of the products that have these names."""
    tree = build_tree(nodes_of(placed), "")
    own_names = (names.clean(one.instance.product.name) for one in placed)
    return Place(parts=tuple(one.id for one, name in zip(tree, own_names, strict=True) if name in products))


def _node(placed: Placed) -> Node:
    instance, product = placed.instance.name, placed.instance.product.name
    name = "" if placed.instance.product.is_invented else names.name_of(instance, product)
    return Node(placed.parent, names.label_of(instance, product), name, names.is_body(instance, product))


def _check_extent(source: StepFile, arrays: list[Any]) -> None:
    if not all(np.abs(array).max(initial=0) <= limits.COORDINATE_MM for array in arrays):
        message = f"{source.name} has a point beyond the limit of {limits.COORDINATE_MM:g} mm from the origin."
        raise UserError("limit.extent", message, f"It is probably damaged. {GET_AGAIN}", Place(source.name))


def _color_of(leaf: Placed, part: Part) -> tuple[float, ...]:
    color = leaf.instance.color or part.body_color or leaf.instance.product.color or leaf.inherited_color
    return color or leaf.instance.product.curve_color or (np.nan,) * 4
