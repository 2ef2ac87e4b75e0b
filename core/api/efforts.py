"""`loads` returns what `stepmotion loads` prints as plain JSON values, which can be written as a table too."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from ...base import files
from ...base.issues import Issue, Place, UserError
from ...base.json_flags import JsonArgument, read_flag
from ...base.progress import Progress
from ...base.quantities import is_number
from ...base.wording import quote
from ..document import Document, PoseRequest
from ..dynamics.study import PARTS_OF_A_REACTION, Motor, Reaction, Study, study_loads
from ..mass.weighing import gravity_of, weigh
from ..model.upright import read_up
from ..motion.drives import DriveRequest
from ..motion.movements import SMOOTH_FRAMES, Movement, movement_at, movement_of_sweep, movement_over, stopped_before
from ..motion.playing import DEFAULT_DURATION_S, SweepClip, check_drive_flags
from ..motion.sweeps import run_sweep
from ..opening import Model, opened
from .poses import warnings_of
from .tables import Column, dof_column, point_columns, pressure_columns, write_columns

_FASTEST = 1e12  # a rate or an acceleration
_COMPONENTS = np.array([["Mx", "My", "Mz"], ["Fx", "Fy", "Fz"]])


def loads(
    model: Model,
    *,
    kinematics: PoseRequest = None,
    rates: JsonArgument = None,
    accels: JsonArgument = None,
    animation: str | None = None,
    drive: DriveRequest | None = None,
    duration: float | None = None,
    frames: int | None = None,
    up: str | None = None,
    csv: files.PathLike | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Find each motor's effort and each joint's force: at one instant, or over a timeline or a sweep."""
    check_drive_flags(drive, duration, animation is not None)
    is_instant, progress = animation is None and not drive, progress or Progress()
    if not is_instant and (rates is not None or accels is not None):
        message = "--rates and --accels are for one instant, and a timeline or a sweep has its own."
        raise UserError("bad_argument", message, "Remove them.")
    if is_instant and frames is not None:
        raise UserError("bad_argument", "--frames needs a motion.", "Add --animation or --drive.")
    with opened(model, progress) as document:
        document = document if up is None else replace(document, up_override=read_up(up))
        _require_joints(document)
        targets, clamped = document.targets_of(kinematics)
        move = document.linkage.move(document.origin_of(kinematics), targets, progress=progress)
        if move.stop:
            movement = stopped_before(document, move.stop)
        elif drive:
            count = SMOOTH_FRAMES if frames is None else frames
            sweep = run_sweep(document, drive, frames=count, start=move.pose, progress=progress)
            clip = SweepClip(sweep, duration=DEFAULT_DURATION_S if duration is None else duration)
            movement = movement_of_sweep(sweep, clip.duration, progress)
        elif animation is not None:
            movement = movement_over(document, move.pose, document.clip(animation), frames, progress)
        else:
            given = _by_dof(document, rates, "--rates"), _by_dof(document, accels, "--accels")
            movement = movement_at(document, move.pose, list(targets), *given)
        study = study_loads(weigh(document, progress), movement, progress)
        if csv is not None:
            write_loads(study, csv)
        return _report(study, clamped)


def write_loads(study: Study, path: files.PathLike) -> Path:
    """What is undetermined is left empty, and a column that lacks a contact force says so in its title."""
    movement, columns = study.movement, movement_columns(study.movement)
    for name, motor in study.motors.items():
        columns += [(f"{name} effort ({_unit(motor.is_rotary)})", motor.effort), (f"{name} power (W)", motor.power_w)]
    columns += [
        (f"{name} coupling effort ({_unit(one.is_rotary)})", one.effort) for name, one in study.couplings.items()
    ]
    for name, reaction in study.reactions.items():
        for noun, unit, rows in (("force", "N", reaction.known_force), ("moment", "N m", reaction.known_moment)):
            for axis, column in zip("xyz", rows.T, strict=True):
                marks = ", undetermined" * bool(np.isnan(column).any()) + ", incomplete" * bool(reaction.lacks)
                columns.append((f"{name} {noun} {axis} ({unit}){marks}", column))
    return write_columns(movement.document, path, columns)


def movement_columns(movement: Movement) -> list[Column]:
    columns: list[Column] = [("time (s)", movement.times_s)]
    for order in range(3):
        columns += [dof_column(dof, order, movement.of_dof(dof.name)[order]) for dof in movement.document.dofs.values()]
    for name, rates in movement.points.items():
        columns += [column for order, rows in enumerate(rates) for column in point_columns(name, order, rows)]
    return columns + pressure_columns(movement.pressure_angles)


def _unit(is_rotary: bool) -> str:
    return "N m" if is_rotary else "N"


def _require_joints(document: Document) -> None:
    document.require_sound_mech()
    if fault := document.linkage.fault:
        raise UserError.of(fault)
    if not (document.graph.joints or document.graph.constraints or document.clips):
        remedy = "Add joints first. `stepmotion parts` gives its mass."
        raise UserError("loads.no_joints", "The model has no joints, so nothing carries a load.", remedy)


def _by_dof(document: Document, argument: JsonArgument, flag: str) -> dict[str, float]:
    given = {} if argument is None else read_flag(argument, flag, nested=False)
    if not isinstance(given, Mapping):
        raise UserError("bad_argument", f"{quote(given)} names no joint.", "Write it like crank=90.", Place(flag))
    for name, value in given.items():
        document.require_dof(str(name), as_mechanism=False)
        if not is_number(value, _FASTEST):
            message = f"The value of {quote(name)} is {quote(value)}."
            raise UserError("bad_argument", message, "Give a finite number of sensible size.", Place(flag))
    return {name: float(value) for name, value in given.items()}


def _report(study: Study, clamped: list[Issue]) -> dict[str, Any]:
    movement, document = study.movement, study.movement.document
    return {
        "status": movement.stop.status if movement.stop else "ok",
        "stop": movement.stop and movement.stop.to_json(),
        "gravity": gravity_of(document).tolist(),
        "massSources": list(study.mass_sources),
        "frames": [_frame(study, number) for number in range(len(movement))],
        "motors": {name: _motor(motor) for name, motor in study.motors.items()},
        "joints": {name: _joint(reaction) for name, reaction in study.reactions.items()},
        "couplings": {
            name: {"unit": _unit(one.is_rotary), "peak": _known(np.abs(one.effort).max())}
            for name, one in study.couplings.items()
        },
        "warnings": warnings_of(
            document, [*clamped, *(issue for issue in study.issues if issue not in document.issues)]
        ),
    }


def _frame(study: Study, number: int) -> dict[str, Any]:
    named, rates = study.movement.document.kinematics.named, study.movement.at(number)
    return {
        "time": float(study.movement.times_s[number]),
        "values": named(rates.values),
        "rates": named(rates.velocities),
        "accelerations": named(rates.accelerations),
        "effort": {name: _known(motor.effort[number]) for name, motor in study.motors.items()},
        "reactions": {name: _reaction(reaction, number) for name, reaction in study.reactions.items()},
        "couplingEffort": {name: _known(one.effort[number]) for name, one in study.couplings.items()},
    }


def _reaction(reaction: Reaction, number: int) -> dict[str, Any]:
    return {
        "force": reaction.force[number].tolist(),
        "moment": reaction.moment[number].tolist(),
        "origin": reaction.origin_mm[number].tolist(),
        "undetermined": list(compress(PARTS_OF_A_REACTION, reaction.open_parts[number])),
        "undeterminedComponents": _COMPONENTS[reaction.open_axes[number]].tolist(),
        "incomplete": bool(reaction.lacks),
    }


def _motor(motor: Motor) -> dict[str, Any]:
    return {
        "unit": _unit(motor.is_rotary),
        "peak": _known(motor.peak),
        "peakTime": motor.peak_time_s,
        "rms": _known(motor.rms),
        "peakRate": motor.peak_rate,
        "peakPower": _known(motor.peak_power_w),
    }


def _joint(reaction: Reaction) -> dict[str, Any]:
    return {
        "peakForce": float(reaction.least_force.max()),
        "undetermined": list(compress(PARTS_OF_A_REACTION, reaction.open_parts.max(axis=0))),
        "incomplete": bool(reaction.lacks),
    }


def _known(number: float) -> float | None:
    return None if math.isnan(number) else float(number)
