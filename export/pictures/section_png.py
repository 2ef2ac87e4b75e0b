"""A section as pixels: hatched pieces, centre lines and the inset, drawn large and then reduced."""

import math

import numpy as np
from PIL import Image, ImageDraw

from ...base import limits
from ...core.appearance import parse_color
from ...core.geometry import Floats
from ...core.slicing import signed_area
from .captions import add_caption
from .section_drawing import OUTLINE_WIDTH, THIN_WIDTH, Drawing, Piece
from .section_inset import draw_inset, inset_area
from .section_pen import Sheet, chain_line, rgba, stroke
from .subject import Subject

_SUPERSAMPLING = 3
_OVERHANG = 0.018  # of the picture's shorter side: how far centre lines run past the cut
_LEAST_CIRCLE_POINTS = 10
_ROUNDNESS = 0.02  # how far the points of a circle may stray, as a share of its radius


def section_png(drawing: Drawing, subject: Subject, render_scale: float | None) -> Image.Image:
    image = Image.new("RGBA", drawing.size_px, rgba(parse_color(drawing.backdrop), drawing.backdrop_opacity))
    if drawing.pieces:
        scale = min(math.ceil(render_scale or _SUPERSAMPLING), limits.PICTURE_SIDE_PX // max(drawing.size_px))
        image.alpha_composite(_artwork(drawing, subject, scale).reduce(scale))
    add_caption(image, drawing.caption, drawing.backdrop)
    return image


def _artwork(drawing: Drawing, subject: Subject, scale: int) -> Image.Image:
    width, height = drawing.size_px
    layer = Image.new("RGBA", (width * scale, height * scale))
    draw = ImageDraw.Draw(layer)
    inset = inset_area(layer.size, scale)
    sheet = _lay_out(drawing, np.array(layer.size), inset)
    side_px = max(min(layer.size), 700 * scale)  # lines stay legible in a thumbnail
    for piece in drawing.pieces:
        if piece.cut.loops:
            _fill(layer, piece, sheet, THIN_WIDTH * side_px)
        for outline in piece.cut.outlines:
            stroke(draw, sheet.pixels(outline), rgba(drawing.ink, piece.opacity), OUTLINE_WIDTH * side_px)
    _draw_centre_lines(draw, drawing, sheet, THIN_WIDTH * side_px, _OVERHANG * min(layer.size))
    if inset is not None:
        draw_inset(draw, inset, drawing, subject, sheet.px_per_mm)
    return layer


def _lay_out(drawing: Drawing, size_px: Floats, inset: Floats | None) -> Sheet:
    """Fill the picture; if the cut would then run into the inset, go above it or beside it."""
    margin = drawing.padding * size_px + OUTLINE_WIDTH * size_px.min()
    whole = Sheet.fitting(drawing.box, np.array([margin, size_px - margin]))
    if inset is None:
        return whole
    limit = inset[0] - 1.5 * _OVERHANG * size_px.min()
    if (whole.pixels(drawing.box).max(axis=0) <= limit).any():
        return whole
    far_corners = (np.where(is_limited, limit, size_px - margin) for is_limited in np.eye(2, dtype=bool))
    sheets = [Sheet.fitting(drawing.box, np.array([margin, corner])) for corner in far_corners]
    return max(sheets, key=lambda sheet: sheet.px_per_mm)


def _fill(layer: Image.Image, piece: Piece, sheet: Sheet, line_px: float) -> None:
    corners = sheet.pixels(piece.cut.box).astype(int)
    low, (width, height) = corners.min(axis=0), (np.ptp(corners, axis=0) + 1).tolist()
    # Material is wherever the loops wind, so holes stay empty and solids that overlap do not cancel out.
    winding = np.zeros((height, width), np.int8)
    for loop in piece.cut.loops:
        points = sheet.pixels(loop).astype(int) - low
        (left, top), (right, bottom) = points.min(axis=0).tolist(), (points.max(axis=0) + 1).tolist()
        inside = Image.new("L", (right - left, bottom - top))
        ImageDraw.Draw(inside).polygon((points - (left, top)).ravel().tolist(), 1)
        winding[top:bottom, left:right] += np.asarray(inside).view(np.int8) * (1 if signed_area(loop) > 0 else -1)

    patch = Image.new("RGBA", (width, height), rgba(piece.fill, piece.opacity))
    draw, color = ImageDraw.Draw(patch), rgba(piece.hatch_color, piece.opacity)
    angle, reach = math.radians(piece.hatch.angle_deg), math.hypot(width, height) / 2
    along, across = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    pitch_px = max(piece.hatch.pitch_mm * sheet.px_per_mm, 4 * line_px)
    for offset in np.arange(-reach, reach, pitch_px):
        middle = np.array([width, height]) / 2 + offset * across
        draw.line([*(middle - reach * along), *(middle + reach * along)], color, max(1, round(line_px)))
    layer.paste(patch, tuple(low.tolist()), Image.fromarray(winding != 0))


def _draw_centre_lines(
    draw: ImageDraw.ImageDraw, drawing: Drawing, sheet: Sheet, line_px: float, overhang_px: float
) -> None:
    """Cross the whole cut, and each circle that is large enough to read."""
    crosses = [(sheet.centre_px, np.ptp(drawing.box, axis=0) / 2 * sheet.px_per_mm + overhang_px)]
    loops = (loop for piece in drawing.pieces if piece.opacity == 1 for loop in piece.cut.loops)
    circles = [circle for loop in loops if (circle := _as_circle(sheet.pixels(loop))) and circle[1] > overhang_px / 3]
    centres = np.array([sheet.centre_px])
    for centre, radius in sorted(circles, key=lambda circle: -circle[1]):
        if np.abs(centres - centre).max(axis=1).min() > 3 * line_px:  # circles about one centre share a cross
            centres = np.vstack([centres, centre])
            crosses.append((centre, np.full(2, radius + overhang_px / 2)))
    color = rgba(0.7 * drawing.ink + 0.3 * np.array(parse_color(drawing.backdrop)))
    for centre, reach in crosses:
        for arm in np.diag(reach):
            chain_line(draw, centre, arm, color, line_px)


def _as_circle(loop: Floats) -> tuple[Floats, float] | None:
    """Return the centre and the radius of a loop that is round."""
    if len(loop) < _LEAST_CIRCLE_POINTS:
        return None
    design = np.column_stack([2 * loop, np.ones(len(loop))])
    centre = np.linalg.lstsq(design, (loop**2).sum(axis=1))[0][:2]
    # The middles of the sides tell a circle from a rectangle with small round corners.
    radii = np.linalg.norm(np.vstack([loop, (loop + np.roll(loop, 1, axis=0)) / 2]) - centre, axis=1)
    return (centre, float(radii.max())) if np.ptp(radii) < 2 * _ROUNDNESS * radii.mean() else None
