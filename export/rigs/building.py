"""Each command that hands a rig on has one function, which returns what the command prints with `--json`."""

from collections.abc import Iterable
from typing import Any

from ...base import files
from ...base.json_flags import JsonArgument
from ...base.progress import Progress
from ...core.document import Document
from ...core.motion.drives import DriveRequest
from ...core.opening import Model
from ..meshes.building import build
from ..meshes.request import read_request
from ..meshes.resolving import resolve_request
from .page.writing import page_losses, write_page
from .robot.keyframes import keyframes
from .robot.mjcf import write_mjcf
from .robot.package import Package
from .robot.plan import plan_robot
from .robot.urdf import write_urdf


def build_html(
    model: Model,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    animation: str | None = None,
    drive: DriveRequest | None = None,
    duration: float | None = None,
    kinematics: JsonArgument = None,
    hide: str | Iterable[str] = (),
    show: str | Iterable[str] = (),
    up: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion html build` does. The page has every clip, and opens playing `animation` or `drive`."""
    tolerances = mesh_tolerance, mesh_angular_tolerance
    request = read_request("html", model, out, *tolerances, kinematics, hide, animation, drive, duration, show, up)
    return build(request, model, force, progress or Progress(), write_page)


def build_urdf(
    model: Model,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    rigid: str | Iterable[str] = (),
    free: str | Iterable[str] = (),
    hide: str | Iterable[str] = (),
    show: str | Iterable[str] = (),
    up: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion urdf build` does. `out` is the folder of a ROS 2 package."""
    tolerances = mesh_tolerance, mesh_angular_tolerance
    request = read_request("urdf", model, out, *tolerances, hide=hide, show=show, up=up, rigid=rigid, free=free)
    return build(request, model, force, progress or Progress(), write_urdf)


def build_mjcf(
    model: Model,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    rigid: str | Iterable[str] = (),
    free: str | Iterable[str] = (),
    hide: str | Iterable[str] = (),
    show: str | Iterable[str] = (),
    up: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do what `stepmotion mjcf build` does. The meshes go in a folder beside `out`."""
    tolerances = mesh_tolerance, mesh_angular_tolerance
    request = read_request("mjcf", model, out, *tolerances, hide=hide, show=show, up=up, rigid=rigid, free=free)
    return build(request, model, force, progress or Progress(), write_mjcf)


def check_request(format: str, document: Document, out: files.PathLike | None = None, **options: Any) -> list[str]:
    """Raise the refusal that `build_<format>` would, and return what the format cannot hold. Nothing is written."""
    resolved = resolve_request(document, read_request(format, document, out, **options))
    if format == "html":
        return resolved.warnings + page_losses(resolved)
    plan = plan_robot(resolved)
    resolved.warnings.extend(plan.losses)
    if format == "urdf":
        Package(resolved.request.out)
    else:
        keyframes(plan, resolved.warnings)
    return resolved.warnings
