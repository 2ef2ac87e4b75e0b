"""A command can start a worker before it imports its own libraries, so that the two start side by side."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .issues import UserError
from .worker import Worker

_waiting: dict[str, Worker] = {}


def start_early(module: str) -> None:
    with suppress(UserError):  # whoever needs the worker tries again, and reports it
        _waiting[module] = Worker(module)


def new_worker(module: str) -> Worker:
    """Return the one that was started early, if it is still unused."""
    worker = _waiting.pop(module, None)
    return worker if worker and worker.alive else Worker(module)


@contextmanager
def closing_unused() -> Iterator[None]:
    try:
        yield
    finally:
        while _waiting:
            _waiting.popitem()[1].close()
