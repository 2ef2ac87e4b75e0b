"""`StudyState` has the motion and the loads of the clip on the playbar, for plots."""

from typing import NamedTuple

from psygnal import Signal

from ....base.issues import UserError
from ....base.progress import Progress
from ...clips.protocol import Clip
from ...dynamics.study import Study, study_loads
from ...mass.weighing import weigh
from ...motion.movements import Movement, movement_over
from ..state import ModelState
from ..task import Task
from .mass_state import MassState


class Studied(NamedTuple):
    clip: Clip
    movement: Movement
    study: Study | None  # if the loads were asked for


class StudyState:
    """What was found last stays until the next result is ready, so that plots do not flicker as a key is edited."""

    changed = Signal()  # `found` or `refusal`

    def __init__(self, state: ModelState, mass_state: MassState) -> None:
        self._state, self._mass_state, self.task = state, mass_state, Task(state.post)
        self.found: Studied | None = None
        self.refusal = ""
        self._asked: tuple[object, ...] = ()
        self._has_loads = False
        state.document_leaving.connect(self._clear)

    def follow(self, with_loads: bool) -> None:
        """Bring `found` up to the document, the pose and the clip. This costs nothing if it is there already."""
        state, clip = self._state, self._state.playback.clip
        asked = state.document, state.pose, clip, state.up
        is_same = len(self._asked) > 0 and all(one is other for one, other in zip(asked, self._asked, strict=True))
        if is_same and self._has_loads >= with_loads:
            return
        self._asked, self._has_loads = asked, with_loads
        if clip is None or state.document is None:
            self._clear()
            return
        document, pose = self._mass_state.document, state.pose

        def work(progress: Progress) -> Studied:
            movement = movement_over(document, pose, clip, progress=progress)
            _ = movement.points  # here, off the interface's thread
            study = study_loads(weigh(document, progress), movement, progress) if with_loads else None
            return Studied(clip, movement, study)

        self.task.start("Finding rates", work, self._show, self._refuse)

    def _clear(self) -> None:
        self.task.cancel()
        self._show(None)

    def _show(self, found: Studied | None, refusal: str = "") -> None:
        self.found, self.refusal = found, refusal
        self.changed.emit()

    def _refuse(self, error: UserError) -> None:
        self._show(None, error.issue.with_remedy)
