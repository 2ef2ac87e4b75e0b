"""Reads a file part by part: from the cache what is there, and the rest in as many workers as are of use."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from .....base.issues import UserError
from .....base.progress import Progress
from .....base.worker import Worker, WorkerDied
from ....model.assembly import Assembly
from ....model.mesh import Tolerance
from .. import cache
from ..assembling import place_of, record_of
from ..faults import Doubt, faces_turned
from ..outline import Placed, Product, distinct_parts, leaves_of, walk
from ..parts import Part, joined_breps
from ..record import Record
from ..source import StepFile
from .arriving import Previews, in_order_of_showing
from .crew import Crew, Job
from .cutting import Cutter, Items
from .index import Index
from .joining import add_repeats, check_looks
from .shard import LonePart, Outline
from .stored import fetch_part, store_part

_TREE = "tree"
_HIRING_EVERY = 16  # parts


def read_by_parts(
    worker: Worker,
    source: StepFile,
    tolerance: Tolerance,
    progress: Progress,
    show: Callable[[Assembly], object] | None,
) -> tuple[Record, bytes]:
    """Return what the worker's `build` would, or raise `Doubt`. The worker is then either untouched or ended."""
    try:
        cutter = Cutter(Index(source.text, progress))
    except (OSError, UserError) as error:
        raise Doubt(str(error)) from error
    return _Reading(cutter, source, tolerance, progress).run(worker, show)


class _Reading:
    """A part's job has the path of its entry in the cache for a key, so parts of one shape are read once."""

    def __init__(self, cutter: Cutter, source: StepFile, tolerance: Tolerance, progress: Progress) -> None:
        self._cutter, self._source, self._tolerance, self._progress = cutter, source, tolerance, progress
        self._is_by_kernel = source.is_by_kernel
        self._tree, self._batches = cutter.tree(), list(cutter.usages.batches())
        self._entries: dict[Items, Path] = {}
        self._jobs: dict[Hashable, Job] = {}  # of the parts that are not in the cache
        self._results: dict[Hashable, Any] = {}
        self._has_stored = False

    def run(self, worker: Worker, show: Callable[[Assembly], object] | None) -> tuple[Record, bytes]:
        tree, cutter = self._tree, self._cutter
        usages = tree.places(cutter.usages.kept) if self._batches else []
        asked = (tree.places(cutter.items), usages, len(cutter.usages.kept), self._tolerance, self._is_by_kernel)
        with Crew(worker, Job(_TREE, "read_outline", (tree.shard, *asked), 0)) as crew:
            outline = self._outline(crew)
            placed = walk(outline.roots)
            entries = self._entries_of(outline, crew)
            jobs = self._largest_first(dict.fromkeys(entries.values()))
            previews = Previews(placed, self._source.name, outline.unit, show) if show and jobs else None
            copies = Counter[Hashable](entries.get(leaf.instance.product) for leaf in leaves_of(placed))
            crew.assign(in_order_of_showing(jobs, copies) if previews else jobs)
            parts = self._await_parts(crew, outline, entries, previews)
            lone = {product: self._results[entry] for product, entry in entries.items()}
            check_looks(placed, outline, lone)
            record, brep = self._joined(placed, outline, parts)
            if turned := [item for one in lone if lone[one].has_turned_faces for item in outline.pieces[one].items]:
                try:
                    names = worker.call("products_using", turned, watch=self._progress)
                except WorkerDied as death:
                    raise Doubt(str(death)) from death
                record.facts.issues.insert(0, faces_turned("The model", names, place_of(placed, names)))
        return record, brep

    def _outline(self, crew: Crew) -> Outline:
        """Meanwhile, other workers begin on the largest parts, which decide when the reading ends."""
        placing = [
            Job(number, "read_placements", (one.shard, one.places, self._is_by_kernel), len(one.shard.template))
            for number, one in enumerate(self._batches)
        ]
        crew.assign(placing)
        self._look_up(self._cutter.likely_parts(), crew)
        crew.assign(placing + self._largest_first(self._jobs))
        while not all(key in self._results for key in (_TREE, *range(len(placing)))):
            self._take(crew)
        outline = self._results[_TREE]
        if self._batches:
            add_repeats(
                outline, self._cutter.usages, [(one, self._results[at]) for at, one in enumerate(self._batches)]
            )
        return outline

    def _entries_of(self, outline: Outline, crew: Crew) -> dict[Product, Path]:
        items = {one: tuple(self._tree.entities[list(piece.items)].tolist()) for one, piece in outline.pieces.items()}
        if not np.isin(self._cutter.shelled, [item for own in items.values() for item in own]).all():
            raise Doubt("a solid is in no part, so nothing would see damage in it")
        self._look_up(items.values(), crew)
        return {product: self._entries[own] for product, own in items.items()}

    def _look_up(self, parts: Iterable[Items], crew: Crew) -> None:
        """Fetch each part from the cache, or make a job of it."""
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
            self._jobs[entry] = Job(entry, "read_part", arguments, len(shard.template))
            if len(self._jobs) % _HIRING_EVERY == 0:
                crew.hire([job.size for job in self._jobs.values()])

    def _largest_first(self, keys: Iterable[Hashable]) -> list[Job]:
        return sorted((self._jobs[key] for key in keys if key in self._jobs), key=lambda job: -job.size)

    def _await_parts(
        self, crew: Crew, outline: Outline, entries: dict[Product, Path], previews: Previews | None
    ) -> dict[Product, Part]:
        parts, awaited = dict(outline.parts), defaultdict[Hashable, list[Product]](list)
        for product, entry in entries.items():
            awaited[entry].append(product)
        arrived: Iterable[Hashable] = list(self._results)
        while True:
            for key in filter(awaited.__contains__, arrived):
                lone: LonePart = self._results[key]
                parts |= dict.fromkeys(awaited.pop(key), lone.part)
            if crew.is_idle:
                return parts
            self._progress.report("Meshing", len(parts), len(outline.parts) + len(entries))
            if previews and awaited and not crew.has_results:
                previews.offer(parts)
            arrived = self._take(crew)

    def _take(self, crew: Crew) -> list[Hashable]:
        """Return the key of a job that ends soon, if one does. A part is stored at once, so cancelling loses none."""
        if not (ended := crew.result(self._progress)):
            return []
        key, self._results[key] = ended
        if isinstance(key, Path):
            store_part(key, self._results[key], trims=not self._has_stored)
            self._has_stored = True
            del self._jobs[key]
        return [key]

    def _joined(self, placed: list[Placed], outline: Outline, parts: dict[Product, Part]) -> tuple[Record, bytes]:
        parts = {product: parts[product] for product in distinct_parts(placed)}
        if not any(len(part.mesh.positions) for part in parts.values()):
            raise Doubt("it has nothing to draw")
        record = record_of(placed, parts, outline.materials, self._source, self._cutter.usages.occurrence_count)
        record.facts.unit = outline.unit
        return record, joined_breps(part.brep for part in parts.values())
