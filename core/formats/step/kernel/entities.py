"""These helpers read the entities of a parsed file, before they become shapes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from OCP.StepGeom import StepGeom_CartesianPoint, StepGeom_Direction
from OCP.StepRepr import StepRepr_NextAssemblyUsageOccurrence
from OCP.TCollection import TCollection_HAsciiString

from ....model.geometry import Floats
from ..names import clean

Model = Any
Entity = Any  # the binding keeps one Python object for each, so they can be compared

NO_NAME = TCollection_HAsciiString("")


def entities_of(model: Model, kind: Any) -> Iterator[Entity]:
    found = model.Entities()
    found.SelectType(kind.get_type_descriptor_s(), True)
    found.Start()
    while found.More():
        yield found.Value()
        found.Next()


def usages_in(model: Model) -> Iterator[tuple[Entity, Entity]]:
    """Yield the parent and the child of each placement."""
    for usage in entities_of(model, StepRepr_NextAssemblyUsageOccurrence):
        parent, child = usage.RelatingProductDefinition(), usage.RelatedProductDefinition()
        if parent is not None and child is not None:
            yield parent, child


def text_of(text: Any) -> str:
    try:
        return "" if text is None else text.ToCString()
    except UnicodeDecodeError as error:
        return error.object.decode(errors="replace")


def product_name(definition: Entity | None) -> str:
    """Return the name of a product definition as the document has it, or nothing if damage hides it."""
    product = definition and definition.Formation() and definition.Formation().OfProduct()
    return clean(text_of(product.Name()) or text_of(product.Id())) if product else ""


def point_of(point: Entity) -> Floats:
    return np.array([point.CoordinatesValue(index) for index in (1, 2, 3)])


def ratios_of(direction: Entity | None, default: ArrayLike) -> Floats:
    return np.array(default if direction is None else [direction.DirectionRatiosValue(index) for index in (1, 2, 3)])


def made_point(coordinates: Floats) -> Entity:
    """Return a new entity. An old one is never changed, since others may share it."""
    point = StepGeom_CartesianPoint()
    point.Init3D(NO_NAME, *coordinates.tolist())
    return point


def made_direction(ratios: Floats) -> Entity:
    direction = StepGeom_Direction()
    direction.Init3D(NO_NAME, *ratios.tolist())
    return direction
