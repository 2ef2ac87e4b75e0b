"""Every export first reads its JSON arguments, and takes on a document."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base import files
from ..base.issues import UserError, faults_among
from ..base.json_flags import JsonArgument, read_flag
from ..base.wording import quote
from ..core.attaching import with_named_bodies
from ..core.document import Document, PoseRequest
from ..core.kinematics.dofs import Pose
from ..core.model.geometry import Bools
from ..core.model.upright import read_up
from ..core.motion.playing import SWEEP_CLIP, check_drive_flags
from ..sidecar.binding import STALE


def pose_argument(value: JsonArgument) -> PoseRequest:
    """Read JSON text at once. Other text is left to the document, since a pose may have any name."""
    if isinstance(value, str) and not value.lstrip().startswith(("{", "[")):
        return value
    return read_flag(value, "--kinematics")


def writable_path(path: Path) -> Path:
    """Return an output's path through its real folder, or refuse it before any slow work is done."""
    path = files.real(path.parent) / path.name
    folder = next((parent for parent in path.parents if os.access(parent, os.F_OK)), path.parent)
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        message = f"Cannot write {path}: {folder} is not a folder that can be written to."
        raise UserError("file.unwritable", message, "Choose another place.")
    files.check_replaceable(path)
    return path


def accept(document: Document, kinematics: PoseRequest = None) -> list[str]:
    """Refuse a document whose sidecar is stale. Return warnings for its other faults, and for a clamped pose."""
    refuse_stale(document)
    clamped = document.resolve_pose(kinematics)[1]
    return [*map(str, faults_among(document.issues)), *(issue.message for issue in clamped)]


def preset_poses(document: Document, warnings: list[str]) -> dict[str, Pose]:
    """Return the pose of each preset, and warn of those that the mechanism cannot reach."""
    poses = {}
    for name in document.poses:
        try:
            poses[name] = document.resolve_pose(name)[0]
        except UserError as error:
            warnings.append(f"The preset {quote(name)} is left out. {error}")
    return poses


def refuse_stale(document: Document) -> None:
    if stale := next((issue for issue in document.issues if issue.code == STALE), None):
        raise UserError.of(stale)


def sweep_in_place_of(animation: Any, drive: object, duration_s: float | None) -> Any:
    """Return the keys of `--animation`. With `--drive` they name no clip of their own, and get the sweep's."""
    keys = {} if animation is None else animation
    check_drive_flags(drive, duration_s, has_clip=not isinstance(keys, dict) or "clip" in keys)
    return keys | {"clip": SWEEP_CLIP} if drive else animation


def as_asked(document: Document, up: str | None, *references: str | Iterable[str]) -> Document:
    """Return the document with that axis up, if one is given, and with a leaf for each body among the references."""
    document = with_named_bodies(document, (text for texts in references for text in _listed(texts)))
    return document if up is None else replace(document, up_override=read_up(up))


def hidden_leaves(document: Document, hide: str | Iterable[str], show: str | Iterable[str] = ()) -> Bools:
    """Flag the leaves that are named in `hide`, and those that the file hides and `show` does not name."""
    return leaves_named(document, hide) | (document.assembly.hidden & ~leaves_named(document, show))


def leaves_named(document: Document, references: str | Iterable[str]) -> Bools:
    """Flag the leaves under references such as `#lid`, `arm.step#o1.2` or `#a,#b`."""
    found = []
    for text in _listed(references):
        is_one = bool(document.references.matches(text))  # a label may hold a comma
        for piece in [text] if is_one else filter(None, map(str.strip, text.split(","))):
            prefix, _, rest = piece.partition("#")
            names_this_file = rest and Path(prefix).name in (document.path.name, document.path.stem)
            found.append(document.find(f"#{rest}" if names_this_file else piece))
    return document.assembly.mask(found)


def _listed(references: str | Iterable[str]) -> Iterable[str]:
    return [references] if isinstance(references, str) else references
