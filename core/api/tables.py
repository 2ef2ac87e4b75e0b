"""A sweep as a CSV file: a row for each frame."""

import csv
from pathlib import Path

import numpy as np

from ...base import files
from ...base.issues import UserError
from ...sidecar.reading import model_files
from ..model.geometry import Floats
from ..motion.sweeps import Sweep

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(sweep: Sweep, path: files.PathLike) -> Path:
    columns, path = _columns(sweep), files.absolute(path)
    if files.real(path) in map(files.real, model_files(sweep.document.path)):
        message = f"{path.name} is one of the model's own files, and the table would replace it."
        raise UserError("bad_argument", message, "Give a name that ends in .csv.")
    # The byte-order mark is what tells a spreadsheet that the text is UTF-8.
    with files.replacing(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["frame", *(f"'{title}" if title.startswith(_FORMULA_STARTS) else title for title, _ in columns)]
        )
        rows = (np.transpose([column for _, column in columns]) + 0.0).tolist()
        writer.writerows([number, *row] for number, row in enumerate(rows))
    return path


def _columns(sweep: Sweep) -> list[tuple[str, Floats]]:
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
    return columns + [(f"{name} pressure angle (deg)", angles) for name, angles in sweep.pressure_angles.items()]
