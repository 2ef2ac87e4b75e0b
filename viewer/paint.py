"""The colours that are really drawn are the model's appearance under a display, a frame and the user's marks."""

from dataclasses import dataclass

import numpy as np

from ..core.model.appearance import PLAIN, Appearance, is_dark, parse_color
from ..core.model.geometry import Bools, Floats
from .display import Display

GHOST_OPACITY = 0.15
_ALARMED_OPACITY = 0.6  # so that a part shows where it is buried in another
OVERLAP_COLOR = "#F0281E"
_GLASS, _GLASS_OPACITY, _GLASS_INK, _BEHIND_GLASS = parse_color("#7FA6D6"), 0.1, 0.55, 0.035
_DRAINED = 0.85  # of the colour of the other parts, while some clash
_SELECTED, _LIT, _ALARMED = parse_color("#3D8BFF"), parse_color("#FFC247"), parse_color(OVERLAP_COLOR)
_DARK_INK, _LIGHT_INK = parse_color("#1A222B"), parse_color("#D5DBE3")
_DARK_PART = 0.34
_PLAIN_FINISH = PLAIN.roughness, PLAIN.metalness, PLAIN.clearcoat, PLAIN.clearcoat_roughness


@dataclass(frozen=True, eq=False)
class LeafMarks:
    """Each mark is an array of flags over the leaves. None flags no leaf."""

    hidden: Bools | None = None
    ghosted: Bools | None = None  # faint, as context for the others
    selected: Bools | None = None
    lit: Bools | None = None  # pointed at
    alarmed: Bools | None = None  # in a clash
    see_through: Bools | None = None  # drawn as glass, around an overlap that is red in their place
    dyes: Floats | None = None  # (n, 3) sRGB in place of the parts' own colours, from `dyes_of`


@dataclass(frozen=True, eq=False)
class DrawColors:
    """Each array has a row for each row of the `Appearance`. Alpha 0 is not drawn."""

    colors: Floats  # (r, 4) sRGB and alpha
    finishes: Floats  # (r, 4)
    inks: Floats  # (r, 4) of edges


def mix_paint(appearance: Appearance, display: Display, marks: LeafMarks, leaf_opacity: Floats) -> DrawColors:
    leaf = appearance.leaf_of_row
    colors, finishes = _surface_colors(appearance, display)
    if marks.see_through is not None:
        return _around_an_overlap(colors, finishes, display, marks.see_through[leaf], leaf_opacity[leaf])
    if marks.dyes is not None:
        colors[:, :3], finishes[:] = marks.dyes[leaf], _PLAIN_FINISH
    presence = leaf_opacity if marks.ghosted is None else leaf_opacity * np.where(marks.ghosted, GHOST_OPACITY, 1)
    inks = np.column_stack([ink_colors(colors, display), presence[leaf]])
    if marks.ghosted is not None and _is_painted(display):  # a faint line cuts a hole in translucent faces behind it
        inks[marks.ghosted[leaf], 3] = 0
    colors[:, 3] *= presence[leaf] * display.surfaces.opacity
    if marks.alarmed is not None:  # so that a part that is red by nature does not seem to clash
        colors[:, :3] += _DRAINED * (colors[:, :3].mean(axis=1, keepdims=True) - colors[:, :3])
    tints = ((marks.lit, _LIT, 0.35), (marks.selected, _SELECTED, 0.7), (marks.alarmed, _ALARMED, 0.92))
    for flags, tint, amount in tints:
        if flags is not None and flags.any():
            rows = flags[leaf]
            colors[rows, :3] += amount * (tint - colors[rows, :3])
            finishes[rows, 1] *= 0.3  # a mirror would hide the tint
            inks[rows, :3] = np.multiply(tint, 0.5 if _is_painted(display) else 1)
    if marks.alarmed is not None:
        colors[marks.alarmed[leaf], 3] *= _ALARMED_OPACITY
    return DrawColors(colors, finishes, inks)


def _around_an_overlap(
    colors: Floats, finishes: Floats, display: Display, is_glass: Bools, opacity: Floats
) -> DrawColors:
    """Many faint layers add up to mud. So the two sides are little more than their edges, and the rest is a haze."""
    colors[:, :3] = np.where(is_glass[:, None], _GLASS, 0.6)
    colors[:, 3] = np.where(is_glass, _GLASS_OPACITY, _BEHIND_GLASS) * opacity
    finishes[:] = PLAIN.roughness, PLAIN.metalness, PLAIN.clearcoat, PLAIN.clearcoat_roughness
    inks = np.tile([*(_LIGHT_INK if is_dark(display.backdrop) else _DARK_INK), 0], (len(colors), 1))
    inks[is_glass, 3] = _GLASS_INK * opacity[is_glass]
    return DrawColors(colors, finishes, inks)


def _is_painted(display: Display) -> bool:
    return display.surfaces.style in ("shaded", "flat")


def _surface_colors(appearance: Appearance, display: Display) -> tuple[Floats, Floats]:
    colors, finishes = appearance.colors.copy(), appearance.finishes.copy()
    if display.surfaces.style == "hidden":
        colors[:, 3] = 1
    return colors, finishes


def ink_colors(colors: Floats, display: Display) -> Floats:
    """Edges must show against what lies behind them: their own part, or else the backdrop."""
    if display.edges.color:
        return np.tile(parse_color(display.edges.color), (len(colors), 1))
    if _is_painted(display) and display.surfaces.opacity > 0.5:
        too_dark = colors[:, :3].max(axis=1, keepdims=True) < _DARK_PART
        return np.where(too_dark, colors[:, :3] + 0.27, _DARK_INK)
    return np.tile(_LIGHT_INK if is_dark(display.backdrop) else _DARK_INK, (len(colors), 1))
