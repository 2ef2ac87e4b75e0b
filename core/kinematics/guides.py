"""A guide moves a body along a path. Twists are as in `chain`, and are in the frame of the part that has the path."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..model.geometry import Floats, unit
from . import rotations
from .dofs import UNLIMITED
from .paths import Path
from .rotations import cross

_STEEPEST = 0.95  # the cosine between a track and its up, past which there is no upright


class Carriage(NamedTuple):
    """A carriage banks a body that turns with its path, by an angle from the frame that twists least."""

    sides: Floats  # (arcs, 3): that frame's vector across the path, where each arc begins
    banks: Floats  # (arcs + 1,) radians

    @classmethod
    def on(cls, path: Path, up: Floats) -> Self:
        """The carriage keeps upright. On a path too steep for that, it twists no more than it must to close a lap."""
        tangents = np.vstack([path.arcs.tangent, path.at(path.length).tangent])
        sides = [unit(cross(np.eye(3)[np.abs(tangents[0]).argmin()], tangents[0]))]
        for turn in rotations.matrices_of(path.arcs.bend * path.lengths[:, None]):
            sides.append(turn @ sides[-1])
        if np.abs(tangents @ up).max() < _STEEPEST:
            banks = np.unwrap(np.arctan2(cross(tangents, np.array(sides)) @ up, sides @ up))
        else:
            left_over = np.arctan2(cross(sides[-1], sides[0]) @ tangents[0], sides[-1] @ sides[0]) * path.is_closed
            banks = left_over * path.stations / path.length
        return cls(np.array(sides[:-1]), banks)


@dataclass(frozen=True, eq=False)
class Guide:
    """A guide's value is the distance along the path from `start`, divided by `pace`."""

    path: Path
    start: float
    normal: Floats | None  # of the path's plane, if it has one
    carriage: Carriage | None = None  # without one, the body is only shifted
    is_on_child: bool = False  # then the path moves, and the point that follows it stays
    pace: float = 1.0

    @property
    def ends(self) -> tuple[float, float]:
        if self.path.is_closed:
            return UNLIMITED
        return min(round(-self.start, 9), 0) + 0.0, max(round(self.path.length - self.start, 9), 0) + 0.0

    def distance(self, value: float) -> float:
        return self.start + self.pace * value

    def motion(self, value: float) -> Floats:
        motion, distance = np.eye(4), self.distance(value)
        if self.carriage:
            motion[:3, :3] = self._frame(self.carriage, distance).T @ self._first_frame
        motion[:3, 3] = self.path.at(distance).point - motion[:3, :3] @ self.origin
        return motion

    def twist(self, value: float) -> tuple[Floats, Floats]:
        """Return the twist for a unit rate of the value, and that twist's slope with the value."""
        point, tangent, bend = self.path.at(distance := self.distance(value))
        inward, spin, spin_slope = cross(bend, tangent), np.zeros(3), np.zeros(3)
        if self.carriage:
            index = self.path.arc_at(distance)[0]
            roll = (self.carriage.banks[index + 1] - self.carriage.banks[index]) / self.path.lengths[index]
            spin, spin_slope = bend + roll * tangent, roll * inward
        twist = np.append(spin, tangent - cross(spin, point))
        slope = np.append(spin_slope, inward - cross(spin_slope, point) - cross(spin, tangent))
        return twist * self.pace, slope * self.pace**2

    def scaled(self, centre: Floats, length_mm: float, unit_mm: float) -> Self:
        """Return it as measured about a centre and in a length, for values that are in units of `unit_mm`."""
        path = self.path.scaled(centre, length_mm)
        return replace(self, path=path, start=self.start / length_mm, pace=self.pace * unit_mm / length_mm)

    @cached_property
    def origin(self) -> Floats:
        return self.path.at(self.start).point

    @cached_property
    def _first_frame(self) -> Floats:
        assert self.carriage
        return self._frame(self.carriage, self.start)

    def _frame(self, carriage: Carriage, distance: float) -> Floats:
        """Return the carriage's three axes as rows."""
        index, rest = self.path.arc_at(distance)
        turn = rotations.matrices_of(self.path.arcs.bend[index][None] * rest)[0]
        tangent, side = turn @ self.path.arcs.tangent[index], turn @ carriage.sides[index]
        first, last = carriage.banks[index : index + 2]
        bank = first + (last - first) * rest / self.path.lengths[index]
        side = np.cos(bank) * side + np.sin(bank) * cross(tangent, side)
        return np.array([tangent, side, cross(tangent, side)])
