"""Framing turns a camera request into a camera."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...base import typed_json
from ...base.issues import Place, UserError
from ...base.wording import quote, suggest
from ...core.model.geometry import Floats, corners, unit
from ...core.model.upright import upright_turn
from ...sidecar.mech.fields import UpAxis
from ...viewer.camera import STANDARD_VIEWS, Z_UP, Camera, Points
from .job import CameraKeys, OutputOptions

_PLACE = Place(key="camera")
_RENAMED_VIEWS = {"isometric": "iso", "side": "right"}


@dataclass(frozen=True, eq=False)
class Framing:
    name: str
    keys: CameraKeys
    preset: Camera  # only its direction and up count, and they are for a model with Z up

    def heading(self, up: UpAxis) -> Camera:
        """The keys are in the model's own coordinates, and a preset goes by the axis that is up."""
        direction, upward = np.array([self.preset.direction, self.preset.up]) @ upright_turn(up)
        return Camera(direction=self.keys.direction or direction, up=self.keys.up or upward)


def read_camera(request: object) -> Framing:
    """Read a preset, `azimuth:elevation` or a camera object."""
    request = {"preset": request or "iso"} if isinstance(request, str | None) else request
    if isinstance(request, dict) and (misplaced := sorted(request.keys() & {"projection", "focalLength"})):
        message = f"{quote(misplaced[0])} is not a key of the camera."
        raise UserError("camera.invalid", message, "Put it in display.camera.", _PLACE)
    keys = typed_json.convert_closed(request, CameraKeys, "camera.invalid", _PLACE)
    preset = (keys.preset or "iso").strip().lower()
    direction, up = _preset(preset)
    for key, vector in (("direction", keys.direction), ("up", keys.up)):
        if vector is not None and not any(vector):
            raise UserError("camera.invalid", f"The camera's {key} is zero.", "Give a direction.", _PLACE)
    if keys.position is not None and keys.position == keys.target:
        raise _eye_on_target()
    is_custom = keys.preset is None and (keys.direction or keys.position)
    name = keys.name or ("custom" if is_custom else preset)
    return Framing(name, keys, Camera(direction=direction, up=up))


def aim(
    framing: Framing,
    points: Points,
    box: Floats,
    aspect: float,
    options: OutputOptions,
    focal_length_mm: float | None,
    up: UpAxis,
    is_centred: bool = False,
) -> Camera:
    """Whatever the request fixes is kept, and the rest is fitted. `box` is the box around the model.

    A perspective camera looks at the middle of the box, or with `is_centred` leaves equal margins on opposite sides.
    """
    keys = framing.keys
    target = box.mean(axis=0) if keys.target is None else np.array(keys.target)
    camera = replace(framing.heading(up), target=target, focal_length_mm=focal_length_mm)
    if keys.position is not None:
        to_eye = np.array(keys.position) - target
        if not unit(to_eye).any():
            raise _eye_on_target()
        camera = replace(camera, direction=to_eye)
        if camera.spread:
            camera = replace(camera, half_height_mm=float(np.linalg.norm(to_eye)) * camera.spread)
            return _narrowed(camera, keys.zoom)
    keep_target = keys.target is not None or not options.tight_frame or bool(camera.spread)
    camera = camera.fitted(
        points if options.tight_frame else lambda: [corners(box)], aspect, options.padding, keep_target
    )
    if camera.spread:
        if is_centred and keys.target is None and keys.position is None and options.tight_frame:
            camera = camera.centred(points, aspect, options.padding)
        return _narrowed(camera, keys.zoom)
    if keys.orthographic_half_height is not None:
        camera = replace(camera, half_height_mm=keys.orthographic_half_height)
    return replace(camera, half_height_mm=camera.half_height_mm / keys.zoom)


def _narrowed(camera: Camera, zoom: float) -> Camera:
    """Zoom with the lens, since moving in could put the eye inside the model."""
    assert camera.focal_length_mm
    return replace(camera, half_height_mm=camera.half_height_mm / zoom, focal_length_mm=camera.focal_length_mm * zoom)


def _preset(name: str) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
    if name in STANDARD_VIEWS:
        return STANDARD_VIEWS[name]
    try:
        azimuth, elevation = (math.radians(float(angle)) for angle in name.split(":"))
        level = math.cos(elevation)
        direction = (math.sin(azimuth) * level, -math.cos(azimuth) * level, math.sin(elevation))
        if not math.isfinite(sum(direction)):
            raise ValueError(name)
    except ValueError:
        hint = f"Write {_RENAMED_VIEWS[name]!r}." if name in _RENAMED_VIEWS else suggest(name, STANDARD_VIEWS)
        remedy = f"{hint} Or give azimuth:elevation in degrees, such as 30:20."
        raise UserError("camera.invalid", f"There is no camera {quote(name)}.", remedy, _PLACE) from None
    over_the_pole = (-math.sin(azimuth) * direction[2], math.cos(azimuth) * direction[2], 0.0)
    return direction, over_the_pole if abs(level) < 1e-9 else Z_UP


def _eye_on_target() -> UserError:
    return UserError("camera.invalid", "The camera's position is its target.", "Move one of them.", _PLACE)
