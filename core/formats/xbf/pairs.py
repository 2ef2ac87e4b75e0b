"""An .xbf's joints. Unlike a sidecar's, their values are absolute: the model as built need not stand at zero."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ....base.issues import NOWHERE, UserError
from ....base.typed_json import Finite, convert, finite
from ....base.wording import quote
from ...kinematics.chain import Link
from ...kinematics.dofs import UNLIMITED, Dof
from ...kinematics.joints import Axis, Joint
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


@dataclass(frozen=True, slots=True, eq=False)
class Pair(Joint):
    """Its `snap` takes the child from where it was built to where all of its values are zero."""

    motions: Mapping[str, tuple[Dof, Floats]] = field(default_factory=dict)  # by DOF, with its direction

    @property
    def dofs(self) -> tuple[str, ...]:
        return tuple(self.motions)

    def links(self, first_value: int) -> list[Link]:
        origin = self.axis.origin
        links = [
            Link("shift" if dof.unit == "mm" else "turn", value, origin, direction)
            for value, (dof, direction) in enumerate(self.motions.values(), first_value)
        ]
        return [*links, Link("fixed", 0, origin, self.axis.direction, self.snap)]


def read_pair(
    label: Label, name: str, ends: tuple[Occurrence, Occurrence], link_frame: Floats, built: Mapping[int, float]
) -> Pair:
    """`link_frame` places the first link, and `built` has the pair's values as built, by their index."""
    entity = str(label.values.get("entity")).removesuffix("_WITH_RANGE")
    if entity not in _KINDS:
        raise UserError(INVALID, f"Its kind {quote(entity)} is unknown.", "A newer stepmotion may know it.")
    kind, declared = _KINDS[entity]
    origin, axes = _axes(label, link_frame)
    motions, as_built = {}, np.eye(4)
    for index, (ending, key, axis) in enumerate(declared):
        slides, value = key == "actual_translation", np.array([built.get(index, 0.0)])
        dof = Dof(name + ending, "mm" if slides else "deg", _limits(label, key), {}, ends[1])
        motions[dof.name] = (dof, axes[axis])
        as_built = as_built @ screws(axes[axis][None], origin[None], value * (not slides), value * slides)[0]
    limits = {dof.name: dof.limits for dof, _ in motions.values() if dof.is_limited}
    return Pair(name, kind, *ends, Axis(origin, axes[_Z]), limits, np.linalg.inv(as_built), motions=motions)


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
