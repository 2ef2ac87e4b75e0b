"""Peeking hides the moving parts for a moment: a servo's horn, or a pin, is often under the very part that it turns."""

from ....core.model.assembly import Assembly
from ....core.model.geometry import Bools
from ....core.session import Session


class Peeking:
    """Hiding a part to pick what is behind it is no step to undo."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._hidden: tuple[Assembly, Bools] | None = None

    @property
    def is_on(self) -> bool:
        return self._hidden is not None

    def start(self, leaves: Bools) -> None:
        session, marking = self._session, self._session.marking
        assert session.document
        self._hidden = session.document.assembly, leaves & ~marking.hidden
        session.history.begin()
        marking.set_visibility(marking.hidden | leaves, marking.ghosted)

    def stop(self) -> None:
        if self._hidden:
            (assembly, leaves), self._hidden, session = self._hidden, None, self._session
            if session.document and session.document.assembly.is_same_model(assembly):
                session.marking.set_visibility(session.marking.hidden & ~leaves, session.marking.ghosted)
            session.history.end()
