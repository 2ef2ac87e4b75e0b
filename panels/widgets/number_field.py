"""These fields show a number with its unit, and take a typed one."""

import math
import re
from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QToolTip

from ...base.lengths import MM, LengthUnit
from ...core.session import Session
from ...viewer.qt.guarding import guarded
from .fields import UnitBox

MASS_UNITS = {"g": 1e-3, "kg": 1, "lb": 0.45359237, "oz": 0.028349523125}

_MOST = 1e6


@guarded
class NumberBox(UnitBox):
    """The box keeps its own value, and shows no trailing zeros."""

    def __init__(self, value: float = 0.0, suffix: str = "") -> None:
        super().__init__(-_MOST, _MOST, suffix, decimals=9)
        self.setValue(value)

    def textFromValue(self, val: float, /) -> str:
        return f"{val:.9f}".rstrip("0").removesuffix(".")


@guarded
class NumberField(QLineEdit):
    """The field never changes its own value: it reports what was typed, and the model decides what is shown."""

    entered = Signal(float)

    def __init__(self, suffix: str, decimals: int, step: float) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self._suffix, self._decimals, self._step = suffix, decimals, step
        self._as_given = suffix, decimals, step
        self.value, self._size = 0.0, 1.0  # of the unit that is shown, in that of the value
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(f"-8888.8{suffix}") + 14)
        self.editingFinished.connect(self._commit)
        self.show_value(0.0)

    def show_length_in(self, unit: LengthUnit) -> None:
        """The value stays in millimetres. A field that was made without a suffix gets none."""
        suffix, decimals, step_mm = self._as_given
        self._decimals, self._step = decimals if unit == MM else max(decimals + 1, 3), unit.handy_mm(step_mm)
        self._suffix, self._size = suffix and f" {unit.name}", unit.size_mm
        self.show_value(self.value)

    def show_value(self, value: float) -> None:
        self.value = value
        if not self.isModified():  # what the user is typing stays
            self.setText(f"{round(value / self._size, self._decimals) + 0.0:.{self._decimals}f}{self._suffix}")

    def focusInEvent(self, event: QFocusEvent, /) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(0, self, lambda: self.isModified() or self.selectAll())

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        steps = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1, Qt.Key.Key_PageUp: 10, Qt.Key.Key_PageDown: -10}
        key = Qt.Key(event.key())
        if key in steps or key == Qt.Key.Key_Escape:
            self.setModified(False)
            self.show_value(self.value)
        if key in steps and not self.isReadOnly():
            self.entered.emit(self.value + steps[key] * self._step)
        else:
            super().keyPressEvent(event)
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.window().setFocus()  # hands the keys back to the view

    def _commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        text = self.text().strip().removesuffix(self._suffix.strip()).replace(",", ".").replace("−", "-")
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if math.isfinite(number):
            self.entered.emit(float(f"{number * self._size:.15g}"))
        self.show_value(self.value)


def length_field(session: Session, decimals: int, step_mm: float, suffix: str = " mm") -> NumberField:
    """Make a field that follows the user's unit of length."""
    field = NumberField(suffix, decimals, step_mm)
    field.show_length_in(session.length_unit)
    session.length_unit_changed.connect(field.show_length_in)
    return field


class AmountField(QLineEdit):
    """The field takes an amount of zero or more, in its first unit unless another is typed after it."""

    entered = Signal(float)  # times the size of its unit

    def __init__(self) -> None:
        super().__init__()
        self._units: Mapping[str, float] = {"": 1.0}
        self.editingFinished.connect(self._commit)
        self.returnPressed.connect(lambda: self.amount is not None and self.window().setFocus())

    @property
    def amount(self) -> float | None:
        """The amount is None if the text is not one."""
        match = re.fullmatch(r"\s*(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?\s*(\S*)\s*", self.text().lower(), re.ASCII)
        size = match and self._units.get(match[3] or next(iter(self._units)))
        return float(f"{float(match[1].replace(',', '.') + (match[2] or '')) * size:.12g}") if match and size else None

    def show_amount(self, amount: float | None, units: Mapping[str, float], hint: str) -> None:
        self._units, (symbol, size) = units, next(iter(units.items()))
        self.setText("" if amount is None else f"{amount / size:.9g} {symbol}")
        self.setPlaceholderText(hint)
        self.setToolTip(f"A number of zero or more, in {symbol} or followed by {', '.join(list(units)[1:])}")

    def _commit(self) -> None:
        if not (self.isModified() and self.text().strip()):
            return
        if (amount := self.amount) is None:
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), self.toolTip(), self)
            return
        self.setModified(False)
        self.entered.emit(amount)
