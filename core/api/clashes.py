"""`clash` returns what `stepmotion clash` prints, as plain JSON values."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base.progress import Progress
from ..checks.clash.frames import CheckedFrames, requested
from ..checks.clash.options import ClashOptions, Parts, parts_in
from ..checks.clash.results import Interference
from ..checks.clash.running import find_interference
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
    only: Parts = (),
    ignore: Parts = (),
    moving_only: bool = False,
    prove: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Say which parts overlap, or come closer than `clearance` mm, in a pose or through a clip on top of it."""
    options = ClashOptions(include_jointed, volumes, clearance, parts_in(only), parts_in(ignore), moving_only, prove)
    with mechanism_codes(), opened(model, progress) as whole:
        document = options.prepared(whole)
        motion = requested(document, kinematics, animation, time, frames)
        found = find_interference(document, motion, options, progress)
        return Checked(found).added_to(bare_report(document, kinematics, motion))


def bare_report(document: Document, kinematics: PoseRequest, motion: CheckedFrames) -> dict[str, Any]:
    warnings = warnings_of(document, document.resolve_pose(kinematics)[1])
    return {"frameCount": len(motion), "interference": None, "swept": None, "warnings": warnings}


@dataclass(frozen=True, slots=True)
class Checked:
    """These results come from the checks that `clash` and `sweep` share."""

    interference: Interference | None = None
    swept: SweptVolume | None = None
    file: str | None = None  # where the swept volume was saved
    report: Path | None = None  # where the evidence was

    @property
    def exit_code(self) -> int:
        """1 is for a fault, and 4 for what could not be decided."""
        found = self.interference
        return 0 if found is None else 1 if found.has_fault else 4 * found.is_open

    def added_to(self, report: dict[str, Any]) -> dict[str, Any]:
        doubts = [issue.to_warning_json() for issue in self.interference.findings.warnings] if self.interference else []
        return report | {
            "interference": self.interference and self.interference.to_json(),
            "swept": self.swept and self.swept.to_json() | {"file": self.file},
            "warnings": report["warnings"] + doubts + (self.swept.warnings() if self.swept else []),
        }
