"""The cache keeps meshes and exact shapes between runs, by content. It is only a short cut: any trouble is a miss."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
import platformdirs

from ....base import files, limits
from ....base.issues import UserError
from ...model.mesh import Tolerance
from .record import Record, read_arrays

_VERSION = 9  # raise it whenever the worker's output changes
_ABANDONED_AFTER_S = 3600

_Content = TypeVar("_Content")


def folder() -> Path:
    root = os.environ.get("STEPMOTION_CACHE_DIR") or platformdirs.user_cache_dir("stepmotion", appauthor=False)
    return files.absolute(root) / "meshes"


def entry_path(content_hash: str, tolerance: Tolerance, encoding: str) -> Path:
    return folder() / f"{content_hash}-{tolerance.chord!r}-{tolerance.angle_rad!r}-{encoding}-v{_VERSION}.npz"


def has_meshes_of(content_hash: str) -> bool:
    return any(folder().glob(f"{content_hash}-*-v{_VERSION}.npz"))


def shapes_path(key: str, name: str) -> Path:
    return folder().with_name("shapes") / f"{key}-{name}-v{_VERSION}.npz"


def part_path(digest: str, tolerance: Tolerance) -> Path:
    return folder().with_name("parts") / f"{digest}-{tolerance.chord!r}-{tolerance.angle_rad!r}-v{_VERSION}.npz"


def fetch(entry: Path) -> Record | None:
    return _fetch(entry, Record.load)


def fetch_arrays(entry: Path) -> dict[str, Any] | None:
    return _fetch(entry, read_arrays) or None


def store(entry: Path, record: Record) -> None:
    _store(entry, record.save)


def store_arrays(entry: Path, arrays: Mapping[str, Any], trims: bool = True) -> None:
    """Trimming looks at the whole folder, so of many entries in a row only one should do it."""
    _store(entry, lambda file: np.savez(file, allow_pickle=False, **arrays), trims)


def _fetch(entry: Path, load: Callable[[IO[bytes]], _Content]) -> _Content | None:
    try:
        with entry.open("rb") as file:
            content = load(file)
    except Exception:  # zip checksums catch damage, but it surfaces as many kinds of error
        return None
    with suppress(OSError):
        entry.touch()
    return content


def _store(entry: Path, save: Callable[[IO[bytes]], object], trims: bool = True) -> None:
    with suppress(UserError), files.replacing(entry, is_cache=True) as partial, partial.open("wb") as file:
        save(file)
    if trims:
        with suppress(OSError):  # another process may be trimming too
            _trim(entry)


def _trim(newest: Path) -> None:
    """Drop the entries used longest ago, and what killed writers left."""
    for partial in newest.parent.glob(".*.part"):
        if time.time() - partial.stat().st_mtime > _ABANDONED_AFTER_S:
            partial.unlink()
    statuses = {entry: entry.stat() for entry in newest.parent.glob("*.npz")}
    total = 0
    for entry in sorted(statuses, key=lambda entry: (entry != newest, -statuses[entry].st_mtime)):
        total += statuses[entry].st_size
        if total > limits.CACHE_BYTES and entry != newest:
            entry.unlink()
