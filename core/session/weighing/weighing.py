"""The part of a session that weighs: the masses, the holding efforts, the study of a clip, and their units."""

from psygnal import Signal

from ...dynamics.units import SheetUnits
from ..state import ModelState
from .holding import Holding
from .scales import Scales
from .studying import Studying


class Weighing:
    units_changed = Signal()

    def __init__(self, state: ModelState) -> None:
        self.scales = Scales(state)
        self.holding, self.studying = Holding(state, self.scales), Studying(state, self.scales)
        self.units = SheetUnits()

    def set_units(self, units: SheetUnits) -> None:
        if units != self.units:
            self.units = units
            self.units_changed.emit()

    def close(self) -> None:
        self.scales.task.close()
        self.studying.task.close()
        self.holding.close()
