"""Shows over the view that a sweep is being worked out, since the ▷ beside a slider has no room to."""

from PySide6.QtWidgets import QFrame, QHBoxLayout

from ..core.session.task import Task
from ..panels.mechanism import MechanismPanel
from ..panels.widgets.progress_strip import ProgressStrip


class SweepNotice(QFrame):
    def __init__(self, task: Task, panel: MechanismPanel) -> None:
        """It keeps away while `panel` is seen, which has a progress bar of its own."""
        super().__init__()
        self.setObjectName("strip")
        self._task, self._panel = task, panel
        self.progress = ProgressStrip(task.cancel)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 5, 6, 5)
        layout.addWidget(self.progress)
        task.changed.connect(self._refresh)

    def _refresh(self) -> None:
        self.progress.show_stage(self._task.stage)
        self.setVisible(self._task.is_running and not self._panel.is_seen)
