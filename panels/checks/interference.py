"""This page checks for clashes and clearance, and has the switches of the live checks."""

from PySide6.QtCore import Qt

from ...base.issues import UserError
from ...core.session import Session
from ..widgets.basics import plain_label
from ..widgets.fields import choice, named
from .controls import OptionalLength, button, frames_field, prose, row, switch
from .page import Page
from .report import ReportButton

_PARTS = {"All parts": "all", "Moving pairs": "moving", "Selected parts": "only", "All but selected": "ignore"}


class InterferencePage(Page):
    idle_text = "Finds parts that overlap, or that come closer than the clearance."

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.checks.interference)
        self._live = live = session.checks.live
        self._wants_motion = True
        self.scope = named(choice({}), "What to check")
        self.run_button = button("Check", self.run, is_primary=True)
        self.frames = frames_field()
        self.clearance = OptionalLength(session, "Clearance", "None", "Also report parts that come closer than this.")
        self.volumes = switch("Volumes", "Measure each overlap.")
        self.jointed = switch("All jointed pairs", "Also test jointed parts that overlap as written.")
        self.proves = switch("Prove it", "Claim every instant of the motion, and not only its frames.")
        self.parts = named(choice(_PARTS), "Which parts")
        self._chosen: tuple[str, ...] = ()  # what was selected, before a finding took the selection over
        self.lights = switch("Light up clashes", "Show clashes in red while a slider moves or a clip plays.")
        self.stops = switch("Stop at contact", "Halt a drag where two parts first meet.")
        self.live_status, self.report_button = prose(), ReportButton(self)
        self.column.addLayout(row(self.scope, self.run_button))
        self.column.addLayout(row(self.frames, "Clearance", self.clearance))
        self.column.addLayout(row(self.parts, self.proves))
        self.column.addLayout(row(self.volumes, self.jointed))
        self.column.addLayout(self.verdict)
        self.column.addWidget(self.report_button, 0, Qt.AlignmentFlag.AlignLeft)
        self.column.addWidget(self.notice)
        self.column.addSpacing(4)
        self.column.addWidget(plain_label("WHILE THINGS MOVE", "heading"))
        self.column.addLayout(row(self.lights, self.stops))
        self.column.addWidget(self.live_status)
        self.column.addStretch()
        self.scope.activated.connect(self._choose_scope)
        self.jointed.toggled.connect(live.set_include_jointed)
        self.lights.clicked.connect(lambda: live.toggle_lights())
        self.stops.clicked.connect(lambda: live.toggle_stops())
        live.changed.connect(self._show_live)
        session.document_leaving.connect(self._forget_parts)
        session.checks.interference.wanted_again.connect(self._run_again)
        self.refresh()

    def run(self) -> None:
        session, is_by_selection = self.session, self.parts.currentData() in ("only", "ignore")
        if session.checks.shown is None and (session.marking.selection or not is_by_selection):
            self._chosen = tuple(f"#{one.id}" for one in session.marking.selection)
        self._run_again()

    def _run_again(self) -> None:
        """The parts that were chosen stay, since a finding may have selected its own."""
        self.attempt(self._run)

    def _run(self) -> str:
        from ...core.checks.clash.options import ClashOptions

        session, parts, is_motion = self.session, self.parts.currentData(), bool(self.scope.currentData())
        if parts in ("only", "ignore") and not self._chosen:
            raise UserError("bad_argument", "No part is selected.", "Select some in the view or the tree.")
        options = ClashOptions(
            include_jointed=self.jointed.isChecked(),
            volumes=self.volumes.isChecked(),
            clearance_mm=self.clearance.amount or None,
            only=self._chosen if parts == "only" else (),
            ignore=self._chosen if parts == "ignore" else (),
            moving_only=parts == "moving",
            prove=is_motion and self.proves.isChecked(),
        )
        session.checks.interference.run(self.frames.value() if is_motion else None, options)
        return ""

    def refresh(self) -> None:
        super().refresh()
        clip, document = self.session.playback.clip, self.session.document
        self.scope.clear()
        self.scope.addItem("At this pose", False)
        if clip:
            self.scope.addItem(f"Through {self.session.length_unit.say(clip.label)}", True)
        self.scope.setCurrentIndex(int(bool(clip) and self._wants_motion))
        self._follow_scope()
        self.stops.setEnabled(bool(document and document.dofs))

    def _choose_scope(self) -> None:
        if self.scope.count() > 1:
            self._wants_motion = self.scope.currentData()
            self._follow_scope()

    def _follow_scope(self) -> None:
        for control in (self.frames, self.proves):
            control.setEnabled(bool(self.scope.currentData()))

    def _forget_parts(self) -> None:
        self._chosen = ()

    def _show_live(self) -> None:
        self.lights.setChecked(self._live.lights)
        self.stops.setChecked(self._live.stops)
        self.live_status.setText(self._live.status)
