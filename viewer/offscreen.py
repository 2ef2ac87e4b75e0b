"""An off-screen view draws a scene into memory. It needs no display, and imports neither Qt nor pyvista."""

import ctypes
import sys
from importlib import import_module
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkLogger, vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderer, vtkRenderWindow

from ..base.interrupts import interrupts_held
from ..base.issues import UserError
from ..core.document import Document
from ..core.frames.frame import Frame
from .passes import passes
from .scene import Scene
from .software import chunks_for, is_software

Pixels = NDArray[np.uint8]

_CELLS_UNDER_WAY = 250_000  # Mesa's threads shade one pass while the next is set up, but each waits in memory


class OffscreenView:
    def __init__(self, document: Document, frame: Frame, size_px: tuple[int, int], samples: int = 4) -> None:
        self._window = _open_window(size_px, samples)
        renderer = vtkRenderer()
        self._window.AddRenderer(renderer)
        chunks = chunks_for(document.assembly.triangle_count)
        chunks = chunks if chunks > 1 and _is_software(self._window) else 1
        self.scene = Scene(renderer, document.assembly, document.appearance, frame, chunks, document.up)

    def render(self) -> None:
        for _ in range(2):
            self.scene.prepare(self._window.GetSize())
            with interrupts_held():  # VTK would end the process on one in a callback, with nothing cleaned up
                if self.scene.is_chunked:
                    self._render_in_passes()
                else:
                    self._window.Render()
            if not self.scene.fall_back_if_refused():
                return

    def draw(self) -> Pixels:
        """Return (height, width, 4), top row first."""
        self.render()
        width, height = self._window.GetSize()
        pixels = vtkUnsignedCharArray()
        self._window.GetRGBACharPixelData(0, 0, width - 1, height - 1, 1, pixels, 0)
        return vtk_to_numpy(pixels).view(np.uint8).reshape(height, width, 4)[::-1]

    def close(self) -> None:
        self._window.MakeCurrent()
        self.scene.remove()
        self._window.Finalize()

    def _render_in_passes(self) -> None:
        under_way = 0
        for cell_count in passes(self.scene.renderer):
            under_way += cell_count
            if under_way >= _CELLS_UNDER_WAY:
                self._window.WaitForCompletion()
                under_way = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _open_window(size_px: tuple[int, int], samples: int) -> vtkRenderWindow:
    if sys.platform == "linux":
        try:
            ctypes.CDLL("libX11.so.6")  # VTK crashes without it, even where there is no display
        except OSError as error:
            raise _cannot_draw(str(error)) from None
    # VTK tries X, EGL and OSMesa in turn, and warns at length about each that is missing.
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
    window = vtkRenderWindow()
    window.SetOffScreenRendering(True)
    window.SetAlphaBitPlanes(True)
    window.SetMultiSamples(samples)
    window.SetSize(*size_px)
    if sys.platform == "darwin":
        _keep_off_the_desktop(window)
    usable = sys.platform == "darwin" or window.SupportsOpenGL()  # every Mac does, and asking opens a Cocoa window
    if window.IsA("vtkOSOpenGLRenderWindow"):  # the last resort claims support even without its library, then crashes
        window.Initialize()
        usable = window.GetInitialized()  # pyright: ignore[reportAttributeAccessIssue]
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_WARNING)
    if not usable:
        raise _cannot_draw("OpenGL 3.2 is not available")
    return window


def _keep_off_the_desktop(window: Any) -> None:
    """On macOS, VTK would make a Cocoa window, which only the main thread may, and give us an icon in the Dock."""
    window.SetConnectContextToNSView(False)
    cocoa = import_module("AppKit")
    if cocoa.NSApp() is None:  # a script that has windows of its own keeps its icon
        cocoa.NSApplication.sharedApplication().setActivationPolicy_(cocoa.NSApplicationActivationPolicyAccessory)


def _is_software(window: vtkRenderWindow) -> bool:
    window.Initialize()
    return is_software(window.ReportCapabilities())


def _cannot_draw(cause: str) -> UserError:
    remedy = "On Debian or Ubuntu, install libx11-6, libegl1 and libgl1-mesa-dri; elsewhere, update the GPU's driver."
    return UserError("install.no_opengl", f"Nothing can be drawn: {cause}.", remedy)
