"""A spanning tree of the joints, from the ground. It turns values into motion; the joints left over close loops."""

from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..model.assembly import Assembly
from ..model.geometry import Bools, Floats, moved_boxes
from ..resolving.mech import Layout
from .bodies import STILL
from .chain import GROUND, Chain, Link
from .joints import Joint

_FREE_VALUES = ("x", "y", "z", "rx", "ry", "rz")


class Loop(NamedTuple):
    """Two routes to a joint's child, which must agree: the link at the joint's own end, and the child's link."""

    joint: Joint
    end: int
    child: int


class Skeleton:
    """Its values are the DOFs, in degrees and millimetres, and then six unnamed ones for each body in `floating`."""

    def __init__(self, assembly: Assembly, layout: Layout) -> None:
        self._assembly, self._layout = assembly, layout
        self.names = list(layout.dofs)
        self.index = {name: index for index, name in enumerate(self.names)}
        self.links: list[Link] = []
        self.loops: list[Loop] = []
        self.floating: dict[int, Link] = {}  # by body, the ball that turns it; the three values before are its shift
        self.body_of_leaf = layout.bodies.of_leaves(len(assembly.leaves))
        self.joints = [joint.mated for joint in layout.joints]
        link_of = self._span()
        self.link_of_body = np.array([link_of[body] for body in range(len(layout.bodies.moving))] + [GROUND])
        self._link_of_leaf = self.link_of_body[self.body_of_leaf]
        self.chain = Chain(self.links)
        self.is_angle = np.zeros(len(self.names), bool)
        self.is_angle[self.chain.values] = self.chain.is_angle
        self._to_radians = np.where(self.chain.is_angle, np.pi / 180, 1.0)
        self._periods = np.where(self.chain.is_angle, 360.0, np.inf)  # so that whole turns are exact
        self._periods[self.chain.ball_columns] = np.inf

    @cached_property
    def body_boxes(self) -> Floats:
        """(bodies, 2, 3): the box around the leaves that each moving body carries, as written."""
        assembly = self._assembly
        boxes = np.tile([[np.inf], [-np.inf]], (len(self._layout.bodies.moving) + 1, 1, 3))
        drawn = assembly.has_geometry
        of_leaves = moved_boxes(assembly.placements[drawn], assembly.local_boxes[drawn])
        np.minimum.at(boxes[:, 0], self.body_of_leaf[drawn], of_leaves[:, 0])
        np.maximum.at(boxes[:, 1], self.body_of_leaf[drawn], of_leaves[:, 1])
        return np.nan_to_num(boxes[:-1], posinf=0, neginf=0)

    def freeze(self) -> None:
        """Leave every part as written, snaps included, for a mechanism that does not assemble."""
        self.chain = Chain([replace(link, offset=None) for link in self.links])

    def coordinates(self, values: Floats) -> Floats:
        """Return the chain's coordinates at these values."""
        return np.fmod(values[self.chain.values], self._periods) * self._to_radians

    def coordinate_rates(self, rates: Floats) -> Floats:
        return rates[self.chain.values] * self._to_radians

    def motions(self, values: Floats) -> Floats:
        """Return (links + 1, 4, 4)."""
        return self.chain.motions(self.coordinates(values))

    def deltas(self, values: Floats) -> Floats:
        return self.motions(values)[self._link_of_leaf]

    def leaves_moved(self, dofs: Collection[str]) -> Bools:
        named = np.isin(self.chain.values, [self.index[name] for name in dofs])
        by_body = (self.chain.summed(named.astype(float)) > 0)[self.link_of_body]
        by_body[[self._layout.bodies.of(self._layout.dofs[name].moves) for name in dofs]] = True
        by_body[STILL] = False
        return by_body[self.body_of_leaf]

    def path(self, link: int) -> set[int]:
        """Return the links from this one to the ground."""
        path = set()
        while link != GROUND:
            path.add(link)
            link = self.links[link].carrier
        return path

    def _span(self) -> dict[int, int]:
        """Go breadth first, which keeps loops short. Return the link that each body rides on."""
        bodies = self._layout.bodies
        ends = {joint: (bodies.of(joint.parent), bodies.of(joint.child)) for joint in self._layout.joints}
        joints_at = defaultdict(list)
        for joint, pair in ends.items():
            for body in pair:
                joints_at[body].append(joint)
        link_of: dict[int, int] = {}
        for root in (STILL, *range(len(bodies.moving))):
            if root in link_of:
                continue
            link_of[root] = GROUND if root == STILL else self._float(root)
            waiting = deque([root])
            while waiting:
                for joint in joints_at[waiting.popleft()]:
                    if joint not in ends:
                        continue
                    parent, child = ends.pop(joint)
                    links = joint.links(self.index[joint.dofs[0]] if joint.dofs else 0)
                    if parent not in link_of:
                        link_of[parent] = self._hang([link.inverse() for link in reversed(links)], link_of[child])
                        waiting.append(parent)
                    elif child not in link_of:
                        link_of[child] = self._hang(links, link_of[parent])
                        waiting.append(child)
                    else:
                        self.loops.append(Loop(joint, self._hang(links, link_of[parent]), link_of[child]))
        return link_of

    def _hang(self, links: Sequence[Link], carrier: int) -> int:
        for link in links:
            self.links.append(replace(link, carrier=carrier))
            carrier = len(self.links) - 1
        return carrier

    def _float(self, body: int) -> int:
        """Give a body six freedoms. It turns about its own centre, so that the least motion is a natural one."""
        first, centre = len(self.names), self.body_boxes[body].mean(axis=0)
        for value in _FREE_VALUES:  # no DOF has two dots in its name
            self.names.append(f"{self._layout.bodies.moving[body].id}.free.{value}")
            self.index[self.names[-1]] = len(self.names) - 1
        self.floating[body] = ball = Link("ball", first + 3, centre, np.zeros(3))
        shifts = [Link("shift", first + axis, centre, direction) for axis, direction in enumerate(np.eye(3))]
        return self._hang([*shifts, ball], GROUND)
