"""A poster lets other threads run things on the window's."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, Signal, Slot


class Poster(QObject):
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)
        self._is_open = True

    def close(self) -> None:
        """Drop what is still on its way. A closed window lives on for a moment, but its view is gone."""
        self._is_open = False

    def post(self, function: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the window has closed
            self._posted.emit(function)

    @Slot(object)
    def _run(self, function: Callable[[], object]) -> None:
        if self._is_open:
            function()
