"""What `stepmotion clash` prints, as plain JSON values."""

from typing import Any

from ....base.progress import Progress
from ...document import Document, PoseRequest
from ...opening import Model, opened
from ...reports import mechanism_codes, warnings_of
from .motion import Motion, requested
from .results import Interference
from .running import Options, find_interference
from .swept import SweptVolume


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
