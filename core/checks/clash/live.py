"""Checks that keep up with a drag. They use meshes alone, and count as contact whatever meshing could explain."""

from collections.abc import Callable

from ....base.progress import Progress
from ...document import Document
from ...frames.frame import Frame
from .contact import Contact, ContactFinder
from .layout import Layout, Meeting, Pair
from .memo import Memo
from .model import angle_dofs, arranger_for, jointed_in


class LiveChecker:
    """Making one is slow, and may be done on any thread. After that it is for one thread at a time."""

    def __init__(self, document: Document, progress: Progress | None = None, *, include_jointed: bool = False) -> None:
        progress = progress or Progress()
        self._arranger = arranger_for(document)
        self._jointed = None if include_jointed else jointed_in(document, self._arranger)
        self._bodies = document.graph.body_of_leaf
        self._clashes = Memo(Meeting.surely_clashes)
        self._finder = ContactFinder(self._arranger, angle_dofs(document), self._clashes)
        layout = self._arranger.arrange(document.frame())
        colliders = list(dict.fromkeys(layout.colliders))
        for done, collider in enumerate(colliders):
            progress.report("Preparing parts", done, len(colliders))
            collider.prepare()
        self._clashing(layout, progress)

    def __call__(self, frame: Frame) -> list[Pair]:
        """Return the pairs of leaves that clash, in model order."""
        return self._clashing(self._arranger.arrange(frame))

    def first_contact(self, frame_at: Callable[[float], Frame]) -> Contact | None:
        """Follow a drag from share 0 to 1, and say where a pair that was clear at 0 first meets, if any does.

        `frame_at` is called in no particular order, and must give the same frame for the same share.
        """
        return self._finder.first_contact(frame_at, self._is_excused)

    def _clashing(self, layout: Layout, progress: Progress | None = None) -> list[Pair]:
        pairs, found = layout.near(), []
        for meeting in layout.meetings(pairs[~layout.move_as_one(pairs, self._bodies)]):
            if progress:
                progress.raise_if_cancelled()
            if not self._is_excused(meeting.pair) and self._clashes(meeting):
                found.append(meeting.pair)
        return found

    def _is_excused(self, pair: Pair) -> bool:
        return self._jointed is not None and self._jointed.excuses(pair)
