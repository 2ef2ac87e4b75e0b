"""The pages for interference and for connections share Save Report."""

from pathlib import Path

from PySide6.QtWidgets import QPushButton

from ...base.progress import Progress
from ..widgets.basics import plain_tip
from .page import Page


class ReportButton(QPushButton):
    def __init__(self, page: Page) -> None:
        super().__init__("Save Report…")
        self._page, self._session = page, page.session
        self._is_saving = False
        self.setToolTip(plain_tip("Write the current checks as one HTML file, with pictures, to send to someone."))
        self.clicked.connect(self._ask_where)
        page.check.changed.connect(self._refresh)
        self._session.checks.reporting.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        check, job = self._page.check, self._session.checks.reporting
        self.setEnabled(check.result is not None and not check.is_stale and not job.is_running)
        self._is_saving &= job.is_running
        if self._is_saving:
            self._page.tell(f"{job.stage}…")

    def _ask_where(self) -> None:
        assert self._session.document
        name = f"{self._session.document.path.stem}-report.html"
        self._page.ask_for_file("Save the report", ["Web page (*.html)"], self._save, name)

    def _save(self, out: Path) -> None:
        checks, document = self._session.checks, self._session.document
        found = (
            checks.interference.result.found
            if checks.interference.result and not checks.interference.is_stale
            else None
        )
        connections = checks.connections.report

        def work(progress: Progress) -> str:
            from ...export.report.building import mates_through, report_path, save_report

            mates = connections or (found and mates_through(found, progress))
            save_report(report_path(out), found, mates, document, progress)
            return f"Saved {out.name}."

        checks.reporting.start("Writing the report", work, self._page.tell, self._page.tell)
        self._is_saving = True
