"""Opens documents in the background, with progress and cancel."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from psygnal import Signal

from ...base.background import Background, Post
from ...base.issues import UserError
from ...base.progress import Progress, Stage


class Loader:
    changed = Signal()

    def __init__(self, post: Post) -> None:
        self.path: Path | None = None  # of what is being opened
        self.stage = Stage("")
        self._post = post
        self._background = Background(post)
        self._progress = Progress()

    def start(
        self,
        path: Path,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[UserError], object],
        title: str = "Opening",
    ) -> None:
        self.cancel()
        progress = self._progress = Progress(lambda stage: self._post(lambda: self._report(progress, stage)))
        self.path, self.stage = path, Stage(title)
        self._background.run(lambda: work(progress), self._ending(done), self._ending(failed))
        self.changed.emit()

    def cancel(self) -> None:
        self._progress.cancel()
        self._background.forget()
        if self.path:
            self.path = None
            self.changed.emit()

    def close(self) -> None:
        self.cancel()
        self._background.join()

    def _report(self, progress: Progress, stage: Stage) -> None:
        if progress is self._progress and self.path:
            self.stage = stage
            self.changed.emit()

    def _ending(self, then: Callable[[Any], object]) -> Callable[[Any], None]:
        def end(outcome: object) -> None:
            self.path = None
            then(outcome)
            self.changed.emit()

        return end
