"""`range` returns what `stepmotion range` prints, as plain JSON values."""

from collections.abc import Iterable
from typing import Any

from ...base.progress import Progress
from ..attaching import save_mech, with_mech
from ..checks.clash.travel import Travels, find_travels
from ..codes import mechanism_codes
from ..document import Document, PoseRequest
from ..opening import Model, opened
from .poses import warnings_of


def range(
    model: Model,
    *,
    dof: str | Iterable[str] = (),
    kinematics: PoseRequest = None,
    clearance: float | None = None,
    save: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Move each slider alone, both ways from a pose, until something stops it. `save` stores the ranges as limits."""
    with mechanism_codes(), opened(model, progress) as document:
        return ranged(document, [dof] if isinstance(dof, str) else dof, kinematics, clearance, save, progress)[0]


def ranged(
    document: Document,
    dofs: Iterable[str],
    kinematics: PoseRequest,
    clearance_mm: float | None,
    save: bool,
    progress: Progress | None,
) -> tuple[dict[str, Any], Travels]:
    pose, clamped = document.resolve_pose(kinematics)
    found = find_travels(document, pose, dofs, clearance_mm, progress=progress)
    issues = [*clamped, *found.issues, *filter(None, [found.cut_off(), *found.not_stored()] * save)]
    path = save_mech(with_mech(document, found.as_limits(), is_edit=True)) if save else None
    report = {"ranges": found.to_json(), "evidence": found.evidence, "saved": path and str(path)}
    return report | {"warnings": warnings_of(document, issues)}, found
