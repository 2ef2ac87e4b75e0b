"""Two wheels push on each other at their teeth, which are taken to be straight, with the usual pressure angle."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...sidecar.mech.model import MeshEntry
from ..kinematics.rotations import cross
from ..model.assembly import Occurrence
from ..model.geometry import Floats, unit
from ..resolving.carriers import Carriers, Wheel, are_parallel
from ..resolving.meshing import outside_sense, teeth_near
from .load_paths import Ends, StaticPose, forces_at, turns_about

PRESSURE_ANGLE_DEG = 20


class ToothContact(NamedTuple):
    """The pitch point stands still in the carrier, so it is placed from the two axes. The pinion has fewer teeth."""

    bodies: Ends  # of the pinion, and of the wheel
    axes: Floats  # (2, 4, 2): on each, a point of its axis and its direction, as homogeneous columns
    turns: tuple[float, float]  # of each, in one motion that the teeth allow
    radius_mm: float  # of the pitch point from the pinion's axis, towards the point on the wheel's
    apart: tuple[float, float]  # the way that the wheel is pushed off: that way, and along the pinion's axis
    driven: int  # which of the two is the file's `b`


def tooth_contact(entry: MeshEntry, a: Occurrence, b: Occurrence, carriers: Carriers) -> ToothContact | None:
    """Return None for a worm or a hypoid, and for bevel wheels whose teeth are not drawn."""
    wheels = carriers.wheels(a, b)
    turns = entry.teeth[1], outside_sense(*wheels, carriers) * (-1 if entry.internal else 1) * entry.teeth[0]
    order = (0, 1) if entry.teeth[0] <= entry.teeth[1] else (1, 0)
    (pinion, wheel), (of_pinion, of_wheel) = (wheels[one] for one in order), (turns[one] for one in order)
    relative = of_wheel * turns_about(*wheel.axis) - of_pinion * turns_about(*pinion.axis)
    across, spin = cross(pinion.axis.direction, wheel.axis.direction), float(np.linalg.norm(relative[:3]))
    is_spur = bool(are_parallel(pinion.axis, wheel.axis))
    miss_mm = 0.0 if is_spur else abs(unit(across) @ (wheel.axis.origin - pinion.axis.origin))
    if miss_mm > carriers.rounding_mm(pinion.axis, wheel.axis) or spin < 1e-6 * abs(of_pinion):
        return None
    teeth = [one for one in (teeth_near(pinion, wheel, carriers), teeth_near(wheel, pinion, carriers)) if len(one)]
    if not (teeth or is_spur):
        return None
    # The pitch line is the axis that one wheel turns about as the other sees it.
    along, start = relative[:3] / spin, cross(relative[:3], relative[3:]) / spin**2
    reaches = [(points - start) @ along for points in teeth or [np.array([pinion.axis.origin, wheel.axis.origin])]]
    pitch = start + along * (max(map(np.min, reaches)) + min(map(np.max, reaches))) / 2  # the middle of both faces
    on_pinion, on_wheel = (_foot(one, pitch) for one in (pinion, wheel))
    if not is_spur:  # any point of its axis will do that is well clear of the apex
        trials = on_wheel + np.outer([-1, 1], wheel.axis.direction) * np.linalg.norm(pitch - on_wheel)
        on_wheel = trials[np.linalg.norm(cross(trials - on_pinion, pinion.axis.direction), axis=1).argmax()]
    outward = _outward(on_pinion, pinion.axis.direction, on_wheel)
    radius_mm = float((pitch - on_pinion) @ outward)
    apart = unit(cross(along, cross(pitch - on_pinion, along)))
    axes = [
        np.linalg.inv(carriers.placed(one.part)) @ np.transpose([[*point, 1], [*one.axis.direction, 0]])
        for one, point in ((pinion, on_pinion), (wheel, on_wheel))
    ]
    bodies = carriers.graph.bodies.of(pinion.part), carriers.graph.bodies.of(wheel.part)
    shares = float(apart @ outward), float(apart @ pinion.axis.direction)
    return ToothContact(bodies, np.array(axes), (of_pinion, of_wheel), radius_mm, shares, order.index(1))


class ToothContacts:
    """This holds the contacts of all the gear meshes that have one."""

    def __init__(self, contacts: Sequence[ToothContact]) -> None:
        self._bodies, self._axes, self._turns, self._radii_mm, self._apart, self._driven = map(
            np.array, zip(*contacts, strict=True)
        )

    def wrenches(self, static_pose: StaticPose) -> tuple[Floats, Floats]:
        """Return (meshes, 6) twice, on the wheel: for 1 N mm on `b`, and the push apart that comes with that."""
        axes = static_pose.motions[self._bodies] @ self._axes
        points, directions = axes[..., :3, 0], axes[..., :3, 1]
        own = directions[:, 0]
        outward = _outward(points[:, 0], own, points[:, 1])
        pitch, turns = points[:, 0] + self._radii_mm[:, None] * outward, turns_about(points, directions)
        apart = self._apart[:, :1] * outward + self._apart[:, 1:] * own
        both = forces_at(pitch, np.stack([cross(own, outward), apart * math.tan(math.radians(PRESSURE_ANGLE_DEG))]))
        # Where the axes are a little out of true, a small couple keeps both from doing work.
        relative = turns[:, 1] * self._turns[:, 1:] - turns[:, 0] * self._turns[:, :1]
        both[..., :3] -= own * ((both * relative).sum(axis=2) / (own * relative[:, :3]).sum(axis=1))[..., None]
        torques = (both[0] * turns[range(len(turns)), self._driven]).sum(axis=1) * (2 * self._driven - 1)
        return both[0] / torques[:, None], both[1] / np.abs(torques)[:, None]


def _foot(wheel: Wheel, point: Floats) -> Floats:
    origin, direction = wheel.axis
    return origin + direction * ((point - origin) @ direction)


def _outward(origins: Floats, directions: Floats, points: Floats) -> Floats:
    offsets = points - origins
    return unit(offsets - directions * (offsets * directions).sum(axis=-1, keepdims=True))
