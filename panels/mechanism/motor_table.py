"""The table has a row for each motor, with the figures to hold against a data sheet."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from ...core.dynamics.study import Motor
from ...core.dynamics.units import SheetUnits, Unit
from ..widgets.basics import plain_tip

_TITLES = ("Motor", "Peak", "RMS", "Top speed")
_MOST_ROWS = 6  # it scrolls after these
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class MotorTable(QTreeWidget):
    chosen = Signal(str)
    peak_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAccessibleName("Motors")
        self.setProperty("role", "figures")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHeaderLabels(_TITLES)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in range(1, len(_TITLES)):
            self.headerItem().setTextAlignment(column, _RIGHT)
        self.currentItemChanged.connect(lambda item: item and self.chosen.emit(item.text(0)))
        self.itemClicked.connect(lambda item, column: column == 1 and self.peak_wanted.emit(item.text(0)))

    def show_motors(self, motors: Mapping[str, Motor], units: SheetUnits, current: str) -> None:
        """Where all the motors have the same units, those stand in the titles, which leaves room for the names."""
        kinds = {motor.is_rotary for motor in motors.values()}
        write = Unit.number if len(kinds) == 1 else Unit.text
        with QSignalBlocker(self):
            self.clear()
            for name, motor in motors.items():
                effort, rate = units.of_effort(motor.is_rotary), units.of_rate(motor.is_rotary)
                figures = write(effort, motor.peak), write(effort, motor.rms), write(rate, motor.peak_rate)
                item = QTreeWidgetItem(self, [name, *figures])
                with_units = [_TITLES[0], f"Peak, {effort.symbol}", "RMS", f"Top {rate.symbol}"]
                self.setHeaderLabels(with_units if len(kinds) == 1 else _TITLES)
                item.setToolTip(0, plain_tip(f"{name}: up to {Unit('W').text(motor.peak_power_w)}"))
                item.setToolTip(1, f"At {Unit('s').text(motor.peak_time_s)}. Click to go there.")
                for column in range(1, len(_TITLES)):
                    item.setTextAlignment(column, _RIGHT)
                if name == current:
                    self.setCurrentItem(item)
        rows = min(len(motors), _MOST_ROWS)
        self.setFixedHeight(self.header().sizeHint().height() + rows * self.sizeHintForRow(0) + 2)

    def choose(self, name: str) -> None:
        with QSignalBlocker(self):
            for item in self.findItems(name, Qt.MatchFlag.MatchExactly):
                self.setCurrentItem(item)
