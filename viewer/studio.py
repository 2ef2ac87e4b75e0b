"""The light. In the studio it casts shadows, from depth maps that are drawn just before the picture.

One large map looks along the key light. Small ones from all round say how much of the room each point sees.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from vtkmodules.vtkRenderingCore import vtkRenderer
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLFramebufferObject, vtkOpenGLTexture, vtkTextureObject

from ..core.geometry import Floats, box_around, rotation, unit
from .backend import View
from .camera import Z_UP, Camera
from .shaded import ShadedActor, Uniforms, uniforms

_KEY = unit((-0.42, 0.72, 0.55))  # in the rig's axes: x right, y up, z towards the viewer
_RIG_ELEVATIONS_DEG = (10, 35)
_EXPOSURE = 1.25  # makes up for the light that shadows take
_TILES_A_LINE = 8
_ROOM_MAPS, _FEWEST_ROOM_MAPS = 32, 12
_TRIANGLES_DRAWN_FOR_ROOM = 16_000_000
_GL_DEPTH_BUFFER_BIT, _GL_DEPTH_TEST, _GL_SCISSOR_TEST = 0x100, 0xB71, 0xC11


@dataclass(frozen=True, eq=False)
class Light:
    defines: list[str]
    uniforms: Uniforms
    textures: dict[str, vtkOpenGLTexture] = field(default_factory=dict)


class Studio:
    def __init__(self, renderer: vtkRenderer, casters: Sequence[ShadedActor], centre: Floats, triangles: int) -> None:
        self._renderer, self._casters, self._centre = renderer, casters, centre
        count = min(max(_TRIANGLES_DRAWN_FOR_ROOM // (triangles + 1), _FEWEST_ROOM_MAPS), _ROOM_MAPS)
        self._room_axes = [Camera(direction=direction).axes for direction in _all_round(count)]
        self._key_maps, self._room_maps = (
            _DepthMaps(1, 1, 2048),
            _DepthMaps(_TILES_A_LINE, -(-count // _TILES_A_LINE), 512),
        )
        matrices = ", ".join(
            "mat3({})".format(", ".join(f"{x:.7f}" for x in axes.T.ravel())) for axes in self._room_axes
        )
        self._room_defines = [f"ROOM_MAPS {count}", f"ROOM_AXES {matrices}", f"TILES_A_LINE {_TILES_A_LINE}"]
        self._observer: int | None = None

    def light(self, view: View) -> Light:
        lighting = view.display.lighting
        key_define = "KEY vec3({:.7f}, {:.7f}, {:.7f})".format(*_KEY)
        if not lighting.enabled:
            self._key_maps.wanted = self._room_maps.wanted = None
            return Light([key_define], uniforms(lightAxes=view.camera.axes))
        if self._observer is None:
            self._observer = self._renderer.AddObserver("StartEvent", self._draw_shadows)
        rig = _rig(view.camera) @ rotation(Z_UP, lighting.rotation).T
        key_axes = Camera(direction=_KEY @ rig).axes
        box = box_around(np.array([view.box, view.stage]))
        ball = [*(box.mean(axis=0) - self._centre), 0.52 * max(float(np.linalg.norm(box[1] - box[0])), 1e-6)]
        self._key_maps.wanted = [uniforms(shadowBall=ball, mapAxes=key_axes)]
        is_final = lighting.quality == "final" and not view.hurried
        self._room_maps.wanted = [uniforms(shadowBall=ball, mapAxes=a) for a in self._room_axes] if is_final else None
        values = uniforms(
            lightAxes=rig,
            keyAxes=key_axes,
            shadowBall=ball,
            keySize=lighting.size,
            fill=0.55 + 1.8 * lighting.fill,
            exposure=_EXPOSURE * 2**lighting.exposure,
        )
        textures = {"keyMap": self._key_maps.texture} | ({"roomMaps": self._room_maps.texture} if is_final else {})
        return Light([key_define, "STUDIO", *(self._room_defines if is_final else ())], values, textures)

    def forget_shadows(self) -> None:
        self._key_maps.drawn = self._room_maps.drawn = None

    def remove(self) -> None:
        if self._observer is not None:
            self._renderer.RemoveObserver(self._observer)
            for owner in (*(caster.actor for caster in self._casters), self._key_maps.texture, self._room_maps.texture):
                owner.ReleaseGraphicsResources(self._renderer.GetRenderWindow())

    def _draw_shadows(self, *_: object) -> None:
        for maps in (self._key_maps, self._room_maps):
            maps.draw(self._renderer, [caster for caster in self._casters if caster.is_shown])


class _DepthMaps:
    """Square maps side by side in one texture."""

    def __init__(self, columns: int, rows: int, side_px: int) -> None:
        self._columns, self._side_px, self._size_px = columns, side_px, (columns * side_px, rows * side_px)
        self._depths = vtkTextureObject()
        self.texture = vtkOpenGLTexture()
        self.texture.SetTextureObject(self._depths)
        self.wanted: list[Uniforms] | None = None  # for each map, what its casters are drawn with
        self.drawn: list[Uniforms] | None = None

    def draw(self, renderer: vtkRenderer, casters: Sequence[ShadedActor]) -> None:
        if self.wanted is None or (self.wanted == self.drawn and self._depths.GetHandle()):
            return
        window = renderer.GetRenderWindow()
        state = window.GetState()  # pyright: ignore[reportAttributeAccessIssue]
        if not self._depths.GetHandle():
            self._depths.SetContext(window)  # pyright: ignore[reportArgumentType]
            self._depths.AllocateDepth(*self._size_px, vtkTextureObject.Fixed24)
        target = vtkOpenGLFramebufferObject(context=window)
        state.PushFramebufferBindings()
        target.Bind()
        target.AddDepthAttachment(self._depths)
        target.DeactivateDrawBuffers()
        state.vtkglDisable(_GL_SCISSOR_TEST)
        state.vtkglEnable(_GL_DEPTH_TEST)
        state.vtkglDepthMask(True)
        state.vtkglClearDepth(1)
        state.vtkglClear(_GL_DEPTH_BUFFER_BIT)
        for index, values in enumerate(self.wanted):
            row, column = divmod(index, self._columns)
            state.vtkglViewport(column * self._side_px, row * self._side_px, self._side_px, self._side_px)
            for caster in casters:
                caster.set_uniforms(values)
                caster.actor.RenderOpaqueGeometry(renderer)
        state.PopFramebufferBindings()
        target.ReleaseGraphicsResources(window)
        self.drawn = self.wanted


def _rig(camera: Camera) -> Floats:
    """The lights go round with the camera, but stay above the floor at a flattering height."""
    right, up, back = camera.axes
    elevation_deg = math.degrees(math.atan2(back[2], up[2]))
    if elevation_deg < -1 or abs(right[2]) > 0.01:  # from below, or rolled
        return camera.axes
    low, high = _RIG_ELEVATIONS_DEG
    return camera.orbited(0, min(max(elevation_deg, low), high) - elevation_deg, camera.target).axes


def _all_round(count: int) -> Floats:
    """Evenly spread directions, from the zenith down to where a floor would be."""
    heights = 1 - 1.5 * (np.arange(count) + 0.5) / count
    angles = np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([np.sqrt(1 - heights**2) * f(angles) for f in (np.cos, np.sin)] + [heights])
