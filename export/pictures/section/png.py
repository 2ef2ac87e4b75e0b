"""A section's hatched cuts, centre lines and inset are drawn large as pixels, and then reduced."""

import math

import numpy as np
from PIL import Image, ImageDraw

from ....base import limits
from ....core.frames.slicing import signed_area
from ....core.model.appearance import parse_color
from ....core.model.geometry import Floats
from ..captions import add_caption
from ..resolving import ResolvedJob
from .centre_lines import find_centre_lines
from .drawing import OUTLINE_WIDTH, THIN_WIDTH, Drawing, PartCut
from .inset import draw_inset, inset_area
from .pen import Sheet, chain_line, rgba, stroke

_SUPERSAMPLING = 3
_CLEARANCE = 0.03  # of the picture's shorter side, between the cut and the inset


def section_png(drawing: Drawing, resolved: ResolvedJob, render_scale: float | None) -> Image.Image:
    image = Image.new("RGBA", drawing.size_px, rgba(parse_color(drawing.backdrop), drawing.backdrop_opacity))
    if drawing.pieces:
        scale = min(math.ceil(render_scale or _SUPERSAMPLING), limits.PICTURE_SIDE_PX // max(drawing.size_px))
        image.alpha_composite(_artwork(drawing, resolved, scale).reduce(scale))
    add_caption(image, drawing.caption, drawing.backdrop)
    return image


def _artwork(drawing: Drawing, resolved: ResolvedJob, scale: int) -> Image.Image:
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
    _draw_centre_lines(draw, drawing, resolved, sheet, THIN_WIDTH * side_px)
    if inset is not None:
        draw_inset(draw, inset, drawing, resolved, sheet.px_per_mm)
    return layer


def _lay_out(drawing: Drawing, size_px: Floats, inset: Floats | None) -> Sheet:
    """Fill the picture; if the cut would then run into the inset, go above it or beside it."""
    margin = drawing.padding * size_px + OUTLINE_WIDTH * size_px.min()
    whole = Sheet.fitting(drawing.box, np.array([margin, size_px - margin]))
    if inset is None:
        return whole
    limit = inset[0] - _CLEARANCE * size_px.min()
    if (whole.pixels(drawing.box).max(axis=0) <= limit).any():
        return whole
    far_corners = (np.where(is_limited, limit, size_px - margin) for is_limited in np.eye(2, dtype=bool))
    sheets = [Sheet.fitting(drawing.box, np.array([margin, corner])) for corner in far_corners]
    return max(sheets, key=lambda sheet: sheet.px_per_mm)


def _fill(layer: Image.Image, piece: PartCut, sheet: Sheet, line_px: float) -> None:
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
    draw: ImageDraw.ImageDraw, drawing: Drawing, resolved: ResolvedJob, sheet: Sheet, px: float
) -> None:
    cuts = {piece.leaf: piece.cut for piece in drawing.pieces if piece.opacity == 1}
    color = rgba(0.85 * drawing.ink + 0.15 * np.array(parse_color(drawing.backdrop)))
    for start, end in sheet.pixels(find_centre_lines(resolved.document.assembly, resolved.frame, drawing.plane, cuts)):
        chain_line(draw, (start + end) / 2, (end - start) / 2, color, px)
