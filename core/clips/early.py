"""Lets a command start the clip worker before it imports numpy, so that the two start side by side."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...base.worker import Worker

_ENGINE = f"{__package__}.engine"
_waiting: list[Worker] = []


@contextmanager
def worker_started_early() -> Iterator[None]:
    _waiting.append(Worker(_ENGINE))
    try:
        yield
    finally:
        while _waiting:
            _waiting.pop().close()


def new_worker() -> Worker:
    with suppress(IndexError):
        return _waiting.pop()
    return Worker(_ENGINE)
