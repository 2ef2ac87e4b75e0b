"""The recorder adds keys to the open timeline at the playhead."""

from collections.abc import Callable, Sequence
from typing import Literal

from ....sidecar.mech.timelines import CameraKey, Ease
from ...model.assembly import Occurrence
from ...rigging.entries import part_of
from ...timelines.retiming import nearest_turn, tidy
from ...timelines.sheet import CAMERA, EXPLODE, Cell, KeyPlace, Sheet, Track, track_curve, tracks_of
from .bench import Bench

STEP_S = 2.0  # from one pose to the next, until the timeline has a pace of its own
FADE_S = 1.0

_DECIMALS = 3
_SAME = 1e-6  # degrees or mm

Effect = Literal["fade out", "fade in", "hide", "show"]


class Recorder:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._state, self._playback = bench, bench.state, bench.state.playback
        self.view: Callable[[], CameraKey] = lambda: CameraKey(azimuth=45, elevation=30)  # the window gives its own

    @property
    def now_s(self) -> float:
        return tidy(self._playback.playhead_s)

    @property
    def pose_times_s(self) -> list[float]:
        return sorted({spot.time_s for spot in self._bench.sheet if spot.track.kind == "joint"})

    @property
    def pace_s(self) -> float:
        times_s = self.pose_times_s
        return times_s[-1] - times_s[-2] if len(times_s) > 1 else STEP_S

    def record(self, preset: str | None = None, *, moves_on: bool = True) -> None:
        """Key the pose on screen, or a preset, and move on: to the next pose if there is one, or else by the pace."""
        bench, playback, now_s = self._bench, self._playback, self.now_s
        preset = self._preset_on_screen() if preset is None else preset
        values = self._sliders() if preset is None else bench.preset_values(preset)
        others = {
            spot: cell for spot, cell in bench.sheet.items() if (spot.time_s, spot.track.kind) != (now_s, "joint")
        }
        tracks = {Track("joint", name): value for name, value in values.items()}
        cells = {KeyPlace(now_s, one): self._cell(one, now_s, value, preset) for one, value in tracks.items()}
        with bench.history.one_step():
            playback.pause()
            if not bench.write(others | self._as_they_were(cells) | cells, ()):
                return
            if preset is not None and not playback.clip and self._state.document:  # nothing else would show it yet
                self._state.set_pose(self._state.document.poses[preset])
            next_s = next((time_s for time_s in self.pose_times_s if time_s > now_s), tidy(now_s + self.pace_s))
            bench.open(playback.edited, next_s if moves_on and (playback.clip or not bench.fault) else now_s)

    def key(self, track: Track | None) -> None:
        """Key one track, or with None every joint's, with what is on screen. The playhead stays."""
        if track is None:
            self.record(moves_on=False)
        elif track == CAMERA:
            self.key_camera()
        elif (value := self._sliders().get(track.name) if track.kind == "joint" else self.value_now(track)) is not None:
            spot = KeyPlace(self.now_s, track)
            with self._bench.history.one_step():
                self._add({spot: self._cell(track, spot.time_s, value)}, select=[spot])
                if track.kind == "joint":  # what else was moved is not recorded, and goes back
                    self._bench.open(self._playback.edited, spot.time_s)

    def key_camera(self) -> None:
        """The camera turns the short way from its key before."""
        cells = tracks_of(self._bench.sheet).get(CAMERA, {})
        times_s = [time_s for time_s in cells if time_s <= self.now_s][-1:] or list(cells)[:1]
        camera = nearest_turn(self.view(), cells[times_s[0]].value.azimuth if times_s else None)
        self._add({KeyPlace(self.now_s, CAMERA): self._cell(CAMERA, self.now_s, camera)})

    def explode(self, amount: float) -> None:
        """Go from the present amount to this one, setting out at the playhead."""
        self._change([EXPLODE], amount, STEP_S, first=0.0 if amount else 1.0)

    def affect(self, parts: Sequence[Occurrence], effect: Effect) -> None:
        tracks, opacity = list(map(self._track_of, parts)), float(effect in ("fade in", "show"))
        self._change(tracks, opacity, FADE_S if effect.startswith("fade") else 0.0, first=1 - opacity)

    def value_now(self, track: Track, default: float | None = None) -> float | None:
        """Return the explode amount or a part's opacity at the playhead."""
        cells = tracks_of(self._bench.sheet).get(track)
        return round(float(track_curve(cells).at(self.now_s)[0]), _DECIMALS) if cells else default

    def _change(self, tracks: Sequence[Track], value: float, seconds: float, first: float) -> None:
        """A track that has no keys yet is at `first` until then."""
        cells: Sheet = {}
        keyed, end_s = tracks_of(self._bench.sheet), tidy(self.now_s + seconds)
        for track in tracks:
            if seconds:
                cells[KeyPlace(self.now_s, track)] = self._cell(track, self.now_s, self.value_now(track, first))
            elif track not in keyed:
                cells[KeyPlace(0.0, track)] = Cell(first)
            cells[KeyPlace(end_s, track)] = Cell(value, "smooth" if seconds else "hold")
        with self._bench.history.one_step():
            if self._add(cells, select=[spot for spot in cells if spot.time_s == end_s]):
                self._playback.seek(end_s)

    def _as_they_were(self, cells: Sheet) -> Sheet:
        """A joint that is moved for the first time was at its start in the other poses, and stays there in them."""
        assert self._state.document
        start, sheet = self._state.document.start, self._bench.sheet
        keyed = {spot.track for spot in sheet}
        fresh = [
            spot.track
            for spot, cell in cells.items()
            if spot.track not in keyed and cell.value != start.get(spot.track.name, 0.0)
        ]
        eases: dict[float, Ease] = {
            spot.time_s: cell.ease for spot, cell in sheet.items() if spot.track.kind == "joint"
        }
        return {
            KeyPlace(time_s, track): Cell(start.get(track.name, 0.0), eases[time_s])
            for track in fresh
            for time_s in eases
        }

    def _add(self, cells: Sheet, select: Sequence[KeyPlace] = ()) -> bool:
        self._playback.pause()
        return self._bench.write(self._bench.sheet | cells, select)

    def _cell(self, track: Track, time_s: float, value: object, preset: str | None = None) -> Cell:
        """A key that is recorded again keeps its ease."""
        ease: Ease = old.ease if (old := self._bench.sheet.get(KeyPlace(time_s, track))) else "smooth"
        return Cell(value, ease, preset)

    def _track_of(self, part: Occurrence) -> Track:
        assert self._state.document
        references = self._state.document.references
        tracks = (track for track in tracks_of(self._bench.sheet) if track.kind == "part")
        known = next((track for track in tracks if part_of(track.name, references) is part), None)
        return known or Track("part", references.stored_spelling(part))

    def _sliders(self) -> dict[str, float]:
        """Values are rounded, but not where that could take a follower or a sum past a limit."""
        state, document = self._state, self._state.document
        assert document
        values, geared = {}, {coupling for dof in document.dofs.values() for coupling in dof.gears}
        for name in filter(state.has_slider, document.dofs):
            value, dof = state.shown_pose.get(name, 0.0), document.dofs[name]
            is_alone = not (dof.gears or name in geared or document.linkage.is_grouped(name))
            rounded = round(value, _DECIMALS) + 0.0
            values[name] = rounded if is_alone and dof.clamp(rounded) == rounded else round(value, 10) + 0.0
        return values

    def _preset_on_screen(self) -> str | None:
        assert self._state.document
        pose = self._state.shown_pose
        for name in self._state.document.poses:
            values = self._bench.preset_values(name)
            if all(abs(pose.get(dof, 0.0) - value) < _SAME for dof, value in values.items()):
                return name
        return None
