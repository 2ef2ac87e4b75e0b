"""The bench holds the timeline that is being edited: its sheet, its selected cells, and the one way to change it."""

from collections.abc import Callable, Collection
from functools import cache, partial

from msgspec.structs import replace
from psygnal import Signal

from ....base.issues import Issue, Place, UserError
from ....sidecar.mech.model import EMPTY, MechFile
from ....sidecar.mech.reading import mech_from
from ....sidecar.mech.timelines import TimelineEntry
from ....sidecar.mech.writing import mech_content
from ...timelines.resolving import is_of_timeline
from ...timelines.sheet import KeyPlace, PresetValues, Sheet, keys_of, sheet_of
from ...timelines.tracks import preset_values
from ..history import History
from ..state import ModelState


class Bench:
    changed = Signal()  # which timeline is open, or its keys
    selection_changed = Signal()
    refused = Signal(str)  # why an edit was not made

    def __init__(self, state: ModelState, history: History, set_mech: Callable[[MechFile], object]) -> None:
        self.state, self.history, self._set_mech = state, history, set_mech
        self.entry: TimelineEntry | None = None
        self.sheet: Sheet = {}
        self.selection: frozenset[KeyPlace] = frozenset()
        self.preset_values: PresetValues = lambda _: {}
        self._shown: object = None
        state.playback.chosen.connect(self._follow)

    @property
    def mech(self) -> MechFile:
        return (self.state.document and self.state.document.mech) or EMPTY

    @property
    def fault(self) -> Issue | None:
        """This is the gravest issue of the open timeline."""
        issues = filter(is_of_timeline, self.state.document.issues if self.state.document else ())
        return next((issue for issue in issues if self.entry and issue.place.clip == self.entry.id), None)

    @property
    def selected(self) -> Sheet:
        return {spot: cell for spot, cell in self.sheet.items() if spot in self.selection}

    def open(self, clip_id: str | None, time_s: float = 0.0, *, keeps_pose: bool = False) -> None:
        """With `keeps_pose`, the joints stay where the sliders have them, ready to be recorded."""
        document = self.state.document
        if document and any(entry.id == clip_id for entry in self.mech.clips):
            self.state.playback.edit(clip_id, document.clips.get(clip_id or ""), time_s, gives_way=keeps_pose)

    def select(self, spots: Collection[KeyPlace]) -> None:
        if (selection := frozenset(spots).intersection(self.sheet)) != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def write(self, sheet: Sheet, select: Collection[KeyPlace] | None = None, **fields: object) -> bool:
        """Make the sheet the open timeline's, with any other fields of its entry. Return whether that was done."""
        assert self.entry
        is_done = self.put(replace(self.entry, keys=keys_of(sheet, self.preset_values), **fields), self.entry.id)
        if is_done and select is not None:
            self.select(select)
        return is_done

    def put(self, entry: TimelineEntry | None, old: str | None = None) -> bool:
        """Add a timeline to the file, or put it in place of the one whose id is `old`. None removes that."""
        entries = list(self.mech.clips)
        place = next((index for index, one in enumerate(entries) if one.id == old), len(entries))
        entries[place : place + 1] = [entry] if entry else []
        try:
            mech_from(mech_content(replace(EMPTY, clips=(entry,) if entry else ())), Place())  # it has to load again
        except UserError as error:
            self.refused.emit(error.issue.message)
            return False
        if (mech := replace(self.mech, clips=tuple(entries))) != self.mech:
            self._set_mech(mech)
        return True

    def _follow(self) -> None:
        document, edited = self.state.document, self.state.playback.edited
        entry = next((one for one in self.mech.clips if one.id == edited), None)
        if not document or (entry, entry and document.linkage) == self._shown:
            return
        is_same_timeline = entry and self.entry and entry.id == self.entry.id
        self._shown, self.entry = (entry, entry and document.linkage), entry
        self.preset_values = cache(partial(preset_values, document))
        self.sheet = sheet_of(entry.keys if entry else (), self.preset_values)
        self.selection = self.selection.intersection(self.sheet if is_same_timeline else ())
        self.changed.emit()
