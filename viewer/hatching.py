"""The caps of a cut are told from faces by their colour, and by lines that hatch.glsl draws."""

import math

import numpy as np

from ..core.model.appearance import parse_color
from ..core.model.geometry import Floats
from .backend import RenderSettings

_CUT_COLOR = np.array(parse_color("#F2A765"))
_GREY, _COLORED = 0.1, 0.25  # how far apart a colour's channels are
_PALER = 0.25
_PATTERNS = ((45, 1.0), (135, 1.0), (65, 0.8), (115, 1.3), (30, 1.3), (150, 0.8), (50, 1.5))  # degrees, spacing
_LINES_A_HALF_HEIGHT = 30
_LEAST_SPACING = 6  # in line widths


def cap_colors(colors: Floats) -> Floats:
    """Take (n, 4). A coloured part is paler inside. A grey one would only look lit, so it is orange inside."""
    own = colors[:, :3]
    greyness = np.interp(np.ptp(own, axis=1), (_GREY, _COLORED), (1, 0))[:, None]
    orange = _CUT_COLOR * (0.62 + 0.38 * own.max(axis=1, keepdims=True))
    return np.column_stack([greyness * orange + (1 - greyness) * (own + _PALER * (1 - own)), colors[:, 3]])


def across_hatch(part_number: int) -> tuple[float, float]:
    """Return how many lines are crossed by a step of one spacing along each axis of the cut. Neighbours differ."""
    angle_deg, spacing = _PATTERNS[part_number % len(_PATTERNS)]
    return math.sin(math.radians(angle_deg)) / spacing, -math.cos(math.radians(angle_deg)) / spacing


def hatch_spacing_mm(view: RenderSettings) -> float:
    """The spacing is a power of two, so the lines keep still during a zoom. A larger picture has the same lines."""
    share = max(1 / _LINES_A_HALF_HEIGHT, 2 * _LEAST_SPACING * view.line_width_px / view.size_px[1])
    return 2.0 ** round(math.log2(share * view.camera.half_height_mm))
