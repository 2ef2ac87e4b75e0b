"""The marks say which parts are selected, hidden, ghosted, pointed at or in a clash."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from psygnal import Signal

from ..model.assembly import Assembly, Occurrence
from ..model.geometry import Bools


class Marking:
    """The flags are arrays over the leaves. They are replaced, never changed in place."""

    selection_changed = Signal()
    visibility_changed = Signal()
    pointed_changed = Signal()
    changed = Signal()  # any of the flags

    def __init__(self) -> None:
        self._assembly: Assembly | None = None
        self.selection: tuple[Occurrence, ...] = ()
        self.hidden: Bools = np.zeros(0, bool)
        self.ghosted: Bools = np.zeros(0, bool)
        self.lit: Bools | None = None
        self.alarmed: Bools | None = None
        self.see_through: Bools | None = None  # so that the overlap within them shows
        self.pointed: str | None = None  # the DOF whose row is pointed at
        self._singles_out = False  # while this selection lasts, all else is faint

    @property
    def selected(self) -> Bools:
        return self._mask(self.selection)

    @property
    def faint(self) -> Bools:
        return ~self.selected if self._singles_out else self.ghosted

    def adopt(self, assembly: Assembly, keep: bool, hides_anew: bool = False) -> None:
        """Move to another assembly without signalling. Ids shift when a part is added, so parts are kept by label.

        With `hides_anew`, a part that the file is only now known to hide is hidden too.
        """
        former, hidden = self._assembly, assembly.cover(assembly.hidden)
        selection, ghosted, known = [], [], []
        if keep and former and (hidden or self.selection or self.hidden.any() or self.ghosted.any()):
            old_keys, new = _lasting_keys(former), {key: one for one, key in _lasting_keys(assembly).items()}
            selection, hidden, ghosted, known = (
                [new[old_keys[one]] for one in occurrences if old_keys[one] in new]
                for occurrences in (self.selection, *map(former.cover, (self.hidden, self.ghosted, former.hidden)))
            )
        self._assembly = assembly
        self.selection, self.hidden, self.ghosted = tuple(selection), assembly.mask(hidden), assembly.mask(ghosted)
        if hides_anew:
            self.hidden |= assembly.hidden & ~assembly.mask(known)
        self.lit = self.alarmed = self.see_through = self.pointed = None
        self._singles_out = False

    def select(self, occurrences: Iterable[Occurrence], ghost_others: bool = False) -> None:
        self.selection = tuple(occurrences)
        self._singles_out = ghost_others and bool(self.selection)
        self.selection_changed.emit()
        self.changed.emit()

    def toggle(self, occurrence: Occurrence) -> None:
        others = [one for one in self.selection if one is not occurrence]
        self.select(others if occurrence in self.selection else [*others, occurrence])

    def set_visible(self, occurrences: Iterable[Occurrence], visible: bool) -> None:
        mask = self._mask(occurrences)
        self.set_visibility(self.hidden & ~mask if visible else self.hidden | mask, self.ghosted)

    def hide_selection(self) -> None:
        self.set_visible(self.selection, False)
        self.select(())

    def isolate_selection(self) -> None:
        self.set_visibility(~self.selected, self.ghosted)

    def ghost_selection(self) -> None:
        """Ghost the selection or, if it is all ghosted already, make it solid again."""
        selected = self.selected
        is_ghosted = self.ghosted[selected].all()
        self.set_visibility(self.hidden, self.ghosted & ~selected if is_ghosted else self.ghosted | selected)

    def show_all(self) -> None:
        self._singles_out = False
        self.set_visibility(np.zeros_like(self.hidden), np.zeros_like(self.hidden))

    def light(self, leaves: Bools | None) -> None:
        if not _is_same(leaves, self.lit):
            self.lit = leaves
            self.changed.emit()

    def point_at(self, dof: str | None) -> None:
        if dof != self.pointed:
            self.pointed = dof
            self.pointed_changed.emit()

    def alarm(self, leaves: Bools | None, see_through: Bools | None = None) -> None:
        if not (_is_same(leaves, self.alarmed) and _is_same(see_through, self.see_through)):
            self.alarmed, self.see_through = leaves, see_through
            self.changed.emit()

    def set_visibility(self, hidden: Bools, ghosted: Bools) -> None:
        self.hidden, self.ghosted = hidden, ghosted
        self.visibility_changed.emit()
        self.changed.emit()

    def _mask(self, occurrences: Iterable[Occurrence]) -> Bools:
        return self._assembly.mask(occurrences) if self._assembly else self.hidden


def _is_same(one: Bools | None, other: Bools | None) -> bool:
    return one is other or (one is not None and other is not None and np.array_equal(one, other))


def _lasting_keys(assembly: Assembly) -> dict[Occurrence, tuple]:
    """Return each occurrence's path of labels from the root, with a count among namesakes."""
    keys: dict[Occurrence, tuple] = {}
    uses: Counter[tuple] = Counter()
    for occurrence in assembly.occurrences:
        label = occurrence.name if occurrence.body_number else occurrence.label
        path = (keys[occurrence.parent], label) if occurrence.parent else ()
        uses[path] += 1
        keys[occurrence] = (path, uses[path])
    return keys
