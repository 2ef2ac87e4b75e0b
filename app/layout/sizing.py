"""These helpers give docks a size, and keep the heights that the user chose for them."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow

from ...viewer.qt.guarding import guarded
from ..settings import LAYOUT, Setting


def resize_docks(window: QMainWindow, sizes_px: Mapping[QDockWidget, int], way: Qt.Orientation) -> None:
    """Until the window is laid out again, Qt would paint its separators for the sizes that were only asked for."""
    window.resizeDocks(list(sizes_px), list(sizes_px.values()), way)
    lay_out_now(window)


def lay_out_now(window: QMainWindow) -> None:
    if window.isVisible() and (layout := window.layout()):
        layout.activate()


@guarded
class ChosenHeight(QObject):
    """The user dragged a dock's top to this height. Qt keeps only the last, however other docks squeezed it."""

    def __init__(self, window: QMainWindow, dock: QDockWidget) -> None:
        super().__init__(window)
        self._dock, self._at_press = dock, QRect()
        self._setting = Setting(f"{dock.objectName().lower()}Height", 0)
        if not (self._setting.is_stored or LAYOUT.is_stored):
            self.forget()
        window.installEventFilter(self)

    @property
    def px(self) -> int:
        """The height is zero if the user has chosen none. Earlier releases kept it only in the layout."""
        if not self._setting.is_stored and self._dock.isVisible():
            self._setting.set(self._dock.height())
        return max(0, self._setting.get())

    def forget(self) -> None:
        self._setting.set(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self._at_press = self._dock.geometry()
        elif event.type() == QEvent.Type.MouseButtonRelease:
            before, now, self._at_press = self._at_press, self._dock.geometry(), QRect()
            if self._dock.isVisible() and now.bottom() == before.bottom() and now.top() != before.top():
                self._setting.set(now.height())
        return False
