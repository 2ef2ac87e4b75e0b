"""In a window, Find Joints searches in the background, and keeps the reasons for what it found."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from psygnal import Signal

from ...base.issues import UserError
from ...base.progress import Progress
from ...sidecar.mech.kinds import KindName
from ...sidecar.mech.model import EMPTY, MechFile
from ..document import Document
from ..kinematics.joints import Joint
from ..model.geometry import Bools
from ..rigging.axes import plain
from .state import ModelState
from .task import Task

if TYPE_CHECKING:
    from ..finding.joints import CloseCall
    from ..finding.proposal import Proposal
    from ..finding.verdicts import Guess


class Finding:
    """The proposal is an ordinary edit, so the joints are the document's. Only the reasons are kept here.

    Each correction raises a `UserError` if it cannot be made.
    """

    changed = Signal()

    def __init__(self, state: ModelState, set_mech: Callable[[MechFile], object]) -> None:
        self._state, self._set_mech = state, set_mech
        self.task = Task(state.post)
        self.task.changed.connect(self.changed.emit)
        self.guesses: dict[str, Guess] = {}  # by the name of the joint
        self.notes: list[str] = []
        self._calls: list[CloseCall] = []
        self._searched: Document | None = None
        state.document_changed.connect(self._follow_document)

    @property
    def document(self) -> Document:
        assert self._state.document
        return self._state.document

    @property
    def is_reviewable(self) -> bool:
        """A search can be reviewed while any joint that it found is still there."""
        return any(joint.name in self.guesses for joint in self.document.graph.joints)

    @property
    def close_calls(self) -> "list[CloseCall]":
        from ..finding.review import is_open

        return [call for call in self._calls if is_open(self.document, call)]

    def run(self) -> None:
        self._searched, self.notes = self.document, []
        self.task.start("Finding joints", partial(_search, self.document), self._take, self._refuse)

    def weld(self, joint: Joint) -> None:
        from ..finding import review

        call, welded = review.as_close_call(self.document, joint), review.welded(self.document, joint)
        self._calls = [call, *(one for one in self._calls if one.guess.leaves != call.guess.leaves)]
        self._show(welded)

    def change_kind(self, joint: Joint, kind: KindName) -> None:
        from ..finding import review

        self._show(review.with_kind(self.document, joint, kind))

    def ground(self, link: int) -> None:
        from ..finding import review

        self._show(review.grounded_at(self.document, link))

    def move(self, leaves: Bools, link: int) -> None:
        from ..finding import review

        self._show(review.moved_to(self.document, leaves, link))

    def accept(self, call: "CloseCall") -> None:
        from ..finding import review

        document, name = review.accepted(self.document, call)
        self.guesses[name] = call.guess._replace(confidence=1.0, evidence="You made this a joint.")
        self._show(document)

    def _take(self, proposal: "Proposal") -> None:
        self.guesses |= proposal.guesses
        self._calls, self.notes = list(proposal.close_calls), list(proposal.notes)
        if proposal.document.mech != self.document.mech:
            self._show(proposal.document)

    def _refuse(self, error: UserError) -> None:
        self.notes = [str(error)]

    def _show(self, document: Document) -> None:
        self._set_mech(document.mech or EMPTY)

    def _follow_document(self) -> None:
        """The reasons name leaves by number, so they hold for one assembly only."""
        if not self._searched:
            return
        if not self._searched.assembly.is_same_model(self.document.assembly):
            self.task.cancel()
            self.guesses, self.notes, self._calls, self._searched = {}, [], [], None
        elif self.task.is_running:
            self.run()
        else:
            self._follow_renames()

    def _follow_renames(self) -> None:
        """A joint that has been renamed is known by where it is. Its old name stays, for undo."""
        joints = {joint.name: joint for joint in self.document.graph.joints if joint.dofs}
        gone = {guess.line.origin: guess for name, guess in self.guesses.items() if name not in joints}
        for name in joints.keys() - self.guesses.keys():
            if guess := gone.get(plain(joints[name].axis.origin, 4)):
                self.guesses[name] = guess


def _search(document: Document, progress: Progress) -> "Proposal":
    from ..finding.proposal import propose

    return propose(document, progress)
