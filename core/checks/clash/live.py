"""Live checks keep up with a drag. They use meshes alone, and count as contact whatever meshing could explain."""

from collections.abc import Callable

from ....base.progress import Progress
from ...document import Document
from ...frames.frame import Frame
from .contact import Contact, ContactFinder
from .joints import JointedPairs
from .placing import Memo, Pair, PartPlacer, PlacedPair, PlacedParts
from .revolving import Hinges
from .scope import Scope
from .stepping import angle_dofs


class LiveChecker:
    """A checker is slow to make, and any thread may make it. After that it is for one thread at a time."""

    def __init__(self, document: Document, progress: Progress | None = None, *, include_jointed: bool = False) -> None:
        progress = progress or Progress()
        self._placer = PartPlacer(document)
        self._jointed = None if include_jointed else JointedPairs(document, self._placer)
        self._scope = Scope(document)
        self._links = document.graph.link_of_leaf
        self._hinges = Hinges(document, self._placer.place(document.frame(document.linkage.home)))
        self._surely_clashes = Memo(PlacedPair.surely_clashes)
        self._finder = ContactFinder(self._placer, angle_dofs(document), self._clashes)
        placed = self._placer.place(document.frame())
        colliders = list(dict.fromkeys(placed.colliders))
        for done, collider in enumerate(colliders):
            progress.report("Preparing parts", done, len(colliders))
            collider.prepare()
        self._clashing(placed, progress)

    def __call__(self, frame: Frame) -> list[Pair]:
        """Return the pairs of leaves that clash, in model order."""
        return self._clashing(self._placer.place(frame))

    def first_contact(self, frame_at: Callable[[float], Frame]) -> Contact | None:
        """Follow a drag from share 0 to 1, and say where a pair that was clear at 0 first meets, if any does.

        `frame_at` is called in no particular order, and must give the same frame for the same share.
        """
        return self._finder.first_contact(frame_at, self._is_excused)

    def _clashing(self, placed: PlacedParts, progress: Progress | None = None) -> list[Pair]:
        pairs, found = placed.near(), []
        for both in placed.pairs_of(pairs[~placed.move_as_one(pairs, self._links)]):
            if progress:
                progress.raise_if_cancelled()
            if not self._is_excused(both.pair) and self._clashes(both):
                found.append(both.pair)
        return found

    def _clashes(self, both: PlacedPair) -> bool:
        return not self._hinges.only_touch(both) and self._surely_clashes(both)

    def _is_excused(self, pair: Pair) -> bool:
        return bool(self._scope.accepting(pair) or (self._jointed and self._jointed.overlap_as_written(pair)))
