"""`parts` returns what `stepmotion parts` prints as plain JSON values, which can be written as a table too."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...base import files
from ...base.progress import Progress
from ..document import Document, PoseRequest
from ..mass.listing import PartRow, parts_list
from ..mass.weighing import weigh
from ..opening import Model, opened
from .poses import warnings_of
from .tables import write_table


def parts(
    model: Model,
    *,
    kinematics: PoseRequest = None,
    csv: files.PathLike | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """List a model's distinct parts with their masses, and weigh the whole in a pose."""
    with opened(model, progress) as document:
        document.require_sound_mech()
        pose, clamped = document.resolve_pose(kinematics)
        masses = weigh(document, progress)
        rows = parts_list(masses)
        if csv is not None:
            write_parts(document, rows, csv)
        return {
            "total": masses.of_leaves(frame=document.frame(pose)).to_json(),
            "parts": [_row(row) for row in rows],
            "warnings": warnings_of(document, [*clamped, *masses.doubts()]),
        }


def write_parts(document: Document, rows: Sequence[PartRow], path: files.PathLike) -> Path:
    titles = ["name", "quantity", "material", "volume of one (mm3)", "mass of one (kg)", "mass of all (kg)", "source"]
    cells = (
        [row.name, len(row.parts), row.material, row.volume_mm3, row.kg, row.total_kg, row.mass_source] for row in rows
    )
    return write_table(document, path, [titles, *cells])


def _row(row: PartRow) -> dict[str, Any]:
    densities = {source.density for source in row.sources}
    return {
        "name": row.name,
        "quantity": len(row.parts),
        "ids": [part.id for part in row.parts],
        "material": row.material or None,
        "density": densities.pop() if len(densities) == 1 else None,
        "volume": row.volume_mm3,
        "kg": row.kg,
        "massSource": row.mass_source,
        "exact": row.volume_mm3 is not None and not row.is_from_mesh,
    }
