"""The carrier of two wheels is the link in which both their axes stand still.

From each wheel, joints on that wheel's own axis lead to the carrier, and their values add up to its turn there. So a
sun reaches its planets' carrier by way of the frame, and a fixed ring by the carrier's own hinge.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ...base.issues import UserError
from ...sidecar.mech.kinds import JOINT_KINDS
from ..kinematics.chain import GROUND
from ..kinematics.forward import Kinematics
from ..kinematics.graph import JointGraph
from ..kinematics.joints import Joint, JointAxis
from ..kinematics.rotations import cross
from ..model.assembly import Occurrence
from ..model.geometry import Bools, Floats, Ints, apply, box_around, diagonal_of, moved_boxes

_PARALLEL_RAD = 0.003  # two directions that are each rounded to three decimals differ by less
_SAME_LINE_MM = (0.002, 0.01)  # from the rounding of a tiny train to that of a CAD file


class Wheel(NamedTuple):
    part: Occurrence
    axis: JointAxis  # with every value at zero
    turn: Mapping[str, float]  # its angle about `axis` in the carrier is the sum of sign × value over these DOFs
    is_borrowed: bool  # the axis is that of something which the wheel carries, and not of its own hinge


class _JointStep(NamedTuple):
    """A step crosses a joint that turns about a line or slides along it, from one link to the next."""

    joint: Joint
    axis: JointAxis
    turn: str | None
    to: int
    sign: float  # 1 from the child to the parent


class Carriers:
    def __init__(self, graph: JointGraph) -> None:
        self.graph = graph
        self._steps: dict[int, list[_JointStep]] = defaultdict(list)  # by the link that they leave
        for joint in graph.joints:
            motions = JOINT_KINDS[joint.kind].motions
            if motions and set(motions.values()) <= {"turn", "shift"}:
                turn = next((dof.name for dof in joint.dofs if dof.unit == "deg"), None)
                parent, child, axis = graph.link_of(joint.parent), graph.link_of(joint.child), self._axis_of(joint)
                self._steps[child].append(_JointStep(joint, axis, turn, parent, 1.0))
                self._steps[parent].append(_JointStep(joint, axis, turn, child, -1.0))
        self._lines = {
            link: (JointAxis(*np.stack([step.axis for step in steps], axis=1)), [not step.turn for step in steps])
            for link, steps in self._steps.items()
        }
        origins = np.array([step.axis.origin for steps in self._steps.values() for step in steps])
        self._same_line_mm = float(np.clip(diagonal_of(origins) / 10, *_SAME_LINE_MM))
        self._known: dict[Occurrence, list[dict[int, Wheel]]] = {}

    def wheels(self, a: Occurrence, b: Occurrence) -> tuple[Wheel, Wheel]:
        """Return how the two turn in their carrier, or raise why they have none."""
        links = self.graph.link_of(a), self.graph.link_of(b)
        if links[0] == links[1]:
            how = "are both fixed" if links[0] == GROUND else "move as one"
            raise _refusal(f"{a.name} and {b.name} {how}, so neither has an axis.", "Give one of them a hinge.")
        pairs = [
            (one[carrier], other[carrier])
            for one, other in product(self._ways(a), self._ways(b))
            for carrier in one
            if carrier in other and carrier not in links
        ]
        if apart := [pair for pair in pairs if not self.are_in_line(pair[0].axis, pair[1].axis)]:
            return min(apart, key=self._doubt) if len(apart) > 1 else apart[0]
        if pairs:
            remedy = 'Mesh each with a wheel between them, or tie their joints with a "ratio".'
            raise _refusal(f"{a.name} and {b.name} turn about the same axis, so their teeth cannot meet.", remedy)
        for part, link in zip((a, b), links, strict=True):
            if link != GROUND and not self._ways(part):
                raise _refusal(f"{part.name} has no hinge, so it has no axis to turn about.", "Give it a hinge.")
        if GROUND in links:
            fixed, other = (a, b) if links[0] == GROUND else (b, a)
            message = (
                f"{fixed.name} has no axis: it is fixed, and {other.name} is not on a carrier that turns about it."
            )
            raise _refusal(message, f"Give {fixed.name} a hinge, or hinge {other.name} on a carrier.")
        remedy = "Hinge both on one part, or one on a carrier that turns about the other's axis."
        raise _refusal(f"No part holds the axes of both {a.name} and {b.name}, so they would not stay in mesh.", remedy)

    def why_no_mesh(self, one: Joint, other: Joint) -> str:
        """Say why the values of two joints are not the turns of two wheels in their carrier, if they are not."""
        ends = ({self.graph.link_of(joint.parent), self.graph.link_of(joint.child)} for joint in (one, other))
        if not set.intersection(*ends):
            return "they are not on the same part"
        return "they turn about the same axis" if self.are_in_line(self._axis_of(one), self._axis_of(other)) else ""

    def are_in_line(self, one: JointAxis, others: JointAxis) -> Bools:
        """`others` may hold many lines, here and below."""
        misses_mm = _lengths(cross(others.origin - one.origin, one.direction))
        return are_parallel(one, others) & (misses_mm <= self.rounding_mm(one, others))

    def rounding_mm(self, one: JointAxis, others: JointAxis) -> Floats:
        """Return by how much two lines that are meant to meet may miss."""
        return self._same_line_mm + _PARALLEL_RAD * _lengths(others.origin - one.origin)

    def leaves(self, wheel: Wheel) -> Ints:
        """Return the leaves that give the wheel its shape. A group may hold others, which have joints of their own."""
        leaves = self.graph.own_leaves(wheel.part)
        return leaves[self.graph.assembly.has_geometry[leaves]]

    def placed(self, part: Occurrence | None) -> Floats:
        """Return the motion that snaps a roughly placed part into place."""
        return self._snaps[self.graph.bodies.of(part)]

    @cached_property
    def _snaps(self) -> Floats:
        if all(joint.snap is None for joint in self.graph.joints):
            return np.broadcast_to(np.eye(4), (len(self.graph.bodies.moving) + 1, 4, 4))
        kinematics = Kinematics(self.graph)
        return kinematics.motions(np.zeros(len(kinematics.names)))[kinematics.element_of_body]

    def _axis_of(self, joint: Joint) -> JointAxis:
        snap = self.placed(joint.parent)
        return JointAxis(apply(snap, joint.axis.origin), snap[:3, :3] @ joint.axis.direction)

    def _ways(self, part: Occurrence) -> list[dict[int, Wheel]]:
        """For each axis that the part might turn about, return the wheel that it is in each link along that axis."""
        if part not in self._known:
            link, ways, passed = self.graph.link_of(part), [], set()
            for step in sorted(self._hinges_at(link), key=lambda step: -step.sign):
                if step.joint not in passed:
                    passed.update(one.joint for one in self._steps_along(step.axis, link))
                    ways.append(self._along(Wheel(part, step.axis, {}, step.sign < 0 and link != GROUND), link))
            self._known[part] = ways
        return self._known[part]

    def _hinges_at(self, link: int) -> Iterator[_JointStep]:
        """A sliding gear has the hinge of its shaft."""
        reached = [link]
        for here in reached:
            for step in self._steps[here]:
                if step.turn:
                    yield step
                elif step.to not in reached and step.to != GROUND:
                    reached.append(step.to)

    def _along(self, wheel: Wheel, link: int) -> dict[int, Wheel]:
        found, waiting = {link: wheel}, [link]
        for here in waiting:
            for step in self._steps_along(wheel.axis, here):
                if step.to in found:
                    continue
                sign = step.sign * float(np.sign(step.axis.direction @ wheel.axis.direction))
                found[step.to] = wheel._replace(turn={**found[here].turn, **({step.turn: sign} if step.turn else {})})
                waiting.append(step.to)
        return {link: one for link, one in found.items() if one.turn}

    def _steps_along(self, axis: JointAxis, link: int) -> list[_JointStep]:
        """Return the link's joints that leave the axis where it is."""
        steps, (axes, slides) = self._steps[link], self._lines[link]
        keeps = np.where(slides, are_parallel(axis, axes), self.are_in_line(axis, axes))
        return [steps[index] for index in np.flatnonzero(keeps)]

    def _doubt(self, pair: tuple[Wheel, Wheel]) -> tuple[int, float, int]:
        """In a loop, several links may qualify. A wheel's own hinge comes first, then the one through its middle."""
        assembly, off_centre = self.graph.assembly, 0.0
        for wheel in pair:
            leaves = self.leaves(wheel)
            box = box_around(
                moved_boxes(self.placed(wheel.part) @ assembly.placements[leaves], assembly.local_boxes[leaves])
            )
            off_centre += float(_lengths(cross(box.mean(axis=0) - wheel.axis.origin, wheel.axis.direction)))
        return sum(wheel.is_borrowed for wheel in pair), round(off_centre, 1), sum(len(wheel.turn) for wheel in pair)


def are_parallel(one: JointAxis, others: JointAxis) -> Bools:
    return _lengths(cross(one.direction, others.direction)) <= _PARALLEL_RAD


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt((vectors * vectors).sum(axis=-1))


def _refusal(message: str, remedy: str) -> UserError:
    return UserError("bad_mesh", message, remedy)
