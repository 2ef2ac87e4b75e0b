"""Draws what is being rigged: a part's tag, and a joint's axis with an arrow for the way that its value grows."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QPainter

from ....core.model.assembly import Occurrence
from ....core.model.geometry import Floats, apply, box_around, unit
from ....sidecar.mech.fields import Line
from ....viewer.camera import Camera
from ....viewer.qt import inking

if TYPE_CHECKING:
    from ....viewer.qt.model_view import ModelView

_AXIS_PX, _ARC_PX = 75, 36
_FREE_ARC_DEG = (0.0, 290.0)


def draw_tag(painter: QPainter, view: "ModelView", part: Occurrence, text: str, ink: str) -> None:
    scene = view.scene
    if (leaves := scene.assembly.mask([part]) & scene.shown).any():
        at = view.position_of(box_around(scene.leaf_boxes[leaves]).mean(axis=0))
        inking.dot(painter, at, ink, 3.5)
        inking.tag(painter, at, text, ink)


def draw_axis(
    painter: QPainter,
    view: "ModelView",
    axis: Line,
    delta: Floats,
    kind: str,
    ink: str,
    turn_deg: tuple[float, float] | None = None,
) -> None:
    """`delta` takes the axis from as written to where it is drawn. The arc spans `turn_deg`."""
    origin = apply(delta, axis.origin)
    if axis.dir and kind != "spherical":
        direction, pixel_mm = unit(delta[:3, :3] @ axis.dir), view.pixel_mm(origin)
        tail, head = (view.position_of(origin + side * _AXIS_PX * pixel_mm * direction) for side in (-1, 1))
        if kind in ("revolute", "planar"):
            inking.line(painter, [tail, head], ink, 1.5, dashed=True)
        else:
            inking.arrow(painter, tail, head, ink)
        if kind != "slider":
            across = Camera(direction=direction).axes[0]
            low, high = turn_deg or _FREE_ARC_DEG
            angles = np.radians(np.linspace(low, min(high, low + 345), 40))[:, None]
            rim = np.cos(angles) * across + np.sin(angles) * np.cross(direction, across)
            arc = [view.position_of(point) for point in origin + _ARC_PX * pixel_mm * rim]
            inking.line(painter, arc[:-1], ink, 2.5)
            inking.arrow(painter, arc[-3], arc[-1], ink)
    inking.dot(painter, view.position_of(origin), ink)
