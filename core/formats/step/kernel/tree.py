"""Walks an XCAF document into a depth-first list of occurrences."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from OCP.XCAFDoc import XCAFDoc_ShapeTool

from ....model.assembly import check_size
from ....model.geometry import Floats
from .labels import CURVE_COLORS, Color, Label, color_on, components_of, name_on, product_of
from .meshing import rough_box


@dataclass(eq=False)
class Product:
    """A part or a sub-assembly, read once however often it is placed."""

    label: Label | None
    name: str
    color: Color | None = None
    instances: list["Instance"] = field(default_factory=list)
    occurrence_count: int = 1
    height: int = 1

    @cached_property
    def box(self) -> Floats:
        return rough_box(XCAFDoc_ShapeTool.GetShape_s(self.label))


@dataclass(frozen=True, eq=False)
class Instance:
    product: Product
    name: str
    matrix: Floats
    color: Color | None = None
    label: Label | None = None


@dataclass(frozen=True, eq=False)
class Placed:
    instance: Instance
    parent: int
    placement: Floats
    inherited_color: Color | None  # of the nearest group above that has one


def walk(roots: list[Label]) -> list[Placed]:
    products: dict[int, Product] = {}
    instances = _instances(roots, products, 1)
    if len(instances) > 1:
        instances = [Instance(_group(None, "", instances), "model", np.eye(4))]
    placed: list[Placed] = []
    waiting = [Placed(instance, -1, instance.matrix, None) for instance in instances]
    while waiting:
        node = waiting.pop()
        product = node.instance.product
        color = node.instance.color or product.color or node.inherited_color
        for child in reversed(product.instances):
            waiting.append(Placed(child, len(placed), node.placement @ child.matrix, color))
        placed.append(node)
    return placed


def _instances(labels: list[Label], products: dict[int, Product], depth: int) -> list[Instance]:
    if labels:
        check_size(len(labels), depth)
    instances = []
    for label in labels:
        referred = product_of(label)
        if referred.Tag() not in products:
            children = _instances(components_of(referred), products, depth + 1)
            products[referred.Tag()] = _group(referred, name_on(referred), children)
        product = products[referred.Tag()]
        if product.instances or not XCAFDoc_ShapeTool.GetShape_s(referred).IsNull():
            own_color = color_on(label) if referred is not label else None
            instances.append(Instance(product, name_on(label), _matrix_of(label), own_color, label))
    return instances


def _group(label: Label | None, name: str, instances: list[Instance]) -> Product:
    """The size is checked again here, since external files and the pieces of parts show only after the transfer."""
    count = 1 + sum(instance.product.occurrence_count for instance in instances)
    height = 1 + max((instance.product.height for instance in instances), default=0)
    check_size(count, height)
    return Product(label, name, None if label is None else color_on(label), instances, count, height)


def curve_color(placed: Placed) -> Color | None:
    label = placed.instance.product.label
    return None if label is None else color_on(label, CURVE_COLORS)


def matrix_of_location(location: Label) -> Floats:
    matrix = np.eye(4)
    if not location.IsIdentity():
        transform = location.Transformation()
        matrix[:3] = [[transform.Value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)]
    return matrix


def _matrix_of(label: Label) -> Floats:
    """A product's own location is part of its shape, and so of its mesh."""
    is_instance = XCAFDoc_ShapeTool.IsReference_s(label)
    return matrix_of_location(XCAFDoc_ShapeTool.GetLocation_s(label)) if is_instance else np.eye(4)
