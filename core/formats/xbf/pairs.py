"""Unlike a sidecar's, the values of an .xbf's joints are absolute: the model as built need not stand at zero."""

from collections.abc import Mapping

import numpy as np

from ....base.issues import NOWHERE, UserError
from ....base.typed_json import Finite, convert, finite
from ....base.wording import quote
from ...kinematics.chain import Element
from ...kinematics.dofs import UNLIMITED, Dof
from ...kinematics.joints import Joint, JointAxis
from ...model.assembly import Occurrence
from ...model.geometry import Floats, apply, screws, unit
from .stored import Label

INVALID = "xbf.invalid"
BUILD_AGAIN = "Build the document again with cadgen 0.8."

_X, _Y, _Z = range(3)
# For each kind of pair, our kind and its motions: the end of the DOF's name, the key of its limits, and its axis.
_KINDS = {
    "REVOLUTE_PAIR": ("revolute", [("", "actual_rotation", _Z)]),
    "PRISMATIC_PAIR": ("slider", [("", "actual_translation", _Z)]),
    "CYLINDRICAL_PAIR": ("cylindrical", [(".turn", "actual_rotation", _Z), (".travel", "actual_translation", _Z)]),
    "SPHERICAL_PAIR": ("spherical", [(".roll", "roll", _X), (".pitch", "pitch", _Y), (".yaw", "yaw", _Z)]),
}
_Frame = tuple[Finite, Finite, Finite, Finite, Finite, Finite, Finite, Finite, Finite]


def read_pair(
    label: Label, name: str, ends: tuple[Occurrence, Occurrence], link_frame: Floats, built: Mapping[int, float]
) -> Joint:
    """`link_frame` places the first link, and `built` has the pair's values as built, by their index."""
    entity = str(label.values.get("entity")).removesuffix("_WITH_RANGE")
    if entity not in _KINDS:
        raise UserError(INVALID, f"Its kind {quote(entity)} is unknown.", "A newer stepmotion may know it.")
    kind, declared = _KINDS[entity]
    origin, axes = _axes(label, link_frame)
    dofs, elements, as_built = [], [], np.eye(4)
    for index, (ending, key, axis) in enumerate(declared):
        slides, value = key == "actual_translation", np.array([built.get(index, 0.0)])
        dofs.append(Dof(name + ending, "mm" if slides else "deg", _limits(label, key), {}, ends[1]))
        elements.append(Element("shift" if slides else "turn", index, origin, axes[axis]))
        as_built = as_built @ screws(axes[axis][None], origin[None], value * (not slides), value * slides)[0]
    # The child goes first from where it was built to where all of the pair's values are zero.
    elements.append(Element("fixed", 0, origin, axes[_Z], np.linalg.inv(as_built)))
    return Joint(name, kind, *ends, JointAxis(origin, axes[_Z]), tuple(dofs), tuple(elements))


def _axes(label: Label, link_frame: Floats) -> tuple[Floats, Floats]:
    """Return the joint's origin in the world, and its X, Y and Z as rows."""
    origin, z, x = np.reshape(convert(label.values.get("transform_item_1"), _Frame, INVALID, NOWHERE), (3, 3))
    z = unit(link_frame[:3, :3] @ z)
    y = unit(np.cross(z, link_frame[:3, :3] @ x))
    if not y.any():
        raise UserError(INVALID, "Its axis has no direction.", BUILD_AGAIN)
    return apply(link_frame, origin), np.array([np.cross(y, z), y, z])


def _limits(label: Label, key: str) -> tuple[float, float]:
    low, high = (
        finite(label.values[name], INVALID, NOWHERE) if name in label.values else endless
        for name, endless in zip((f"lower_limit_{key}", f"upper_limit_{key}"), UNLIMITED, strict=True)
    )
    if low > high:
        raise UserError(INVALID, f"Its limits, {low:g} to {high:g}, leave no room.", BUILD_AGAIN)
    return low, high
