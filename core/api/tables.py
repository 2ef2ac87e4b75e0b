"""These functions write results as CSV files, and make a sweep's columns."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...base import files
from ...base.issues import UserError
from ...sidecar.reading import model_files
from ..document import Document
from ..kinematics.dofs import Dof
from ..model.geometry import Floats
from ..motion.sweeps import Sweep

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_PER = ("", "/s", "/s2")

Column = tuple[str, Floats]  # a title, and a number for each frame
Cell = str | float | None


def write_table(document: Document, path: files.PathLike, rows: Iterable[Sequence[Cell]]) -> Path:
    """Text stays text in a spreadsheet, and a number that is not known leaves its cell empty."""
    path = files.absolute(path)
    if files.real(path) in map(files.real, model_files(document.path)):
        message = f"{path.name} is one of the model's own files, and the table would replace it."
        raise UserError("bad_argument", message, "Give a name that ends in .csv.")
    # The byte-order mark is what tells a spreadsheet that the text is UTF-8.
    with files.replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_cell, row) for row in rows)
    return path


def write_columns(document: Document, path: files.PathLike, columns: Sequence[Column]) -> Path:
    """Write a row for each frame."""
    rows = (np.transpose([column for _, column in columns]) + 0.0).tolist()
    titles = ["frame", *(title for title, _ in columns)]
    return write_table(document, path, [titles, *([number, *row] for number, row in enumerate(rows))])


def dof_column(dof: Dof, order: int, values: Floats) -> Column:
    """`order` is 0 for a value, 1 for a rate and 2 for an acceleration."""
    return f"{dof.name}{('', ' rate', ' acceleration')[order]} ({dof.unit or '1'}{_PER[order]})", values


def point_columns(name: str, order: int, rows: Floats) -> list[Column]:
    title = f"{name}{('', ' velocity', ' acceleration')[order]}"
    return [(f"{title} {axis} (mm{_PER[order]})", column) for axis, column in zip("xyz", rows.T, strict=True)]


def pressure_columns(angles: Mapping[str, Floats]) -> list[Column]:
    return [(f"{name} pressure angle (deg)", column) for name, column in angles.items()]


def write_csv(sweep: Sweep, path: files.PathLike) -> Path:
    return write_columns(sweep.document, path, _columns(sweep))


def _cell(value: Cell) -> Cell:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return None if value is None or math.isnan(value) else value


def _columns(sweep: Sweep) -> list[Column]:
    of_dofs, of_points = [sweep.values], [sweep.points]
    if rates := sweep.rates:
        of_dofs += [rates.velocities, rates.accelerations]
        of_points.append({name: flow.velocity for name, flow in rates.points.items()})
        of_points.append({name: flow.acceleration for name, flow in rates.points.items()})
    columns, dofs = [], sweep.document.dofs
    for order, by_name in enumerate(of_dofs):
        columns += [dof_column(dofs[name], order, values) for name, values in by_name.items()]
    for order, by_name in enumerate(of_points):
        columns += [column for name, rows in by_name.items() for column in point_columns(name, order, rows)]
    return columns + pressure_columns(sweep.pressure_angles) + _time_column(sweep)


def _time_column(sweep: Sweep) -> list[Column]:
    """Only a steady rate gives each frame a time."""
    drive, rates = sweep.drives[0], sweep.rates
    if not (rates and len(sweep) and (rate := rates.velocities[drive.name][0])):
        return []
    if not np.isfinite(rate) or np.abs(rates.accelerations[drive.name][0]) > 1e-9 * abs(rate):
        return []
    return [("time (s)", np.abs((sweep.drive_values[:, 0] - drive.start) / rate).round(9))]
