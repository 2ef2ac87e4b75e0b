"""The graph's spanning tree becomes links and their freedoms, in metres and radians, with Z up.

At zero every link's frame is parallel to the world, at its joint's origin. So no joint needs a rotation of its own.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ....core.document import Document
from ....core.kinematics.chain import GROUND, Element
from ....core.kinematics.guides import Guide
from ....core.kinematics.joints import Joint, axes_across
from ....core.mass.inertia import M_PER_MM
from ....core.model.geometry import Floats, Ints, apply
from ....core.model.upright import upright_turn
from .naming import Names, identifier

ROOT = "base_link"
_STRAIGHT_RAD = 1e-9


@dataclass(frozen=True, eq=False)
class RobotDof:
    """A robot's DOF is one turn or shift. Each of the three turns of a ball has that ball's name too."""

    name: str
    kind: Literal["turn", "shift"]
    element: int  # of the document's chain
    dof: str  # the DOF, or the value of a free body, that moves it
    origin: Floats
    axis: Floats
    limits: tuple[float, float] | None
    ball: str | None = None
    is_off_curve: bool = False  # it is one of several that stand in for a curve, so its value is not the DOF's

    @property
    def scale(self) -> float:
        """This is its value for one degree or millimetre."""
        return _scale_of(self.kind)

    @property
    def is_plain(self) -> bool:
        """A plain freedom's value is just its DOF's, in other units."""
        return not (self.ball or self.is_off_curve)


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    parent: "Link | None"
    freedoms: tuple[RobotDof, ...]  # from the parent to it
    closes: Joint | None = None  # a link with no parts, which carries the joint that the tree leaves out of a loop

    @property
    def origin(self) -> Floats:
        return self.freedoms[-1].origin if self.freedoms else np.zeros(3)


class Site(NamedTuple):
    """A site is a frame that rides on a link."""

    link: Link
    position: Floats  # in the link's frame
    rotation: Floats


class ClosingFrames(NamedTuple):
    """The two frames coincide while a loop is closed."""

    name: str  # of the joint that closes it
    sites: tuple[Site, Site]


class Robot:
    def __init__(self, document: Document) -> None:
        self.document, self._kinematics = document, document.kinematics
        kinematics, graph = self._kinematics, document.graph
        self.upright = np.eye(4)
        self.upright[:3, :3] = upright_turn(document.up)
        self.zero = kinematics.effective(graph.rest)
        self._at_zero = self.upright @ kinematics.motions(self.zero)  # by element, from the model as written; in mm
        self._joint_names, self._link_names = Names(graph.joint_of), Names([ROOT])

        self.links = [Link(ROOT, None, ())]  # each after its parent
        self._link_of_element = {GROUND: self.links[0]}
        self._grow()
        numbers = {link: number for number, link in enumerate(self.links)}
        of_body = [numbers[self._link_of_element[element]] for element in kinematics.element_of_body.tolist()]
        self.link_of_leaf: Ints = np.array(of_body)[graph.body_of_leaf]
        self.leaves_at_zero: Floats = self._at_zero[kinematics.element_of_body[graph.body_of_leaf]]

    @property
    def tree(self) -> list[Link]:
        return [link for link in self.links if not link.closes]

    @property
    def welds(self) -> list[ClosingFrames]:
        """A loop of fastened parts is all one link, and needs none."""
        welds = (
            ClosingFrames(joint.name, (self.site(end, joint.axis.origin), self.site(child, joint.axis.origin)))
            for joint, end, child in self._kinematics.loops
        )
        return [weld for weld in welds if weld.sites[0].link is not weld.sites[1].link]

    def site(self, element: int, point_mm: Floats) -> Site:
        """Return the frame that is at this point of the model as written, on whatever the element carries."""
        link, motion = self._link_of_element[element], self._at_zero[element]
        return Site(link, M_PER_MM * apply(motion, point_mm) - link.origin, motion[:3, :3])

    def value_of(self, freedom: RobotDof, effective: Floats) -> float:
        """Return how far the freedom's DOF is from zero, in the freedom's units."""
        index = self._kinematics.index[freedom.dof]
        return float(effective[index] - self.zero[index]) * freedom.scale

    def own_motions(self, effective: Floats) -> Floats:
        """Return each element's motion from zero, as its carrier sees it, in mm."""
        moved = self.upright @ self._kinematics.motions(effective) @ np.linalg.inv(self._at_zero)
        return np.linalg.inv(moved[self._kinematics.chain.carriers]) @ moved

    def _grow(self) -> None:
        """A link ends wherever a body or a loop's joint does, unless it is fastened there."""
        kinematics, bodies = self._kinematics, self.document.graph.bodies.moving
        body_at = dict(reversed(list(zip(kinematics.element_of_body.tolist(), bodies, strict=False))))
        loop_at = {loop.end: loop.joint for loop in kinematics.loops if loop.joint.dofs}
        unfinished: dict[int, tuple[RobotDof, ...]] = {}
        for index, element in enumerate(kinematics.elements):
            link = self._link_of_element[element.carrier]
            freedoms = (*unfinished.pop(element.carrier, ()), *self._freedoms(index, element))
            if freedoms and (index in body_at or index in loop_at):
                closes = loop_at.get(index)
                stem = identifier(closes.name if closes else body_at[index].name, "part")
                name = self._link_names.unique(f"{stem}_closure" if closes else f"{stem}_link")
                link = Link(name, link, freedoms, closes)
                self.links.append(link)
            elif freedoms:
                unfinished[index] = freedoms
            self._link_of_element[index] = link

    def _freedoms(self, index: int, element: Element) -> Iterator[RobotDof]:
        if not element.values:
            return
        kinematics, motion, guide = self._kinematics, self._at_zero[index], element.guide
        origin, turn = M_PER_MM * apply(motion, element.origin), element.sign * motion[:3, :3]
        dofs = [kinematics.names[value] for value in element.values]
        if guide and not _is_straight(guide):
            yield from self._off_curve(index, dofs[0], guide, origin, motion[:3, :3])
        elif element.kind == "ball":
            ball = self._joint_names.unique(identifier(dofs[0].removesuffix(".rx"), "joint"))
            for dof, axis in zip(dofs, turn.T, strict=True):
                name = self._joint_names.own(dof, "joint")
                yield RobotDof(name, "turn", index, dof, origin, axis, self._limits(dof, "turn"), ball)
        else:
            kind, name = "turn" if element.kind == "turn" else "shift", self._joint_names.own(dofs[0], "joint")
            axis = turn @ element.direction * (-1 if guide and guide.is_on_child else 1)
            yield RobotDof(name, kind, index, dofs[0], origin, axis, self._limits(dofs[0], kind))

    def _off_curve(self, index: int, dof: str, guide: Guide, origin: Floats, turn: Floats) -> Iterator[RobotDof]:
        """No simulator has a curve. These freedoms reach every place on it, and every way that a carriage faces."""
        stem, unique = identifier(dof, "joint"), self._joint_names.unique
        in_plane = None if guide.normal is None or guide.carriage else axes_across(guide.normal)
        for letter, axis in zip("xyz", in_plane or np.eye(3), strict=False):
            yield RobotDof(unique(f"{stem}_{letter}"), "shift", index, dof, origin, turn @ axis, None, None, True)
        if guide.carriage:
            ball = unique(f"{stem}_ball")
            for letter, axis in zip("xyz", turn.T, strict=True):
                yield RobotDof(unique(f"{stem}_r{letter}"), "turn", index, dof, origin, axis, None, ball, True)

    def _limits(self, name: str, kind: str) -> tuple[float, float] | None:
        if not ((dof := self.document.dofs.get(name)) and dof.is_limited):
            return None
        low, high = ((end - self.zero[self._kinematics.index[name]]) * _scale_of(kind) for end in dof.limits)
        return low, high


def _scale_of(kind: str) -> float:
    return math.radians(1) if kind == "turn" else M_PER_MM


def _is_straight(guide: Guide) -> bool:
    return bool(np.linalg.norm(guide.path.arcs.bend, axis=1) @ guide.path.lengths < _STRAIGHT_RAD)
