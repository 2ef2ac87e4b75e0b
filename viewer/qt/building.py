"""A scene's meshes are merged off the window's thread."""

from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, QTimer, Signal

from ..scene import Scene

_POLL_MS = 10
_pool = ThreadPoolExecutor(1)


class SceneBuilder(QObject):
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.built: Scene | None = None  # the scene that was started last, once it can be drawn
        self._waiting: Scene | None = None
        self._work: Future[None] | None = None
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(lambda: self._begun().done() and self.finish())

    def start(self, scene: Scene | None) -> None:
        """The work begins at the first poll, since the turn that opens a model needs the GIL."""
        self.built, self._waiting, self._work = None, scene, None
        self._poll.start() if scene else self._poll.stop()

    def finish(self) -> None:
        """Wait for the scene, if it is not built yet."""
        if self._waiting:
            self._poll.stop()
            self._begun().result()
            self.built, self._waiting = self._waiting, None
            self.finished.emit()

    def _begun(self) -> Future[None]:
        assert self._waiting
        self._work = self._work or _pool.submit(self._waiting.build)
        return self._work
