"""A file is read part by part: from the cache what is there, and the rest in as many workers as are of use."""

import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from .....base.issues import UserError
from .....base.progress import READING, SPLITTING, Progress
from .....base.worker import Worker, WorkerDied
from ....model.mesh import Tolerance
from .. import cache
from ..assembling import place_of, record_of
from ..faults import Doubt, faces_turned
from ..outline import Placed, Product, distinct_parts, leaves_of, walk
from ..parts import Part, joined_breps
from ..record import Record, Show
from ..source import StepFile
from .arriving import Previews, quickest_to_show
from .cutting import Cutter, Items
from .index import Index
from .joining import add_repeats, check_looks
from .pool import ShardJob, WorkerPool
from .shard import LonePart, TreeOutline
from .stored import fetch_part, store_part

_TREE = "tree"


def read_by_parts(
    worker: Worker,
    source: StepFile,
    tolerance: Tolerance,
    progress: Progress,
    show: Show | None,
) -> tuple[Record, bytes]:
    """Return what the worker's `build` would, or raise `Doubt`. The worker is then either untouched or ended."""
    progress.report(SPLITTING)
    try:
        cutter = Cutter(Index(source.text, progress))
    except (OSError, UserError) as error:
        raise Doubt(str(error)) from error
    return _ShardReading(cutter, source, tolerance, progress, show).run(worker)


class _ShardReading:
    """A part's job has the path of its entry in the cache for a key, so parts of one shape are read once."""

    def __init__(
        self, cutter: Cutter, source: StepFile, tolerance: Tolerance, progress: Progress, show: Show | None
    ) -> None:
        self._cutter, self._source, self._tolerance = cutter, source, tolerance
        self._progress, self._show, self._is_by_kernel = progress, show, source.is_by_kernel
        self._tree, self._batches = cutter.tree(), list(cutter.usages.batches())
        self._entries: dict[Items, Path] = {}
        self._jobs: dict[Hashable, ShardJob] = {}  # those that have no result yet
        self._results: dict[Hashable, Any] = {}
        self._has_stored, self._begun_s = False, time.monotonic()

    def run(self, worker: Worker) -> tuple[Record, bytes]:
        with WorkerPool(worker, self._tree_job(), gives_way=bool(self._show)) as pool:
            outline = self._outline(pool)
            placed, entries = walk(outline.roots), self._entries_of(outline, pool)
            parts = self._parts(pool, placed, outline, entries)
            lone: dict[Product, LonePart] = {product: self._results[entry] for product, entry in entries.items()}
            check_looks(placed, outline, lone)
            record, brep = self._joined(placed, outline, parts)
            if turned := [item for one in lone if lone[one].has_turned_faces for item in outline.pieces[one].items]:
                try:
                    names = worker.call("products_using", turned, watch=self._progress)
                except WorkerDied as death:
                    raise Doubt(str(death)) from death
                record.facts.issues.insert(0, faces_turned("The model", names, place_of(placed, names)))
        return record, brep

    def _tree_job(self) -> ShardJob:
        """The lent worker does this job, and keeps the tree for a later question."""
        tree, usages = self._tree, self._cutter.usages
        asked = (tree.places(self._cutter.items), tree.places(usages.kept) if self._batches else [], len(usages.kept))
        return ShardJob(_TREE, "read_outline", (tree.shard, *asked, self._tolerance, self._is_by_kernel), 0)

    def _outline(self, pool: WorkerPool) -> TreeOutline:
        """While the tree is read, the parts are looked for in the cache."""
        for number, batch in enumerate(self._batches):
            arguments = (batch.shard, batch.places, self._is_by_kernel)
            self._jobs[number] = ShardJob(number, "read_placements", arguments, len(batch.shard.template))
        pool.add(self._jobs.values())
        self._look_up(self._cutter.likely_parts(), pool)
        self._progress.report(READING)
        awaited: set[Hashable] = {_TREE, *range(len(self._batches))}
        while awaited:
            awaited.difference_update(self._take(pool))
        outline = self._results[_TREE]
        if self._batches:
            placements = [self._results[number] for number in range(len(self._batches))]
            add_repeats(outline, self._cutter.usages, zip(self._batches, placements, strict=True))
        return outline

    def _entries_of(self, outline: TreeOutline, pool: WorkerPool) -> dict[Product, Path]:
        items = {one: tuple(self._tree.entities[list(piece.items)].tolist()) for one, piece in outline.pieces.items()}
        if not np.isin(self._cutter.shelled, [item for own in items.values() for item in own]).all():
            raise Doubt("a solid is in no part, so nothing would see damage in it")
        self._look_up(items.values(), pool)
        return {product: self._entries[own] for product, own in items.items()}

    def _look_up(self, parts: Iterable[Items], pool: WorkerPool) -> None:
        """Fetch each part from the cache, or make a job of it. A window keeps a core until it has much to show."""
        for items in (items for items in parts if items not in self._entries):
            self._progress.raise_if_cancelled()
            shard = self._cutter.part(items)
            entry = self._entries[items] = cache.part_path(f"{shard.digest()}-{self._is_by_kernel:d}", self._tolerance)
            if entry in self._results or entry in self._jobs:
                continue
            if found := fetch_part(entry):
                self._results[entry] = found
                continue
            arguments = (shard, len(items), self._tolerance, self._is_by_kernel)
            self._jobs[entry] = ShardJob(entry, "read_part", arguments, len(shard.template))
            if len(self._jobs).bit_count() == 1:  # now and then, since a worker takes a while to start
                pool.grow(self._jobs.values(), spared_cores=int(bool(self._show)))
        pool.grow(self._jobs.values(), spared_cores=int(bool(self._show)))

    def _parts(
        self, pool: WorkerPool, placed: list[Placed], outline: TreeOutline, entries: dict[Product, Path]
    ) -> dict[Product, Part]:
        """The largest go first, since they decide when the reading ends. Only a few that fill a window go before."""
        parts, awaited = dict(outline.parts), defaultdict[Hashable, list[Product]](list)
        for product, entry in entries.items():
            awaited[entry].append(product)
        jobs = sorted((self._jobs[key] for key in awaited if key in self._jobs), key=lambda job: -job.size)
        copies = Counter[Hashable](entries.get(leaf.instance.product) for leaf in leaves_of(placed))
        quick = {job.key: job for job in quickest_to_show(jobs, copies)} if self._show else {}
        pool.add([*quick.values(), *(job for job in jobs if job.key not in quick)])
        previews = (
            Previews(placed, self._source.name, outline.unit, self._show, self._begun_s)
            if self._show and jobs
            else None
        )
        arrived, is_hiring = [key for key in awaited if key in self._results], True
        while True:
            for key in arrived:
                lone: LonePart = self._results[key]
                parts |= dict.fromkeys(awaited.pop(key), lone.part)
                quick.pop(key, None)
            if not awaited:
                return parts
            if is_hiring and not quick:
                is_hiring = False
                pool.grow(self._jobs.values())
            self._progress.report("Meshing", len(parts), len(outline.parts) + len(entries))
            if previews and not pool.has_results:
                previews.offer(parts, is_filling=bool(quick))
            arrived = self._take(pool)

    def _take(self, pool: WorkerPool) -> list[Hashable]:
        """Return the key of a job that ends soon, if one does. A part is stored at once, so cancelling loses none."""
        if not (ended := pool.result(self._progress)):
            return []
        key, self._results[key] = ended
        self._jobs.pop(key, None)
        if isinstance(key, Path):
            store_part(key, self._results[key], trims=not self._has_stored)
            self._has_stored = True
        return [key]

    def _joined(self, placed: list[Placed], outline: TreeOutline, parts: dict[Product, Part]) -> tuple[Record, bytes]:
        parts = {product: parts[product] for product in distinct_parts(placed)}
        if not any(len(part.mesh.positions) for part in parts.values()):
            raise Doubt("it has nothing to draw")
        record = record_of(placed, parts, outline.materials, self._source, self._cutter.usages.occurrence_count)
        record.facts.unit = outline.unit
        return record, joined_breps(part.brep for part in parts.values())
