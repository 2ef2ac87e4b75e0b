"""This module finds where the model's shadow falls on the floor, so that a fitted picture has room for it."""

from collections.abc import Iterator

import numpy as np

from ..core.model.geometry import Floats
from ..core.model.upright import upright_turn
from ..sidecar.mech.fields import UpAxis
from .camera import Camera, Points
from .display import Display
from .studio import towards_key

_POINTS_A_BATCH = 2000  # a shadow is soft, so a sample of them outlines it
_CONTACT = 0.07  # how far shade spreads from what touches the floor, in radii of the model
_PENUMBRA = 0.05  # and how much farther for each mm of height, under a lamp of the usual size
_LOWEST_LAMP = 0.3  # the sine of its elevation. A lower one's shadow has no end


def casts_shadow(display: Display) -> bool:
    return display.lighting.enabled and display.floor.enabled


def with_shadow(points: Points, box: Floats, camera: Camera, display: Display, up: UpAxis) -> Points:
    """Add points that surround the shadow. Only the way that the camera looks counts."""
    turn = upright_turn(up)
    upright = camera.turned(turn)
    lamp = towards_key(upright, display.lighting)
    if upright.axes[2, 2] <= 0 or lamp[2] < _LOWEST_LAMP:  # the floor does not show from below
        return points
    level = 0 if display.floor.placement == "origin" else (box @ turn[2]).min()
    contact_mm = _CONTACT * np.linalg.norm(box[1] - box[0]) / 2
    right = upright.axes[0] * (1, 1, 0)
    sides = np.array([right, -right, np.cross(right, (0, 0, 1)), np.cross((0, 0, 1), right)])

    def both() -> Iterator[Floats]:
        for batch in points():
            yield batch
            sample = batch[:: len(batch) // _POINTS_A_BATCH + 1] @ turn.T
            heights = np.maximum(sample[:, 2:] - level, 0)
            margins = contact_mm + _PENUMBRA * display.lighting.size * heights
            yield (sample - heights / lamp[2] * lamp + margins * sides[:, None]).reshape(-1, 3) @ turn

    return both
