"""The colours that mesh files carry."""

import numpy as np

from ...core.document import Document
from ...core.model.appearance import parse_color
from ...core.model.geometry import Floats

_UNCOLORED = "#D4D4D8"  # cadgen's, so that a part with no colour looks the same in either tool's file


def export_colors(document: Document) -> Floats:
    """Return `Appearance.colors` with the sRGB channels in whole 255ths."""
    appearance = document.appearance
    colors = appearance.colors.copy()
    unpainted = np.array([material.base_color is None for material in appearance.materials])
    uncolored = unpainted & np.isnan(document.assembly.colors[:, 0])
    colors[appearance.first_row[:-1][uncolored], :3] = parse_color(_UNCOLORED)
    colors[:, :3] = np.round(colors[:, :3] * 255) / 255
    return colors
