"""A field for a length, in the unit that Preferences chooses."""

from PySide6.QtCore import Signal

from ...core.measuring.readings import unit_named
from ...panels.widgets.number_field import NumberField
from .. import settings

_DECIMALS_AND_STEP = {"mm": (2, 1.0), "in": (3, 0.05)}


class LengthField(NumberField):
    """The field shows the user's unit, and its owner deals in millimetres through `show_mm` and `entered_mm`."""

    entered_mm = Signal(float)

    def __init__(self) -> None:
        super().__init__(" mm", *_DECIMALS_AND_STEP["mm"])
        self._length_mm = 0.0
        self.entered.connect(lambda value: self.entered_mm.emit(value * self._unit.size_mm))
        self.set_unit(settings.UNIT.get())

    def show_mm(self, length_mm: float) -> None:
        self._length_mm = length_mm
        self.show_value(length_mm / self._unit.size_mm)

    def set_unit(self, unit: str) -> None:
        self._unit = unit_named(unit)
        self._suffix, (self._decimals, self._step) = f" {self._unit.name}", _DECIMALS_AND_STEP[self._unit.name]
        self.show_mm(self._length_mm)
