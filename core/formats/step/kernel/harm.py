"""An entity is traced to the parts that it shapes, places or names. Most of a file's entities do none of that."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from OCP.StepBasic import StepBasic_ProductDefinition
from OCP.StepRepr import (
    StepRepr_NextAssemblyUsageOccurrence,
    StepRepr_ProductDefinitionShape,
    StepRepr_Representation,
    StepRepr_ShapeRepresentationRelationship,
    StepRepr_ShapeRepresentationRelationshipWithTransformation,
)
from OCP.StepShape import (
    StepShape_ContextDependentShapeRepresentation,
    StepShape_ShapeDefinitionRepresentation,
    StepShape_ShapeDimensionRepresentation,
    StepShape_ShapeRepresentation,
)

from .entities import Entity, entities_of, product_name

# Shapes and products refer to some of these, but take nothing from them that is drawn.
_IDLE = re.compile(
    r"StepBasic_(?!.*Unit|Dimensional|ProductDefinition(Formation|With|$)).*"
    r"|StepVisual_(?!Tessellated(Solid|Shell|Wire|Edge|Connecting|Vertex|Shape)|.*Triangulated|CoordinatesList).*"
)
_OWNERS = (
    StepShape_ShapeDefinitionRepresentation,
    StepShape_ContextDependentShapeRepresentation,
    StepRepr_NextAssemblyUsageOccurrence,
    StepRepr_ProductDefinitionShape,
    StepBasic_ProductDefinition,
)
_MATTERING = (*_OWNERS, StepShape_ShapeRepresentation, StepRepr_ShapeRepresentationRelationship)


class Tracer:
    """A tracer takes entities by their numbers in the model, since the binding cannot hand an entity to the graph."""

    def __init__(self, session: Any) -> None:
        self._session, self._model = session, session.Model()

    def matters(self, number: int) -> bool:
        """Say whether the geometry or the tree rests on the entity."""
        return any(isinstance(user, _MATTERING) for user in self._users([number]))

    def products_resting_on(self, numbers: Iterable[int]) -> list[str]:
        """Return their names, as far as the damage lets them be found."""
        users = set(self._users(numbers))
        links = [one for one in users if isinstance(one, StepRepr_ShapeRepresentationRelationship)]
        linked = {shape for link in links if not _is_placement(link) for shape in (link.Rep1(), link.Rep2())}
        if linked:  # a part's solids are often in a representation beside the part's own
            definitions = entities_of(self._model, StepShape_ShapeDefinitionRepresentation)
            users.update(one for one in definitions if one.UsedRepresentation() in linked)
        return sorted({product_name(_definition_of(user)) for user in users if isinstance(user, _OWNERS)} - {""})

    @cached_property
    def _sharings(self) -> Any:
        return self._session.Graph().SharingTable()

    def _users(self, numbers: Iterable[int]) -> Iterator[Entity]:
        """Yield the entities and all that is built on them, as far as the first owner."""
        waiting, seen = list(numbers), {0}
        while waiting:
            if (number := waiting.pop()) in seen:
                continue
            seen.add(number)
            entity = self._model.Value(number)
            if _IDLE.fullmatch(type(entity).__name__) or isinstance(entity, StepShape_ShapeDimensionRepresentation):
                continue
            yield entity
            users = [] if isinstance(entity, _OWNERS) else list(self._sharings.Value(number))
            if isinstance(entity, StepRepr_Representation):  # an assembly's fault is not that of each part in it
                users = [user for user in users if not _is_placement(self._model.Value(user))]
            waiting += users


def _is_placement(entity: Entity) -> bool:
    return isinstance(entity, StepRepr_ShapeRepresentationRelationshipWithTransformation)


def _definition_of(owner: Entity | None) -> Entity | None:
    """Return the product definition that an owner is about. That of a placement is the placed one."""
    match owner:
        case StepShape_ShapeDefinitionRepresentation():
            return _definition_of(owner.Definition().PropertyDefinition())
        case StepShape_ContextDependentShapeRepresentation():
            return _definition_of(owner.RepresentedProductRelation())
        case StepRepr_ProductDefinitionShape():
            about = owner.Definition()
            return _definition_of(about.ProductDefinition() or about.ProductDefinitionRelationship())
        case StepRepr_NextAssemblyUsageOccurrence():
            return owner.RelatedProductDefinition() or owner.RelatingProductDefinition()
    return owner if isinstance(owner, StepBasic_ProductDefinition) else None
