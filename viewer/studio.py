"""This module lights the scene. In the studio the light casts shadows.

One large depth map looks along the key light. Small ones from all round say how much of the room each point sees.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLTexture

from ..core.model.geometry import Floats, box_around, rotation, unit
from .backend import RenderSettings
from .camera import Z_UP, Camera
from .depth_maps import DepthMaps
from .display import Lighting
from .shade_map import ShadeMap
from .shaded import ShadedActor, Uniforms, uniforms

_KEY = unit((-0.42, 0.72, 0.55))  # in the rig's axes: x right, y up, z towards the viewer
_RIG_ELEVATIONS_DEG = (10, 35)
_EXPOSURE = 1.2  # makes up for the light that shadows take
_TILES_A_LINE = 8
_ROOM_MAPS, _FEWEST_ROOM_MAPS = 32, 12
_TRIANGLES_DRAWN_FOR_ROOM = 16_000_000


@dataclass(frozen=True, eq=False)
class Light:
    defines: list[str]
    uniforms: Uniforms
    textures: dict[str, vtkOpenGLTexture] = field(default_factory=dict)


class Studio:
    def __init__(
        self, casters: Sequence[ShadedActor], shaded: Sequence[ShadedActor], centre: Floats, triangle_count: int
    ) -> None:
        self._centre = centre
        count = min(max(_TRIANGLES_DRAWN_FOR_ROOM // (triangle_count + 1), _FEWEST_ROOM_MAPS), _ROOM_MAPS)
        self._room_directions = _all_round(count)
        self._key = DepthMaps(casters, 2048)
        self._room = DepthMaps(casters, 512, _TILES_A_LINE, math.ceil(count / _TILES_A_LINE))
        self.shades = ShadeMap(shaded)
        self.maps = (self._key, self._room, self.shades)

    def light(self, view: RenderSettings) -> Light:
        lighting = view.display.lighting
        self._key.wanted, self._room.wanted = [], []
        self.shades.want(_shade_size_px(view) if lighting.enabled else None)
        if not lighting.enabled:
            return Light([KEY_DEFINE], uniforms(lightAxes=view.camera.axes))
        rig = _rig(view.camera, lighting)
        key_axes = Camera(direction=_KEY @ rig).axes
        box = box_around(np.array([view.box, view.reference_box]))
        ball = [*(box.mean(axis=0) - self._centre), 0.52 * max(float(np.linalg.norm(box[1] - box[0])), 1e-6)]
        values = uniforms(
            lightAxes=rig,
            keyAxes=key_axes,
            viewBack=view.camera.axes[2],
            shadowBall=ball,
            keySize=lighting.size,
            fill=0.55 + 1.8 * lighting.fill,
            exposure=_EXPOSURE * 2**lighting.exposure,
        )
        self._key.wanted = [uniforms(shadowBall=ball, mapAxes=key_axes)]
        light = Light([KEY_DEFINE, "STUDIO"], values, {"keyMap": self._key.texture})
        if lighting.quality == "final" and not view.is_interactive:
            self._room.wanted = [uniforms(shadowBall=ball, mapAxes=axes) for axes in self._room_axes]
            light.defines.extend(self._room_defines)
            light.textures["roomMaps"] = self._room.texture
        return light

    @cached_property
    def _room_axes(self) -> list[Floats]:
        return [Camera(direction=direction).axes for direction in self._room_directions]

    @cached_property
    def _room_defines(self) -> list[str]:
        matrices = ", ".join(_glsl("mat3", axes) for axes in self._room_axes)
        return [f"ROOM_MAPS {len(self._room_axes)}", f"ROOM_AXES {matrices}", f"TILES_A_LINE {_TILES_A_LINE}"]


def _glsl(kind: str, numbers: Floats) -> str:
    return f"{kind}({', '.join(f'{number:.7f}' for number in numbers.T.ravel())})"


KEY_DEFINE = f"KEY {_glsl('vec3', _KEY)}"


def towards_key(camera: Camera, lighting: Lighting) -> Floats:
    """Return the direction of the lamp that casts the shadow, in a world with Z up."""
    return _KEY @ _rig(camera, lighting)


def _shade_size_px(view: RenderSettings) -> tuple[int, int]:
    """Shade is soft, so half the pixels do while things move, and in a picture so fine that its lines are doubled."""
    step = 2 if view.is_interactive or view.line_width_px >= 2 else 1
    return math.ceil(view.size_px[0] / step), math.ceil(view.size_px[1] / step)


def _rig(camera: Camera, lighting: Lighting) -> Floats:
    return _following(camera) @ rotation(Z_UP, lighting.rotation).T


def _following(camera: Camera) -> Floats:
    """The lights go round with the camera, but stay above the floor at a flattering height."""
    right, up, back = camera.axes
    elevation_deg = math.degrees(math.atan2(back[2], up[2]))
    if elevation_deg < -1 or abs(right[2]) > 0.01:  # from below, or rolled
        return camera.axes
    low, high = _RIG_ELEVATIONS_DEG
    return camera.orbited(0, min(max(elevation_deg, low), high) - elevation_deg, camera.target).axes


def _all_round(count: int) -> Floats:
    """Return evenly spread directions, from the zenith down to where a floor would be."""
    heights = 1 - 1.5 * (np.arange(count) + 0.5) / count
    angles = np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([np.sqrt(1 - heights**2) * f(angles) for f in (np.cos, np.sin)] + [heights])
