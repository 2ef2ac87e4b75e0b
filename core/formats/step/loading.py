"""A STEP file's assembly comes from the cache, or else from the geometry worker."""

import hashlib
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ....base import files, limits
from ....base.head_start import new_worker, start_early
from ....base.issues import Place, UserError
from ....base.progress import READING, Progress
from ....base.worker import Worker, WorkerDied
from ...model.assembly import Assembly
from ...model.mesh import Tolerance
from . import READER, cache
from .code_pages import text_encoding
from .faults import Doubt, crash
from .record import Record, Show
from .source import StepFile, plain_text

SPLIT_FROM_BYTES = limits.MEGABYTE  # a smaller file takes less time to read than the kernel takes to start

# So that a change to a sidecar alone never meshes again, even where the cache cannot be written.
_in_use: WeakValueDictionary[tuple[Path, Path], Assembly] = WeakValueDictionary()


def load_step(
    path: Path, content_hash: str, tolerance: Tolerance, progress: Progress, show: Show | None = None
) -> Assembly:
    """While a large file is read, `show` is given its tree with the parts that have arrived, again and again."""
    encoding = text_encoding(path, content_hash)
    entry = cache.entry_path(content_hash, tolerance, encoding)
    if (assembly := _in_use.get((path, entry))) and _externals_unchanged(assembly.external_hashes, path):
        return assembly
    record = cache.fetch(entry)
    if record is None or not _externals_unchanged(record.facts.external_hashes, path):
        with plain_text(path, encoding, progress) as source:
            record, brep = _build(source, tolerance, progress, show)
        if source.home != path:  # they came out of the archive, so its own hash covers them
            record.facts.external_hashes.clear()
        _check_unchanged(path, content_hash)
        cache.store(entry, record)
        _store_brep(shapes_key(content_hash, record.facts.external_hashes), brep)
    assembly = _in_use[path, entry] = record.assembly(path)
    return assembly


def expect_step(path: Path) -> None:
    """Start the geometry worker for a file that is about to be opened, unless its meshes are cached."""
    with suppress(OSError):
        if (content_hash := files.sha256_if_readable(path)) and not cache.has_meshes_of(content_hash):
            start_early(READER)


def shapes_key(content_hash: str, external_hashes: Mapping[str, str | None]) -> str:
    """Return what the exact shapes of a model are cached under."""
    return hashlib.sha256(ascii((content_hash, external_hashes)).encode()).hexdigest()


def read_brep(path: Path, content_hash: str, key: str, progress: Progress) -> bytes:
    """Read the file again, for the exact shapes that the cache has lost."""
    with plain_text(path, text_encoding(path, content_hash), progress) as source:
        progress.report(READING)
        with _worker_for(source) as worker:
            brep = _read_whole(worker, source, progress, "build_brep")
    _check_unchanged(path, content_hash)
    _store_brep(key, brep)
    return brep


def _store_brep(key: str, brep: bytes) -> None:
    cache.store_arrays(cache.shapes_path(key, "brep"), {"brep": np.frombuffer(brep, np.uint8)})


def _check_unchanged(path: Path, content_hash: str) -> None:
    if files.sha256_if_readable(path) != content_hash:
        message = f"{path.name} changed while it was being read."
        raise UserError("file.changed", message, "Open it again once it is written.", Place(path.name))


def _externals_unchanged(hashes: Mapping[str, str | None], path: Path) -> bool:
    return all(files.sha256_if_readable(path.parent / name) == digest for name, digest in hashes.items())


def _build(source: StepFile, tolerance: Tolerance, progress: Progress, show: Show | None) -> tuple[Record, bytes]:
    with ExitStack() as stack:
        worker = stack.enter_context(_worker_for(source))
        if not source.is_xbf and source.text.stat().st_size >= SPLIT_FROM_BYTES:
            from .splitting.reading import read_by_parts

            with suppress(Doubt):
                return read_by_parts(worker, source, tolerance, progress, show)
            worker = worker if worker.alive else stack.enter_context(_worker_for(source))
        progress.report(READING)
        return _read_whole(worker, source, progress, "build", tolerance)


def _worker_for(source: StepFile) -> Worker:
    return new_worker(f"{__package__}.kernel.xbf" if source.is_xbf else READER)


def _read_whole(worker: Worker, source: StepFile, progress: Progress, job: str, *arguments: object) -> Any:
    damage = ""
    try:
        damage = worker.call("parse", source, watch=progress)
        return worker.call(job, *arguments, watch=progress)
    except WorkerDied as death:
        raise crash(source.name, damage, str(death)) from None
