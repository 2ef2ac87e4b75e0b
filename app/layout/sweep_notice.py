"""A notice over the view says that a sweep is being worked out, since the ▷ beside a slider has no room to."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout

from ...core.session.task import Task
from ...panels.mechanism import MechanismPanel
from ...panels.widgets.basics import plain_label
from ...panels.widgets.progress_strip import ProgressStrip

_BAR_PX = 80


class SweepNotice(QFrame):
    def __init__(self, task: Task, panel: MechanismPanel) -> None:
        """The notice keeps away while `panel` is seen, which has a progress bar of its own."""
        super().__init__()
        self.setObjectName("strip")
        self._task, self._panel = task, panel
        self.progress = ProgressStrip(task.cancel)
        self.progress.label.hide()  # its counts change too fast to read
        self.progress.bar.setFixedWidth(_BAR_PX)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 5, 6, 5)
        layout.addWidget(plain_label("Finding the motion"))
        layout.addWidget(self.progress, 0, Qt.AlignmentFlag.AlignRight)
        task.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.progress.show_stage(self._task.stage)
        self.setVisible(self._task.is_running and not self._panel.is_seen)
