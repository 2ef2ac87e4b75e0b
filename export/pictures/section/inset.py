"""The key in a section's corner shows the model edge-on to the cut, the cutting line, and a scale bar."""

import math

import numpy as np
from PIL import ImageDraw

from ....core.frames.posed import drawn_mesh, exact_box, world_boxes, world_matrices
from ....core.model.appearance import is_dark, parse_color
from ....core.model.geometry import Floats, apply
from ..captions import font
from ..resolving import ResolvedJob
from .drawing import Drawing
from .pen import Rgba, Sheet, chain_line, rgba

_SHARE = np.array([0.23, 0.21])  # its width and height, of the picture's shorter side
_LEAST_SIDE_PX = 300  # in a smaller picture it could not be read
_VIEWS = {"XY": (0, 2), "XZ": (0, 1), "YZ": (0, 1)}  # the world axes that point right and up in the key
_MOST_TRIANGLES = 150_000  # past these the smaller parts are drawn as boxes


def inset_area(size_px: tuple[int, int], scale: int) -> Floats | None:
    side = min(size_px)
    if side < _LEAST_SIDE_PX * scale:
        return None
    corner = np.array(size_px) - 0.02 * side
    return np.array([corner - _SHARE * max(side, 560 * scale), corner])


def draw_inset(
    draw: ImageDraw.ImageDraw, area: Floats, drawing: Drawing, resolved: ResolvedJob, px_per_mm: float
) -> None:
    (left, top), (right, bottom) = area.tolist()
    em = (bottom - top) / 16
    line_px = max(1, round(em / 14))
    dark = is_dark(drawing.backdrop)
    plate = np.array(parse_color("#1b1d21" if dark else "#ffffff"))
    ink, rule = rgba(parse_color("#e8ecf1" if dark else "#1f2a37")), rgba(parse_color("#9aa5b1"))
    draw.rectangle((left, top, right, bottom), rgba(plate), rule, line_px)
    draw.line((left, bottom - 4.4 * em, right, bottom - 4.4 * em), rule, line_px)

    axes = list(_VIEWS[drawing.section.plane])
    box = exact_box(resolved.document.assembly, resolved.frame, resolved.shown)[:, axes]
    sheet = Sheet.fitting(box, np.array([[left + 2.4 * em, top + 1.8 * em], [right - 2.4 * em, bottom - 6.2 * em]]))
    _draw_model(draw, sheet, axes, drawing, resolved, rgba(0.55 * drawing.ink + 0.45 * plate), line_px)
    _draw_cutting_line(draw, sheet, box, axes, drawing, em)

    text = font(max(1, round(em)))
    draw.text((left + 0.8 * em, bottom - 3.1 * em), f"{drawing.section.plane} at {drawing.position}", ink, text, "lm")
    bar_mm = _round_down((right - left) * 0.5 / px_per_mm)
    start, end, level = left + 0.8 * em, left + 0.8 * em + bar_mm * px_per_mm, bottom - 1.1 * em
    draw.line([start, level - 0.5 * em, start, level, end, level, end, level - 0.5 * em], ink, 2 * line_px)
    draw.text((end + 0.6 * em, bottom - 1.35 * em), f"{bar_mm:g} mm", ink, text, "lm")


def _draw_model(
    draw: ImageDraw.ImageDraw,
    sheet: Sheet,
    axes: list[int],
    drawing: Drawing,
    resolved: ResolvedJob,
    ink: Rgba,
    width: int,
) -> None:
    """Each part is a flat shape with its edges, and the nearer ones cover the farther."""
    assembly, frame = resolved.document.assembly, resolved.frame
    matrices = world_matrices(assembly, frame)
    boxes = world_boxes(assembly, frame, matrices)
    corners = np.sort(sheet.pixels(boxes[:, :, axes]), axis=1)
    leaves = np.flatnonzero(resolved.shown)
    by_size = leaves[np.argsort(-np.ptp(corners[leaves], axis=1).max(axis=1))]
    costs = np.array([len(mesh.triangles) for mesh in assembly.meshes])[assembly.mesh_of[by_size]]
    detailed = set(by_size[np.cumsum(costs) - costs < _MOST_TRIANGLES].tolist())
    nearness = (boxes[leaves] @ np.cross(*np.eye(3)[axes])).max(axis=1)
    for leaf in leaves[np.argsort(nearness, kind="stable")].tolist():
        fill = rgba(drawing.leaf_fills[leaf])
        if leaf not in detailed:
            draw.rectangle(corners[leaf].ravel().tolist(), fill, ink)
            continue
        mesh = drawn_mesh(assembly, frame, leaf)
        points = sheet.pixels(apply(matrices[leaf], mesh.positions)[:, axes]).astype(np.int32)
        for triangle in _distinct(points[mesh.triangles]):
            draw.polygon(triangle, fill)
        for segment in _distinct(points[np.vstack([mesh.edges, mesh.curves])]):
            draw.line(segment, ink, width)


def _distinct(cells: np.ndarray) -> list[list[int]]:
    """At this size, many triangles and edges fall on the same pixels."""
    return np.unique(cells.reshape(-1, 2 * cells.shape[1]), axis=0).tolist()


def _draw_cutting_line(
    draw: ImageDraw.ImageDraw, sheet: Sheet, box: Floats, axes: list[int], drawing: Drawing, em: float
) -> None:
    """The cutting line's arrows point the way that the section looks."""
    color = rgba(parse_color("#ff7a6b" if is_dark(drawing.backdrop) else "#d1302a"))
    sight = -drawing.plane.from_world[2, axes] * [1, -1]
    along = np.abs(sight[::-1])
    centre = sheet.pixels(np.where(along, box.mean(axis=0), drawing.section.offset))
    reach = along * (np.ptp(box, axis=0) * sheet.px_per_mm / 2 + 1.1 * em)
    chain_line(draw, centre, reach, color, em / 9)
    for end, inwards in ((centre - reach, along), (centre + reach, -along)):
        elbow = np.array([end + 0.8 * em * inwards, end, end + 0.8 * em * sight])
        draw.line(elbow.ravel().tolist(), color, max(1, round(em / 7)))
        head = end + em * np.array([1.4 * sight, 0.6 * sight + 0.3 * along, 0.6 * sight - 0.3 * along])
        draw.polygon(head.ravel().tolist(), color)


def _round_down(length: float) -> float:
    """Return the nearest of 1, 2, 5, 10, 20, … below a length."""
    decade = 10.0 ** math.floor(math.log10(length))
    return next((step * decade for step in (5, 2) if step * decade <= length), decade)
