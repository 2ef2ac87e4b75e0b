"""The Find Limits page shows how far each slider is free to go."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from ...base.wording import listing
from ...core.session import Session
from ..widgets.basics import ElidedLabel, plain_label, plain_tip
from ..widgets.icons import icon
from .controls import OptionalLength, button, row
from .page import Page

_END_ICONS = {
    "contact": ("vector-intersection", "#E0483E"),
    "dead_centre": ("alert-circle-outline", "#DD9400"),
    "limit": ("arrow-collapse-right", "#8A94A1"),
}


class LimitsPage(Page):
    idle_headline = "No ranges are marked"
    idle_text = "Moves each slider alone, both ways from this pose, until parts meet. It marks the free travel in Pose."

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.checks.limits)
        self._limits = session.checks.limits
        self.clearance = OptionalLength(session, "Clearance", "None", "Stop where parts come this close.")
        self.run_button = button("Find Limits", self.run, is_primary=True)
        tip = "Make these ranges the joints' limits. Undo takes that back."
        self.store_button = button("Store as Limits", lambda: self.attempt(self._store), tip)
        self.clear_button = button("Clear", self.check.clear, "Take the marks off the sliders.")
        self.ends: dict[tuple[str, bool], QToolButton] = {}  # by DOF, and whether it is the high one
        self._table = QWidget()
        self.column.addLayout(row("Clearance", self.clearance, self.run_button))
        self.column.addLayout(self.verdict)
        self.verdict.insertWidget(self.verdict.indexOf(self.evidence), self._table)
        buttons = row(self.store_button, self.clear_button)
        buttons.addStretch()
        self.column.addLayout(buttons)
        self.column.addWidget(self.notice)
        self.column.addStretch()
        for signal in (self.check.changed, session.length_unit_changed):
            signal.connect(self._list)
        self.refresh()

    def run(self, dof: str | None = None) -> None:
        if self.run_button.isEnabled():
            self._limits.run([dof] if dof else (), self.clearance.amount or None)

    def refresh(self) -> None:
        super().refresh()
        self.run_button.setEnabled(bool(self.session.document and self.session.document.dofs))
        self.store_button.setEnabled(self._limits.can_store)
        self.clear_button.setEnabled(self.check.result is not None)

    def _store(self) -> str:
        assert self._limits.result
        found = self._limits.result.found
        stored = [name for name, travel in found.ranges.items() if travel.limits]
        warnings = filter(None, [*found.not_stored(), found.cut_off()])
        self._limits.store()
        return " ".join([f"Stored the limits of {listing(stored)}. Save keeps them.", *map(str, warnings)])

    def _list(self) -> None:
        old, self._table, self.ends = self._table, QWidget(), {}
        self.verdict.replaceWidget(old, self._table)
        old.deleteLater()
        grid, result = QGridLayout(self._table), self._limits.result
        dofs = result.found.document.dofs if result else {}
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.setColumnStretch(0, 1)
        for number, (name, travel) in enumerate(
            result.found.ranges.items() if result and not self.check.is_stale else ()
        ):
            grid.addWidget(ElidedLabel(name), number, 0)
            if not any(travel.ends):
                grid.addWidget(plain_label(str(travel), "muted"), number, 1, 1, 2)
                continue
            for is_high, end in zip((False, True), travel.ends, strict=True):
                made = self.ends[name, is_high] = QToolButton(autoRaise=True)
                made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                made.setText(dofs[name].text(end.value, self.session.length_unit) if end else "no stop")
                made.setEnabled(end is not None)
                if end:
                    shape, color = _END_ICONS[end.kind]
                    made.setIcon(icon(shape if is_high else shape.replace("right", "left"), color))
                    made.setToolTip(plain_tip(f"Here it stops: {end.cause}. Click to go there."))
                made.clicked.connect(lambda _=False, end=(name, is_high): self._limits.go_to_end(*end))
                grid.addWidget(made, number, 1 + is_high)
