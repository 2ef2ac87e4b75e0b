"""Keeps mirrored and scaled placements as they are meant.

An operator takes p to origin + scale × axes p. The reader takes it to (origin + axes p) / scale instead, and ignores
the y axis, so that it loses left-handed axes. Open CASCADE's writer matches its reader.
"""

from typing import Any

import numpy as np
from OCP.StepGeom import StepGeom_CartesianTransformationOperator3d

from .entities import Model, entities_of, made_direction, made_point, point_of, ratios_of


def restate_operators(model: Model, is_by_kernel: bool) -> None:
    """Say each as the reader does understand it. A mirror has the opposite axes, and a negative scale."""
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
