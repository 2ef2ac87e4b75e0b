"""`sweep` and `mobility` return what `stepmotion sweep` and `stepmotion mobility` print, as plain JSON values."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ...base import files
from ...base.progress import Progress
from ..checks.clash.frames import CheckedFrames, through_sweep
from ..checks.clash.options import ClashOptions, Parts, parts_in
from ..checks.clash.running import find_interference
from ..codes import mechanism_codes
from ..document import Document, PoseRequest
from ..motion.drives import DriveRequest, read_drives
from ..motion.readings import PointRates
from ..motion.sweeps import DEFAULT_FRAMES, Sweep, run_sweep
from ..opening import Model, opened
from ..solver.counting import count_mobility
from .clashes import Checked
from .poses import undriven_keys, warnings_of
from .tables import write_csv


def sweep(
    model: Model,
    *,
    drive: DriveRequest,
    frames: int = DEFAULT_FRAMES,
    rate: float | None = None,
    accel: float | None = None,
    kinematics: PoseRequest = None,
    csv: files.PathLike | None = None,
    interference: bool = False,
    include_jointed: bool = False,
    volumes: bool = False,
    clearance: float | None = None,
    only: Parts = (),
    ignore: Parts = (),
    moving_only: bool = False,
    prove: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Drive a mechanism through its ranges, given as "crank=0:360" or {"crank": (0, 360)}, from a pose."""
    asked = ClashOptions(include_jointed, volumes, clearance, parts_in(only), parts_in(ignore), moving_only, prove)
    drives, options = read_drives(drive), asked.if_wanted(interference)
    with mechanism_codes(), opened(model, progress) as whole:
        document = asked.prepared(whole)

        def check(recorded: CheckedFrames, progress: Progress) -> Checked:
            return Checked(options and find_interference(document, recorded, options, progress))

        return swept_through(document, drives, frames, rate, accel, kinematics, csv, progress, check)[0]


def swept_through(
    document: Document,
    drive: DriveRequest,
    frames: int,
    rate: float | None,
    accel: float | None,
    kinematics: PoseRequest,
    csv: files.PathLike | None,
    progress: Progress | None,
    check: Callable[[CheckedFrames, Progress], Checked] | None = None,
) -> tuple[dict[str, Any], Sweep, Checked]:
    """Return the report of `sweep` with the sweep itself, and what `check` found in its frames."""
    start, clamped = document.resolve_pose(kinematics)
    result = run_sweep(document, drive, frames=frames, rate=rate, accel=accel, start=start, progress=progress)
    if csv is not None:
        write_csv(result, csv)
    checked = check(through_sweep(result), progress or Progress()) if check and len(result) else Checked()
    return checked.added_to(_sweep_report(result) | {"warnings": warnings_of(document, clamped)}), result, checked


def mobility(model: Model, *, progress: Progress | None = None) -> dict[str, Any]:
    """Count a mechanism's freedoms, by Grübler's formula and by the rank of its equations."""
    with mechanism_codes(), opened(model, progress) as document:
        return mobility_report(document)


def mobility_report(document: Document) -> dict[str, Any]:
    document.require_sound_mech()
    counts = asdict(count_mobility(document.linkage, document.start))
    report = {_camel(key): list(value) if isinstance(value, tuple) else value for key, value in counts.items()}
    return report | {"warnings": warnings_of(document)}


def _sweep_report(result: Sweep) -> dict[str, Any]:
    return {
        "status": result.status,
        "completed": result.stop is None,
        "drivers": [drive.name for drive in result.drives],
        **undriven_keys(result.undriven),
        "stop": result.stop and result.stop.to_json(),
        "notes": result.document.linkage.notes,
        "frameCount": len(result),
        "frames": [_frame(result, number) for number in range(len(result))],
        "interference": None,
        "swept": None,
    }


def _frame(result: Sweep, number: int) -> dict[str, Any]:
    def row(columns: dict[str, Any]) -> dict[str, Any]:
        return {name: column[number].tolist() for name, column in columns.items()}

    def flow(one: PointRates, *keys: str) -> dict[str, Any]:
        return row({_camel(key): getattr(one, key) for key in keys})

    frame = {
        "drive": result.drive_values[number].tolist(),
        "values": row(result.values),
        "points": {name: {"position": position} for name, position in row(result.points).items()},
        "pressureAngles": row(result.pressure_angles),
        "transforms": {body: matrices[number].ravel().tolist() for body, matrices in result.transforms.items()},
    }
    if rates := result.rates:
        for name, one in rates.points.items():
            frame["points"][name] |= flow(one, "velocity", "acceleration")
        frame |= {"rates": row(rates.velocities), "accelerations": row(rates.accelerations)}
        frame["bodies"] = {body: flow(one, *PointRates._fields) for body, one in rates.bodies.items()}
    return frame


def _camel(key: str) -> str:
    first, *others = key.split("_")
    return first + "".join(map(str.capitalize, others))
