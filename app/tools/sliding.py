"""A drag becomes a distance along a line in the model."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF

from ...core.model.geometry import Floats

if TYPE_CHECKING:
    from ...viewer.qt.model_view import ModelView

_END_ON = 0.02  # the squared sine below which a line is too short on the screen to point along


def distance_along(view: "ModelView", start: Floats, direction: Floats, position: QPointF) -> float:
    """Return how far from `start` the line passes nearest to the cursor. Seen end on, up the screen is forwards."""
    origin, sight = view.ray_at(position)
    across = direction - (direction @ sight) * sight
    if across @ across < _END_ON:
        return -position.y() * view.pixel_mm(start)
    return float((origin - start) @ across / (across @ across))
