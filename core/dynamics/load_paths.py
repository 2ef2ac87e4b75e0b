"""Load paths say which joints carry which bodies, as tables that hold for every pose."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..kinematics.constraints import Constraint
from ..kinematics.forward import Kinematics
from ..kinematics.joints import Joint
from ..kinematics.rotations import cross
from ..model.geometry import Floats, Ints, apply

Ends = tuple[int, int]  # the bodies of a parent and a child


class StaticPose(NamedTuple):
    """A static pose has all that statics needs of one pose."""

    values: Floats  # effective
    motions: Floats  # (bodies + 1, 4, 4)
    twists: Floats  # (columns, 6): of each joint's child as its parent sees it, for a unit rate of the column
    origins_mm: Floats  # (rows, 3)
    directions: Floats  # (rows, 3); zero where a mate has none


class LoadPaths:
    """A row is a joint or a constraint, which are the `mates`, or else the hold that a floating body lacks."""

    def __init__(self, kinematics: Kinematics) -> None:
        self.kinematics, self.graph = kinematics, kinematics.graph
        graph, floating = self.graph, self.graph.tree.floating
        self.mates: tuple[Joint | Constraint, ...] = (*graph.joints, *graph.constraints)
        self.row_of = {mate: row for row, mate in enumerate(self.mates)}
        # (rows, bodies + 1): the share of what a body needs that a row's parent gives its child, by the tree alone.
        self.carries = np.zeros((len(self.mates) + len(floating), len(graph.bodies.moving) + 1))
        self.carries[range(len(self.mates), len(self.carries)), list(floating)] = 1
        for joint, near, far, is_reversed in graph.tree.edges:
            self.carries[:, far] = self.carries[:, near]
            self.carries[self.row_of[joint], far] = -1 if is_reversed else 1

        self._moving_rows = np.array([self.row_of[joint] for joint in graph.joints if joint.dofs], int)
        self._moving_ends = np.array([graph.ends_of(joint) for joint in graph.joints if joint.dofs], int).reshape(-1, 2)
        of_values = [self.row_of[joint] if (joint := graph.joint_of.get(name)) else -1 for name in graph.dofs]
        of_values += [row for row in range(len(self.mates), len(self.carries)) for _ in range(6)]
        self.row_of_column: Ints = np.array(of_values, int)[kinematics.chain.values]
        self.column_of = {kinematics.names[value]: at for at, value in enumerate(kinematics.chain.values.tolist())}
        riders = [*map(self._axis_of, self.mates), *((body, np.zeros((4, 2))) for body in floating)]
        self._riders = np.array([body for body, _ in riders], int)
        self._axes = np.reshape([axis for _, axis in riders], (-1, 4, 2))

    def static_pose(self, values: Floats, coordinates: Floats, of_elements: Floats) -> StaticPose:
        chain, motions = self.kinematics.chain, of_elements[self.kinematics.element_of_body]
        twists = chain.twists(coordinates, of_elements) * chain.signs[:, None]
        axes = motions[self._riders] @ self._axes
        return StaticPose(values, motions, twists, axes[:, :3, 0], axes[:, :3, 1])

    def crossings(self, pairs: Sequence[Ends]) -> Floats:
        """Return (rows, pairs): what a wrench from each parent on its child adds to what the tree's rows carry."""
        parents, children = np.array(pairs, int).reshape(-1, 2).T
        return self.carries[:, parents] - self.carries[:, children]

    def joints_between(self, dofs: Iterable[str]) -> list[str]:
        """Return the joints that a force between the parts of these DOFs would pass through, by any way."""
        graph = self.graph
        bodies = [body for dof in dofs for body in graph.ends_of(graph.joint_of[dof])]
        is_crossed = (self.crossings([(bodies[0], body) for body in bodies]) != 0).max(axis=1)
        is_among = np.isin(graph.link_of_body, graph.link_of_body[bodies])[self._moving_ends].all(axis=1)
        is_crossed[self._moving_rows] |= is_among
        return [self.mates[row].name for row in np.flatnonzero(is_crossed[: len(self.mates)])]

    def _axis_of(self, mate: Joint | Constraint) -> tuple[int, Floats]:
        """Return the body that a mate's axis rides on, and its origin and direction there, as homogeneous columns.

        That is the part with the pin or the carriage, so that a moment is the one that the bearing feels.
        """
        parent, child = self.graph.ends_of(mate)
        origin, direction = mate.axis if isinstance(mate, Joint) else mate.child_axis
        if isinstance(mate, Joint):
            if not (mate.dofs or direction.any() or origin.any()):  # fastened, with no axis
                origin = self.graph.assembly.boxes[mate.child.leaf_range].mean(axis=(0, 1))
            if mate.guide and mate.guide.is_on_child:
                child = parent
            elif mate.snap is not None:
                back = np.linalg.inv(mate.snap)
                origin, direction = apply(back, origin), back[:3, :3] @ direction
        return child, np.transpose([[*origin, 1], [*direction, 0]])


def forces_at(points_mm: Floats, forces: Floats) -> Floats:
    """Return the wrenches of forces that act at points."""
    return np.concatenate([cross(points_mm, forces), forces], axis=-1)


def turns_about(points_mm: Floats, directions: Floats) -> Floats:
    """Return the twists of unit turns about lines."""
    return np.concatenate([directions, cross(points_mm, directions)], axis=-1)
