"""Position, velocity, acceleration and pressure angle over a sweep, with a cursor that is the playbar's time."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from ...base.issues import UserError
from ...base.wording import figure
from ...core.api.tables import write_csv
from ...core.motion.playing import SweepClip
from ...core.session import Session
from ...viewer.qt.guarding import guarded
from ..widgets.basics import icon_button, plain_label
from ..widgets.fields import choice, named
from ..widgets.plot import Plot
from .series import MOST_SERIES, Series, Subject, series_of, subjects_of, suffix_of

_LEAST_PLOT_PX = 40  # so that all of them fit in a window 720 px high
_SCALE_PX = 16


@guarded
class Curves(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._clip: SweepClip | None = None
        self._subjects: list[Subject] = []
        self._series: list[Series] = []
        self.subject = named(choice({}), "What to plot")
        self.save_button = icon_button("table-arrow-right", "Save the frames as CSV", self._choose_file, 16)
        self.plots = [Plot() for _ in range(MOST_SERIES)]
        self.x_title = plain_label(role="muted")
        self.x_title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        head, layout = QHBoxLayout(), QVBoxLayout(self)
        for widget in (plain_label("Plot", "muted"), self.subject, self.save_button):
            head.addWidget(widget, int(widget is self.subject))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(head)
        for plot in self.plots:
            layout.addWidget(plot, 1)
            plot.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
            plot.sought.connect(self._seek)
        layout.addWidget(self.x_title)
        self.subject.activated.connect(self._plot)
        session.playback.changed.connect(self._show_cursor)
        session.sweeps_changed.connect(self._drop_if_gone)
        session.document_changed.connect(self._drop_if_gone)
        self.hide()  # until it has a sweep with frames to plot

    def show_clip(self, clip: SweepClip) -> None:
        if clip is self._clip or len(clip.sweep) < 3:
            return
        self._clip, sweep, chosen = clip, clip.sweep, self.subject.currentText()
        self._subjects, driver = subjects_of(sweep), sweep.drives[0].name
        self.subject.clear()
        self.subject.addItems([subject.title for subject in self._subjects])
        self.subject.setCurrentText(chosen)
        unit = suffix_of(sweep, driver).strip()
        self.x_title.setText(f"{driver} ({unit})" if unit else driver)
        self._plot()
        self.show()

    def save(self, path: Path) -> None:
        assert self._clip
        try:
            write_csv(self._clip.sweep, path)
        except UserError as error:
            self._session.report("save the sweep", error.issue)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_cursor()

    def _drop_if_gone(self) -> None:
        if self._clip not in self._session.clips.values():
            self._clip = None
            self.hide()

    def _plot(self) -> None:
        assert self._clip
        self._series = (
            series_of(self._clip.sweep, self._subjects[self.subject.currentIndex()]) if self._subjects else []
        )
        for index, plot in enumerate(self.plots):
            plot.setVisible(index < len(self._series))
        for plot, (title, _, curves) in zip(self.plots, self._series, strict=False):
            plot.title.setText(title)
            is_lowest = plot is self.plots[len(self._series) - 1]
            plot.item.getAxis("bottom").setStyle(showValues=is_lowest)
            plot.canvas.setMinimumHeight(_LEAST_PLOT_PX + _SCALE_PX * is_lowest)
            plot.show_curves(self._clip.sweep.drive_values[:, 0], *curves)
        self._show_cursor()

    def _show_cursor(self) -> None:
        clip, playback = self._clip, self._session.playback
        if clip is None or not self.isVisible():
            return
        share, drive = playback.time_s / clip.duration, clip.drives[0]
        for plot, (_, suffix, curves) in zip(self.plots, self._series, strict=False):
            values = (np.interp(share * clip.sweep.reach, clip.sweep.parameters, curve) for curve in curves)
            reading = ", ".join(figure(round(value, 3)) for value in values) + suffix
            if playback.clip is clip:
                plot.show_cursor(drive.start + share * (drive.end - drive.start), reading)
            else:
                plot.show_cursor(None)

    def _seek(self, x: float) -> None:
        if clip := self._clip:
            playback, drive = self._session.playback, clip.drives[0]
            time_s = clip.duration * (x - drive.start) / (drive.end - drive.start)
            playback.playing = False
            playback.seek(time_s) if playback.clip is clip else playback.choose(clip, time_s)

    def _choose_file(self) -> None:
        assert self._clip
        dialog = QFileDialog(self, "Save the sweep", f"{self._clip.sweep.document.path.stem}.csv", "CSV (*.csv)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("csv")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda name: self.save(Path(name)))
        dialog.open()
