"""The overlap of the clash that is on show is worked out for the frame on screen."""

from typing import TYPE_CHECKING

from psygnal import Signal

from ...frames.frame import Frame
from ..state import ModelState
from ..task import Task

if TYPE_CHECKING:
    from ...checks.clash.overlap import Overlap, OverlapFinder
    from ...checks.clash.placing import Pair


class ShownOverlap:
    changed = Signal()

    def __init__(self, state: ModelState) -> None:
        self._state, self.job = state, Task(state.post)
        self.found: Overlap | None = None
        self._finder: OverlapFinder | None = None
        self._pairs: tuple[Pair, ...] = ()
        self._frame: Frame | None = None  # the one that is being worked on, or that `found` is of

    def follow(self, pairs: "tuple[Pair, ...]") -> None:
        """While things move, frames are skipped and nothing is shown, since it would be in the wrong place."""
        frame = self._state.frame if pairs else None
        if (pairs, frame) == (self._pairs, self._frame):
            return
        self._pairs = pairs
        self._show(None)
        if not self.job.is_running:
            self._start()

    def close(self) -> None:
        """Forget the document too."""
        self.job.close()
        if self._finder:
            self._finder.close()
        self._finder, self._pairs, self._frame = None, (), None
        self._show(None)

    def _start(self) -> None:
        from ...checks.clash.frames import as_tested
        from ...checks.clash.overlap import OverlapFinder

        state, pairs = self._state, self._pairs
        self._frame = state.frame if pairs else None
        if not (state.document and self._frame):
            return
        finder = self._finder = self._finder or OverlapFinder(state.document)
        frame = as_tested(self._frame, state.shown_clip)

        def finish(found: "Overlap | None") -> None:
            if pairs == self._pairs and self._frame is state.frame:
                self._show(found)
            else:
                self._start()

        self.job.start(
            "Finding the overlap", lambda progress: finder.at(frame, pairs, progress), finish, lambda _: None
        )

    def _show(self, found: "Overlap | None") -> None:
        if found is not self.found:
            self.found = found
            self.changed.emit()
