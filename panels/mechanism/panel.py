"""The panel has the form that runs a sweep, and below it the plots of whatever sweep or timeline is on the playbar."""

from typing import TYPE_CHECKING, get_args

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QDockWidget, QHBoxLayout, QPushButton, QTabBar, QVBoxLayout, QWidget

from ...core.clips.protocol import KeyedClip
from ...core.kinematics.relations import CamRelation
from ...core.motion.playing import SweepClip
from ...core.session import Session
from ...viewer.qt.guarding import guarded
from ..widgets.basics import ElidedLabel, plain_label, scroll_area
from .sweep_form import SweepForm
from .topics import Topic

if TYPE_CHECKING:
    from .curves import Curves

_TOPICS: tuple[Topic, ...] = get_args(Topic)
_SUBJECTS = {"Motors": "each motor's torque, speed and power", "Joints": "the force in each joint"}


@guarded
class MechanismPanel(QWidget):
    """The panel works only while it is seen: a plain tree has no other need of the solver, and plots load slowly."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._study_state = session, session.weighing.study_state
        self._is_counted = True
        self._wants_form: bool | None = None  # None leaves it to the plots, which get its room if they need it
        self.is_seen = False  # `isVisible` is true behind another tab too
        self.curves: Curves | None = None
        self.form, self.form_button = SweepForm(session), QPushButton("Sweep…")
        self.topics, self.stage = QTabBar(), ElidedLabel(role="muted")
        self.hint = plain_label(role="muted", wrap=True)
        self._lay_out()
        self._later = QTimer(self, singleShot=True, interval=0)  # one change may come as several signals
        self._later.timeout.connect(self._refresh)
        self.topics.currentChanged.connect(self._follow_topic)
        self.form_button.clicked.connect(lambda: self._show_form(self.form.isHidden()))
        for signal in (session.document_changed, session.drivers_changed):
            signal.connect(self._forget_count)
        for signal in (session.playback.chosen, session.pose_changed, session.up_changed):
            signal.connect(self._refresh_soon)
        for signal in (self._study_state.changed, self._study_state.task.changed, session.sweeping.task.changed):
            signal.connect(self._show_outcome)
        session.document_leaving.connect(self._start_afresh)

    @property
    def topic(self) -> Topic:
        return _TOPICS[self.topics.currentIndex()]

    def show_topic(self, topic: Topic) -> None:
        self.topics.setCurrentIndex(_TOPICS.index(topic))

    def show_sweep(self, dof: str | None) -> None:
        self._show_form(True)
        if dof:
            self._count()
            self.form.choose_driver(dof)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ParentChange and isinstance(dock := self.parentWidget(), QDockWidget):
            dock.visibilityChanged.connect(self._follow_dock)

    def _lay_out(self) -> None:
        self.topics.setAccessibleName("What to plot")
        self.topics.setProperty("role", "topics")
        self.topics.setExpanding(False)
        for topic in _TOPICS:
            self.topics.addTab(topic)
        self.form_button.setProperty("role", "link")
        bar, content = QHBoxLayout(), QWidget()
        for widget in (self.topics, self.stage, self.form_button):
            bar.addWidget(widget, int(widget is self.stage))
        self._column = QVBoxLayout(content)
        self._column.setContentsMargins(10, 6, 10, 4)
        self._column.setSpacing(4)
        self._column.addWidget(self.form)
        self._column.addLayout(bar)
        self._column.addWidget(self.hint)
        self._column.addStretch()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(scroll_area(content))

    def _follow_dock(self, is_seen: bool) -> None:
        self.is_seen = is_seen
        self._refresh()

    def _follow_topic(self) -> None:
        self._wants_form = None
        self._refresh()

    def _start_afresh(self) -> None:
        self._wants_form = None
        self.show_topic("Motion")

    def _show_form(self, is_wanted: bool) -> None:
        self._wants_form = is_wanted
        self._show_outcome()

    def _forget_count(self) -> None:
        self._is_counted = False
        if self.is_seen:
            self._count()
        self._refresh_soon()

    def _count(self) -> None:
        if not self._is_counted and self._session.document:
            self._is_counted = True
            self.form.count()

    def _refresh_soon(self) -> None:
        if self.is_seen:
            self._later.start()

    def _refresh(self) -> None:
        if self.is_seen and self._session.document:
            self._count()
            self._study_state.follow(with_loads=self.topic != "Motion")
            self._show_outcome()

    def _show_outcome(self) -> None:
        session, study_state = self._session, self._study_state
        if not (self.is_seen and session.document):
            return
        if study_state.found and self.curves is None:
            from .curves import Curves

            self.curves = Curves(session)
            self._column.insertWidget(self._column.count() - 1, self.curves, 100)
        if self.curves:
            self.curves.show_found(study_state.found, self.topic)
        has_plots = self.curves is not None and not self.curves.isHidden()
        clip, is_busy = session.playback.clip, study_state.task.is_running or session.sweeping.task.is_running
        is_finished = isinstance(clip, SweepClip) and clip.sweep.stop is None  # or else the form says why not
        needs_room = isinstance(clip, KeyedClip) or (is_finished and self.topic != "Motion")
        has_form = not needs_room if self._wants_form is None else self._wants_form
        self.form.setVisible(has_form or not isinstance(clip, KeyedClip | SweepClip))
        self.form_button.setText("Hide Sweep" if has_form else "Sweep…")
        self.form_button.setVisible(isinstance(clip, KeyedClip | SweepClip) and not study_state.task.is_running)
        self.stage.setText(str(study_state.task.stage) if study_state.task.is_running else "")
        self.hint.setText(self._hint())
        self.hint.setVisible(self.form.run_button.isEnabled() and not (has_plots or is_busy))

    def _hint(self) -> str:
        document, study_state = self._session.document, self._study_state
        assert document
        if study_state.refusal:
            return study_state.refusal
        if study_state.found:
            return "No joint moves in this clip."
        has_cam = any(isinstance(tie, CamRelation) and tie.reach is not None for tie in document.graph.relations)
        motion = f"position, {'pressure angle, ' * has_cam}velocity and acceleration"
        return f"Press Sweep to plot {_SUBJECTS.get(self.topic, motion)}, or choose a timeline on the playbar."
