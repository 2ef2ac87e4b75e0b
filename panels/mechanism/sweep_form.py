"""The form says how free the mechanism is, and runs a sweep."""

from PySide6.QtWidgets import QGridLayout, QPushButton, QVBoxLayout, QWidget

from ...base import limits
from ...base.wording import count
from ...core.motion.drives import Drive
from ...core.motion.movements import SMOOTH_FRAMES
from ...core.motion.playing import DEFAULT_DURATION_S, SweepClip
from ...core.session import Session
from ..widgets.basics import plain_label, plain_tip
from ..widgets.fields import choice, named, number, whole_number
from ..widgets.progress_strip import ProgressStrip
from ..widgets.stop_notice import StopNotice


class SweepForm(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._last_drives: tuple[Drive, ...] = ()
        self.mobility, self.counts = plain_label(role="name", wrap=True), plain_label(role="muted", wrap=True)
        self.driver = named(choice({}), "Driver")
        self.start, self.end = (named(number(0, -1e7, 1e7, decimals=2), name) for name in ("From", "To"))
        self.frames = named(whole_number(SMOOTH_FRAMES, 2, limits.SWEEP_FRAMES, " frames"), "Frames")
        self.seconds = named(number(DEFAULT_DURATION_S, 0.01, 3600, " s", 2), "Duration")
        self.run_button = QPushButton("Sweep")
        self.progress = ProgressStrip(session.sweeping.task.cancel)
        self.outcome = StopNotice(session)
        self._lay_out()
        self.driver.currentIndexChanged.connect(self._follow_driver)
        self.run_button.clicked.connect(self._run)
        self.outcome.carried_on.connect(self._run_again)
        session.document_leaving.connect(self._reset_fields)
        for show in (self._show_unit, self._refresh):
            session.length_unit_changed.connect(show)
        for signal in (session.sweeping.changed, session.sweeping.task.changed, session.playback.chosen):
            signal.connect(self._refresh)
        self._refresh()

    def choose_driver(self, dof: str) -> None:
        self.driver.setCurrentIndex(self.driver.findData(dof))

    def count(self) -> None:
        session = self._session
        assert session.document
        self.driver.clear()
        if session.document.mech_fault:
            self.mobility.setText("The mechanism file cannot be used.")
            self.counts.setText("The Issues panel says why.")
            self._refresh()
            return
        found = session.mobility()
        graph = session.document.graph  # parts that are fastened together count as one, as in a textbook
        links = count(len(set(graph.link_of_body.tolist())) - 1, "moving link")
        joints = count(sum(bool(joint.dofs) for joint in graph.joints), "joint")
        freedoms = f"{count(found.measured, 'degree')} of freedom"
        self.mobility.setText(freedoms if found.status == "ok" else f"Not assembled. {found.notes[0]}")
        grubler = f"Grübler's count is {found.grubler}".replace("-", "−")
        repeats = f", since {found.redundant} equations repeat others" if found.redundant and not found.agrees else ""
        self.counts.setText(f"{links}, {joints}. {grubler}{repeats}.")
        for label in (self.mobility, self.counts):
            label.setToolTip(plain_tip("\n\n".join(found.notes)))
        dofs = sorted(
            session.document.dofs.values(), key=lambda dof: (not dof.is_coupling, not session.has_slider(dof.name))
        )
        for dof in dofs:
            self.driver.addItem(dof.name, dof.name)
        if shown := self._shown:
            self.choose_driver(shown.drives[0].name)
        self._refresh()

    @property
    def _shown(self) -> SweepClip | None:
        clip = self._session.playback.clip
        return clip if isinstance(clip, SweepClip) else None

    def _lay_out(self) -> None:
        self.run_button.setProperty("role", "primary")
        grid = QGridLayout()
        rows = (
            ("Drive", self.driver, self.run_button),
            ("From, to", self.start, self.end),
            ("In", self.seconds, self.frames),
        )
        for row, (text, *fields) in enumerate(rows):
            grid.addWidget(plain_label(text, "muted"), row, 0)
            for column, field in enumerate(fields, 1):
                field.setMinimumWidth(70)
                grid.addWidget(field, row, column)
                grid.setColumnStretch(column, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.mobility)
        column.addWidget(self.counts)
        column.addLayout(grid)
        column.addWidget(self.progress)
        column.addWidget(self.outcome)

    def _reset_fields(self) -> None:
        self.frames.setValue(SMOOTH_FRAMES)
        self.seconds.setValue(DEFAULT_DURATION_S)

    def _follow_driver(self) -> None:
        if self._session.document and (dof := self._session.document.dofs.get(self.driver.currentData())):
            drive = self._shown and self._shown.sweep.drives[0]  # or else the range would start where it is playing
            _, *ends = drive if drive and drive.name == dof.name else self._session.sweeping.usual_drive(dof.name)
            for field, end in zip((self.start, self.end), ends, strict=True):
                field.set_amount(end)
            self._show_unit()

    def _show_unit(self) -> None:
        document, lengths = self._session.document, self._session.length_unit
        if document and (dof := document.dofs.get(self.driver.currentData())):
            for field in (self.start, self.end):
                field.show_in(dof.suffix_in(lengths), dof.size_in(lengths))

    def _run(self) -> None:
        drive = Drive(self.driver.currentData(), self.start.amount, self.end.amount)
        self._session.sweeping.run(drive, self.frames.value(), self.seconds.value())

    def _run_again(self) -> None:
        first, *others = self._last_drives
        self._session.sweeping.run(first, self.frames.value(), self.seconds.value(), others)

    def _refresh(self) -> None:
        sweeping, shown = self._session.sweeping, self._shown
        self.progress.setVisible(sweeping.task.is_running)
        self.progress.show_stage(sweeping.task.stage)
        self.run_button.setEnabled(self.driver.count() > 0)
        sweep = sweeping.blocked if sweeping.refusal else shown and shown.sweep
        if sweep is not None:  # one with no frames is false
            self._last_drives = sweep.drives
        self.outcome.show_stop(None if sweep is None else sweep.stop, sweeping.refusal)
