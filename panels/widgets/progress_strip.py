"""A progress strip has a stage, a bar and Cancel."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout, QProgressBar, QPushButton, QWidget

from ...base.progress import Stage
from .basics import ElidedLabel


class ProgressStrip(QWidget):
    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__()
        self.label = ElidedLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMinimumWidth(140)
        self.cancel = QPushButton("Cancel", autoDefault=False)
        self.cancel.clicked.connect(lambda: cancel())
        layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(10)
        for widget in (self.label, self.bar, self.cancel):
            layout.addWidget(widget, int(widget is self.bar))

    def show_stage(self, stage: Stage) -> None:
        self.label.setText(str(stage))
        self.bar.setRange(0, stage.total)
        self.bar.setValue(stage.done)
