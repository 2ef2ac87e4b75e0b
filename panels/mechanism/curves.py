"""The clip on the playbar is plotted, with a cursor that is the playbar's time."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from ...base import files
from ...base.issues import UserError
from ...core.api.efforts import movement_columns, write_loads
from ...core.api.tables import write_columns, write_csv
from ...core.dynamics.units import SPEED_UNITS, TORQUE_UNITS, Unit
from ...core.model.geometry import Floats
from ...core.motion.playing import SweepClip
from ...core.session import Session
from ...core.session.weighing.study_state import Studied
from ...viewer.qt.guarding import guarded
from ..widgets.basics import ElidedLabel, icon_button, plain_label, plain_tip
from ..widgets.choosing import ask_where_to_save
from ..widgets.fields import choice, named
from .motor_table import MotorTable
from .series import PlotSubject, series_of, subjects_of, unit_of
from .stack import PlotStack
from .topics import Topic

_MOST_DOUBTS = 2  # the others are in the tooltip


@guarded
class Curves(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._weighing = session, session.weighing
        self._found: Studied | None = None
        self._topic: Topic = "Motion"
        self._subjects: list[PlotSubject] = []
        self._chosen = ""  # the subject that the user picked last, which outlasts other topics and clips
        self._x: Floats = np.zeros(0)
        self.subject = named(choice({}), "What to plot")
        self.torque_unit = named(choice({name: name for name in TORQUE_UNITS}), "Unit of torque")
        self.speed_unit = named(choice({name: name for name in SPEED_UNITS}), "Unit of speed")
        self.save_button = icon_button("table-arrow-right", "Save the frames as CSV", partial(self._ask, ".csv"), 16)
        self.picture_button = icon_button(
            "image-outline", "Save the plots as a picture", partial(self._ask, ".png"), 16
        )
        self.table, self.stack = MotorTable(), PlotStack()
        self.plots = self.stack.plots
        self.doubts, self.sources = plain_label(role="warning", wrap=True), ElidedLabel(role="muted")
        self._lay_out()
        self.subject.activated.connect(lambda: self._choose(self.subject.currentText()))
        self.table.chosen.connect(self._choose)
        self.table.peak_wanted.connect(self._go_to_peak)
        self.stack.sought.connect(self._seek)
        for box in (self.torque_unit, self.speed_unit):
            box.activated.connect(self._set_units)
        session.playback.changed.connect(self._show_cursor)
        self._weighing.units_changed.connect(self._fill)
        self.hide()  # until it has something to plot

    def show_found(self, found: Studied | None, topic: Topic) -> None:
        if found is not self._found or topic != self._topic:
            self._found, self._topic = found, topic
            self._fill()

    def save(self, path: Path) -> None:
        """Save the plots as a picture if the name ends in .png, and else the frames as a table."""
        assert self._found
        clip, movement, study = self._found
        try:
            if path.suffix.lower() == ".png":
                label = self._session.length_unit.say(clip.label)
                title = f"{movement.document.path.name}: {self.subject.currentText()}, over {label}"
                files.write_bytes(path, self.stack.picture(title, "\n".join(self._notes())))
            elif study and self._topic != "Motion":
                write_loads(study, path)
            elif isinstance(clip, SweepClip) and clip.sweep.rates:
                write_csv(clip.sweep, path)
            else:
                write_columns(movement.document, path, movement_columns(movement))
        except UserError as error:
            self._session.report("save the plots", error.issue)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_cursor()

    def _lay_out(self) -> None:
        head, layout = QHBoxLayout(), QVBoxLayout(self)
        head.setSpacing(3)
        for box in (self.subject, self.torque_unit, self.speed_unit):
            box.setMinimumContentsLength(4)
        for widget in (self.subject, self.torque_unit, self.speed_unit, self.save_button, self.picture_button):
            head.addWidget(widget, int(widget is self.subject))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addLayout(head)
        for widget in (self.table, self.doubts, self.stack, self.sources):
            layout.addWidget(widget, int(widget is self.stack))

    def _fill(self) -> None:
        found, units = self._found, self._weighing.units
        self._subjects = subjects_of(found, self._topic) if found and len(found.movement) > 2 else []
        if not (found and self._subjects):
            self.hide()
            return
        study = found.study if self._topic != "Motion" else None
        self.subject.clear()
        self.subject.addItems([subject.title for subject in self._subjects])
        if study and self._topic == "Motors":  # the hardest worked, unless the user has chosen
            self.subject.setCurrentIndex(int(np.nan_to_num([one.peak for one in study.motors.values()]).argmax()))
        self.subject.setCurrentText(self._chosen)
        self.torque_unit.setCurrentText(units.torque)
        self.speed_unit.setCurrentText(units.speed)
        self.torque_unit.setVisible(study is not None)
        for widget, is_shown in ((self.table, self._topic == "Motors"), (self.sources, study is not None)):
            widget.setVisible(is_shown)
        if study:
            self.table.show_motors(study.motors, units, self.subject.currentText())
            self.sources.setText(f"Masses: {'; '.join(study.mass_sources) or 'none'}")
            self.sources.setToolTip(plain_tip("\n".join(study.mass_sources)))
        doubts = [] if study is None else study.issues if self._topic == "Joints" else study.doubts_of_efforts
        more = [f"And {len(doubts) - _MOST_DOUBTS} more: point here to read them."] * (len(doubts) > _MOST_DOUBTS)
        self.doubts.setText("\n".join([*(units.lengths.say(issue.message) for issue in doubts[:_MOST_DOUBTS]), *more]))
        self.doubts.setToolTip(plain_tip("\n\n".join(units.lengths.say(issue.with_remedy) for issue in doubts)))
        self.doubts.setVisible(bool(doubts))
        self._plot()
        self.show()

    def _choose(self, title: str) -> None:
        self._chosen = title
        self.subject.setCurrentText(title)
        self.table.choose(title)
        self._plot()

    def _set_units(self) -> None:
        torque, speed = self.torque_unit.currentText(), self.speed_unit.currentText()
        self._weighing.set_units(self._weighing.units._replace(torque=torque, speed=speed))

    def _plot(self) -> None:
        """How a sweep moves is plotted against its driver, and all else against time."""
        assert self._found
        clip, movement, _ = self._found
        x_title, self._x = "Time (s)", movement.times_s
        if isinstance(clip, SweepClip) and self._topic == "Motion":
            name, start, end = clip.drives[0]
            symbol, factor = unit_of(movement, name, self._weighing.units)
            x_title = f"{name} ({symbol})" if symbol else name
            self._x = factor * (start + (end - start) * movement.times_s / clip.duration)
        subject = self._subjects[self.subject.currentIndex()]
        series = series_of(self._found, subject, self._weighing.units)
        self.speed_unit.setVisible(self._topic == "Motors" or any(one.unit.symbol in SPEED_UNITS for one in series))
        self.stack.show_series(x_title, self._x, series)
        self._show_cursor()

    def _notes(self) -> list[str]:
        study, units = self._found and self._found.study, self._weighing.units
        if not study or self._topic == "Motion":
            return []
        notes = [self.sources.text(), *(units.lengths.say(issue.message) for issue in study.issues)]
        if self._topic == "Motors":
            motor = study.motors[self.subject.currentText()]
            effort, rate = units.of_effort(motor.is_rotary), units.of_rate(motor.is_rotary)
            figures = f"Peak {effort.text(motor.peak)}, RMS {effort.text(motor.rms)}, "
            notes.insert(0, f"{figures}up to {rate.text(motor.peak_rate)} and {Unit('W').text(motor.peak_power_w)}")
        return notes

    def _show_cursor(self) -> None:
        if self._found and self.isVisible():
            playback, times_s = self._session.playback, self._found.movement.times_s
            x = float(np.interp(playback.time_s, times_s, self._x))
            self.stack.show_cursor(x if playback.clip is self._found.clip else None)

    def _seek(self, x: float) -> None:
        if self._found:
            way = 1 if self._x[-1] >= self._x[0] else -1
            self._go_to(float(np.interp(x, self._x[::way], self._found.movement.times_s[::way])))

    def _go_to_peak(self, motor: str) -> None:
        if self._found and self._found.study:
            self._go_to(self._found.study.motors[motor].peak_time_s)

    def _go_to(self, time_s: float) -> None:
        self._session.playback.playing = False
        self._session.playback.seek(time_s)

    def _ask(self, suffix: str) -> None:
        assert self._found
        ending = suffix if self._topic == "Motion" else f"-loads{suffix}"
        ask_where_to_save(self, "Save the plots", self._found.movement.document.path, ending, self.save)
