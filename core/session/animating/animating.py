"""`Animating` begins, opens and deletes timelines, and changes the open one as a whole."""

import re
from collections.abc import Callable
from itertools import count

from msgspec.structs import replace
from psygnal import Signal

from ....base.issues import UserError
from ....sidecar.mech.model import MechFile
from ....sidecar.mech.timelines import CameraKey, Key, TimelineEntry
from ...rigging.entries import free_name
from ...timelines.retiming import backwards, returning, stretched
from ...timelines.sheet import CAMERA, Cell, KeyPlace, length_of
from ...timelines.timeline import Timeline
from ..editing import Editing
from ..history import History
from ..state import ModelState
from .bench import Bench
from .keys import KeyEdits
from .recording import STEP_S, Recorder

TURN_S = 8.0


class Animating(Bench):
    camera_followed = Signal()  # or no longer

    def __init__(
        self, state: ModelState, history: History, editing: Editing, set_mech: Callable[[MechFile], object]
    ) -> None:
        super().__init__(state, history, set_mech)
        self._editing = editing
        self.follows_camera = True  # the view does, where a timeline has keys for it
        self.recorder, self.keys = Recorder(self), KeyEdits(self)
        state.document_changed.connect(self._follow_document)

    @property
    def can_edit(self) -> bool:
        return self.entry is not None or isinstance(self.state.playback.clip, Timeline)

    def new(self, label: str = "Animation", keys: tuple[Key, ...] = (), *, loop: bool = False) -> None:
        """Add a timeline and open it. An empty one leaves the pose on screen, to be its first."""
        state = self.state
        labels = {clip.label for clip in state.clips.values()} | {one.label or one.id for one in self.mech.clips}
        label = next(one for n in count(1) if (one := label + f" {n}" * (n > 1)) not in labels)
        entry = TimelineEntry(id=self._id_for(label), label=label, loop=loop, keys=keys)
        with self.history.one_step():
            state.playback.pause()
            if state.playback.sample and state.playback.sample.values:
                state.keep_clip_values()
            self.put(entry)
            self.open(entry.id)

    def edit_chosen(self) -> None:
        """Open the timeline that is on the playbar, or close it if it is open."""
        playback = self.state.playback
        if self.entry:
            self.close()
        elif isinstance(playback.clip, Timeline):
            self.open(playback.clip.id, playback.time_s)

    def close(self) -> None:
        """A pose that is not recorded stays on screen. A timeline that has no keys is not kept."""
        playback = self.state.playback
        if self.entry and not self.entry.keys:
            self.delete()
        playback.edit(None, None if playback.gives_way else playback.clip, playback.time_s)

    def adding(self, add: Callable[[Recorder], object]) -> None:
        """Add keys to the open timeline. With none open, that is the one on the playbar, or else a new one."""
        with self.history.one_step():
            if not self.entry:
                self.edit_chosen()
            if not self.entry:
                self.new()
            add(self.recorder)

    def chain_presets(self) -> None:
        assert self.state.document
        keys = (Key(number * STEP_S, name) for number, name in enumerate(self.state.document.poses))
        self.new("Presets", tuple(keys))

    def new_turntable(self, view: CameraKey) -> None:
        self.new("Turntable", (Key(0.0, camera=view), Key(TURN_S, camera=_turned(view), ease="linear")), loop=True)

    def add_turntable(self, view: CameraKey) -> None:
        """Take the camera once round in the open timeline's length, in place of any keys that it had."""
        sheet = {spot: cell for spot, cell in self.sheet.items() if spot.track != CAMERA}
        end_s = length_of(self.sheet) or TURN_S
        self.write(
            sheet | {KeyPlace(0.0, CAMERA): Cell(view), KeyPlace(end_s, CAMERA): Cell(_turned(view), "linear")}, ()
        )

    def new_explosion(self, amount: float, depth: int | None = None) -> None:
        amounts = {0.0: 0.0, STEP_S: amount, STEP_S + 1: amount, 2 * STEP_S + 1: 0.0}
        with self.history.one_step():
            self.new("Explode", tuple(Key(time_s, explode=one) for time_s, one in amounts.items()), loop=True)
            self.set_explode_depth(depth)

    def set_explode_depth(self, depth: int | None) -> None:
        if self.entry and self.entry.explode_depth != depth:
            self.put(replace(self.entry, explode_depth=depth), self.entry.id)

    def delete(self) -> None:
        assert self.entry
        self.put(None, self.entry.id)

    def rename(self, label: str) -> None:
        """The id follows the name until the timeline is saved. From then on, commands may count on it."""
        entry, playback = self.entry, self.state.playback
        if not (entry and (label := label.strip())) or label == (entry.label or entry.id):
            return
        is_saved = any(one.id == entry.id for one in self._editing.base.clips)
        place = playback.playhead_s, playback.gives_way
        renamed = replace(entry, label=label, id=entry.id if is_saved else self._id_for(label, entry.id))
        with self.history.one_step():
            self.put(renamed, entry.id)
            self.open(renamed.id, place[0], keeps_pose=place[1])

    def stretch(self, length_s: float) -> None:
        playback, was_s = self.state.playback, length_of(self.sheet)
        try:
            sheet = stretched(self.sheet, length_s)
        except UserError as error:
            self.refused.emit(str(error))
            return
        with self.history.one_step():
            if was_s and self.write(sheet, ()):
                self.open(
                    playback.edited, round(playback.playhead_s * length_s / was_s, 3), keeps_pose=playback.gives_way
                )

    def reverse(self) -> None:
        self.write(backwards(self.sheet), ())

    def return_to_start(self) -> None:
        self.write(returning(self.sheet, self.recorder.pace_s), (), loop=True)

    def set_loop(self, loop: bool) -> None:
        """While a timeline is open, that is saved with it."""
        if self.entry:
            self.put(replace(self.entry, loop=loop), self.entry.id)
        self.state.playback.set_loop(loop)

    def follow_camera(self, follows: bool) -> None:
        self.follows_camera = follows
        self.camera_followed.emit()

    def go_to_key(self, step: int) -> None:
        """Move the playhead to the next key, or with -1 to the one before."""
        playback = self.state.playback
        ahead = [spot.time_s for spot in self.sheet if (spot.time_s - playback.playhead_s) * step > 0]
        if ahead:
            playback.playing = False
            playback.seek(min(ahead) if step > 0 else max(ahead))

    def _id_for(self, label: str, own: str | None = None) -> str:
        taken = {*self.state.clips, *(entry.id for entry in self.mech.clips)} - {own}
        return free_name(re.sub(r"\W+", "_", label.lower()).strip("_") or "animation", taken, numbered=False)

    def _follow_document(self, reloaded: bool) -> None:
        if not reloaded:
            self.keys.copied = {}


def _turned(view: CameraKey) -> CameraKey:
    return replace(view, azimuth=(view.azimuth or 0.0) + 360)
