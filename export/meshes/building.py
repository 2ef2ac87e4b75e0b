"""Each mesh command has one function, which returns what the command prints with `--json`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...base import files
from ...base.json_flags import JsonArgument
from ...base.progress import Progress
from ...core.document import Document
from ...core.motion.drives import DriveRequest
from ...core.opening import DocumentState, Model, opened
from .freshness import Freshness
from .glb.writing import write_glb
from .request import MeshRequest, read_request
from .resolving import ResolvedRequest, resolve_request
from .stl import write_stl
from .threemf import write_3mf

_WRITERS = {"glb": write_glb, "stl": write_stl, "3mf": write_3mf}


class Written(NamedTuple):
    paths: Sequence[Path]
    animation: dict[str, Any] | None = None


def build_glb(
    model: Model,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    animation: JsonArgument = None,
    drive: DriveRequest | None = None,
    duration: float | None = None,
    kinematics: JsonArgument = None,
    hide: str | Iterable[str] = (),
    show: str | Iterable[str] = (),
    up: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion glb build` does. A `Document` keeps its joints and its pose, and is meshed anew."""
    request = read_request(
        "glb",
        model,
        out,
        mesh_tolerance,
        mesh_angular_tolerance,
        kinematics,
        hide,
        animation,
        drive,
        duration,
        show,
        up,
    )
    return build(request, model, force, progress or Progress(), _write_mesh)


def build_stl(
    model: Model,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    kinematics: JsonArgument = None,
    hide: str | Iterable[str] = (),
    show: str | Iterable[str] = (),
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion stl build` does. A `Document` keeps its joints and its pose, and is meshed anew."""
    request = read_request("stl", model, out, mesh_tolerance, mesh_angular_tolerance, kinematics, hide, show=show)
    return build(request, model, force, progress or Progress(), _write_mesh)


def build_3mf(
    model: Model,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    kinematics: JsonArgument = None,
    hide: str | Iterable[str] = (),
    show: str | Iterable[str] = (),
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion 3mf build` does. A `Document` keeps its joints and its pose, and is meshed anew."""
    request = read_request("3mf", model, out, mesh_tolerance, mesh_angular_tolerance, kinematics, hide, show=show)
    return build(request, model, force, progress or Progress(), _write_mesh)


def check_request(
    format: str, document: Document, out: files.PathLike | None = None, *, force: bool = False, **options: Any
) -> list[str]:
    """Refuse and warn as the export would, as far as that needs no meshing and no playing of a clip.

    `format` is "glb", "stl" or "3mf", and the options are those of its `build_` function, less `progress`.
    """
    return resolve_request(document, read_request(format, document, out, **options)).warnings


def build(
    request: MeshRequest,
    model: Model,
    force: bool,
    progress: Progress,
    write: Callable[[ResolvedRequest, Progress], Written],
) -> dict[str, Any]:
    """Open the model and write the output, unless that is current."""
    model = DocumentState.of(model) if isinstance(model, Document) else model  # its meshes are of other tolerances
    state = model if isinstance(model, DocumentState) else None
    laws = state and state.laws  # nothing tells whether a function has changed
    progress.report("Checking the output")
    freshness = Freshness(request, state)
    if not (force or laws) and (warnings := freshness.warnings_if_current()) is not None:
        animation = request.bake.summary() if request.bake and request.format == "glb" else None
        return _result(request, True, animation, warnings)
    with opened(model, progress, request.tolerance) as document:
        resolved = resolve_request(document, request)
        written = write(resolved, progress)
    if not laws:
        freshness.remember(document, written.paths, resolved.warnings)
    return _result(request, False, written.animation, resolved.warnings)


def _write_mesh(resolved: ResolvedRequest, progress: Progress) -> Written:
    request = resolved.request
    with files.replacing(request.out) as partial:
        animation = _WRITERS[request.format](resolved, partial, progress)
        progress.raise_if_cancelled()
    return Written([request.out], animation)


def _result(
    request: MeshRequest, skipped: bool, animation: dict[str, Any] | None, warnings: list[str]
) -> dict[str, Any]:
    file = {
        "path": str(request.out),
        "fmt": request.format,
        "skipped": skipped,
        "mesh_tolerance": request.tolerance.chord,
        "mesh_angular_tolerance": request.tolerance.angle_rad,
        "animation": animation,
    }
    return {"ok": True, "files": [file], "warnings": warnings}
