"""This page checks connections: those of the mates, of a contract file, or of two picked points."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...base.issues import UserError
from ...core.session import Session
from ...core.session.checking.connections import Connection
from ...sidecar.reading import model_files
from ..widgets.fields import choice, in_length_unit, named, number
from ..widgets.icons import icon, severity_icon
from .controls import button, prose, row, switch
from .page import PASS_ICON, Page
from .report import ReportButton

if TYPE_CHECKING:
    from .gap_plot import GapPlot

_USUAL_ALLOWANCE_MM = 0.5
_CONTRACTS = ["Contracts (*.json)"]


class ConnectionsPage(Page):
    idle_text = "Finds where a clip pulls a joint apart, or where two points do not stay as they should."

    def __init__(self, session: Session, pick_points: Callable[[], object]) -> None:
        super().__init__(session, session.checks.connections)
        self._connections, self._picks = session.checks.connections, session.checks.picks
        self._listed: list[Connection] = []
        self.plot: GapPlot | None = None
        self.mates_button = button(
            "Check Mates", self._connections.run_mates, "Hold each clip to the model's mates.", True
        )
        self.file_button = button("Contract…", self.choose_contract, "Check a contract file.")
        self.pick_button = button("Pick Points", pick_points, "Make a contract from two points on the model.")
        self.relation = named(choice({"Stay together": False, "Keep their distance": True}), "What the points do")
        self.allowance = named(in_length_unit(number(_USUAL_ALLOWANCE_MM, 0, 1e6), session), "Allowance")
        self.proves = switch("Prove it", "Ask that it hold at every instant, and not only at the sampled times.")
        self.save_button = button("Save…", self._ask_where, "Save this contract, for `stepmotion check`.")
        self.check_button = button("Check", lambda: self.attempt(self._check_picks), is_primary=True)
        self.listing = named(choice({}), "Connection")
        self.message, self.report_button = prose(), ReportButton(self)
        self._form = QWidget()
        self._lay_out()
        self.listing.activated.connect(lambda index: self._connections.choose(self._listed[index]))
        self._connections.chosen.connect(self._show_current)
        self._picks.changed.connect(self._show_picks)
        self.refresh()
        self._show_picks()

    def choose_contract(self) -> None:
        self.ask_for_file("Check a contract", [*_CONTRACTS, "All files (*)"], self._connections.run_contract)

    def refresh(self) -> None:
        super().refresh()
        has_clip = self.session.playback.clip is not None
        self.mates_button.setEnabled(self._connections.has_mates)
        for control in (self.pick_button, self.check_button, self.save_button):
            control.setEnabled(has_clip)
        listed = self._connections.result.found if self._connections.result else []
        if listed != self._listed:
            self._listed = listed
            self.listing.clear()
            for one in listed:
                shown = severity_icon(one.issue.severity) if one.issue else icon(*PASS_ICON)
                status = one.check.finding.status.replace("_", " ").lower()
                self.listing.addItem(shown, f"{one.check.id}: {status}{'' if one.check.required else ' (advisory)'}")
        self._show_current()

    def _lay_out(self) -> None:
        form = QVBoxLayout(self._form)
        form.setContentsMargins(0, 0, 0, 0)
        first = row(self.relation, "within", self.allowance)
        first.setStretchFactor(self.relation, 2)
        form.addLayout(first)
        form.addLayout(row(self.proves, self.save_button, self.check_button))
        self.column.addLayout(row(self.mates_button, self.file_button, self.pick_button))
        self.column.addWidget(self._form)
        self.column.addWidget(self.notice)
        self.column.addLayout(self.verdict)
        self.column.addWidget(self.listing)
        self.column.addWidget(self.message)
        self.column.addWidget(self.report_button, 0, Qt.AlignmentFlag.AlignLeft)
        self.column.addStretch()

    def _show_current(self) -> None:
        current = self._connections.current
        for widget in (self.listing, self.message, self.report_button):
            widget.setVisible(current is not None)
        if current in self._listed:
            self.listing.setCurrentIndex(self._listed.index(current))
            self.message.setText(self.session.length_unit.say(current.check.finding.message))
        if self.plot is None and current and current.check.finding.samples:
            from .gap_plot import GapPlot

            self.plot = GapPlot(self.session)
            self.column.insertWidget(self.column.indexOf(self.message), self.plot, 100)
        if self.plot:
            self.plot.show_connection(current)
            self.plot.setEnabled(not self.check.is_stale)

    def _show_picks(self) -> None:
        was_shown = not self._form.isHidden()
        self._form.setVisible(self._picks.are_complete)
        if self._picks.are_complete and not was_shown:
            self.relation.setCurrentIndex(int(self._picks.apart_mm() > self.allowance.amount))

    def _contract(self) -> dict[str, Any]:
        if not (self._picks.are_complete and self.session.playback.clip):
            raise UserError("contract.picks", "The points or the clip have gone.", "Pick them again.")
        keeps_distance = self.relation.currentData()
        return self._picks.contract(
            self.allowance.amount, keep_distance=keeps_distance, continuous=self.proves.isChecked()
        )

    def _check_picks(self) -> str:
        self._connections.run_contract(self._contract())
        return ""

    def _ask_where(self) -> None:
        assert self.session.document
        name = f"{self.session.document.path.stem}.contract.json"
        self.ask_for_file("Save the contract", _CONTRACTS, lambda path: self.attempt(lambda: self._save(path)), name)

    def _save(self, path: Path) -> str:
        from ...core.checks.connections import save_contract

        assert self.session.document
        if path in model_files(self.session.document.path):
            raise UserError("bad_argument", f"{path.name} belongs to the model.", "Give the contract another name.")
        save_contract(self._contract(), path)
        return f"Saved {path.name}."
