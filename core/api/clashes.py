"""What `stepmotion clash` prints, as plain JSON values."""

from typing import Any

from ...base.progress import Progress
from ..checks.clash.motion import Motion, requested
from ..checks.clash.results import Interference
from ..checks.clash.running import Options, find_interference
from ..checks.clash.swept import SweptVolume
from ..codes import mechanism_codes
from ..document import Document, PoseRequest
from ..opening import Model, opened
from .poses import warnings_of


def clash(
    model: Model,
    *,
    kinematics: PoseRequest = None,
    animation: str | None = None,
    time: float | None = None,
    frames: int | None = None,
    include_jointed: bool = False,
    volumes: bool = False,
    clearance: float | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Say which parts overlap, or come closer than `clearance` mm, in a pose or through a clip on top of it."""
    options = Options(include_jointed, volumes, clearance)
    with mechanism_codes(), opened(model, progress) as document:
        motion = requested(document, kinematics, animation, time, frames)
        found = find_interference(document, motion, options, progress)
        return with_checks(bare_report(document, kinematics, motion), found)


def bare_report(document: Document, kinematics: PoseRequest, motion: Motion) -> dict[str, Any]:
    warnings = warnings_of(document, document.resolve_pose(kinematics)[1])
    return {"frameCount": len(motion), "interference": None, "swept": None, "warnings": warnings}


def with_checks(
    report: dict[str, Any], found: Interference | None, swept: SweptVolume | None = None, file: str | None = None
) -> dict[str, Any]:
    """Fill in what `clash` and `sweep` both print."""
    return report | {
        "interference": found and found.to_json(),
        "swept": swept and swept.to_json() | {"file": file},
        "warnings": report["warnings"] + (swept.warnings() if swept else []),
    }
