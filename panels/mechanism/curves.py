"""Position, velocity, acceleration and pressure angle over a sweep, with a cursor that is the playbar's time."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QVBoxLayout, QWidget

from ...base.issues import UserError
from ...core.geometry import Floats
from ...core.kinematics.dofs import UNIT_SUFFIXES
from ...core.mechanism.playing import SweepClip
from ...core.mechanism.tables import write_csv
from ...core.session import Session
from ..widgets.basics import icon_button, plain_label
from ..widgets.fields import choice, named
from ..widgets.plot import Plot

_Series = tuple[str, str, list[Floats]]  # a title, a unit and its curves


class Curves(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._clip: SweepClip | None = None
        self._series: list[_Series] = []
        self.subject = named(choice({}), "What to plot")
        self.save_button = icon_button("table-arrow-right", "Save the frames as CSV", self._choose_file, 16)
        self.plots = [Plot() for _ in range(4)]
        self.x_title = plain_label(role="muted")
        self.x_title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        head, layout = QHBoxLayout(), QVBoxLayout(self)
        for widget in (plain_label("Plot", "muted"), self.subject, self.save_button):
            head.addWidget(widget, int(widget is self.subject))
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(4)
        layout.addLayout(head)
        for plot in self.plots:
            layout.addWidget(plot, 1)
            plot.sought.connect(self._seek)
        layout.addWidget(self.x_title)
        self.subject.activated.connect(self._plot)
        session.playback.changed.connect(self._show_cursor)
        session.sweeping.clips_changed.connect(self._drop_if_gone)
        session.document_changed.connect(self._drop_if_gone)

    def show_clip(self, clip: SweepClip) -> None:
        if clip is self._clip or len(clip.sweep) < 3:
            return
        self._clip, sweep, chosen = clip, clip.sweep, self.subject.currentText()
        moving = [name for name, values in sweep.values.items() if np.ptp(values) > 1e-9]
        self.subject.clear()
        for name in sweep.points:
            self.subject.addItem(f"{name} (point)", f".{name}")  # no DOF begins with a dot
        for name in sorted(moving, key=lambda name: name == sweep.drives[0].name):
            self.subject.addItem(name, name)
        self.subject.setCurrentText(chosen)
        self.x_title.setText(f"{sweep.drives[0].name} {self._unit_of(sweep.drives[0].name, '({})')}")
        self.show()
        self._plot()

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

    def _unit_of(self, dof: str, form: str = "{}") -> str:
        assert self._clip
        unit = UNIT_SUFFIXES[self._clip.sweep.document.dofs[dof].unit].strip()
        return unit and form.format(unit)

    def _chosen_series(self) -> list[_Series]:
        assert self._clip
        sweep, name = self._clip.sweep, self.subject.currentData()
        rates = sweep.rates
        if name.startswith("."):
            path, flow = sweep.points[name[1:]], rates and rates.points[name[1:]]
            series: list[_Series] = [("Travel: x blue, y orange, z green", "mm", list((path - path[0]).T))]
            sizes = [
                np.linalg.norm(vectors, axis=1) for vectors in ((flow.velocity, flow.acceleration) if flow else ())
            ]
            series += zip(("Speed", "Acceleration"), ("mm/s", "mm/s²"), ([size] for size in sizes), strict=False)
        else:
            unit = self._unit_of(name)
            series = [("Position", unit, [sweep.values[name]])]
            if rates:
                series += [("Velocity", f"{unit}/s", [rates.velocities[name]])]
                series += [("Acceleration", f"{unit}/s²", [rates.accelerations[name]])]
        if sweep.pressure_angles:
            series.append(
                (f"Pressure angle of {', '.join(sweep.pressure_angles)}", "°", [*sweep.pressure_angles.values()])
            )
        return series

    def _plot(self) -> None:
        assert self._clip
        self._series = self._chosen_series() if self.subject.count() else []
        for index, plot in enumerate(self.plots):
            plot.setVisible(index < len(self._series))
        for plot, (title, _, curves) in zip(self.plots, self._series, strict=False):
            plot.title.setText(title)
            plot.item.getAxis("bottom").setStyle(showValues=plot is self.plots[len(self._series) - 1])
            plot.show_curves(self._clip.sweep.drive_values[:, 0], *curves)
        self._show_cursor()

    def _show_cursor(self) -> None:
        clip, playback = self._clip, self._session.playback
        if clip is None or not self.isVisible():
            return
        share, drive = playback.time_s / clip.duration, clip.drives[0]
        for plot, (_, unit, curves) in zip(self.plots, self._series, strict=False):
            values = (np.interp(share * clip.sweep.reach, clip.sweep.parameters, curve) for curve in curves)
            reading = f"{', '.join(f'{round(value, 3) + 0.0:.4g}' for value in values)} {unit}".replace(" °", "°")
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
