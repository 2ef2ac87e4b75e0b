"""Answers about two parts, kept for as long as they keep standing the same way."""

from collections.abc import Callable
from typing import Generic, TypeVar

from .layout import Meeting

Answer = TypeVar("Answer")

_GENERATION = 50_000


class Memo(Generic[Answer]):
    """An answer that goes unused for a whole generation of others is dropped."""

    def __init__(self, work_out: Callable[[Meeting], Answer]) -> None:
        self._work_out = work_out
        self._newer: dict[object, Answer] = {}
        self._older: dict[object, Answer] = {}

    def __call__(self, meeting: Meeting) -> Answer:
        key = meeting.key
        if key not in self._newer:
            if len(self._newer) >= _GENERATION:
                self._older, self._newer = self._newer, {}
            self._newer[key] = self._older[key] if key in self._older else self._work_out(meeting)
        return self._newer[key]
