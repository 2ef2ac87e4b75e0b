"""Slow work runs off the interface's thread, and only the newest request matters."""

import sys
from collections.abc import Callable
from functools import partial
from threading import Lock, Thread
from typing import Any

from .issues import Issue, UserError
from .progress import Cancelled

# Runs a function on the interface's thread, later. It may be called from any thread.
Post = Callable[[Callable[[], object]], object]

_Job = tuple[Callable[[], Any], Callable[[Any], object], Callable[[UserError], object]]


class Background:
    """One job runs at a time, and a job that is still waiting is replaced by the next."""

    def __init__(self, post: Post) -> None:
        self._post = post
        self._lock = Lock()
        self._waiting: _Job | None = None
        self._thread: Thread | None = None
        self._epoch = 0

    def run(
        self, work: Callable[[], Any], done: Callable[[Any], object], failed: Callable[[UserError], object]
    ) -> None:
        """`done` or `failed` is called on the interface's thread, unless the work was cancelled or forgotten."""
        with self._lock:
            self._waiting = (work, done, failed)
            if self._thread is None:
                self._thread = Thread(target=self._serve, daemon=True)
                self._thread.start()

    def forget(self) -> None:
        """Drop the waiting job, and the result of the one that is running."""
        with self._lock:
            self._waiting = None
            self._epoch += 1

    def join(self) -> None:
        if thread := self._thread:
            thread.join()

    def _serve(self) -> None:
        while True:
            with self._lock:
                job, epoch, self._waiting = self._waiting, self._epoch, None
                if job is None:
                    self._thread = None
                    return
            work, done, failed = job
            try:
                outcome = partial(done, work())
            except Cancelled:
                continue
            except UserError as error:
                outcome = partial(failed, error)
            except Exception as error:  # a fault of ours must not leave the window waiting for ever
                sys.excepthook(type(error), error, error.__traceback__)
                outcome = partial(failed, UserError.of(Issue.internal(error)))
            self._post(partial(self._deliver, epoch, outcome))

    def _deliver(self, epoch: int, outcome: Callable[[], object]) -> None:
        if epoch == self._epoch:
            outcome()
