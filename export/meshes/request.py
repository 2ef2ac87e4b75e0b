"""The arguments of a mesh export are checked as far as they can be without the model."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ...base import files, typed_json
from ...base.issues import Place, UserError
from ...base.json_flags import JsonArgument, read_flag
from ...base.quantities import is_positive
from ...base.typed_json import NonNegative, Positive
from ...base.wording import quote, suggest
from ...core.document import PoseRequest
from ...core.model.mesh import Tolerance
from ...core.model.upright import read_up
from ...core.motion.drives import Drive, DriveRequest, read_drives
from ...core.opening import MESH_SUFFIXES, Model, model_path
from ...sidecar.mech.fields import UpAxis
from ..common import pose_argument, sweep_in_place_of, writable_path
from ..span import DEFAULT_FPS, Fps

RIG_FORMATS = ("html", "urdf", "mjcf")  # these hold the joints too
SUFFIXES = {"glb": ".glb", "stl": ".stl", "3mf": ".3mf", "html": ".html", "mjcf": ".xml", "urdf": ""}  # a folder
EXPORT_TOLERANCE = Tolerance(chord=0.0015, angle_rad=0.35)
DEFAULT_DEFORM_TOLERANCE_MM = 1.0
INVALID = "mesh.invalid"
PACKAGE_ENDING = "_description"  # as ROS names the package that holds a robot's model
_LARGEST_CHORD = 0.05


class Bake(Struct, frozen=True, rename="camel"):
    """These are the keys of `--animation`."""

    clip: str
    fps: Fps = DEFAULT_FPS
    start: NonNegative = 0.0
    seconds: Positive | None = None
    drop: tuple[Literal["opacity", "visible"], ...] = ()
    deform: Literal["refuse", "morph", "rest"] = "refuse"
    deform_tolerance: Annotated[float, Meta(ge=0.01, le=10)] | None = None  # mm

    def summary(self) -> dict[str, Any]:
        """Return what a result says of the animation, with null for what only sampling it would tell."""
        asked = {"clip": self.clip, "fps": self.fps, "samples": None, "seconds": self.seconds}
        return asked | {"start": self.start, "channels": None}


@dataclass(frozen=True, slots=True)
class MeshRequest:
    format: str
    model: Path
    out: Path
    tolerance: Tolerance
    bake: Bake | None
    kinematics: PoseRequest
    hide: tuple[str, ...]
    drives: tuple[Drive, ...] = ()
    duration_s: float | None = None
    show: tuple[str, ...] = ()
    up: UpAxis | None = None
    rigid: tuple[str, ...] = ()  # couplings that a simulator takes for gearing,
    free: tuple[str, ...] = ()  # and those that it does not


def read_request(
    format: str,
    model: Model,
    out: files.PathLike | None = None,
    mesh_tolerance: float | None = None,
    mesh_angular_tolerance: float | None = None,
    kinematics: JsonArgument = None,
    hide: str | Iterable[str] = (),
    animation: JsonArgument = None,
    drive: DriveRequest | None = None,
    duration: float | None = None,
    show: str | Iterable[str] = (),
    up: str | None = None,
    rigid: str | Iterable[str] = (),
    free: str | Iterable[str] = (),
) -> MeshRequest:
    _check_format(format)
    model = model_path(model)
    if model.suffix.lower() in MESH_SUFFIXES and files.is_file(model):
        raise UserError("file.kind", f"{model.name} is not a STEP file.", "Export meshes from the STEP file itself.")
    bake = _read_bake(animation, drive, duration)
    if bake and format == "html":
        if bake != Bake(bake.clip):
            raise UserError(INVALID, "A page holds the whole of every clip.", "Give --animation only a clip's name.")
    elif bake and format != "glb":
        raise UserError(INVALID, f"{format.upper()} files hold no animation.", "Export a GLB.")
    elif bake and out is None:
        raise UserError(INVALID, "An animated GLB needs a name of its own.", "Give OUT, such as run.glb.")
    return MeshRequest(
        format,
        model,
        _output_path(format, model, out),
        _read_tolerance(mesh_tolerance, mesh_angular_tolerance),
        bake,
        pose_argument(kinematics),
        _read_names(hide, "--hide"),
        read_drives(drive) if drive else (),
        duration,
        _read_names(show, "--show"),
        None if up is None else read_up(up),
        _read_names(rigid, "--rigid"),
        _read_names(free, "--free"),
    )


def _read_names(named: str | Iterable[str], flag: str) -> tuple[str, ...]:
    names = [named] if isinstance(named, str) else list(named) if isinstance(named, Iterable) else named or ()
    return typed_json.convert(names, tuple[str, ...], INVALID, Place(flag))


def _check_format(format: str) -> None:
    if format not in SUFFIXES:
        raise UserError(INVALID, f"There is no mesh format {quote(format)}.", suggest(format, SUFFIXES))
    if format == "3mf" and find_spec("lib3mf") is None:
        remedy = "Run pip install lib3mf. It has no build for Linux on ARM: export an STL or a GLB there."
        raise UserError("mesh.no_lib3mf", "3MF files are written by the package lib3mf, which is missing.", remedy)


def _read_tolerance(chord: float | None, angle_rad: float | None) -> Tolerance:
    chord = EXPORT_TOLERANCE.chord if chord is None else chord
    angle_rad = EXPORT_TOLERANCE.angle_rad if angle_rad is None else angle_rad
    if not (is_positive(chord) and chord <= _LARGEST_CHORD):
        remedy = f"Give a fraction of each part's diagonal (not mm), above 0 and at most {_LARGEST_CHORD}."
        raise UserError(INVALID, f"--mesh-tolerance cannot be {quote(chord)}.", remedy)
    if not is_positive(angle_rad):
        raise UserError(INVALID, f"--mesh-angular-tolerance cannot be {quote(angle_rad)}.", "Give radians, above 0.")
    return Tolerance(float(chord), float(angle_rad))


def _read_bake(animation: JsonArgument, drive: object, duration_s: float | None) -> Bake | None:
    value = sweep_in_place_of(read_flag(animation, "--animation", typed_json.keys_of(Bake)), drive, duration_s)
    if value is None:
        return None
    value, place = {"clip": value} if isinstance(value, str) else value, Place("--animation")
    if isinstance(animation, str) and isinstance(value, dict) and isinstance(value.get("drop"), str):
        value = {**value, "drop": [value["drop"]]}  # in pairs, a list of one has no comma to show it
    bake = typed_json.convert_closed(value, Bake, INVALID, place)
    if bake.deform_tolerance is not None and bake.deform != "morph":
        message = f"deformTolerance is for morph targets, and deform is {quote(bake.deform)}."
        raise UserError(INVALID, message, 'Remove it, or add "deform": "morph".', place)
    return bake


def _output_path(format: str, model: Path, out: files.PathLike | None) -> Path:
    if not (suffix := SUFFIXES[format]):
        return _output_folder(model.with_name(model.stem + PACKAGE_ENDING) if out is None else files.absolute(out))
    path = model.with_suffix(suffix) if out is None else files.absolute(out)
    if files.is_folder(path):
        raise UserError(INVALID, f"{path} is a folder.", f"Name a file that ends in {suffix}.")
    if path.suffix.lower() != suffix:
        raise UserError(INVALID, f"{quote(path.name)} does not end in {suffix}.", f"Name it {path.stem}{suffix}.")
    return writable_path(path)


def _output_folder(path: Path) -> Path:
    if files.is_file(path) or path.suffix.lower() == ".urdf":
        remedy = f"Name a folder, such as {path.stem}{PACKAGE_ENDING}."
        raise UserError(INVALID, f"{quote(path.name)} names a file, and a ROS package is a folder.", remedy)
    return writable_path(path / "package.xml").parent
