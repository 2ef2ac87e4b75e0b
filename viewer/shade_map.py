"""The light that reaches each pixel of the picture is drawn into a texture just before it.

Soft shadows take many rays. A pixel tries a few, and the picture then averages those of its neighbours.
"""

from collections.abc import Sequence

from vtkmodules.vtkCommonCore import VTK_FLOAT
from vtkmodules.vtkRenderingCore import vtkRenderer
from vtkmodules.vtkRenderingOpenGL2 import (
    vtkOpenGLFramebufferObject,
    vtkOpenGLRenderWindow,
    vtkOpenGLTexture,
    vtkTextureObject,
)

from .shaded import ShadedActor

_GL_COLOR_AND_DEPTH_BITS, _GL_DEPTH_TEST, _GL_SCISSOR_TEST, _GL_BLEND = 0x4100, 0xB71, 0xC11, 0xBE2
_GL_RGBA32F = 0x8814
_NOTHING = (0, 0, 0, -1e30)  # farther than any surface


class ShadeMap:
    def __init__(self, actors: Sequence[ShadedActor]) -> None:
        self._actors = actors
        self._shades = vtkTextureObject()
        self._is_drawn = False
        self._size_px: tuple[int, int] | None = None
        self.texture = vtkOpenGLTexture()
        self.texture.SetTextureObject(self._shades)
        self.refused = False

    def want(self, size_px: tuple[int, int] | None) -> None:
        """Ask for one map, which then serves all the passes of a picture."""
        self._size_px, self._is_drawn = size_px, False

    def forget(self) -> None:
        self._is_drawn = False

    def draw(self, renderer: vtkRenderer, error_mm: float) -> None:
        if self._size_px is None or (self._is_drawn and self._shades.GetHandle()):
            return
        window = renderer.GetRenderWindow()
        assert isinstance(window, vtkOpenGLRenderWindow)
        if self._shades.GetHandle():
            self._shades.Resize(*self._size_px)
        else:
            self._shades.SetContext(window)
            self._shades.SetInternalFormat(_GL_RGBA32F)
            self._shades.Allocate2D(*self._size_px, 4, VTK_FLOAT)
        state, target = window.GetState(), vtkOpenGLFramebufferObject()
        target.SetContext(window)
        state.PushFramebufferBindings()
        target.Bind()
        target.AddColorAttachment(0, self._shades)
        target.AddDepthAttachment()
        target.ActivateDrawBuffer(0)
        blends = state.GetEnumState(_GL_BLEND)
        state.vtkglDisable(_GL_BLEND)
        state.vtkglDisable(_GL_SCISSOR_TEST)
        state.vtkglEnable(_GL_DEPTH_TEST)
        state.vtkglDepthMask(True)
        state.vtkglViewport(0, 0, *self._size_px)
        state.vtkglClearColor(*_NOTHING)
        state.vtkglClearDepth(1)
        state.vtkglClear(_GL_COLOR_AND_DEPTH_BITS)
        renderer.ComputeAspect()  # the window may have been resized since the last picture
        for shaded in self._actors:
            if shaded.is_shown:
                for actor in shaded.actors:
                    actor.RenderOpaqueGeometry(renderer)
                self.refused |= shaded.refused
        state.SetEnumState(_GL_BLEND, blends)
        state.PopFramebufferBindings()
        target.ReleaseGraphicsResources(window)
        self._is_drawn = True

    def release(self, renderer: vtkRenderer) -> None:
        if self._shades.GetHandle():
            for shaded in self._actors:
                shaded.release(renderer)
            self._shades.ReleaseGraphicsResources(renderer.GetRenderWindow())
