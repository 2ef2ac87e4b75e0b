"""Results as CSV files, and a sweep's columns."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ...base import files
from ...base.issues import UserError
from ...sidecar.reading import model_files
from ..document import Document
from ..model.geometry import Floats
from ..motion.sweeps import Sweep

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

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


def write_csv(sweep: Sweep, path: files.PathLike) -> Path:
    return write_columns(sweep.document, path, _columns(sweep))


def _cell(value: Cell) -> Cell:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return None if value is None or math.isnan(value) else value


def _columns(sweep: Sweep) -> list[Column]:
    units = {name: dof.unit or "1" for name, dof in sweep.document.dofs.items()}
    columns = [(f"{name} ({units[name]})", values) for name, values in sweep.values.items()]
    vectors = [(name, "mm", positions) for name, positions in sweep.points.items()]
    if rates := sweep.rates:
        columns += [(f"{name} rate ({units[name]}/s)", values) for name, values in rates.velocities.items()]
        columns += [(f"{name} acceleration ({units[name]}/s2)", row) for name, row in rates.accelerations.items()]
        vectors += [(f"{name} velocity", "mm/s", flow.velocity) for name, flow in rates.points.items()]
        vectors += [(f"{name} acceleration", "mm/s2", flow.acceleration) for name, flow in rates.points.items()]
    for title, unit, rows in vectors:
        columns += [(f"{title} {axis} ({unit})", rows[:, index]) for index, axis in enumerate("xyz")]
    columns += [(f"{name} pressure angle (deg)", angles) for name, angles in sweep.pressure_angles.items()]
    return columns + _time_column(sweep)


def _time_column(sweep: Sweep) -> list[Column]:
    """Only a steady rate gives each frame a time."""
    drive, rates = sweep.drives[0], sweep.rates
    if not (rates and len(sweep) and (rate := rates.velocities[drive.name][0])):
        return []
    if not np.isfinite(rate) or np.abs(rates.accelerations[drive.name][0]) > 1e-9 * abs(rate):
        return []
    return [("time (s)", np.abs((sweep.drive_values[:, 0] - drive.start) / rate).round(9))]
