"""The transform ops that carry a prim to the world are held as arrays, in stage units and time codes."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ...model.geometry import Floats
from .library import Usd, UsdGeom
from .stage import lineage

Precision = Literal["double", "single", "half"]

_PRECISIONS: dict[Any, Precision] = {
    UsdGeom.XformOp.PrecisionDouble: "double",
    UsdGeom.XformOp.PrecisionFloat: "single",
    UsdGeom.XformOp.PrecisionHalf: "half",
}


@dataclass(frozen=True, eq=False)
class TransformOp:
    """An op is constant (`matrix`), linear between its keys (`values`), or neither (`obstacle`)."""

    name: str  # its attribute's path
    kind: str  # translate, rotateXYZ, orient, …
    is_inverse: bool
    precision: Precision
    key_codes: Floats  # (k,) time samples or spline knots
    matrix: Floats | None = None  # (4, 4), acting on column vectors
    values: Floats | None = None  # (k, w); a quaternion is x, y, z, w, and a matrix has its rows as above
    obstacle: str = ""  # reads on from its name


def transform_ops(prim: Any) -> list[TransformOp]:
    """Return them innermost first, up to any reset of the transform stack."""
    ops = []
    for one in lineage(prim):
        if xformable := UsdGeom.Xformable(one):
            ops += map(_read, reversed(xformable.GetOrderedXformOps()))
            if xformable.GetResetXformStack():
                break
    return ops


def _read(op: Any) -> TransformOp:
    attribute, codes = op.GetAttr(), op.GetTimeSamples()
    kind = UsdGeom.XformOp.GetOpTypeToken(op.GetOpType())
    head = str(attribute.GetPath()), kind, op.IsInverseOp(), _PRECISIONS[op.GetPrecision()]
    if attribute.HasSpline():
        return TransformOp(*head, np.array([*codes, *attribute.GetSpline().GetKnots().keys()]), obstacle="is a spline")
    if attribute.GetResolveInfo().GetSource() == Usd.ResolveInfoSourceValueClips:
        return TransformOp(*head, np.array(codes), obstacle="comes from value clips")
    if len(codes) < 2:
        return TransformOp(*head, np.array(codes), matrix=np.array(op.GetOpTransform(Usd.TimeCode.EarliestTime())).T)
    values = [attribute.Get(code) for code in codes]
    if any(value is None for value in values):
        return TransformOp(*head, np.array(codes), obstacle="has blocked time samples")
    if kind == "orient":
        values = [(*value.imaginary, value.real) for value in values]
    numbers = np.array(values, float)
    numbers = numbers.transpose(0, 2, 1) if kind == "transform" else numbers
    return TransformOp(*head, np.array(codes), values=numbers.reshape(len(codes), -1))
