"""Forms are made of these kinds of field."""

from collections.abc import Mapping
from typing import TypeVar

from PySide6.QtCore import QLocale, QSignalBlocker
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QSpinBox, QWidget

from ...base.lengths import LengthUnit
from ...core.session import Session
from .basics import plain_label

W = TypeVar("W", bound=QWidget)
Box = TypeVar("Box", bound="UnitBox")


def choice(options: Mapping[str, object] | list[tuple[str, object]], current: object = None) -> QComboBox:
    """`options` goes from what is shown to what it means."""
    box = QComboBox(minimumContentsLength=10)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for text, value in options.items() if isinstance(options, Mapping) else options:
        box.addItem(text, value)
    box.setCurrentIndex(max(0, box.findData(current)))
    return box


def whole_number(value: int, low: int, high: int, suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, suffix=suffix)
    box.setValue(value)
    return box


class UnitBox(QDoubleSpinBox):
    """The box's `amount` is in the model's own unit, whichever unit it is shown and typed in."""

    def __init__(self, low: float, high: float, suffix: str, decimals: int) -> None:
        super().__init__(decimals=decimals, minimum=low, maximum=high, suffix=suffix)
        self.setLocale(QLocale.c())  # as on the command line
        self._range, self._decimals, self._size = (low, high), decimals, 1.0
        self._given = (0.0, 0.0)  # as shown, and before it was rounded for that

    @property
    def amount(self) -> float:
        shown, exact = self._given
        is_untouched = self.value() == shown != 0 and self._size != 1
        return exact if is_untouched else float(f"{self.value() * self._size:.15g}")

    def set_amount(self, amount: float) -> None:
        with QSignalBlocker(self):
            self.setValue(amount / self._size)
        self._given = self.value(), min(max(amount, self._range[0]), self._range[1])
        self.valueChanged.emit(self.value())

    def show_in(self, suffix: str, size: float) -> None:
        """`size` is that of the unit that is shown, in the model's."""
        amount, self._size = self.amount, size
        with QSignalBlocker(self):
            self.setSuffix(suffix)
            self.setDecimals(self._decimals + (size > 1))
            self.setRange(*(end / size for end in self._range))
        self.set_amount(amount)

    def show_length_in(self, unit: LengthUnit) -> None:
        self.show_in(f" {unit.name}", unit.size_mm)


def in_length_unit(box: Box, session: Session) -> Box:
    """Make a box follow the user's unit of length."""
    box.show_length_in(session.length_unit)
    session.length_unit_changed.connect(box.show_length_in)
    return box


def number(value: float, low: float, high: float, suffix: str = "", decimals: int = 3) -> UnitBox:
    box = UnitBox(low, high, suffix, decimals)
    box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
    box.setValue(value)
    return box


def named(widget: W, name: str) -> W:
    """Name a field that has no label of its own, so that a screen reader can say what it is."""
    widget.setAccessibleName(name)
    return widget


def side_by_side(*items: QWidget | str) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for item in items:
        layout.addWidget(plain_label(item, "muted") if isinstance(item, str) else item, int(not isinstance(item, str)))
    return row
