"""A joint lies between two parts of the model, and is made of elementary motions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...sidecar.mech.kinds import JOINT_KINDS
from ...sidecar.model import Limits
from ..model.assembly import Occurrence
from ..model.geometry import Floats, unit
from . import rotations
from .chain import Element
from .dofs import UNLIMITED, Dof

if TYPE_CHECKING:
    from .guides import Guide

_ALIGNED = 1e-14


class JointAxis(NamedTuple):
    origin: Floats
    direction: Floats  # of unit length, or zero where only the origin matters


NO_AXIS = JointAxis(np.zeros(3), np.zeros(3))


@dataclass(frozen=True, slots=True, eq=False)
class Joint:
    """A joint is called a mate in a file. Its axis is in the world, as written."""

    name: str
    kind: str  # a key of `JOINT_KINDS`
    parent: Occurrence | None  # None for the world
    child: Occurrence
    axis: JointAxis
    dofs: tuple[Dof, ...] = ()  # as the joint declares them; `JointGraph.dofs` adds gears and overrules limits
    elements: tuple[Element, ...] = ()  # from the parent to the child
    snap: Floats | None = None  # what puts a roughly placed child onto the axis; it is the last element too
    pitch: float = 0.0

    @property
    def guide(self) -> "Guide | None":
        """This moves the first DOF of a joint that follows a curve."""
        return next((element.guide for element in self.elements if element.guide), None)


def make_joint(
    name: str,
    kind: str,
    parent: Occurrence | None,
    child: Occurrence,
    axis: JointAxis,
    limits: Mapping[str, Limits],
    snap: Floats | None = None,
    pitch: float = 0.0,
    guide: "Guide | None" = None,
) -> Joint:
    """Return a joint with the DOFs and elements that its kind has. `limits` are by DOF name."""
    facts, (origin, direction) = JOINT_KINDS[kind], axis
    names = facts.dof_names(name)
    dofs = tuple(Dof(dof, facts.unit_of(key), limits.get(dof, UNLIMITED), {}, child) for key, dof in names.items())
    elements = []
    for value, motion in enumerate(facts.motions.values()):
        if motion == "shift_x" or motion == "shift_y":
            elements.append(Element("shift", value, origin, axes_across(direction)[motion == "shift_y"]))
        elif motion == "follow" or motion == "carry":
            assert guide
            elements.append(Element("guided", value, guide.origin, guide.path.at(guide.start).tangent, guide=guide))
        elif not elements or value not in elements[-1].values:  # one ball takes three values
            elements.append(Element(motion, value, origin, direction))
    if guide and guide.is_on_child:
        elements.reverse()
    if snap is not None:
        elements.append(Element("fixed", 0, origin, direction, snap))
    return Joint(name, kind, parent, child, axis, dofs, tuple(elements), snap, pitch)


def axes_across(normal: Floats) -> tuple[Floats, Floats]:
    """Return a plane's x, which is the world axis most nearly in it, and its y."""
    nearest = np.argmin(np.abs(normal).round(12))
    x = unit(np.eye(3)[nearest] - normal[nearest] * normal)
    return x, rotations.cross(normal, x)


def snap_of(kind: str, on_parent: JointAxis, on_child: JointAxis, gap_mm: float) -> Floats:
    """Return the smallest rigid motion that brings the child's end of a joint to the parent's."""
    direction, shift = on_parent.direction, on_parent.origin - on_child.origin
    if kind == "planar":
        wanted, shift = -direction, direction * (shift @ direction + gap_mm)
    else:
        wanted = direction if direction @ on_child.direction >= 0 else -direction
        if "shift" in JOINT_KINDS[kind].motions.values():
            shift = shift - direction * (shift @ direction)
    snap = np.eye(4)
    if kind != "spherical" and direction.any() and on_child.direction.any():
        snap[:3, :3] = _shortest_turn(on_child.direction, wanted)
    snap[:3, 3] = on_child.origin - snap[:3, :3] @ on_child.origin + shift
    return snap


def _shortest_turn(start: Floats, end: Floats) -> Floats:
    across = rotations.cross(start, end)
    sine = np.linalg.norm(across)
    axis = across / sine if sine > _ALIGNED else axes_across(start)[0]
    return rotations.matrices_of((axis * np.arctan2(sine, start @ end))[None])[0]
