"""The arguments of a mesh export, checked as far as they can be without the model."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ...base import files, typed_json
from ...base.issues import Place, UserError
from ...base.typed_json import NonNegative, Positive
from ...base.wording import quote, suggest
from ...core.document import PoseRequest
from ...core.mesh import Tolerance
from ...core.opening import STEP_SUFFIXES
from ..common import JsonArgument, json_argument
from ..span import DEFAULT_FPS, Fps

FORMATS = ("glb", "stl", "3mf")
EXPORT_TOLERANCE = Tolerance(chord=0.0015, angle_rad=0.35)
DEFAULT_DEFORM_TOLERANCE_MM = 1.0
INVALID = "mesh.invalid"

_Chord = Annotated[float, Meta(gt=0, le=0.05)]


class Bake(Struct, frozen=True, rename="camel"):
    """The value of `--animation`."""

    clip: str
    fps: Fps = DEFAULT_FPS
    start: NonNegative = 0.0
    seconds: Positive | None = None
    drop: tuple[Literal["opacity", "visible"], ...] = ()
    deform: Literal["refuse", "morph", "rest"] = "refuse"
    deform_tolerance: Annotated[float, Meta(ge=0.01, le=10)] | None = None  # mm


@dataclass(frozen=True, slots=True)
class Request:
    format: str
    model: Path
    out: Path
    tolerance: Tolerance
    bake: Bake | None
    kinematics: PoseRequest
    hide: tuple[str, ...]


def read_request(
    format: str,
    model: Path,
    out: files.PathLike | None = None,
    *,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    animation: JsonArgument = None,
    kinematics: JsonArgument = None,
    hide: str | Iterable[str] | None = None,
) -> Request:
    _check_format(format)
    if model.suffix.lower() not in STEP_SUFFIXES and model.is_file():
        raise UserError("file.kind", f"{model.name} is not a STEP file.", "Export meshes from the STEP file itself.")
    bake = _read_bake(animation)
    if bake and format != "glb":
        raise UserError(INVALID, f"{format.upper()} files hold no animation.", "Export a GLB.")
    if bake and out is None:
        raise UserError(INVALID, "An animated GLB needs a name of its own.", "Give OUT, such as run.glb.")
    chord = EXPORT_TOLERANCE.chord if mesh_tolerance is None else mesh_tolerance
    angle = EXPORT_TOLERANCE.angle_rad if mesh_angular_tolerance is None else mesh_angular_tolerance
    tolerance = Tolerance(
        _number(chord, _Chord, "--mesh-tolerance", "a fraction of each part's diagonal (not mm), above 0, up to 0.05"),
        _number(angle, Positive, "--mesh-angular-tolerance", "an angle in radians, above 0"),
    )
    hidden = [hide] if isinstance(hide, str) else list(hide) if isinstance(hide, Iterable) else hide or []
    return Request(
        format,
        model,
        _output_path(format, model, out),
        tolerance,
        bake,
        json_argument(kinematics, "--kinematics"),
        typed_json.convert(hidden, tuple[str, ...], INVALID, Place("--hide")),
    )


def _check_format(format: str) -> None:
    if format not in FORMATS:
        raise UserError(INVALID, f"There is no mesh format {quote(format)}.", suggest(format, FORMATS))
    if format == "3mf" and find_spec("lib3mf") is None:
        remedy = "Run pip install lib3mf. It has no build for Linux on ARM: export an STL or a GLB there."
        raise UserError("mesh.no_lib3mf", "3MF files are written by the package lib3mf, which is missing.", remedy)


def _number(value: object, kind: object, flag: str, wanted: str) -> float:
    try:
        return typed_json.convert(value, kind, INVALID, Place(flag))  # pyright: ignore[reportArgumentType]
    except UserError:
        raise UserError(INVALID, f"{flag} cannot be {quote(value)}.", f"Give {wanted}.") from None


def _read_bake(animation: JsonArgument) -> Bake | None:
    if animation is None:
        return None
    value, place = json_argument(animation, "--animation"), Place("--animation")
    bake = typed_json.convert_closed({"clip": value} if isinstance(value, str) else value, Bake, INVALID, place)
    if bake.deform_tolerance is not None and bake.deform != "morph":
        message = f"deformTolerance is for morph targets, and deform is {quote(bake.deform)}."
        raise UserError(INVALID, message, 'Remove it, or add "deform": "morph".', place)
    return bake


def _output_path(format: str, model: Path, out: files.PathLike | None) -> Path:
    path = model.with_suffix(f".{format}") if out is None else Path(out).expanduser().absolute()
    if os.path.isdir(path):  # noqa: PTH112 (pathlib raises on a name that is too long)
        raise UserError(INVALID, f"{path} is a folder.", f"Name a file that ends in .{format}.")
    if path.suffix.lower() != f".{format}":
        raise UserError(INVALID, f"{quote(path.name)} does not end in .{format}.", f"Name it {path.stem}.{format}.")
    folder = next((parent for parent in path.parents if os.access(parent, os.F_OK)), path.parent)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        message = f"Cannot write {path}: {folder} is not a folder that can be written to."
        raise UserError("file.unwritable", message, "Choose another place.")
    return path
