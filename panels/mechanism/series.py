"""What there is to plot of a sweep: for a joint or a named point, how it moves, and each cam's pressure angle."""

from typing import Literal, NamedTuple

import numpy as np

from ...core.kinematics.dofs import UNIT_SUFFIXES
from ...core.model.geometry import Floats
from ...core.motion.sweeps import Sweep

MOST_SERIES = 4


class Subject(NamedTuple):
    kind: Literal["joint", "point"]
    name: str

    @property
    def title(self) -> str:
        return f"{self.name} (point)" if self.kind == "point" else self.name


class Series(NamedTuple):
    title: str
    suffix: str  # the unit, as it follows a number
    curves: list[Floats]


def subjects_of(sweep: Sweep) -> list[Subject]:
    """The likeliest to be wanted comes first: a cam's follower, or else a point. The driver is last."""
    moving = [name for name, values in sweep.values.items() if np.ptp(values) > 1e-9]
    joints = [Subject("joint", name) for name in sorted(moving, key=lambda name: name == sweep.drives[0].name)]
    points = [Subject("point", name) for name in sweep.points]
    return joints + points if sweep.pressure_angles else points + joints


def series_of(sweep: Sweep, subject: Subject) -> list[Series]:
    """A pressure angle is a cam's verdict, so it stands second, where a short panel still shows it."""
    series = (_of_point if subject.kind == "point" else _of_joint)(sweep, subject.name)
    if angles := sweep.pressure_angles:
        series.insert(1, Series(f"Pressure angle of {', '.join(angles)}", UNIT_SUFFIXES["deg"], [*angles.values()]))
    return series


def suffix_of(sweep: Sweep, dof: str) -> str:
    return UNIT_SUFFIXES[sweep.document.dofs[dof].unit]


def _of_joint(sweep: Sweep, name: str) -> list[Series]:
    suffix, rates = suffix_of(sweep, name), sweep.rates
    position = Series("Position", suffix, [sweep.values[name]])
    if not rates:
        return [position]
    return [position, *_of_rates("Velocity", suffix, rates.velocities[name], rates.accelerations[name])]


def _of_point(sweep: Sweep, name: str) -> list[Series]:
    suffix, path = UNIT_SUFFIXES["mm"], sweep.points[name]
    travel = Series("Travel: x blue, y orange, z green", suffix, list((path - path[0]).T))
    if not sweep.rates:
        return [travel]
    flow = sweep.rates.points[name]
    speed, acceleration = (np.linalg.norm(vectors, axis=1) for vectors in (flow.velocity, flow.acceleration))
    return [travel, *_of_rates("Speed", suffix, speed, acceleration)]


def _of_rates(title: str, suffix: str, velocity: Floats, acceleration: Floats) -> list[Series]:
    return [Series(title, f"{suffix}/s", [velocity]), Series("Acceleration", f"{suffix}/s²", [acceleration])]
