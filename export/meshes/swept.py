"""A swept volume is saved as an STL or GLB file."""

from pathlib import Path
from typing import Any

import numpy as np

from ...base import files
from ...base.issues import UserError
from ...base.progress import Progress
from ...core.attaching import with_named_bodies
from ...core.checks.clash.frames import requested, through_whole_sweep
from ...core.checks.clash.swept import SweptVolume, sweep_volume
from ...core.codes import mechanism_codes
from ...core.document import PoseRequest
from ...core.model.geometry import unit
from ...core.motion.drives import DriveRequest
from ...core.motion.sweeps import DEFAULT_FRAMES
from ...core.opening import Model, opened
from ..common import writable_path
from .glb import space
from .glb.container import INDICES, VERTICES, Container
from .stl import write_facets

_MATERIAL = {
    "name": "Swept volume",
    "alphaMode": "BLEND",
    "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.35, 0.9, 0.35], "metallicFactor": 0, "roughnessFactor": 0.6},
}


def build_swept(
    model: Model,
    part: str,
    out: files.PathLike | None = None,
    *,
    drive: DriveRequest | None = None,
    animation: str | None = None,
    kinematics: PoseRequest = None,
    frames: int = DEFAULT_FRAMES,
    max_travel: float | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Unite a part's placements through a sweep or a clip, as `--swept` does. A sweep that stops short is refused."""
    if (drive is None) == (animation is None):
        raise UserError("bad_argument", "A swept volume needs one motion.", "Give either `drive` or `animation`.")
    with mechanism_codes(), opened(model, progress) as whole:
        document = with_named_bodies(whole, [part])
        path = None if out is None else swept_path(out, document.path)
        if drive is None:
            motion = requested(document, kinematics, animation, None, frames)
        else:
            motion = through_whole_sweep(document, drive, kinematics, frames, progress)
        swept = sweep_volume(document, motion, part, max_travel, progress)
    if path:
        save_swept(swept, path, progress)
    return swept.to_json() | {"file": path and str(path), "warnings": swept.warnings()}


def swept_path(out: files.PathLike, model: Path) -> Path:
    """Refuse a bad name before the work, not after it."""
    path = files.absolute(out)
    if path.suffix.lower() not in (".stl", ".glb"):
        message = f"{path.name} does not end in .stl or .glb, and a swept volume is only ever a mesh."
        raise UserError("bad_argument", message, "Give a name such as swept.stl.")
    if files.is_folder(path) or files.real(path) == files.real(model):
        what = "a folder" if files.is_folder(path) else "the model itself"
        raise UserError("bad_argument", f"{path} is {what}.", "Give another name for the swept volume.")
    writable_path(path)
    return path


def save_swept(swept: SweptVolume, path: Path, progress: Progress | None = None) -> None:
    """The file lines up with the model's own export in that format."""
    with files.replacing(path) as partial:
        if path.suffix.lower() == ".stl":
            write_facets([swept.mesh.positions[swept.mesh.triangles]], partial)
        else:
            _as_glb(swept).write(partial, progress or Progress())


def _as_glb(swept: SweptVolume) -> Container:
    container, mesh, name = Container(), swept.mesh, f"Swept volume of {swept.part}"
    normals = unit(mesh.normals)
    normals[~normals.any(axis=1)] = (0, 0, 1)  # of triangles with no area; glTF forbids a zero normal
    primitive = {
        "attributes": {
            "POSITION": container.accessor(space.points(mesh.positions), VERTICES, bounded=True),
            "NORMAL": container.accessor(space.directions(normals), VERTICES),
        },
        "indices": container.accessor(mesh.triangles.ravel().astype(np.uint32), INDICES),
        "material": container.add("materials", _MATERIAL),
    }
    node = {"name": name, "mesh": container.add("meshes", {"name": name, "primitives": [primitive]})}
    container.add(
        "scenes", {"name": name, "nodes": space.stood_up([container.add("nodes", node)], swept.up, container)}
    )
    return container
