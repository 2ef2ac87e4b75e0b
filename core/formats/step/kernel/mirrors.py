"""Keeps mirrored placements mirrored. The reader ignores an operator's y axis, and so loses left-handed axes."""

from typing import Any

import numpy as np
from OCP.StepGeom import StepGeom_CartesianPoint, StepGeom_CartesianTransformationOperator3d, StepGeom_Direction

from .structure import Model, entities_of


def restate_mirrors(model: Model) -> None:
    """Say each as the reader does understand it: the opposite axes and origin, and a negative scale."""
    for operator in entities_of(model, StepGeom_CartesianTransformationOperator3d):
        x, y, z = _ratios(operator.Axis1(), 0), _ratios(operator.Axis2(), 1), _ratios(operator.Axis3(), 2)
        origin = operator.LocalOrigin()
        if operator.HasAxis2() and origin is not None and np.linalg.det([x, y, z]) < 0:
            operator.SetAxis1(_opposite(StepGeom_Direction, operator, x))
            operator.SetAxis2(_opposite(StepGeom_Direction, operator, y))
            operator.SetAxis3(_opposite(StepGeom_Direction, operator, z))
            coordinates = [origin.CoordinatesValue(index) for index in (1, 2, 3)]
            operator.SetLocalOrigin(_opposite(StepGeom_CartesianPoint, operator, coordinates))
            operator.SetScale(-operator.Scale() if operator.HasScale() else -1.0)


def _ratios(direction: Any, axis: int) -> list[float]:
    if direction is None:
        return np.eye(3)[axis].tolist()
    return [direction.DirectionRatiosValue(index) for index in (1, 2, 3)]


def _opposite(kind: Any, operator: Any, numbers: list[float]) -> Any:
    """A new entity, since others may share the old one."""
    entity = kind()
    entity.Init3D(operator.Name(), *(-number for number in numbers))
    return entity
