"""A mate whose parts and axis were found in the model, and the elementary motions that it is made of."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ... import sidecar
from ...sidecar.mech.model import dof_names
from ...sidecar.model import Limits
from ..model.assembly import Occurrence
from ..model.geometry import Floats, unit
from . import rotations
from .chain import Link
from .dofs import Mated, MateFacts

FREEDOMS = {"revolute": 1, "slider": 1, "cylindrical": 2, "screw": 1, "spherical": 3, "planar": 3, "fastened": 0}

_ALIGNED = 1e-14


class Axis(NamedTuple):
    origin: Floats
    direction: Floats  # of unit length, or zero where only the origin matters


NO_AXIS = Axis(np.zeros(3), np.zeros(3))


@dataclass(frozen=True, slots=True, eq=False)
class Joint:
    name: str
    kind: str
    parent: Occurrence | None  # None for the world
    child: Occurrence
    axis: Axis
    limits: Mapping[str, Limits]  # by DOF name
    snap: Floats | None = None  # what puts a roughly placed child onto the axis
    pitch: float = 0.0

    @property
    def dofs(self) -> tuple[str, ...]:
        return dof_names(self.name, self.kind)

    @property
    def mated(self) -> Mated:
        origin, direction = (tuple(vector.tolist()) for vector in self.axis)
        axis = sidecar.Axis(origin, direction) if self.axis is not NO_AXIS else None
        return Mated(MateFacts(self.name, self.kind, axis), self.parent, self.child)

    def links(self, first_value: int) -> list[Link]:
        """Return its motions in order from the parent to the child. They take its DOFs in their own order."""
        origin, direction = self.axis
        match self.kind:
            case "revolute":
                links = [Link("turn", first_value, origin, direction)]
            case "slider":
                links = [Link("shift", first_value, origin, direction)]
            case "cylindrical" | "screw":
                links = [Link("turn", first_value, *self.axis), Link("shift", first_value + 1, *self.axis)]
            case "spherical":
                links = [Link("ball", first_value, origin, direction)]
            case "planar":
                x, y = axes_across(direction)
                links = [Link("shift", first_value, origin, x), Link("shift", first_value + 1, origin, y)]
                links.append(Link("turn", first_value + 2, origin, direction))
            case _:
                links = []
        return links if self.snap is None else [*links, Link("fixed", 0, origin, direction, self.snap)]


def axes_across(normal: Floats) -> tuple[Floats, Floats]:
    """Return a plane's x, which is the world axis most nearly in it, and its y."""
    nearest = np.argmin(np.abs(normal).round(12))
    x = unit(np.eye(3)[nearest] - normal[nearest] * normal)
    return x, rotations.cross(normal, x)


def snap_of(kind: str, on_parent: Axis, on_child: Axis, gap_mm: float) -> Floats:
    """Return the smallest rigid motion that brings the child's end of a joint to the parent's."""
    direction, shift = on_parent.direction, on_parent.origin - on_child.origin
    if kind == "planar":
        wanted, shift = -direction, direction * (shift @ direction + gap_mm)
    else:
        wanted = direction if direction @ on_child.direction >= 0 else -direction
        if kind in ("slider", "cylindrical", "screw"):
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
