"""The status bar shows the selection, the progress of a load, the model's size and its issues."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStatusBar

from ...base.issues import Severity
from ...base.wording import count
from ...core.session import Session
from ...panels.widgets.basics import ElidedLabel, icon_button, plain_label
from ...panels.widgets.icons import icon, severity_icon
from ...panels.widgets.progress_strip import ProgressStrip


class StatusBar(QStatusBar):
    def __init__(self, session: Session, toggle_issues: Callable[[], object]) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.selection = ElidedLabel(role="muted")
        self.selection.setContentsMargins(8, 0, 0, 0)
        self.progress = ProgressStrip(session.loader.cancel)
        self.summary = plain_label(role="muted")
        self.issues = icon_button("check-circle-outline", "Show or hide the issues", toggle_issues, 15)
        self.issues.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setFixedHeight(self.progress.sizeHint().height() + 6)  # so that the view keeps still during a reload
        self.addWidget(self.selection, 1)
        for widget in (self.progress, self.summary, self.issues):
            self.addPermanentWidget(widget)
        for signal in (session.loader.changed, session.issues_changed):
            signal.connect(self._refresh)
        for signal in (session.document_changed, session.marking.selection_changed):
            signal.connect(self._show_selection)
        for signal in (session.document_changed, session.length_unit_changed):
            signal.connect(self._show_summary)
        self._refresh()

    def _show_selection(self) -> None:
        selection = self._session.marking.selection
        one = f"{selection[0].name}   #{selection[0].id}" if selection else ""
        self.selection.setText(f"{len(selection):,} selected" if len(selection) > 1 else one)

    def _show_summary(self) -> None:
        if (document := self._session.document) is None:
            return
        unit = self._session.length_unit.name
        parts = sum(one.is_part and one.part is one for one in document.occurrences)
        facts = [count(parts, "part"), count(document.assembly.triangle_count, "triangle"), unit]
        self.summary.setText("  ·  ".join(facts) + "  ")

    def _refresh(self) -> None:
        session = self._session
        self.progress.setVisible(bool(session.loader.path and session.document))
        self.progress.show_stage(session.loader.stage)
        totals = {level: sum(issue.severity == level for issue in set(session.issues)) for level in Severity}
        found = [level for level, total in totals.items() if total]
        self.issues.setText(", ".join(count(totals[level], level.value) for level in found) or "No issues")
        self.issues.setIcon(severity_icon(found[0]) if found else icon("check-circle-outline", "#3FA34D"))
        self.issues.setVisible(bool(found or session.document))
