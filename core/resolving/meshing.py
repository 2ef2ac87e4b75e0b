"""Two wheels in mesh make one relation among joint values, since their teeth count in their carrier."""

from collections import defaultdict

import numpy as np

from ...sidecar.mech.model import MeshEntry
from ..kinematics.joints import axes_across
from ..kinematics.relations import GearMesh
from ..kinematics.rotations import cross
from ..model.assembly import Occurrence
from ..model.geometry import Floats, apply
from .carriers import Carriers, Wheel

_CROSSING_RAD = 0.02  # axes that differ by less are spur gears', a little out of true
_NEAR = 0.05  # of a part's size
_CLEARLY = 0.9  # of a wheel's teeth are on one side


def mesh_of(entry: MeshEntry, a: Occurrence, b: Occurrence, carriers: Carriers) -> GearMesh:
    one, other = carriers.wheels(a, b)
    sense = outside_sense(one, other, carriers) * (-1 if entry.internal else 1)
    weights: dict[str, float] = defaultdict(float)
    for wheel, factor in ((one, -sense * entry.teeth[0]), (other, entry.teeth[1])):
        for dof, sign in wheel.turn.items():
            weights[dof] += sign * factor
    return GearMesh(entry.name, dict(weights))


def outside_sense(a: Wheel, b: Wheel, carriers: Carriers) -> float:
    """Return 1 if two wheels with outside teeth turn the same way about their axes, and else −1.

    Bevel gears turn opposite ways as seen from the point where their axes meet. Spur gears are the same, with that
    point at infinity. Axes that pass each other at the wheels are those of a worm, which is taken to be right-handed.
    """
    across = cross(a.axis.direction, b.axis.direction)
    if (sine := float(np.linalg.norm(across))) < _CROSSING_RAD:
        return -float(np.sign(a.axis.direction @ b.axis.direction))
    apart, normal = b.axis.origin - a.axis.origin, across / sine
    offset_mm, rounding_mm = float(apart @ normal), float(carriers.rounding_mm(a.axis, b.axis))
    # Heights are along each wheel's axis, from its nearest point to the other.
    pairs = (a, b), (b, a)
    heights_mm = [-float(cross(apart, other.axis.direction) @ normal) / sine for _, other in pairs]
    of_teeth = [
        of_origin + (teeth_near(wheel, other, carriers) - wheel.axis.origin) @ wheel.axis.direction
        for of_origin, (wheel, other) in zip(heights_mm, pairs, strict=True)
    ]
    is_skew = abs(offset_mm) > rounding_mm
    if all(len(one) and (is_skew or abs(one.sum()) > _CLEARLY * np.abs(one).sum()) for one in of_teeth):
        heights_mm = [float(one.mean()) for one in of_teeth]
    if is_skew and abs(offset_mm) > min(map(abs, heights_mm)):
        return float(np.sign(offset_mm))
    # A hinge that is given at the very apex says nothing, so its direction is taken to point at its wheel.
    sides = [-1.0 if height < -rounding_mm else 1.0 for height in heights_mm]
    return -sides[0] * sides[1]


def teeth_near(wheel: Wheel, other: Wheel, carriers: Carriers) -> Floats:
    """Return (n, 3): the wheel's vertices that are in the other's box. A part that only stands in for it has none."""
    assembly, snap = carriers.graph.assembly, carriers.placed(wheel.part)
    meshes = ((assembly.placements[leaf], assembly.meshes[assembly.mesh_of[leaf]]) for leaf in carriers.leaves(wheel))
    points = np.vstack([np.zeros((0, 3)), *(apply(snap @ placement, mesh.positions) for placement, mesh in meshes)])
    around = (points - wheel.axis.origin) @ np.transpose(axes_across(wheel.axis.direction))
    if not ((around < 0).any(axis=0) & (around > 0).any(axis=0)).all():
        return points[:0]
    is_near = np.zeros(len(points), bool)
    for leaf in carriers.leaves(other):
        low, high = assembly.local_boxes[leaf]
        slack = _NEAR * np.linalg.norm(high - low)
        local = apply(np.linalg.inv(carriers.placed(other.part) @ assembly.placements[leaf]), points)
        is_near |= ((low - slack <= local) & (local <= high + slack)).all(axis=1)
    return points[is_near]
