"""This part of a session has the masses, the holding efforts, the study of a clip, and their units."""

from psygnal import Signal

from ...dynamics.units import SheetUnits
from ..state import ModelState
from .holding import HoldingState
from .mass_state import MassState
from .study_state import StudyState


class Weighing:
    units_changed = Signal()

    def __init__(self, state: ModelState) -> None:
        self.mass_state = MassState(state)
        self.holding, self.study_state = HoldingState(state, self.mass_state), StudyState(state, self.mass_state)
        self.units = SheetUnits()

    def set_units(self, units: SheetUnits) -> None:
        if units != self.units:
            self.units = units
            self.units_changed.emit()

    def close(self) -> None:
        self.mass_state.task.close()
        self.study_state.task.close()
        self.holding.close()
