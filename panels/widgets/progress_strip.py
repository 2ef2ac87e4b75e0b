"""A progress strip has a stage, a bar and Cancel."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QProgressBar, QPushButton, QWidget

from ...base.progress import Stage
from ...viewer.qt.guarding import guarded
from .basics import ElidedLabel

_STILL_MS = 1500  # the bar for an unknown length moves only after this, since without a GPU that costs a core


@guarded
class ProgressStrip(QWidget):
    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self.label = ElidedLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMinimumWidth(140)
        self._until_busy = QTimer(self, singleShot=True, interval=_STILL_MS)
        self._until_busy.timeout.connect(lambda: self._set_bar(0, 0))
        self.cancel = QPushButton("Cancel", autoDefault=False)
        self.cancel.clicked.connect(lambda: cancel())
        layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        for widget in (self.label, self.bar, self.cancel):
            layout.addWidget(widget, int(widget is self.bar))

    def show_stage(self, stage: Stage) -> None:
        self.label.setText(str(stage))
        if stage.total:
            self._until_busy.stop()
            self._set_bar(stage.done, stage.total)
        elif not (self._until_busy.isActive() or self._is_busy):
            self._set_bar(0, 1)
            self._until_busy.start()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_busy or self._until_busy.isActive():
            self._set_bar(0, 1)
            self._until_busy.start()

    @property
    def _is_busy(self) -> bool:
        return self.bar.maximum() == 0

    def _set_bar(self, done: int, total: int) -> None:
        """A bar that may update paints at once, and so holds up the caller until the whole window is composed."""
        self.bar.setUpdatesEnabled(False)
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        self.bar.setUpdatesEnabled(True)
