"""The page for clashes and clearance, with the switches of the live checks."""

from ...core.session import Session
from ..widgets.basics import plain_label
from ..widgets.fields import choice, named
from .controls import OptionalLength, button, frames_field, prose, row, switch
from .page import Page


class InterferencePage(Page):
    idle_text = "Finds parts that overlap, or that come closer than the clearance."

    def __init__(self, session: Session) -> None:
        super().__init__(session, session.checks.interference)
        self._live = live = session.checks.live
        self._wants_motion = True
        self.scope = named(choice({}), "What to check")
        self.run_button = button("Check", self.run, is_primary=True)
        self.frames = frames_field()
        self.clearance = OptionalLength("Clearance", "None", "Also report parts that come closer than this.")
        self.volumes = switch("Volumes", "Measure each overlap.")
        self.jointed = switch("Jointed pairs", "Also test the parts that a mate joins.")
        self.lights = switch("Light up clashes", "Show clashes in red while a slider moves or a clip plays.")
        self.stops = switch("Stop at contact", "Halt a drag where two parts first meet.")
        self.live_status = prose()
        self.column.addLayout(row(self.scope, self.run_button))
        self.column.addLayout(row(self.frames, "Clearance", self.clearance))
        self.column.addLayout(row(self.volumes, self.jointed))
        self.column.addLayout(self.verdict)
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
        self.refresh()

    def run(self) -> None:
        self.session.checks.interference.run(
            self.frames.value() if self.scope.currentData() else None,
            include_jointed=self.jointed.isChecked(),
            volumes=self.volumes.isChecked(),
            clearance_mm=self.clearance.value() or None,
        )

    def refresh(self) -> None:
        super().refresh()
        clip, document = self.session.playback.clip, self.session.document
        self.scope.clear()
        self.scope.addItem("At this pose", False)
        if clip:
            self.scope.addItem(f"Through {clip.label}", True)
        self.scope.setCurrentIndex(int(bool(clip) and self._wants_motion))
        self.frames.setEnabled(bool(self.scope.currentData()))
        self.stops.setEnabled(bool(document and document.dofs))

    def _choose_scope(self) -> None:
        if self.scope.count() > 1:
            self._wants_motion = self.scope.currentData()
            self.frames.setEnabled(self._wants_motion)

    def _show_live(self) -> None:
        self.lights.setChecked(self._live.lights)
        self.stops.setChecked(self._live.stops)
        self.live_status.setText(self._live.status)
