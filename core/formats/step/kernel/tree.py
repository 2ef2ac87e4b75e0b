"""The tree is read from the products and instances of an XCAF document."""

from typing import Any

import numpy as np
from OCP.collections import Sequence_TDF_Label
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from ....model.assembly import check_size
from ....model.geometry import Floats
from ..outline import Instance, Look, Product
from .labels import CURVE_COLORS, Label, color_on, components_of, items, name_on, product_of
from .visibility import is_hidden

_ROWS, _COLUMNS = (np.indices((3, 4)).reshape(2, -1) + 1).tolist()


def roots_in(document: Any) -> list[Instance]:
    """The document must outlive the roots."""
    roots = Sequence_TDF_Label()
    XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetFreeShapes(roots)
    return _instances(list(items(roots)), {}, 1)


def _instances(labels: list[Label], products: dict[int, Product], depth: int) -> list[Instance]:
    if labels:
        check_size(len(labels), depth)
    instances = []
    for label in labels:
        own = product_of(label)
        if own.Tag() not in products:
            children, look = _instances(components_of(own), products, depth + 1), look_of(own)
            products[own.Tag()] = Product(name_on(own), *look, children, label=own)
        product = products[own.Tag()]
        if product.instances or not XCAFDoc_ShapeTool.GetShape_s(own).IsNull():
            color = color_on(label) if own is not label else None
            instances.append(Instance(product, name_on(label), matrix_of(label), color, is_hidden(label), label))
    return instances


def look_of(label: Label) -> Look:
    return Look(color_on(label), color_on(label, CURVE_COLORS), is_hidden(label))


def matrix_of_location(location: Label) -> Floats:
    if location.IsIdentity():
        return np.eye(4)
    return np.array([*map(location.Transformation().Value, _ROWS, _COLUMNS), 0, 0, 0, 1]).reshape(4, 4)


def matrix_of(label: Label) -> Floats:
    """A product's own location is part of its shape, and so of its mesh."""
    is_instance = XCAFDoc_ShapeTool.IsReference_s(label)
    return matrix_of_location(XCAFDoc_ShapeTool.GetLocation_s(label)) if is_instance else np.eye(4)
