"""Each cut part gets a hatch that tells it from its neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....core.frames.slicing import Cut, box_of
from ....core.model.geometry import Ints

_ANGLES_DEG = (45, 135, 75, 165, 15, 105)  # the usual two, then others for where three or more parts meet
_FINEST, _COARSEST = 1 / 240, 1 / 90  # pitches, as shares of the drawing's size
_CELLS = 256  # along the drawing; parts that come within a cell of each other are neighbours


@dataclass(frozen=True, slots=True)
class Hatch:
    angle_deg: float  # anticlockwise from the right
    pitch_mm: float


def choose_hatches(cuts: Sequence[Cut]) -> list[Hatch]:
    """From the largest part down, each takes the angle that borders it least. Thin walls are hatched more finely."""
    if not cuts:
        return []
    low, high = box_of(cuts)
    size_mm = float((high - low).max())
    side = _CELLS + 3
    around = (np.arange(-1, 2)[:, None] * side + np.arange(-1, 2)).ravel()
    is_taken = np.zeros((side * side, len(_ANGLES_DEG)), bool)
    hatches = {}
    for cut in sorted(cuts, key=lambda cut: -cut.area_mm2):
        cells = np.concatenate([_cells_along((line - low) * _CELLS / size_mm + 1, side) for line in cut.outlines])
        choice = int(is_taken[cells].sum(axis=0).argmin())
        is_taken[cells[:, None] + around, choice] |= bool(cut.loops)
        wall_mm = 2 * cut.area_mm2 / cut.length_mm
        hatches[cut] = Hatch(_ANGLES_DEG[choice], min(max(wall_mm / 3, _FINEST * size_mm), _COARSEST * size_mm))
    return [hatches[cut] for cut in cuts]


def _cells_along(line: np.ndarray, side: int) -> Ints:
    points = line @ [1, 1j]
    along = np.concatenate([[0], np.abs(np.diff(points)).cumsum()])
    samples = np.interp(np.linspace(0, along[-1], int(along[-1]) + 2), along, points)
    return samples.real.astype(int) * side + samples.imag.astype(int)
