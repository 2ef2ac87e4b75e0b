"""The watcher reloads the model when it, or a file beside it, is written."""

from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

from ...core.session import Session
from ...sidecar.reading import model_files
from .. import settings

_SETTLE_MS = 250

Signature = tuple[int, int, int] | None


class Watcher(QObject):
    """A file replaced by a rename drops out of Qt's watcher, so folders are watched too and files are added again."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._loaded: dict[Path, Signature] = {}  # each file as it was when the last load began
        self._seen: dict[Path, Signature] = {}
        self._loading: Path | None = None
        self._watcher = QFileSystemWatcher(self)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._check)
        self._watcher.fileChanged.connect(self.look)
        self._watcher.directoryChanged.connect(self.look)
        session.loader.changed.connect(self._follow_loader)
        session.editing.saved.connect(self._pass_over)

    def look(self) -> None:
        if not self._settle.isActive():  # a busy folder must not put the check off for ever
            self._seen = self._signatures()
            self._settle.start()

    def stop(self) -> None:
        self._settle.stop()
        self._watcher.blockSignals(True)

    def _pass_over(self, file: Path) -> None:
        """Our own save wrote what is on screen already."""
        self._loaded[file] = _signature(file)

    def _follow_loader(self) -> None:
        path, was_loading = self._session.loader.path, self._loading
        self._loading = path
        if path and path != was_loading:
            self._loaded |= self._signatures() | {file: _signature(file) for file in model_files(path)}
        elif not path:
            self._loaded = {file: self._loaded.get(file, now) for file, now in self._signatures().items()}
            self._watch()
            self.look()  # for what was written during the load

    def _signatures(self) -> dict[Path, Signature]:
        document = self._session.document
        files = [*model_files(document.path), *document.assembly.external_files] if document else []
        return {file: _signature(file) for file in files}

    def _watch(self) -> None:
        if watched := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(watched)
        if paths := {str(path) for file in self._loaded for path in (file, file.parent) if _signature(path)}:
            self._watcher.addPaths(sorted(paths))

    def _check(self) -> None:
        if self._loading:
            return
        self._watch()
        now = self._signatures()
        if now != self._seen:  # still being written
            self.look()
        elif now != self._loaded and settings.RELOAD_ON_CHANGE.get():
            self._session.reload()


def _signature(path: Path) -> Signature:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
