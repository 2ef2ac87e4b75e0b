"""Every page shows a check's progress, its outcome and the evidence for it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from ...base.issues import Severity, UserError
from ...core.session import Session
from ...core.session.checking import Check, Outcome
from ..widgets.choosing import ask_for_file
from ..widgets.icons import icon, severity_icon
from ..widgets.progress_strip import ProgressStrip
from .controls import prose

PASS_ICON = ("check-circle", "#3FA34D")

_ICONS = {
    Outcome.NOT_CHECKED: lambda: icon("circle-outline", "#8A94A1"),
    Outcome.PASSED: lambda: icon(*PASS_ICON),
    Outcome.OPEN: lambda: severity_icon(Severity.WARNING),
    Outcome.FAILED: lambda: severity_icon(Severity.ERROR),
    Outcome.STALE: lambda: icon("history", "#DD9400"),
}


class Page(QWidget):
    """A subclass adds its controls and `verdict` to `column`, and extends `refresh`."""

    idle_headline = "Not checked"
    idle_text = ""

    def __init__(self, session: Session, check: Check[Any]) -> None:
        super().__init__()
        self.session, self.check = session, check
        self.progress = ProgressStrip(check.job.cancel)
        self.progress.bar.setMinimumWidth(50)
        self.headline, self.evidence = prose("name"), prose()
        self.evidence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.notice = prose()  # what came of saving
        self.notice.hide()
        self._icon = QLabel()
        self._is_of_another_pose = False
        head, self.verdict = QHBoxLayout(), QVBoxLayout()
        head.setSpacing(6)
        head.addWidget(self._icon, 0, Qt.AlignmentFlag.AlignTop)
        head.addWidget(self.headline, 1)
        self.verdict.setContentsMargins(0, 4, 0, 0)
        self.verdict.setSpacing(2)
        self.verdict.addWidget(self.progress)
        self.verdict.addLayout(head)
        self.verdict.addWidget(self.evidence)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(10, 4, 10, 6)
        check.job.changed.connect(self._show_progress)
        check.changed.connect(self._clear_notice)
        for signal in (check.changed, session.document_changed, session.playback.chosen, session.length_unit_changed):
            signal.connect(self.refresh)
        session.frame_changed.connect(self._follow_pose)
        self.progress.hide()  # nothing may be shown yet: without a parent, it would be a window of its own

    def refresh(self) -> None:
        check, say = self.check, self.session.length_unit.say
        headline, evidence = self.idle_headline, say(str(check.error or self.idle_text))
        if result := check.result:
            headline, evidence = say(result.headline), say(result.evidence)
        if check.is_stale:
            headline, evidence = "Out of date: the model has changed", f"Before the change: {headline}. {evidence}"
        self._is_of_another_pose = check.is_of_another_pose
        if self._is_of_another_pose:
            headline, evidence = "Not checked in this pose", f"In the pose that was checked: {headline}. {evidence}"
        outcome = Outcome.NOT_CHECKED if self._is_of_another_pose else check.outcome
        shown = severity_icon(Severity.ERROR) if check.error else _ICONS[outcome]()
        self._icon.setPixmap(shown.pixmap(18, 18))
        self.headline.setText(headline)
        self.evidence.setText(evidence)

    def ask_for_file(self, title: str, kinds: list[str], then: Callable[[Path], object], save_as: str = "") -> None:
        assert self.session.document
        ask_for_file(self, title, self.session.document.path.parent, kinds, then, save_as)

    def attempt(self, act: Callable[[], str]) -> None:
        """Show what it says, or why it was refused."""
        try:
            self.tell(act())
        except UserError as error:
            self.tell(error)

    def tell(self, news: str | UserError) -> None:
        text, role = str(news), "error" if isinstance(news, UserError) else "muted"
        self.notice.setProperty("role", role)
        self.notice.style().polish(self.notice)
        self.notice.setText(text)
        self.notice.setVisible(bool(text))

    def _follow_pose(self) -> None:
        if self.check.is_of_another_pose != self._is_of_another_pose:
            self.refresh()

    def _clear_notice(self) -> None:
        self.notice.hide()

    def _show_progress(self) -> None:
        self.progress.setVisible(self.check.is_running)
        self.progress.show_stage(self.check.job.stage)
        for verdict in (self._icon, self.headline):  # "Not checked" under a moving bar reads as a failure
            verdict.setVisible(bool(self.check.result) or not self.check.is_running)
