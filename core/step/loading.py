"""Gets a STEP file's assembly from the cache, or else from the geometry worker."""

from pathlib import Path
from weakref import WeakKeyDictionary

from ...base import files
from ...base.issues import Place, UserError
from ...base.progress import Progress
from ...base.worker import Worker, WorkerDied
from ..assembly import Assembly
from ..mesh import Tolerance
from . import cache
from .record import Facts, Record
from .source import GET_AGAIN, plain_text

# So that a change to a sidecar alone never meshes again, even where the cache cannot be written.
_in_use: WeakKeyDictionary[Assembly, tuple[Path, Path, Facts]] = WeakKeyDictionary()


def load_step(path: Path, content_hash: str, tolerance: Tolerance, progress: Progress) -> Assembly:
    entry = cache.entry_path(content_hash, tolerance)
    for assembly, (its_path, its_entry, facts) in list(_in_use.items()):
        if (its_path, its_entry) == (path, entry) and _externals_unchanged(facts, path):
            return assembly
    record = cache.fetch(entry)
    if record is None or not _externals_unchanged(record.facts, path):
        record = _read(path, tolerance, progress)
        if files.sha256_of(path) != content_hash:
            message = f"{path.name} changed while it was being read."
            raise UserError("step.changing", message, "Open it again once it is written.", Place(path.name))
        cache.store(entry, record)
    assembly = record.assembly(path)
    _in_use[assembly] = (path, entry, record.facts)
    return assembly


def _externals_unchanged(facts: Facts, path: Path) -> bool:
    return all(files.sha256_if_readable(path.parent / name) == digest for name, digest in facts.external_hashes.items())


def _read(path: Path, tolerance: Tolerance, progress: Progress) -> Record:
    with plain_text(path) as text, Worker(f"{__package__}.kernel.jobs") as worker:
        damage = ""
        try:
            progress.report("Reading the file")
            damage = worker.call("parse", text, path.name, watch=progress)
            return worker.call("build", tolerance, watch=progress)
        except WorkerDied as death:
            if damage:
                message, remedy = f"{path.name} is too damaged to read: {damage}.", GET_AGAIN
            else:
                message = f"The CAD kernel crashed while reading {path.name} ({death})."
                remedy = f"The file may be damaged, or too large for this machine's memory. {GET_AGAIN}"
            raise UserError("step.damaged" if damage else "step.crashed", message, remedy, Place(path.name)) from None
