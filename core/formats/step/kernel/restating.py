"""Changes the entities of a parsed file where the reader would get them wrong, or pass them over."""

import math
from typing import Any

from OCP.collections import Sequence_TCollection_AsciiString
from OCP.StepBasic import StepBasic_ApplicationContext, StepBasic_ProductDefinition
from OCP.STEPConstruct import STEPConstruct_Part
from OCP.StepRepr import StepRepr_RepresentationMap, StepRepr_ShapeRepresentationRelationship
from OCP.StepShape import StepShape_ShapeRepresentation

from .entities import NO_NAME, entities_of, text_of
from .labels import items
from .operators import restate_operators
from .spindles import trim_spindles

_BEGIN_ANEW = 4


def restate(reader: Any, is_by_kernel: bool) -> None:
    """The reader opens external files in the middle of its transfer, so those stay as they are."""
    session = reader.Reader().WS()
    restate_operators(session.Model(), is_by_kernel)
    trim_spindles(session.Model(), lambda: 360.0 if "degree" in units_of(reader)[1] else math.tau)
    if not any(entities_of(session.Model(), StepBasic_ProductDefinition)):
        _give_products(session)


def units_of(reader: Any) -> tuple[str, str]:
    """Return the file's names for its units of length and of angle, in lower case. Either may be blank."""
    lengths, angles, solid_angles = (Sequence_TCollection_AsciiString() for _ in range(3))
    reader.ChangeReader().FileUnits(lengths, angles, solid_angles)
    length, angle = (text_of(next(items(names), None)).lower() for names in (lengths, angles))
    return length, angle


def _give_products(session: Any) -> None:
    """Make a part of each shape that no other shape brings along."""
    model, parts, application = session.Model(), [], StepBasic_ApplicationContext()
    application.Init(NO_NAME)
    links = [(link.Rep1(), link.Rep2()) for link in entities_of(model, StepRepr_ShapeRepresentationRelationship)]
    taken = {source.MappedRepresentation() for source in entities_of(model, StepRepr_RepresentationMap)}
    for shape in entities_of(model, StepShape_ShapeRepresentation):
        if shape not in taken:
            part = STEPConstruct_Part()
            part.MakeSDR(shape, shape.Name() or NO_NAME, application, model)
            parts.append(part.SDRValue())
        taken.update(*(link for link in links if shape in link))
    for part in parts:
        model.AddWithRefs(part)
    model.ClearLabels()  # the table of the file's own numbers cannot grow
    session.ComputeGraph(True)
    session.InitTransferReader(_BEGIN_ANEW)
