"""A robot's files are written among whatever else is there, so that a failure leaves the last export whole.

A mesh's name ends in the hash of its content. New meshes therefore never take the place of old ones, and the one file
that names them all can be replaced last. A file that still has its own hash in its name is nobody else's.
"""

import hashlib
import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from ....base import files
from ....base.progress import Progress
from .naming import identifier

_DIGITS = 10
_HASHED = re.compile(rf"\w+_([0-9a-f]{{{_DIGITS}}})\.(stl|obj)")


class MeshFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._names: dict[bytes, str] = {}

    def add(self, part: str, suffix: str, content: bytes, ending: str = "") -> str:
        """Return the file's name, which is that of the first part with this very mesh."""
        stem = f"{identifier(part, 'part')}{ending}_{hashlib.sha256(content).hexdigest()[:_DIGITS]}"
        return self._names.setdefault(content, stem + suffix)

    @property
    def contents(self) -> dict[Path, bytes]:
        return {self.folder / name: content for content, name in self._names.items()}

    def remove_stale(self) -> None:
        for path in set(self.folder.glob("*")).difference(self.contents):
            if (named := _HASHED.fullmatch(path.name)) and (files.sha256_if_readable(path) or "").startswith(named[1]):
                with suppress(OSError):
                    path.unlink()


def write_robot(meshes: MeshFiles, others: Mapping[Path, bytes], progress: Progress) -> list[Path]:
    """Write the meshes and then the others, of which only the last may be there already. Return all their paths."""
    contents = {**meshes.contents, **others}
    for path in contents:
        files.check_replaceable(path)
    with ExitStack() as undo:
        for done, (path, content) in enumerate(contents.items()):
            progress.report("Writing files", done, len(contents))
            for new in (one for one in (*reversed(path.parents), path) if not files.exists(one)):
                undo.callback(_remove, new)
            files.write_bytes(path, content)
        undo.pop_all()
    meshes.remove_stale()
    return list(contents)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
