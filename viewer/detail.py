"""This module says which levels of detail to make as the user zooms and the error changes, and which to draw."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

_Level = TypeVar("_Level")

FEWEST_TRIANGLES_SAVED = 30_000
_MOST_SHARE_KEPT = 0.7
_STEP = 2 ** (1 / 4)  # between the errors of two levels
_STEPS_AHEAD = 4  # a finer level is made as well, or zooming in would at once leave none that may be drawn
_MOST_KEPT = 4
_pool = ThreadPoolExecutor(1)


def is_worthwhile(coarse_triangles: int, true_triangles: int) -> bool:
    return coarse_triangles <= min(_MOST_SHARE_KEPT * true_triangles, true_triangles - FEWEST_TRIANGLES_SAVED)


class Levels(Generic[_Level]):
    """Levels are made in the background, so asking never waits. One that is not worthwhile is made as None."""

    def __init__(self) -> None:
        self._made: dict[int, Future[_Level | None]] = {}  # by step
        self._first_mm = 0.0  # the error of step 0 is the first that was asked for, since many users never zoom

    def ask(self, error_mm: float, make: Callable[[float], _Level | None]) -> None:
        if not all(level.done() for level in self._made.values()):
            return
        self._first_mm = self._first_mm or 0.999 * error_mm
        step = math.floor(math.log(error_mm / self._first_mm, _STEP))
        too_fine = max((other for other, level in self._made.items() if not level.result()), default=-math.inf)
        for wanted, slack in ((step, 1), (step - _STEPS_AHEAD, 2)):
            if wanted > too_fine and not any(wanted - slack <= other <= wanted for other in self._made):
                self._made[wanted] = _pool.submit(make, self._error_mm(wanted))
                break
        if len(self._made) > _MOST_KEPT:
            del self._made[max(self._made, key=lambda other: abs(other - step + _STEPS_AHEAD / 2))]

    def best(self, error_mm: float) -> tuple[float, _Level | None]:
        """Return the coarsest level that is ready and within the error, after its own error."""
        for step, level in sorted(self._made.items(), reverse=True):
            if self._error_mm(step) <= error_mm and level.done() and level.result():
                return self._error_mm(step), level.result()
        return 0.0, None

    def wait(self) -> None:
        wait(self._made.values())

    def close(self) -> None:
        for level in self._made.values():
            level.cancel()
        self._made = {}

    def _error_mm(self, step: int) -> float:
        return self._first_mm * _STEP**step
