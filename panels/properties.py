"""The Properties dock says what is selected, what it is made of, what it weighs and how large it is."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ..base.background import Background
from ..base.progress import Progress
from ..base.wording import count, listing
from ..core.measuring.bulk import Bulk, BulkGauge
from ..core.session import Session
from ..viewer.qt.guarding import guarded
from .widgets.basics import ElidedLabel, icon_button, plain_label, plain_tip, scroll_area
from .widgets.look_fields import LookFields
from .widgets.mass_fields import MassFields

_ROWS = ("Size", "Volume", "Area", "Id")
_SETTLE_MS = 400  # before the kernel is asked, or a moving group is measured again
_IDLE_MS = 60_000  # after which the kernel's process gives its memory back


@guarded
class PropertiesPanel(QWidget):
    copy_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._survey: BulkGauge | None = None
        self._bulk: Bulk | None = None
        self._has_moved = False  # since `_bulk` was measured
        self._background, self._progress = Background(session.post), Progress()
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._measure_exactly)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._idle.timeout.connect(lambda: self._survey and self._survey.workers.close())

        self.name, self.nothing = ElidedLabel(role="name"), plain_label("Select a part or a group.", "muted")
        self.copy = icon_button("content-copy", "Copy Reference", self.copy_requested.emit, 15)
        self.whole = QPushButton("Weigh the Whole Model")
        self.whole.setProperty("role", "link")
        self.whole.clicked.connect(lambda: session.document and session.marking.select(session.document.roots))
        self.mass, self.look = MassFields(session), LookFields(session)
        self.values = {row: plain_label(wrap=True) for row in _ROWS}
        self._details = QWidget()
        heading, form = QHBoxLayout(), QGridLayout(self._details)
        heading.addWidget(self.name, 1)
        heading.addWidget(self.copy)
        form.setContentsMargins(0, 0, 0, 0)
        form.setHorizontalSpacing(10)
        form.setVerticalSpacing(3)
        form.setColumnStretch(1, 1)
        form.addLayout(heading, 0, 0, 1, 2)
        self.mass.lay_out_choice(form)
        self.look.lay_out(form)
        self.mass.lay_out_numbers(form)
        for label in (*self.mass.values.values(), *self.values.values()):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            label.setMinimumWidth(60)
        for line, (row, label) in enumerate(self.values.items(), form.rowCount()):
            form.addWidget(plain_label(row, "muted"), line, 0, Qt.AlignmentFlag.AlignTop)
            form.addWidget(label, line, 1)
        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(10, 0, 6, 4)
        column.addWidget(self.nothing)
        column.addWidget(self.whole)
        column.addWidget(self._details)
        column.addStretch()
        area = scroll_area(page)
        area.setMinimumHeight(3 * self.fontMetrics().height())  # a timeline and the issues may need the rest
        area.setAccessibleName("Properties")
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(area)
        self._details.hide()
        session.document_changed.connect(self._show_document)
        session.marking.selection_changed.connect(self._show_selection)
        session.frame_changed.connect(self._follow_motion)
        session.weighing.mass_state.changed.connect(self._show_mass)
        for show in (self._show_numbers, self._show_mass):
            session.length_unit_changed.connect(show)

    def shut_down(self) -> None:
        self._stop()
        if self._survey:
            self._survey.workers.close()
        self._survey = None

    def showEvent(self, event: QShowEvent) -> None:
        self._show_selection()

    @property
    def _is_one_part(self) -> bool:
        selection = self._session.marking.selection
        return len(selection) == 1 and selection[0].is_part

    def _show_document(self, _reloaded: bool) -> None:
        assert self._session.document
        self.shut_down()
        self._survey = None if self._session.document.is_partial else BulkGauge(self._session.document)
        self._show_selection()

    def _show_selection(self) -> None:
        document, selection = self._session.document, self._session.marking.selection
        self._stop()
        self._bulk = None
        self.nothing.setVisible(not selection)
        self.whole.setVisible(not selection)
        self._details.setVisible(bool(selection))
        if not (document and selection and self.isVisible()):
            return
        leaves = np.flatnonzero(self._session.marking.selected).tolist()
        parts = count(len({document.leaves[leaf].part for leaf in leaves}), "part")
        name = selection[0].name
        self.name.setText(name if self._is_one_part else f"{name} ({parts})" if len(selection) == 1 else parts)
        self.name.setToolTip(plain_tip(listing(one.name for one in selection)))
        self.values["Id"].setText(listing((f"#{one.id}" for one in selection), 3))
        self.look.show_selection()
        axes = "its own axes, as written" if self._is_one_part else "the world's X, Y and Z, in this pose"
        self.values["Size"].setToolTip(f"Along {axes}")
        self.mass.show_selection()
        self._show_mass()
        self._show_numbers()
        self._measure(ask_kernel=False)
        self._settle.start()

    def _show_mass(self) -> None:
        if self._session.marking.selection and self.isVisible():
            self.mass.show_numbers()

    def _follow_motion(self) -> None:
        if self._session.marking.selection and self.isVisible():
            self._has_moved = not self._is_one_part
            self.mass.show_moving()
            self._show_numbers()
            self._settle.start()

    def _measure_exactly(self) -> None:
        self._session.weighing.mass_state.ask()
        self._show_mass()
        if self._has_moved or not (self._bulk and self._bulk.is_final):
            self._measure(ask_kernel=True)

    def _stop(self) -> None:
        self._settle.stop()
        self._idle.stop()
        self._background.forget()
        self._progress.cancel()
        self._progress = Progress()

    def _measure(self, ask_kernel: bool) -> None:
        if self._survey:
            self._idle.stop()
            frame, leaves = self._session.frame, self._session.marking.selected
            work = partial(self._survey.bulk, leaves, frame, self._is_one_part, self._progress, ask_kernel)
            self._background.run(work, partial(self._take, frame), lambda _: None)

    def _take(self, frame: object, bulk: Bulk) -> None:
        self._bulk, self._has_moved = bulk, frame is not self._session.frame and not self._is_one_part
        self._show_numbers()
        (self._idle if bulk.is_final and not self._has_moved else self._settle).start()

    def _show_numbers(self) -> None:
        texts, bulk = dict.fromkeys(("Size", "Volume", "Area"), "…"), self._bulk
        unit = self._session.length_unit
        if bulk:
            if not self._has_moved:
                sides = " × ".join(map(unit.figure, bulk.size_mm.round(6).tolist()))
                texts["Size"] = f"{sides} {unit.name}{'' if bulk.has_exact_size else ' (mesh)'}"
            grade = "" if bulk.is_exact else " (mesh)"
            texts["Area"] = unit.area(bulk.area_mm2) + grade
            texts["Volume"] = "none, not a solid"
            if bulk.volume_mm3 is not None:
                left_out = f", without {count(bulk.open_count, 'open surface')}" if bulk.open_count else ""
                texts["Volume"] = unit.volume(bulk.volume_mm3) + grade + left_out
        for row, text in texts.items():
            self.values[row].setText(text)
