"""This one table says what each kind of joint is called, how it moves and what its DOFs are."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ..model import MateKind

KindName = Literal[
    "revolute", "slider", "cylindrical", "screw", "spherical", "planar", "slot", "track", "pointOnCurve", "fastened"
]

# A turn is about the joint's axis and a shift is along it. The x and y shifts lie in the plane across the axis, and
# the three DOFs of a ball are one rotation vector.
# To follow is to shift along a curve, and to carry is to turn with it too.
DofMotion = Literal["turn", "shift", "shift_x", "shift_y", "ball", "follow", "carry"]


class JointKind(NamedTuple):
    title: str  # what the window calls it
    # From the parent to the child, by what follows the dot in the DOF's name. "value" has the joint's own name.
    motions: Mapping[str, DofMotion]
    in_sidecar: MateKind | None = None  # the kind of a sidecar's mate that has the same DOFs
    is_threaded: bool = False  # a pitch ties its second DOF to its first

    @property
    def freedoms(self) -> int:
        return len(self.motions) - self.is_threaded

    @property
    def needs_direction(self) -> bool:
        return any(motion not in ("ball", "follow", "carry") for motion in self.motions.values())

    @property
    def has_curve(self) -> bool:
        return any(motion in ("follow", "carry") for motion in self.motions.values())

    @property
    def holds_origin(self) -> bool:
        """This is true if the joint's origin stays one point of both its parts."""
        return all(self.unit_of(key) == "deg" for key in self.motions)

    def unit_of(self, key: str) -> Literal["deg", "mm"]:
        return "deg" if self.motions[key] in ("turn", "ball") else "mm"

    def dof_names(self, joint: str) -> dict[str, str]:
        """Return the names of a joint's DOFs, by their keys in `motions`."""
        return {key: joint if key == "value" else f"{joint}.{key}" for key in self.motions}


JOINT_KINDS: Mapping[str, JointKind] = {
    "revolute": JointKind("hinge", {"value": "turn"}, "revolute"),
    "slider": JointKind("slider", {"value": "shift"}, "slider"),
    "cylindrical": JointKind("turn and slide", {"turn": "turn", "travel": "shift"}, "cylindrical"),
    "screw": JointKind("screw", {"turn": "turn", "travel": "shift"}, "cylindrical", is_threaded=True),
    "spherical": JointKind("ball", {"rx": "ball", "ry": "ball", "rz": "ball"}),
    "planar": JointKind("planar", {"x": "shift_x", "y": "shift_y", "turn": "turn"}),
    "slot": JointKind("pin in slot", {"travel": "follow", "turn": "turn"}),
    "track": JointKind("track", {"value": "carry"}),
    "pointOnCurve": JointKind("point on curve", {"travel": "follow", "rx": "ball", "ry": "ball", "rz": "ball"}),
    "fastened": JointKind("fastened", {}, "fastened"),
}


def needs_direction(kind: str) -> bool:
    """Say whether the axis of a joint or a constraint of this kind is more than a point."""
    return JOINT_KINDS[kind].needs_direction if kind in JOINT_KINDS else kind not in ("coincident", "distance")
