"""These tests say when two axes are taken for one. Real files are drawn far more loosely than a solver needs."""

import math
from typing import NamedTuple

import numpy as np

from ..kinematics.joints import JointAxis, axes_across
from ..model.geometry import Bools, Floats, Ints, apply, unit

LOOSE_MM = 0.35
PARALLEL = math.cos(math.radians(1.5))
_DRIFT = 0.004  # mm further off a line, for each mm along it


class AxialExtent(NamedTuple):
    low: float
    high: float

    @property
    def length(self) -> float:
        return self.high - self.low


def are_parallel(one: Floats, others: Floats) -> Bools:
    return np.abs((one * others).sum(axis=-1)) > PARALLEL


def off_line(line: JointAxis, points: Floats) -> Floats:
    offsets = points - line.origin
    along = (offsets * line.direction).sum(axis=-1, keepdims=True)
    return np.linalg.norm(offsets - along * line.direction, axis=-1)


def are_on_line(line: JointAxis, points: Floats, slack_mm: float = LOOSE_MM) -> Bools:
    return off_line(line, points) <= slack_mm + _DRIFT * np.linalg.norm(points - line.origin, axis=-1)


def are_in_line(one: JointAxis, others: JointAxis) -> Bools:
    return are_parallel(one.direction, others.direction) & are_on_line(one, others.origin)


def number_lines(lines: JointAxis, slack_mm: float) -> Ints:
    """Give each of many lines the index of the first that it lies on."""
    firsts, waiting = np.arange(len(lines.origin)), np.arange(len(lines.origin))
    while len(waiting):
        first = JointAxis(lines.origin[waiting[0]], lines.direction[waiting[0]])
        alike = np.abs(lines.direction[waiting] @ first.direction) > PARALLEL
        alike[alike] = off_line(first, lines.origin[waiting[alike]]) <= slack_mm
        alike[0] = True
        firsts[waiting[alike]], waiting = waiting[0], waiting[~alike]
    return firsts


def placed(line: JointAxis, placement: Floats) -> JointAxis:
    return JointAxis(apply(placement, line.origin), unit(line.direction @ placement[:3, :3].T))


def about(line: JointAxis, points: Floats) -> tuple[np.ndarray, Floats]:
    """Return points as complex numbers across a line, and their heights along it."""
    x, y = axes_across(line.direction)
    offsets = points - line.origin
    return offsets @ x + 1j * (offsets @ y), offsets @ line.direction


def mean_direction(directions: Floats) -> Floats:
    """The directions are near to parallel, and may point either way."""
    return unit((directions * np.sign(directions @ directions[0])[:, None]).sum(axis=0))


def commonest_direction(directions: Floats) -> Floats:
    """Return the one that is nearest to all the others. A mean would let one skew pin tilt every true one."""
    sines = np.linalg.norm(np.cross(directions[:, None], directions), axis=2)
    return directions[sines.sum(axis=1).argmin()]
