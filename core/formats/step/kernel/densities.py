"""This module reads the densities that a STEP file gives its parts.

The reader's own figure is not used: its unit differs from one exporter to the next, and for some it is zero.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from OCP.collections import IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher as ShapeMap
from OCP.StepBasic import StepBasic_ConversionBasedUnit, StepBasic_SiUnit, StepBasic_SiUnitName
from OCP.STEPConstruct import STEPConstruct, STEPConstruct_UnitContext
from OCP.StepRepr import (
    StepRepr_DescriptiveRepresentationItem,
    StepRepr_MakeFromUsageOption,
    StepRepr_MeasureRepresentationItem,
    StepRepr_PropertyDefinitionRepresentation,
    StepRepr_RepresentationRelationshipWithTransformation,
    StepRepr_ShapeRepresentationRelationship,
)
from OCP.StepShape import StepShape_ShapeDefinitionRepresentation
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_ShapeTool

from ....model.assembly import FileMaterial
from ..names import clean
from ..outline import Product
from .entities import Entity, Model, entities_of, product_name, text_of
from .labels import Shape
from .overlaps import pieces_of

_GRAM, _METRE = StepBasic_SiUnitName.StepBasic_sunGram, StepBasic_SiUnitName.StepBasic_sunMetre
_LONGEST_CONVERSION = 8  # units that are each defined by the next; a damaged file may have a ring of them


def materials_of(parts: list[Product], reader: Any) -> dict[Product, FileMaterial]:
    """Shells are what the file's solids and the document's parts still have in common."""
    shells, found = ShapeMap(), {}
    for session in [reader.Reader().WS(), *(file.GetWS() for file in reader.ExternFiles())]:
        for shape, material in _made_of(session):
            found |= {shells.Add(shell): material for shell in _shells_of(shape)}
    if not found:
        return {}
    of_products = (_shells_of(XCAFDoc_ShapeTool.GetShape_s(product.label)) for product in parts)
    numbers = (shells.FindIndex(own[0]) if own else 0 for own in of_products)
    return {product: found[number] for product, number in zip(parts, numbers, strict=True) if number}


def _made_of(session: Any) -> Iterator[tuple[Shape, FileMaterial]]:
    """Yield the shapes that are a product's own, and not those of its components."""
    model, process = session.Model(), session.TransferReader().TransientProcess()
    if not (process and (materials := _materials_in(model))):
        return
    linked = defaultdict(list)  # a product's shape is often only a frame, with its solids in a linked one
    for link in entities_of(model, StepRepr_ShapeRepresentationRelationship):
        if not isinstance(link, StepRepr_RepresentationRelationshipWithTransformation):
            linked[link.Rep1()].append(link.Rep2())
            linked[link.Rep2()].append(link.Rep1())
    for link in entities_of(model, StepShape_ShapeDefinitionRepresentation):
        if (product := _product_of(link.Definition().PropertyDefinition())) and (material := materials.get(product)):
            for shape in filter(None, [link.UsedRepresentation(), *linked[link.UsedRepresentation()]]):
                yield from ((STEPConstruct.FindShape_s(process, item), material) for item in _items_of(shape))


def _shells_of(shape: Shape) -> list[Shape]:
    shells = [] if shape.IsNull() else pieces_of(shape, TopAbs_ShapeEnum.TopAbs_SHELL)
    return [shell.Located(TopLoc_Location()) for shell in shells]


def _materials_in(model: Model) -> dict[Entity, FileMaterial]:
    densities, names = {}, {}
    for product, subject, item in _properties(model):
        if isinstance(item, StepRepr_MeasureRepresentationItem) and "density" in subject:
            if 0 < (density := _kg_per_m3(item.Measure())) < math.inf:
                densities[product] = density
        elif isinstance(item, StepRepr_DescriptiveRepresentationItem) and "material name" in subject:
            names[product] = clean(text_of(item.Name()) or text_of(item.Description()))
    found = {product: FileMaterial(names.get(product, ""), density) for product, density in densities.items()}
    for use in entities_of(model, StepRepr_MakeFromUsageOption):  # the material is a product in its own right
        if (stock := use.RelatedProductDefinition()) in densities:
            found.setdefault(use.RelatingProductDefinition(), FileMaterial(product_name(stock), densities[stock]))
    return found


def _properties(model: Model) -> Iterator[tuple[Entity, str, Entity]]:
    """Yield a product definition, all the words that say what a property of it is, and an item of its value."""
    for link in entities_of(model, StepRepr_PropertyDefinitionRepresentation):
        definition, value = link.Definition().PropertyDefinition(), link.UsedRepresentation()
        if value is not None and (product := _product_of(definition)) is not None:
            subject = " ".join(map(text_of, (definition.Name(), definition.Description(), value.Name()))).lower()
            if "density" in subject or "material" in subject:
                yield from ((product, subject, item) for item in _items_of(value))


def _product_of(definition: Entity | None) -> Entity | None:
    """Return the product definition that a property is of, itself or by way of its shape."""
    if definition is None:
        return None
    return (definition.Definition().ProductDefinitionShape() or definition).Definition().ProductDefinition()


def _items_of(representation: Entity) -> Iterator[Entity]:
    return filter(None, map(representation.ItemsValue, range(1, representation.NbItems() + 1)))


def _kg_per_m3(measure: Entity | None) -> float:
    """Return NaN without a unit of mass and one of length. Exporters get the exponents wrong, so those are not read."""
    unit = measure and measure.UnitComponent().DerivedUnit()
    elements = [unit.ElementsValue(index + 1) for index in range(unit.NbElements())] if unit else []
    sizes = dict(_in_si(element.Unit()) for element in elements if element)
    if not (measure and sizes.get(_GRAM) and sizes.get(_METRE)):
        return math.nan
    return measure.ValueComponent() * sizes[_GRAM] / 1000 / sizes[_METRE] / sizes[_METRE] / sizes[_METRE]


def _in_si(unit: Entity) -> tuple[Any, float]:
    """Return the SI unit that a named one comes down to, and how many of those it is."""
    size = 1.0
    for _ in range(_LONGEST_CONVERSION):
        if isinstance(unit, StepBasic_SiUnit):
            prefix = STEPConstruct_UnitContext.ConvertSiPrefix_s(unit.Prefix()) if unit.HasPrefix() else 1.0
            return unit.Name(), size * prefix
        if not (isinstance(unit, StepBasic_ConversionBasedUnit) and (factor := unit.ConversionFactor())):
            break
        size, unit = size * factor.ValueComponent(), factor.UnitComponent().NamedUnit()
    return None, math.nan
