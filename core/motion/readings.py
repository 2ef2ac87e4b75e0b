"""Named points, pressure angles, joint axes and how fast things move can all be read off a pose."""

from typing import NamedTuple

import numpy as np

from ..frames.frame import Frame
from ..kinematics.forward import Kinematics
from ..kinematics.graph import JointGraph
from ..kinematics.joints import JointAxis
from ..kinematics.relations import CamRelation
from ..kinematics.rotations import cross
from ..model.assembly import Occurrence
from ..model.geometry import Floats, Ints, apply, unit


class PointRates(NamedTuple):
    """These are the rates of some points and of their bodies. Each array is (n, 3), in mm, degrees and seconds."""

    velocity: Floats
    acceleration: Floats
    angular_velocity: Floats
    angular_acceleration: Floats


class BodyPoints:
    """Each of these points rides on a body."""

    def __init__(self, kinematics: Kinematics, bodies: Ints, points: Floats) -> None:
        self._elements, self._points = kinematics.element_of_body[bodies], points

    def positions(self, motions: Floats) -> Floats:
        own = motions[self._elements]
        return np.einsum("nij,nj->ni", own[:, :3, :3], self._points) + own[:, :3, 3]

    def flow(self, motions: Floats, twists: Floats, changes: Floats) -> PointRates:
        positions, twists, changes = self.positions(motions), twists[self._elements], changes[self._elements]
        velocity = twists[:, 3:] + cross(twists[:, :3], positions)
        acceleration = changes[:, 3:] + cross(changes[:, :3], positions) + cross(twists[:, :3], velocity)
        return PointRates(velocity, acceleration, np.degrees(twists[:, :3]), np.degrees(changes[:, :3]))


def named_points(kinematics: Kinematics) -> BodyPoints:
    graph = kinematics.graph
    bodies = np.array([graph.bodies.of(part) for part, _ in graph.points.values()], int)
    return BodyPoints(kinematics, bodies, np.reshape([point for _, point in graph.points.values()], (-1, 3)))


def body_centres(kinematics: Kinematics) -> BodyPoints:
    boxes = kinematics.graph.body_boxes
    return BodyPoints(kinematics, np.arange(len(boxes)), boxes.mean(axis=1))


def points_in(graph: JointGraph, frame: Frame) -> dict[str, Floats]:
    """Return where the named points are in a frame, so with whatever a clip does to their parts."""
    return {name: riding_point(graph, frame, part, point) for name, (part, point) in graph.points.items()}


def riding_point(graph: JointGraph, frame: Frame, part: Occurrence, point: Floats) -> Floats:
    return apply(frame.delta[next(iter(graph.own_leaves(part)), part.leaf_range.start)], point)


def pressure_angles_at(kinematics: Kinematics, values: Floats) -> dict[str, float]:
    """`values` are effective ones, here and below."""
    index = kinematics.index
    return {
        cam.name: cam.pressure_angle(float(values[index[cam.source]]), float(values[index[cam.target]]))
        for cam in kinematics.graph.relations
        if isinstance(cam, CamRelation) and cam.reach is not None
    }


def axes_at(kinematics: Kinematics, values: Floats) -> dict[str, JointAxis]:
    """Return the line that each joint's DOF now turns about or slides along, pointing the way that it grows."""
    chain, q = kinematics.chain, kinematics.coordinates(values)
    axes = chain.axes(q, chain.motions(q))[:, :3]
    directions = unit(axes[..., 0] * chain.signs[:, None])
    return {
        kinematics.names[value]: JointAxis(axes[column, :, 1], directions[column])
        for column, value in enumerate(chain.values.tolist())
        if value < len(kinematics.dofs)
    }
