"""An output is fresh if it is already what a request would write. That is decided without opening the model."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from ...base import files, limits
from ...base.issues import UserError, faults_among
from ...base.json_flags import names_a_file
from ...core.document import Document
from ...core.formats.step import cache
from ...core.formats.step.code_pages import text_encoding
from ...core.opening import DocumentState
from ...sidecar import read_sidecar
from ...sidecar.mech.reading import mech_path
from ...sidecar.reading import script_path, sidecar_path
from .request import RIG_FORMATS, MeshRequest

_VERSION = 2  # raise it whenever a writer's output changes
_MOST_RECORDS = 2000


class _Record(msgspec.Struct):
    recipe: str
    hashes: dict[str, str | None]  # by path: the output, and the inputs that only the opened model could name
    warnings: list[str]


class Freshness:
    """Records live in the cache, one for each output. Any trouble with one only costs an export."""

    def __init__(self, request: MeshRequest, state: DocumentState | None) -> None:
        self._request = request
        self._recipe = _recipe(request, state)
        name = hashlib.sha256(os.fsencode(os.path.realpath(request.out))).hexdigest()
        self._entry = cache.folder().with_name("exports") / f"{name}.json"

    def warnings_if_current(self) -> list[str] | None:
        """Return the warnings that the output was written with, or None if it must be written again."""
        try:
            record = msgspec.convert(json.loads(self._entry.read_bytes()), _Record)
        except (OSError, ValueError, msgspec.ValidationError):
            return None
        is_current = record.recipe == self._recipe and all(
            files.sha256_if_readable(Path(path)) == digest for path, digest in record.hashes.items()
        )
        return record.warnings if is_current else None

    def remember(self, document: Document, outputs: Sequence[Path], warnings: list[str]) -> None:
        paths = [*outputs, *document.assembly.external_files]
        if faults_among(document.issues):
            # Any edit may have mended the fault, and its warning must not outlive it.
            paths += [sidecar_path(document.path), script_path(document.path)]
        record = _Record(self._recipe, {str(path): files.sha256_if_readable(path) for path in paths}, warnings)
        with suppress(UserError, OSError):
            with files.replacing(self._entry, is_cache=True) as partial:
                partial.write_text(json.dumps(msgspec.to_builtins(record)))
            entries = sorted(self._entry.parent.glob("*.json"), key=lambda entry: -entry.stat().st_mtime)
            for entry in entries[_MOST_RECORDS:]:
                entry.unlink()


def _recipe(request: MeshRequest, state: DocumentState | None) -> str:
    """Digest the request, the model, and as much of its sidecar and mechanism as the request uses."""
    files.check_readable(request.model, limits.MODEL_BYTES)
    content_hash = files.sha256_of(request.model)
    sidecar = state.sidecar if state else read_sidecar(request.model, model_hash=content_hash)
    meshes = cache.entry_path(
        content_hash, request.tolerance, text_encoding(request.model, content_hash)
    ).name  # all that the reader depends on
    used: list[object] = [_VERSION, meshes, request.model.resolve(), request.bake, request.kinematics, request.hide]
    used += [request.show, request.up, request.format, sidecar.materials, sidecar.assignments, sidecar.issues]
    # A mechanism's state and snaps, and a document's pose, move parts without being asked to.
    mech: object = files.sha256_if_readable(mech_path(request.model))
    if state and (mech or state.mech or state.start or state.content_hash != content_hash):
        mech = [state.content_hash, state.mech, state.mech_fault, dict(state.start)]
    is_rig = request.format in RIG_FORMATS
    if request.kinematics is not None or request.bake or mech or is_rig:
        used += [sidecar.mates, sidecar.couplings, sidecar.poses, mech, request.drives, request.duration_s]
    if names_a_file(request.kinematics):
        used.append(files.sha256_if_readable(files.absolute(str(request.kinematics))))
    if request.bake or request.format == "html":
        used.append(sidecar.animation)
    if is_rig:
        used += [request.rigid, request.free]
    return hashlib.sha256(ascii(used).encode()).hexdigest()
