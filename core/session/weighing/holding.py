"""`HoldingState` has the effort that each slider's motor needs to hold the pose on screen."""

from functools import cache, partial

from psygnal import Signal

from ....base.background import Background
from ...dynamics.balance import Balancer
from ...dynamics.study import Study, study_loads
from ...motion.movements import at_rest
from ..state import ModelState
from .mass_state import MassState


class HoldingState:
    changed = Signal()  # `is_on` or `study`

    def __init__(self, state: ModelState, mass_state: MassState) -> None:
        self._state, self._mass_state, self._background = state, mass_state, Background(state.post)
        self.is_on = False
        self.study: Study | None = None
        self._balancer = cache(Balancer)
        for signal in (state.document_changed, state.drivers_changed, mass_state.changed):
            signal.connect(self._restart)
        state.pose_changed.connect(self._find)

    def toggle(self) -> None:
        self.is_on = not self.is_on
        self._restart()

    def close(self) -> None:
        self._background.forget()
        self._background.join()

    def _restart(self) -> None:
        self._background.forget()
        self._balancer = cache(Balancer)
        self._show(None)
        self._find()

    def _find(self) -> None:
        state = self._state
        is_wanted = self.is_on and state.document and state.document.dofs and not state.document.linkage.fault
        if is_wanted and (masses := self._mass_state.ask()):
            motors = tuple(filter(state.has_slider, masses.document.dofs))
            movement, balancer = (
                at_rest(masses.document, state.shown_pose, motors),
                partial(self._balancer, masses, motors),
            )
            self._background.run(
                lambda: study_loads(masses, movement, balancer=balancer()), self._show, lambda _: self._show(None)
            )

    def _show(self, study: Study | None) -> None:
        self.study = study
        self.changed.emit()
