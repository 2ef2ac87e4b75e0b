"""The STEP file that `step build` writes is a copy of the model's bytes, or the model written anew."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...base import files
from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import listing
from ...base.worker import Worker, WorkerDied
from ...core.document import Document
from ...core.formats.step import cache
from ...core.formats.step.code_pages import text_encoding
from ...core.formats.step.loading import load_step, shapes_key
from ...core.formats.step.source import plain_text
from ...core.formats.step.unpacking import is_packed, unpack
from ...core.formats.xbf import XBF_SUFFIX
from ...core.model.assembly import Assembly, Occurrence
from ...core.model.geometry import Floats, box_around
from ...core.model.mesh import DEFAULT_TOLERANCE
from .reproducible import steadied

_USE_CANONICAL = "Add --canonical, which writes it all as one file."
_SAME_FRACTION = 0.02  # of a part's size: two meshes of one shape differ by their chord errors


@dataclass(frozen=True, slots=True)
class Content:
    path: Path  # a file that has the bytes
    hash: str
    assembly: Assembly  # what they read as


@contextmanager
def step_content(document: Document, out: Path, canonical: bool, force: bool, progress: Progress) -> Iterator[Content]:
    with TemporaryDirectory(prefix="stepmotion-") as scratch:
        if canonical or document.path.suffix.lower() == XBF_SUFFIX:
            yield _rewritten(document, out, Path(scratch, out.name), force, progress)
        else:
            yield _copied(document, out, Path(scratch), progress)


def _copied(document: Document, out: Path, scratch: Path, progress: Progress) -> Content:
    name, assembly = document.path.name, document.assembly.whole
    if is_packed(document.path):
        text, *others = unpack(document.path, scratch, progress)
        if others:
            raise UserError("annotate.external", f"{name} is an archive of several files.", _USE_CANONICAL)
        return Content(text, files.sha256_of(text), assembly)
    folder = document.path.parent
    beside = [path.relative_to(folder) for path in assembly.external_files if path.is_relative_to(folder)]
    digest = files.sha256_if_readable
    if absent := [str(path) for path in beside if digest(folder / path) != digest(out.parent / path)]:
        message = f"{name} refers to other files, which are not beside {out.name}: {listing(absent, 4)}."
        raise UserError("annotate.external", message, f"Write it into the same folder. Or else: {_USE_CANONICAL}")
    return Content(document.path, document.content_hash, assembly)


def _rewritten(document: Document, out: Path, fresh: Path, force: bool, progress: Progress) -> Content:
    """The cache remembers what a model was rewritten to, so the kernel does not start if OUT is that already."""
    encoding = text_encoding(document.path, document.content_hash)
    key = shapes_key(document.content_hash, document.assembly.external_hashes)
    entry = cache.shapes_path(key, f"rewritten-{encoding}")
    known = None if force else cache.fetch_arrays(entry)
    if known and (content_hash := str(known["hash"])) == files.sha256_if_readable(out):
        return Content(out, content_hash, load_step(out, content_hash, DEFAULT_TOLERANCE, progress))
    progress.report("Rewriting")
    files.write_bytes(fresh, steadied(_rewrite(document.path, encoding, fresh.with_name("written.stp"), progress)))
    content_hash = files.sha256_of(fresh)
    assembly = load_step(fresh, content_hash, DEFAULT_TOLERANCE, progress)
    _check_same(document.assembly.whole, assembly, document.path.name)
    cache.store_arrays(entry, {"hash": np.array(content_hash)})
    return Content(fresh, content_hash, assembly)


def _rewrite(path: Path, encoding: str, written: Path, progress: Progress) -> bytes:
    with (
        plain_text(path, encoding, progress) as source,
        Worker("stepmotion.core.formats.step.kernel.rewriting") as worker,
    ):
        try:
            if worker.call("rewrite", source, written, watch=progress):
                return written.read_bytes()
            if files.exists(written):
                message = f"Cannot write a working copy of {path.name} in {written.parent.parent}."
                raise UserError("file.unwritable", message, "Check that the temporary folder has room.")
        except WorkerDied:
            progress.raise_if_cancelled()
    raise _not_rewritten(path.name, "the CAD kernel failed")


def _check_same(old: Assembly, new: Assembly, name: str) -> None:
    """Annotations never move geometry. Every part must keep its id and its place; one may be split into bodies."""
    boxes = {assembly: assembly.boxes for assembly in (old, new)}

    def box_of(assembly: Assembly, occurrence: Occurrence) -> Floats:
        leaves = slice(occurrence.leaf_range.start, occurrence.leaf_range.stop)
        return box_around(boxes[assembly][leaves][assembly.has_geometry[leaves]])

    def is_kept(leaf: Occurrence) -> bool:
        before, after = box_of(old, leaf), new.by_id.get(leaf.id)
        slack = _SAME_FRACTION * float(np.linalg.norm(before[1] - before[0]))
        return after is not None and np.allclose(before, box_of(new, after), rtol=0, atol=slack)

    if changed := [leaf.name for leaf in old.leaves if not is_kept(leaf)]:
        raise _not_rewritten(name, f"it would move or lose {listing(dict.fromkeys(changed), 4)}")


def _not_rewritten(name: str, cause: str) -> UserError:
    remedy = "Without --canonical a STEP file is copied as it is."
    return UserError("annotate.rewrite", f"{name} cannot be written anew: {cause}.", remedy)
