"""Slow work reports its stages, and learns that it should stop, through a `Progress`."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event

OPENING = "Opening"
SPLITTING = "Finding the parts"  # this and opening are the caller's own work, where later stages wait for workers
READING = "Reading the file"  # the title of a stage that is always slow, and whose length may be unknown


class Cancelled(Exception):
    """The work was stopped on request."""


@dataclass(frozen=True, slots=True)
class Stage:
    title: str
    done: int = 0
    total: int = 0  # 0 when the length is unknown

    def __str__(self) -> str:
        return f"{self.title} {self.done}/{self.total}" if self.total else self.title


class Progress:
    """A slow call tells `listener` each stage through this. After `cancel` from any thread, it raises `Cancelled`."""

    def __init__(self, listener: Callable[[Stage], object] | None = None) -> None:
        self._listener = listener
        self._cancelled = Event()

    def report(self, title: str, done: int = 0, total: int = 0) -> None:
        self.raise_if_cancelled()
        if self._listener:
            self._listener(Stage(title, done, total))

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled
