"""The shaders read each part's matrix and paint from this texture. parts.glsl is the reading side."""

import numpy as np

from ..core.model.appearance import srgb_to_linear
from ..core.model.geometry import Floats, Ints
from .paint import DrawColors
from .polydata import FloatTexture

ROWS_A_LINE = 256
_TEXELS_A_ROW = 6


class PartTable:
    def __init__(self, row_count: int, centre: Floats) -> None:
        """Shaders work in float32, so they measure from `centre` and not from an origin that may be far away."""
        self._table = FloatTexture(row_count // ROWS_A_LINE + 1, ROWS_A_LINE * _TEXELS_A_ROW)
        self._rows = self._table.texels.reshape(-1, _TEXELS_A_ROW, 4)[:row_count]
        self._centre = centre
        self.texture = self._table.texture
        self.translucent = np.zeros(row_count, bool)  # flags on the rows

    def pose(self, matrices: Floats) -> None:
        self._rows[:, :3] = matrices[:, :3]
        for axis, middle in enumerate(self._centre):  # numpy is slow along three coordinates at a time
            self._rows[:, axis, 3] = matrices[:, axis, 3] - middle
        self._table.changed()

    def paint(self, paint: DrawColors, rows: Ints | slice = np.s_[:]) -> None:
        colors = paint.colors[rows]
        self._rows[:, 3, :3], self._rows[:, 3, 3] = srgb_to_linear(colors[:, :3]), colors[:, 3]
        self._rows[:, 4] = paint.finishes[rows]
        self._rows[:, 5] = paint.inks[rows]
        alphas = self._rows[:, 3, 3]
        self.translucent = (alphas > 0) & (alphas < 1)
        self._table.changed()
