"""A task does slow work in the background, shows its progress and can be cancelled."""

import time
from collections.abc import Callable
from typing import Any

from psygnal import Signal

from ...base.background import Background, Post
from ...base.issues import UserError
from ...base.progress import Progress, Stage

_REPORT_EVERY_S = 0.15


class Task:
    """Starting a task again cancels what it was doing."""

    changed = Signal()

    def __init__(self, post: Post) -> None:
        self.is_running = False
        self.stage = Stage("")
        self._post = post
        self._background = Background(post)
        self._progress = Progress()

    def start(
        self,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[UserError], object],
    ) -> None:
        self.cancel()
        progress = self._progress = Progress(_thinned(lambda stage: self._post(lambda: self._report(progress, stage))))
        self.is_running, self.stage = True, Stage(title)
        self._background.run(lambda: work(progress), self._ending(done), self._ending(failed))
        self.changed.emit()

    def cancel(self) -> None:
        self._progress.cancel()
        self._background.forget()
        if self.is_running:
            self.is_running = False
            self.changed.emit()

    def close(self) -> None:
        self.cancel()
        self._background.join()

    def _report(self, progress: Progress, stage: Stage) -> None:
        if progress is self._progress and self.is_running:
            self.stage = stage
            self.changed.emit()

    def _ending(self, then: Callable[[Any], object]) -> Callable[[Any], None]:
        def end(outcome: object) -> None:
            self.is_running = False
            try:
                then(outcome)
            finally:
                self.changed.emit()

        return end


def _thinned(listener: Callable[[Stage], object]) -> Callable[[Stage], None]:
    """Pass on each new stage, but only a few counts a second: every report repaints the window."""
    last_title, last_s = "", 0.0

    def report(stage: Stage) -> None:
        nonlocal last_title, last_s
        if stage.title != last_title or time.monotonic() > last_s + _REPORT_EVERY_S:
            last_title, last_s = stage.title, time.monotonic()
            listener(stage)

    return report
