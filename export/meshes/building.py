"""One function for each mesh command. Each returns what the command prints with `--json`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...base import files
from ...base.progress import Progress
from ...core.document import Document
from ...core.opening import Model, model_path, open_document
from ..common import JsonArgument
from .freshness import Freshness
from .glb.writing import write_glb
from .request import Bake, Request, read_request
from .stl import write_stl
from .subject import Subject, choose_subject
from .threemf import write_3mf

_WRITERS = {"glb": write_glb, "stl": write_stl, "3mf": write_3mf}


def build_glb(
    model: Model,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    animation: JsonArgument = None,
    kinematics: JsonArgument = None,
    hide: str | Iterable[str] | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion glb build` does. A `Document` stands for its file, which is meshed at these tolerances."""
    request = read_request(
        "glb",
        _path_of(model),
        out,
        mesh_tolerance=mesh_tolerance,
        mesh_angular_tolerance=mesh_angular_tolerance,
        animation=animation,
        kinematics=kinematics,
        hide=hide,
    )
    return _build(request, force, progress or Progress())


def build_stl(
    model: Model,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    kinematics: JsonArgument = None,
    hide: str | Iterable[str] | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion stl build` does. A `Document` stands for its file, which is meshed at these tolerances."""
    request = read_request(
        "stl",
        _path_of(model),
        out,
        mesh_tolerance=mesh_tolerance,
        mesh_angular_tolerance=mesh_angular_tolerance,
        kinematics=kinematics,
        hide=hide,
    )
    return _build(request, force, progress or Progress())


def build_3mf(
    model: Model,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    kinematics: JsonArgument = None,
    hide: str | Iterable[str] | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion 3mf build` does. A `Document` stands for its file, which is meshed at these tolerances."""
    request = read_request(
        "3mf",
        _path_of(model),
        out,
        mesh_tolerance=mesh_tolerance,
        mesh_angular_tolerance=mesh_angular_tolerance,
        kinematics=kinematics,
        hide=hide,
    )
    return _build(request, force, progress or Progress())


def check_request(
    format: str, document: Document, out: files.PathLike | None = None, *, force: bool = False, **keywords: Any
) -> None:
    """Raise the `UserError` that the export would, for all that can be refused without meshing or sampling.

    `format` is "glb", "stl" or "3mf", and the keywords are those of its `build_` function, less `progress`.
    """
    choose_subject(document, read_request(format, document.path, out, **keywords))


def write(subject: Subject, progress: Progress) -> dict[str, Any] | None:
    """Write the subject as it is meshed. Return the summary of its animation, if it has one."""
    with files.replacing(subject.request.out) as partial:
        animation = _WRITERS[subject.request.format](subject, partial, progress)
        progress.raise_if_cancelled()
    return animation


def _path_of(model: Model) -> Path:
    return model.path if isinstance(model, Document) else model_path(model)


def _build(request: Request, force: bool, progress: Progress) -> dict[str, Any]:
    progress.report("Checking the output")
    freshness = Freshness(request)
    if not force and (warnings := freshness.warnings_if_current()) is not None:
        return _result(request, True, _as_requested(request.bake) if request.bake else None, warnings)
    with open_document(request.model, tolerance=request.tolerance, progress=progress) as document:
        subject = choose_subject(document, request)
        animation = write(subject, progress)
    freshness.remember(document, subject.warnings)
    return _result(request, False, animation, subject.warnings)


def _as_requested(bake: Bake) -> dict[str, Any]:
    """The summary of an animation that was not sampled."""
    return {
        "clip": bake.clip,
        "fps": bake.fps,
        "samples": None,
        "seconds": bake.seconds,
        "start": bake.start,
        "channels": None,
    }


def _result(request: Request, skipped: bool, animation: dict[str, Any] | None, warnings: list[str]) -> dict[str, Any]:
    file = {
        "path": str(request.out),
        "fmt": request.format,
        "skipped": skipped,
        "mesh_tolerance": request.tolerance.chord,
        "mesh_angular_tolerance": request.tolerance.angle_rad,
        "animation": animation,
    }
    return {"ok": True, "files": [file], "warnings": warnings}
