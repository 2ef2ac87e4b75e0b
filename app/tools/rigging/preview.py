"""The preview of a rig draws a part's tag, and a joint's axis or curve with an arrow for the way that it grows."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from ....core.kinematics.guides import Guide
from ....core.kinematics.paths import Path
from ....core.model.assembly import Occurrence
from ....core.model.geometry import Floats, apply, box_around, unit
from ....core.resolving.curves import GuideCurve
from ....sidecar.mech.fields import Line
from ....sidecar.mech.kinds import JOINT_KINDS
from ....viewer.camera import Camera
from ....viewer.qt import inking

if TYPE_CHECKING:
    from ....viewer.qt.model_view import ModelView

_AXIS_PX, _ARC_PX = 75, 36
_POINTS_ON_A_PATH = 200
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
    if axis.dir and JOINT_KINDS[kind].needs_direction:
        direction, pixel_mm = unit(delta[:3, :3] @ axis.dir), view.pixel_mm(origin)
        tail, head = (view.position_of(origin + side * _AXIS_PX * pixel_mm * direction) for side in (-1, 1))
        motions = JOINT_KINDS[kind].motions.values()
        if "shift" not in motions:
            inking.line(painter, [tail, head], ink, 1.5, dashed=True)
        else:
            inking.arrow(painter, tail, head, ink)
        if "turn" in motions:
            across = Camera(direction=direction).axes[0]
            low, high = turn_deg or _FREE_ARC_DEG
            angles = np.radians(np.linspace(low, min(high, low + 345), 40))[:, None]
            rim = np.cos(angles) * across + np.sin(angles) * np.cross(direction, across)
            arc = [view.position_of(point) for point in origin + _ARC_PX * pixel_mm * rim]
            inking.line(painter, arc[:-1], ink, 2.5)
            inking.arrow(painter, arc[-3], arc[-1], ink)
    inking.dot(painter, view.position_of(origin), ink)


def draw_curve(painter: QPainter, view: "ModelView", curve: GuideCurve, guide: Guide | None, delta: Floats) -> None:
    """Draw the edges, and the path that the joint's point takes along or beside them."""

    def drawn(path: Path, distances: Floats) -> list[QPointF]:
        return [view.position_of(point) for point in apply(delta, path.at(distances).point)]

    def whole(path: Path) -> list[QPointF]:
        return drawn(path, np.linspace(0, path.length, _POINTS_ON_A_PATH))

    inking.line(painter, whole(Path.end_to_end([one.path for one in curve.stretches])), inking.WARM, 3)
    if guide:
        points = whole(guide.path)
        inking.line(painter, points, inking.ACCENT, 2, dashed=True)
        for end in () if guide.path.is_closed else (points[0], points[-1]):
            inking.dot(painter, end, inking.ACCENT, 4)
        reach_mm = _AXIS_PX * view.pixel_mm(apply(delta, guide.origin))
        onward = drawn(guide.path, guide.start + np.linspace(0, np.clip(guide.ends[1] / 2, reach_mm / 3, reach_mm), 12))
        inking.line(painter, onward[:-1], inking.ACCENT, 2.5)
        inking.arrow(painter, onward[-2], onward[-1], inking.ACCENT)
