"""Each geometry worker of a pool takes the next job when it is free."""

import os
from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, Self

import psutil

from .....base import limits
from .....base.issues import UserError
from .....base.progress import Progress
from .....base.worker import Worker
from .. import READER
from ..faults import Doubt

_POLL_S = 0.05
_BYTES_WORTH_A_WORKER = limits.MEGABYTE  # they take about as long to read as the kernel takes to start
_KERNEL_BYTES = 300 * limits.MEGABYTE
_MEMORY_A_BYTE = 40  # of a shard, while it is read and meshed


class ShardJob(NamedTuple):
    key: Hashable
    function: str
    arguments: tuple[Any, ...]
    size: int  # in bytes of text, which predict its time and memory


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count(sizes: Iterable[int], cores: int, free_bytes: int) -> int:
    """Return how many workers these jobs can keep busy, and half of the free memory can hold at their worst."""
    sizes, count, room = sorted(sizes, reverse=True), 0, free_bytes / 2
    for size in sizes[: min(cores, 1 + sum(sizes) // _BYTES_WORTH_A_WORKER)]:
        room -= _KERNEL_BYTES + _MEMORY_A_BYTE * size
        count += room >= 0
    return max(count, 1)


class WorkerPool:
    """The first worker is lent. If anything goes wrong, it is ended like the others."""

    def __init__(self, first: Worker, first_job: ShardJob, gives_way: bool) -> None:
        """If the pool `gives_way`, its workers run at a lower priority."""
        self._gives_way = gives_way
        self._workers, self._free_bytes = [first], psutil.virtual_memory().available
        self._waiting: SimpleQueue[ShardJob | None] = SimpleQueue()
        self._results: SimpleQueue[tuple[Hashable, Any]] = SimpleQueue()
        Thread(target=self._serve, args=(first, first_job), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for worker in self._workers:
            self._waiting.put(None)
            if failure or worker is not self._workers[0]:
                worker.close()

    @property
    def has_results(self) -> bool:
        return not self._results.empty()

    def add(self, jobs: Iterable[ShardJob]) -> None:
        for job in jobs:
            self._waiting.put(job)

    def grow(self, jobs: Collection[ShardJob], spared_cores: int = 0) -> None:
        """Start as many more workers as these jobs can use."""
        count = worker_count((job.size for job in jobs), core_count() - spared_cores, self._free_bytes)
        with suppress(UserError):  # those that did start will do
            while len(self._workers) < count:
                self._workers.append(Worker(READER))
                Thread(target=self._serve, args=(self._workers[-1], None), daemon=True).start()

    def result(self, progress: Progress) -> tuple[Hashable, Any] | None:
        """Wait a moment for the key and the result of a job. Any fault is for the whole-file reader to name."""
        progress.raise_if_cancelled()
        try:
            key, result = self._results.get(timeout=_POLL_S)
        except Empty:
            return None
        if isinstance(result, Exception):
            raise Doubt(str(result)) from result
        return key, result

    def _serve(self, worker: Worker, job: ShardJob | None) -> None:
        if self._gives_way:
            with suppress(Exception):  # the first job reports whatever is wrong with the worker
                worker.call("give_way")
        while job := job or self._waiting.get():
            try:
                self._results.put((job.key, worker.call(job.function, *job.arguments)))
            except Exception as error:
                self._results.put((job.key, error))
            job = None
