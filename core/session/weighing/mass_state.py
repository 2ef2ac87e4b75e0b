"""`MassState` has the masses of the model on screen."""

from dataclasses import replace

from psygnal import Signal

from ....base.issues import UserError
from ...document import Document
from ...mass.volumes import are_volumes_known, leaf_volumes
from ...mass.weighing import Masses, weigh
from ..state import ModelState
from ..task import Task


class MassState:
    changed = Signal()  # `masses` have arrived, or are out of date

    def __init__(self, state: ModelState) -> None:
        self._state, self.task = state, Task(state.post)
        self._masses: Masses | None = None
        self._has_failed = False
        state.document_changed.connect(self._forget, priority=1)  # before any panel can ask
        state.up_changed.connect(self._forget)

    @property
    def document(self) -> Document:
        """The document stands on the window's up axis, which gravity follows."""
        document, up = self._state.document, self._state.up
        assert document
        return document if document.up == up else replace(document, up_override=up)

    @property
    def masses(self) -> Masses | None:
        """These are None until the solids have been measured."""
        document = self._state.document
        if self._masses is None and document and not document.is_partial and are_volumes_known(document):
            self._masses = weigh(self.document)
        return self._masses

    def ask(self) -> Masses | None:
        """Return the masses, or else start to find them."""
        document = self._state.document
        if document and not (document.is_partial or self.masses or self.task.is_running or self._has_failed):
            self.task.start(
                "Weighing the parts",
                lambda progress: leaf_volumes(document, progress),
                lambda _: self.changed.emit(),
                self._fail,
            )
        return self.masses

    def _forget(self) -> None:
        self._masses, self._has_failed = None, False
        self.task.cancel()
        self._state.post(self.changed.emit)  # once everything has heard of the new document

    def _fail(self, error: UserError) -> None:
        self._has_failed = True
        self._state.report("weigh", error.issue)
