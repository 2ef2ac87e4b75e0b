"""Depths are drawn into a texture just before the picture, for its shaders to read."""

from collections.abc import Sequence

from vtkmodules.vtkRenderingCore import vtkRenderer
from vtkmodules.vtkRenderingOpenGL2 import (
    vtkOpenGLFramebufferObject,
    vtkOpenGLRenderWindow,
    vtkOpenGLTexture,
    vtkTextureObject,
)

from .shaded import ShadedActor, Uniforms

_GL_DEPTH_BUFFER_BIT, _GL_DEPTH_TEST, _GL_SCISSOR_TEST = 0x100, 0xB71, 0xC11


class DepthMaps:
    """Square depth maps lie side by side. They are drawn again only when `wanted` changes, or after `forget`."""

    def __init__(self, actors: Sequence[ShadedActor], side_px: int, columns: int = 1, rows: int = 1) -> None:
        self._actors = actors
        self._columns, self._side_px, self._size_px = columns, side_px, (columns * side_px, rows * side_px)
        self._depths = vtkTextureObject()
        self._drawn: tuple[list[Uniforms], float] | None = None
        self.texture = vtkOpenGLTexture()
        self.texture.SetTextureObject(self._depths)
        self.wanted: list[Uniforms] = []  # for each map, what the actors are drawn with
        self.refused = False  # whether the driver would not compile their shaders

    def forget(self) -> None:
        self._drawn = None

    def draw(self, renderer: vtkRenderer, error_mm: float) -> None:
        """Maps of meshes with one error are never used for those with another."""
        if not self.wanted or ((self.wanted, error_mm) == self._drawn and self._depths.GetHandle()):
            return
        window = renderer.GetRenderWindow()
        assert isinstance(window, vtkOpenGLRenderWindow)
        if not self._depths.GetHandle():
            self._depths.SetContext(window)
            self._depths.AllocateDepth(*self._size_px, vtkTextureObject.Fixed24)
        state, target = window.GetState(), vtkOpenGLFramebufferObject()
        target.SetContext(window)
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
            for shaded in self._actors:
                if shaded.is_shown:
                    shaded.set_uniforms(values)
                    for actor in shaded.actors:
                        actor.RenderOpaqueGeometry(renderer)
                    self.refused |= shaded.refused
        state.PopFramebufferBindings()
        target.ReleaseGraphicsResources(window)
        self._drawn = self.wanted, error_mm

    def release(self, renderer: vtkRenderer) -> None:
        if self._depths.GetHandle():
            for shaded in self._actors:
                shaded.release(renderer)
            self._depths.ReleaseGraphicsResources(renderer.GetRenderWindow())
