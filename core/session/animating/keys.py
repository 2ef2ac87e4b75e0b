"""These edits change the selected keys of the open timeline."""

from msgspec.structs import replace

from ....sidecar.mech.timelines import Ease
from ...timelines.retiming import shifted, without
from ...timelines.sheet import Cell, Sheet
from .bench import Bench


class KeyEdits:
    """A key that lands on another of its track replaces it."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.copied: Sheet = {}

    @property
    def start_s(self) -> float:
        """This is the time of the first selected key."""
        return min((spot.time_s for spot in self._bench.selection), default=0.0)

    def move(self, by_s: float, *, copies: bool = False) -> None:
        """The playhead goes with them if it was on one."""
        bench, playback, start_s = self._bench, self._bench.state.playback, self.start_s
        moved = shifted(bench.selected, by_s)
        is_carried = any(spot.time_s == playback.playhead_s for spot in bench.selection)
        with bench.history.one_step():
            if bench.write((bench.sheet if copies else without(bench.sheet, bench.selection)) | moved, moved):
                by_s = self.start_s - start_s
                if is_carried and not playback.gives_way:
                    playback.seek(round(playback.playhead_s + by_s, 9))

    def delete(self) -> None:
        self._bench.write(without(self._bench.sheet, self._bench.selection))

    def copy(self) -> None:
        self.copied = shifted(self._bench.selected, -self.start_s) or self.copied

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        pasted = shifted(self.copied, self._bench.state.playback.playhead_s)
        self._bench.write(self._bench.sheet | pasted, pasted)

    def set_ease(self, ease: Ease) -> None:
        bench = self._bench
        bench.write(bench.sheet | {spot: cell._replace(ease=ease) for spot, cell in bench.selected.items()})

    def set_value(self, value: float) -> None:
        """The number is a camera's azimuth, or else all that its key holds, which is kept within its limits."""
        bench, cells = self._bench, {}
        dofs = bench.state.document.dofs if bench.state.document else {}
        for spot, cell in bench.selected.items():
            kind, name = spot.track
            if kind == "camera":
                cells[spot] = Cell(replace(cell.value, azimuth=value), cell.ease)
            elif kind == "joint":
                cells[spot] = Cell(dofs[name].clamp(value) if name in dofs else value, cell.ease)
            else:
                cells[spot] = Cell(min(max(value, 0.0), 1.0), cell.ease)
        bench.write(bench.sheet | cells)
