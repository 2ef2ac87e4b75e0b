"""Which parts are selected, hidden, pointed at or singled out."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from psygnal import Signal

from ..assembly import Assembly, Occurrence
from ..geometry import Bools


class Marking:
    """The flags are arrays over the leaves. They are replaced, never changed in place."""

    selection_changed = Signal()
    visibility_changed = Signal()
    changed = Signal()  # either of those, or `lit`

    def __init__(self) -> None:
        self._assembly: Assembly | None = None
        self.selection: tuple[Occurrence, ...] = ()
        self.hidden: Bools = np.zeros(0, bool)
        self.lit: Bools | None = None
        self.ghosted: Bools | None = None

    @property
    def selected(self) -> Bools:
        return self._mask(self.selection)

    def adopt(self, assembly: Assembly, keep: bool) -> None:
        """Move to another assembly without signalling. Ids shift when a part is added, so parts are kept by label."""
        selection, hidden = [], []
        if keep and self._assembly and (self.selection or self.hidden.any()):
            old_keys, new = _lasting_keys(self._assembly), {key: one for one, key in _lasting_keys(assembly).items()}
            selection, hidden = (
                [new[old_keys[one]] for one in occurrences if old_keys[one] in new]
                for occurrences in (self.selection, self._assembly.cover(self.hidden))
            )
        self._assembly = assembly
        self.selection, self.hidden, self.lit, self.ghosted = tuple(selection), assembly.mask(hidden), None, None

    def select(self, occurrences: Iterable[Occurrence], ghost_others: bool = False) -> None:
        self.selection = tuple(occurrences)
        self.ghosted = ~self.selected if ghost_others and self.selection else None
        self.selection_changed.emit()
        self.changed.emit()

    def toggle(self, occurrence: Occurrence) -> None:
        others = [one for one in self.selection if one is not occurrence]
        self.select(others if occurrence in self.selection else [*others, occurrence])

    def set_visible(self, occurrences: Iterable[Occurrence], visible: bool) -> None:
        mask = self._mask(occurrences)
        self._hide(self.hidden & ~mask if visible else self.hidden | mask)

    def hide_selection(self) -> None:
        self.set_visible(self.selection, False)
        self.select(())

    def isolate_selection(self) -> None:
        self._hide(~self.selected)

    def show_all(self) -> None:
        self.ghosted = None
        self._hide(np.zeros_like(self.hidden))

    def light(self, leaves: Bools | None) -> None:
        if leaves is not self.lit:
            self.lit = leaves
            self.changed.emit()

    def _hide(self, hidden: Bools) -> None:
        self.hidden = hidden
        self.visibility_changed.emit()
        self.changed.emit()

    def _mask(self, occurrences: Iterable[Occurrence]) -> Bools:
        return self._assembly.mask(occurrences) if self._assembly else self.hidden


def _lasting_keys(assembly: Assembly) -> dict[Occurrence, tuple]:
    """An occurrence's path of labels from the root, with a count among namesakes."""
    keys: dict[Occurrence, tuple] = {}
    uses: Counter[tuple] = Counter()
    for occurrence in assembly.occurrences:
        path = (keys[occurrence.parent], occurrence.label) if occurrence.parent else ()
        uses[path] += 1
        keys[occurrence] = (path, uses[path])
    return keys
