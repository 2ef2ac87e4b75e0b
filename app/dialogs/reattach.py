"""This dialog attaches a stale sidecar to the model again, after showing what matched and what did not."""

from collections import Counter

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from ...base.background import Background
from ...base.issues import Severity, UserError
from ...core.session import Session
from ...export.annotating.reattaching import Match, Reattachment, plan_reattachment, reattach
from ...panels.widgets.basics import plain_label, plain_tip
from ...panels.widgets.icons import icon, severity_icon
from ...viewer.qt.guarding import guarded
from .buttons import apply_row

_WORDS = {"lost": "Not found", "unsure": "Check", "matched": "Matched"}  # in the order in which they are listed


@guarded
class ReattachDialog(QDialog):
    saved = Signal(str)

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        assert session.document
        self.setWindowTitle("Re-attach the Sidecar")
        self.resize(760, 420)
        self._session, self._document = session, session.document
        self._plan: Reattachment | None = None
        self.matches: list[Match] = []
        self.summary, self.refusal = plain_label("Matching the parts…", "name"), plain_label(role="error", wrap=True)
        self.table = QTreeWidget()
        self.table.setHeaderLabels(["Result", "Entry", "Detail"])
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("What matched")
        self.table.setColumnWidth(0, 110)
        self.table.setColumnWidth(1, 170)
        self.table.itemSelectionChanged.connect(self._light)
        note = "What is not found is left out. The old sidecar is kept as a backup."
        buttons, self.apply_button = apply_row(self, note, "Re-attach", self._apply)
        layout = QVBoxLayout(self)
        for widget in (self.summary, self.table, self.refusal):
            layout.addWidget(widget)
        layout.addLayout(buttons)
        self.refusal.hide()
        self._background = Background(session.post)
        self._background.run(lambda: plan_reattachment(self._document), self._show, self._refuse)

    def done(self, result: int, /) -> None:
        self._background.forget()
        self._session.marking.light(None)
        super().done(result)

    def _show(self, plan: Reattachment) -> None:
        self._plan, self.matches = plan, sorted(plan.matches, key=lambda match: list(_WORDS).index(match.status))
        icons = {"lost": severity_icon(Severity.ERROR), "unsure": severity_icon(Severity.WARNING)}
        for match in self.matches:
            entry = match.name if match.subject == "other" else f"{match.subject} {match.name}"
            item = QTreeWidgetItem(self.table, [_WORDS[match.status], entry, match.detail])
            item.setIcon(0, icons.get(match.status) or icon("check-circle", "#3FA34D"))
            item.setToolTip(2, plain_tip(match.detail))
        totals = Counter(match.status for match in plan.matches)
        counts = f"{totals['matched']} matched, {totals['unsure']} to check, {totals['lost']} not found"
        self.summary.setText(counts if plan.new_content else "Nothing in the sidecar fits this model.")
        self.apply_button.setEnabled(plan.new_content is not None)

    def _light(self) -> None:
        if self._session.document is self._document:
            assembly, match = self._document.assembly, self.matches[self.table.currentIndex().row()]
            self._session.marking.light(assembly.mask(assembly.by_id[part] for part in match.parts))

    def _refuse(self, error: UserError) -> None:
        self.refusal.setText(str(error))
        self.refusal.show()
        if self._plan is None:
            self.summary.setText("The sidecar cannot be matched.")

    def _apply(self) -> None:
        assert self._plan
        try:
            backup = reattach(self._plan)
        except UserError as error:
            self._refuse(error)
            return
        self.saved.emit(f"Re-attached the sidecar. The old one is {backup.name}")
        self.accept()
        self._session.reload()
