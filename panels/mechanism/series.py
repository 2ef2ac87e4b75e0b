"""A clip's plots can show how a joint or a point moves, what a motor gives, and what a joint carries."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...core.dynamics.study import Motor, Reaction
from ...core.dynamics.units import SheetUnits, Unit
from ...core.model.geometry import Floats
from ...core.motion.movements import Movement
from ...core.session.weighing.study_state import Studied
from ...viewer.ground import AXIS_COLORS
from ..widgets.legend import CURVE_COLORS, LegendEntry
from .topics import Topic

MOST_SERIES = 4

_AXES = [LegendEntry(*pair) for pair in zip("XYZ", AXIS_COLORS, strict=True)]


class PlotSubject(NamedTuple):
    kind: Literal["joint", "point", "motor", "mate", "coupling"]
    name: str

    @property
    def title(self) -> str:
        return f"{self.name} ({self.kind})" if self.kind in ("point", "coupling") else self.name


class Series(NamedTuple):
    name: str
    unit: Unit
    curves: Sequence[Floats]  # in the units of the results, which `unit` converts
    keys: Sequence[LegendEntry] = ()

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit.symbol})" if self.unit.symbol else self.name


def subjects_of(found: Studied, topic: Topic) -> list[PlotSubject]:
    """The likeliest to be wanted comes first."""
    movement, study = found.movement, found.study
    if topic == "Motion":
        return _moving(movement)
    if study is None:
        return []
    if topic == "Motors":
        return [PlotSubject("motor", name) for name in study.motors]
    moving = {joint.name for joint in movement.document.graph.joints if joint.dofs}
    mates = sorted(study.reactions, key=lambda name: name not in moving)
    return [
        *(PlotSubject("mate", name) for name in mates),
        *(PlotSubject("coupling", name) for name in study.couplings),
    ]


def series_of(found: Studied, subject: PlotSubject, units: SheetUnits) -> list[Series]:
    movement, study = found.movement, found.study
    if study and subject.kind == "motor":
        return _of_motor(study.motors[subject.name], units)
    if study and subject.kind == "mate":
        return _of_reaction(study.reactions[subject.name], units)
    if study and subject.kind == "coupling":
        is_rotary, effort = study.couplings[subject.name]
        return [Series("Effort on what it drives", units.of_effort(is_rotary), [effort])]
    series = (_of_point if subject.kind == "point" else _of_joint)(movement, subject.name, units)
    if angles := movement.pressure_angles:  # a cam's verdict stands second, where a short panel still shows it
        keys = _keys(angles) if len(angles) > 1 else ()
        name = "Pressure angles" if keys else f"Pressure angle of {next(iter(angles))}"
        series.insert(1, Series(name, Unit("°"), [*angles.values()], keys))
    return series


def unit_of(movement: Movement, name: str, units: SheetUnits) -> Unit:
    dof = movement.document.dofs[name]
    return Unit(dof.suffix_in(units.lengths).strip(), 1 / dof.size_in(units.lengths))


def _moving(movement: Movement) -> list[PlotSubject]:
    """A cam's follower leads, or else a point. What has a motor is last."""
    moving = [name for name in movement.document.dofs if np.ptp(movement.of_dof(name).values) > 1e-9]
    joints = [PlotSubject("joint", name) for name in sorted(moving, key=lambda name: name in movement.motors)]
    points = [PlotSubject("point", name) for name in movement.points]
    return joints + points if movement.pressure_angles else points + joints


def _of_joint(movement: Movement, name: str, units: SheetUnits) -> list[Series]:
    (symbol, factor), (values, velocities, accelerations) = unit_of(movement, name, units), movement.of_dof(name)
    speed = units.of_rate(is_rotary=True) if symbol == "°" else Unit(f"{symbol or 1}/s", factor)
    return [
        Series("Position", Unit(symbol, factor), [values]),
        Series("Velocity", speed, [velocities]),
        Series("Acceleration", Unit(f"{symbol or 1}/s²", factor), [accelerations]),
    ]


def _of_point(movement: Movement, name: str, units: SheetUnits) -> list[Series]:
    path, *rates = movement.points[name]
    speed, acceleration = (np.linalg.norm(vectors, axis=1) for vectors in rates)
    return [
        Series("Travel", units.of_length(), list((path - path[0]).T), _AXES),
        Series("Speed", units.of_length("/s"), [speed]),
        Series("Acceleration", units.of_length("/s²"), [acceleration]),
    ]


def _of_motor(motor: Motor, units: SheetUnits) -> list[Series]:
    return [
        Series("Torque" if motor.is_rotary else "Force", units.of_effort(motor.is_rotary), [motor.effort]),
        Series("Speed", units.of_rate(motor.is_rotary), [motor.rate]),
        Series("Power", Unit("W"), [motor.power_w]),
    ]


def _of_reaction(reaction: Reaction, units: SheetUnits) -> list[Series]:
    """A component that is undetermined has no curve."""
    incomplete = ", incomplete" * bool(reaction.lacks)
    size = "Least size of the force" if reaction.is_force_open else "Size of the force"
    return [
        Series(f"Force{incomplete}", Unit("N"), list(reaction.known_force.T), _AXES),
        Series(f"{size}{incomplete}", Unit("N"), [reaction.least_force]),
        Series(f"Moment{incomplete}", units.of_effort(is_rotary=True), list(reaction.known_moment.T), _AXES),
    ]


def _keys(names: Iterable[str]) -> list[LegendEntry]:
    return [LegendEntry(name, CURVE_COLORS[index % len(CURVE_COLORS)]) for index, name in enumerate(names)]
