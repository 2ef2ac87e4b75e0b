"""What can be read off a pose: named points, pressure angles, joint axes, and how fast things move."""

from typing import NamedTuple

import numpy as np

from ..frames.frame import Frame
from ..kinematics.joints import Axis
from ..kinematics.rotations import cross
from ..kinematics.ties import Cam
from ..model.geometry import Floats, Ints, apply, unit
from ..solver.linkage import Linkage


class Flow(NamedTuple):
    """Of some points, and of the bodies that carry them: each (n, 3), in mm, degrees and seconds."""

    velocity: Floats
    acceleration: Floats
    angular_velocity: Floats
    angular_acceleration: Floats


class Riders:
    """Points that ride on a linkage's bodies."""

    def __init__(self, linkage: Linkage, bodies: Ints, points: Floats) -> None:
        self._links, self._points = linkage.skeleton.link_of_body[bodies], points

    def positions(self, motions: Floats) -> Floats:
        own = motions[self._links]
        return np.einsum("nij,nj->ni", own[:, :3, :3], self._points) + own[:, :3, 3]

    def flow(self, motions: Floats, twists: Floats, changes: Floats) -> Flow:
        positions, twists, changes = self.positions(motions), twists[self._links], changes[self._links]
        velocity = twists[:, 3:] + cross(twists[:, :3], positions)
        acceleration = changes[:, 3:] + cross(changes[:, :3], positions) + cross(twists[:, :3], velocity)
        return Flow(velocity, acceleration, np.degrees(twists[:, :3]), np.degrees(changes[:, :3]))


def named_points(linkage: Linkage) -> Riders:
    layout = linkage.layout
    bodies = np.array([layout.bodies.of(part) for part, _ in layout.points.values()], int)
    return Riders(linkage, bodies, np.reshape([point for _, point in layout.points.values()], (-1, 3)))


def body_centres(linkage: Linkage) -> Riders:
    boxes = linkage.skeleton.body_boxes
    return Riders(linkage, np.arange(len(boxes)), boxes.mean(axis=1))


def points_in(linkage: Linkage, frame: Frame) -> dict[str, Floats]:
    """Return where the named points are in a frame, so with whatever a clip does to their parts."""
    bodies, body_of_leaf = linkage.layout.bodies, linkage.skeleton.body_of_leaf
    found = {}
    for name, (part, point) in linkage.layout.points.items():
        leaves = part.leaf_range  # of a group, one that no deeper body has claimed
        leaf = leaves.start + int(np.argmax(body_of_leaf[leaves.start : leaves.stop] == bodies.of(part)))
        found[name] = apply(frame.delta[leaf], point)
    return found


def pressure_angles_at(linkage: Linkage, values: Floats) -> dict[str, float]:
    """`values` are effective ones, here and below."""
    index = linkage.skeleton.index
    return {
        tie.name: tie.pressure_angle(float(values[index[tie.source]]), float(values[index[tie.target]]))
        for tie in linkage.layout.ties
        if isinstance(tie, Cam) and tie.reach is not None
    }


def axes_at(linkage: Linkage, values: Floats) -> dict[str, Axis]:
    """Return the line that each joint's DOF now turns about or slides along, pointing the way that it grows."""
    skeleton = linkage.skeleton
    chain, q = skeleton.chain, skeleton.coordinates(values)
    axes = chain.axes(q, chain.motions(q))[:, :3]
    directions = unit(axes[..., 0] * chain.signs[:, None])
    return {
        skeleton.names[value]: Axis(axes[column, :, 1], directions[column])
        for column, value in enumerate(chain.values.tolist())
        if value < len(linkage.dofs)
    }
