"""Says which bytes a report is about."""

from collections.abc import Iterable
from contextlib import suppress
from os.path import relpath
from pathlib import Path

from .....base import files


def digests_of(model: Path, paths: Iterable[Path]) -> dict[str, str]:
    """Return the SHA-256 of each file that is there."""
    return {_name_beside(model, path): digest for path in paths if (digest := files.sha256_if_readable(path))}


def _name_beside(model: Path, path: Path) -> str:
    with suppress(ValueError):  # on another drive
        return Path(relpath(path, model.parent)).as_posix()
    return str(path)
