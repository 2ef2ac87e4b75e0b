"""These helpers make Pillow's drawing calls for points in millimetres with y up."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageDraw

from ....core.model.geometry import Floats

Rgba = tuple[int, int, int, int]

_CHAIN = np.array([0, 18, 21.5, 23.5, 27])  # a dash, a gap, a dot and a gap, in line widths


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sheet says where millimetres fall in a picture."""

    px_per_mm: float
    centre_mm: Floats
    centre_px: Floats

    @classmethod
    def fitting(cls, box_mm: Floats, area_px: Floats) -> Self:
        spans = np.ptp(box_mm, axis=0)
        scale = (np.maximum(area_px[1] - area_px[0], 1) / np.maximum(spans, 1e-9 * (spans.max() or 1))).min()
        return cls(float(scale), box_mm.mean(axis=0), area_px.mean(axis=0))

    def pixels(self, points_mm: ArrayLike) -> Floats:
        return (np.asarray(points_mm) - self.centre_mm) * [self.px_per_mm, -self.px_per_mm] + self.centre_px


def rgba(color: ArrayLike, opacity: float = 1.0) -> Rgba:
    red, green, blue = (round(255 * channel) for channel in np.asarray(color).tolist())
    return red, green, blue, round(255 * opacity)


def stroke(draw: ImageDraw.ImageDraw, points_px: Floats, color: Rgba, width_px: float) -> None:
    """Draw a line through the points, with round corners where it turns sharply."""
    width = max(1, round(width_px))
    draw.line(points_px.ravel().tolist(), color, width)
    if width > 2:
        steps = np.diff(points_px @ [1, 1j])
        is_sharp = np.abs(np.angle(steps * np.roll(steps, 1).conj())) > 0.5
        radius = (width - 1) / 2
        for x, y in np.floor(points_px[:-1][is_sharp]).tolist():
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), color)


def chain_line(draw: ImageDraw.ImageDraw, centre_px: Floats, reach_px: Floats, color: Rgba, width_px: float) -> None:
    """Draw dashes and dots from the middle of a dash at the centre, as far as `reach_px` both ways."""
    length, marks = float(np.linalg.norm(reach_px)), _CHAIN * max(width_px, 1)
    starts = np.arange(-marks[1] / 2, length, marks[-1])
    spans = np.clip(starts[:, None] + marks[:-1], 0, length).reshape(-1, 2)
    for span in spans[spans[:, 1] > spans[:, 0]] / max(length, 1):
        for side in (reach_px, -reach_px):
            draw.line((centre_px + span[:, None] * side).ravel().tolist(), color, max(1, round(width_px)))
