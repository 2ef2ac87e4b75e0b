"""The entities of a parsed file are changed where the reader would get them wrong, or pass them over."""

import math
from typing import Any

import numpy as np
from OCP.collections import Sequence_TCollection_AsciiString
from OCP.StepBasic import StepBasic_ApplicationContext, StepBasic_ProductDefinition
from OCP.STEPConstruct import STEPConstruct_Part
from OCP.StepGeom import StepGeom_CartesianTransformationOperator3d
from OCP.StepRepr import StepRepr_RepresentationMap, StepRepr_ShapeRepresentationRelationship
from OCP.StepShape import StepShape_ShapeRepresentation

from .entities import NO_NAME, Model, entities_of, made_direction, made_point, point_of, ratios_of, text_of
from .labels import items
from .spindles import trim_spindles

_BEGIN_ANEW = 4


def restate(reader: Any, is_by_kernel: bool) -> None:
    """The reader opens external files in the middle of its transfer, so those stay as they are."""
    session = reader.Reader().WS()
    _restate_operators(session.Model(), is_by_kernel)
    trim_spindles(session.Model(), lambda: 360.0 if "degree" in units_of(reader)[1] else math.tau)
    if not any(entities_of(session.Model(), StepBasic_ProductDefinition)):
        _give_products(session)


def units_of(reader: Any) -> tuple[str, str]:
    """Return the file's names for its units of length and of angle, in lower case. Either may be blank."""
    lengths, angles, solid_angles = (Sequence_TCollection_AsciiString() for _ in range(3))
    reader.ChangeReader().FileUnits(lengths, angles, solid_angles)
    length, angle = (text_of(next(items(names), None)).lower() for names in (lengths, angles))
    return length, angle


def _restate_operators(model: Model, is_by_kernel: bool) -> None:
    """Keep mirrored and scaled placements as they are meant. A mirror gets the opposite axes, and a negative scale.

    An operator takes p to origin + scale × axes p. The reader takes it to (origin + axes p) / scale instead, and
    ignores the y axis, so that it loses left-handed axes. Open CASCADE's writer matches its reader.
    """
    for operator in entities_of(model, StepGeom_CartesianTransformationOperator3d):
        given = (operator.Axis1(), operator.Axis2(), operator.Axis3())
        axes = np.array([ratios_of(axis, default) for axis, default in zip(given, np.eye(3), strict=True)])
        scale = operator.Scale() if operator.HasScale() else 1.0
        if operator.LocalOrigin() is None or not scale:
            continue
        origin = point_of(operator.LocalOrigin())
        if scale > 0 and not is_by_kernel:  # the standard allows no other scale
            origin, scale = origin / scale, 1 / scale
        if operator.HasAxis2() and np.linalg.det(axes) < 0:
            origin, scale = -origin, -scale
            _set_axes(operator, -axes)
        operator.SetLocalOrigin(made_point(origin))
        operator.SetScale(scale)


def _set_axes(operator: Any, axes: Any) -> None:
    for set_axis, axis in zip((operator.SetAxis1, operator.SetAxis2, operator.SetAxis3), axes, strict=True):
        set_axis(made_direction(axis))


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
