"""Each measurement on screen is pinned to its parts, and is read afresh in every frame."""

from dataclasses import dataclass

from psygnal import Signal

from ...frames.frame import Frame
from ...measuring.figures import Figure
from ...measuring.picks import Pick
from ...measuring.readings import Dimension, Reading, angle_between, readings_of, span_between
from ...model.assembly import Occurrence
from ...model.references import distinct_names
from ..state import ModelState
from .gaps import Gaps, Pair
from .tables import Tables

_TOUCHING_MM = 1e-7


@dataclass(eq=False)
class Measurement:
    picks: tuple[Pick, ...]  # one or two


@dataclass(frozen=True, eq=False)
class Readout:
    subjects: list[str]  # what each pick is
    figures: list[Figure]
    readings: list[Reading]  # the one that matters most comes first
    span: Dimension | None = None  # between centres, axes or planes
    least: Dimension | None = None

    def text(self, unit: str) -> str:
        return "\n".join(
            [" to ".join(self.subjects), *(f"{reading.name}\t{reading.text(unit)}" for reading in self.readings)]
        )


class Measurements:
    changed = Signal()  # the list, or a number

    def __init__(self, state: ModelState, tables: Tables) -> None:
        self._state, self._tables = state, tables
        self.all: list[Measurement] = []
        self.open: Measurement | None = None  # it has one pick, and the next joins it
        self._gaps: Gaps | None = None
        self._results: dict[Measurement, Readout] = {}
        self._frame: Frame | None = None
        self._names: dict[Occurrence, str] = {}
        state.frame_changed.connect(self.refresh)
        tables.arrived.connect(self.refresh)

    def add(self, pick: Pick) -> None:
        """The same thing picked twice is kept as a measurement of its own."""
        if self.open is None:
            self.open = Measurement((pick,))
            self.all.append(self.open)
            self._update()
            return
        if pick.key != self.open.picks[0].key:
            self.open.picks += (pick,)
        self.keep()

    def keep(self) -> None:
        """Let the next pick begin another measurement."""
        if self.open and [pick.kind for pick in self.open.picks] == ["part"]:
            self.all.remove(self.open)  # it has nothing to say alone
        self.open = None
        self._update()

    def remove(self, measurement: Measurement) -> None:
        self.all.remove(measurement)
        self.open = None if self.open is measurement else self.open
        self._update()

    def clear(self) -> None:
        if self._gaps:
            self._gaps.close()
        self.all, self.open, self._gaps, self._results = [], None, None, {}
        self.changed.emit()

    def result(self, measurement: Measurement) -> Readout:
        if self._frame is not self._state.frame:
            self._frame, self._results = self._state.frame, {}
        if measurement not in self._results:
            self._results[measurement] = self._read(measurement.picks)
        return self._results[measurement]

    def text(self, unit: str) -> str:
        """Return all readings, with a tab after each name, so that they paste into a spreadsheet."""
        return "\n\n".join(self.result(one).text(unit) for one in self.all)

    def subject(self, figure: Figure) -> str:
        """Say what the figure is, and of which part."""
        assert self._state.document
        leaves = self._state.document.leaves
        if (part := leaves[figure.pick.leaf].listed) not in self._names:  # the first that is asked of this model
            self._names = distinct_names(leaf.listed for leaf in leaves)
        return self._names[part] if figure.pick.kind == "part" else f"{figure.title} of {self._names[part]}"

    def refresh(self) -> None:
        if self.all:
            self._update()

    def _update(self) -> None:
        document = self._state.document
        if not (document and document is self._tables.document):
            return
        self._results = {}
        pairs = [pair for one in self.all if (pair := _pair_with_gap(one.picks))]
        pairs = [pair for pair in pairs if not any(map(self._tables.is_waiting, pair))]
        if pairs:
            self._gaps = self._gaps or Gaps(document, self._state.post, self.refresh)
        if self._gaps:
            self._gaps.want(pairs, self._state.frame, self._figure)
        self.changed.emit()

    def _figure(self, pick: Pick) -> Figure:
        return self._tables.figure(pick, self._state.frame)

    def _read(self, picks: tuple[Pick, ...]) -> Readout:
        figures = [self._figure(pick) for pick in picks]
        subjects = [self.subject(figure) for figure in figures]
        if len(figures) == 1:
            return Readout(subjects, figures, readings_of(figures[0]))
        span, angle = span_between(*figures), angle_between(*figures)
        least, readings = None, span.readings if span else []
        if pair := _pair_with_gap(picks):
            gap = self._gaps and self._gaps.of(pair, self._state.frame)
            if gap and gap.distance_mm > _TOUCHING_MM:
                least = Dimension("Least distance", gap.ends, gap.is_exact)
            readings.append(Reading("Least distance", gap and gap.distance_mm, "length", bool(gap and gap.is_exact)))
            readings += least.readings[1:] if least and not span else []
        if angle:
            readings.insert(0 if angle.value and not span else len(readings), angle)
        return Readout(subjects, figures, readings, span, least)


def _pair_with_gap(picks: tuple[Pick, ...]) -> Pair | None:
    return (picks[0], picks[1]) if len(picks) == 2 and not all(pick.is_point for pick in picks) else None
