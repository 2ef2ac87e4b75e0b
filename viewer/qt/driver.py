"""What the graphics driver is, and what a window does about it, before any view exists."""

from functools import cache
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QOffscreenSurface, QOpenGLContext
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QApplication, QWidget

from ..software import is_software

_GL_RENDERER = 0x1F01


class Driver(NamedTuple):
    version: tuple[int, int]  # of OpenGL; zeros if there is none
    is_software: bool


@cache
def find_driver() -> Driver:
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return Driver((0, 0), False)
    name, format = str(context.functions().glGetString(_GL_RENDERER)), context.format()
    context.doneCurrent()
    return Driver((format.majorVersion(), format.minorVersion()), is_software(name))


def ready_for_opengl(holder: QWidget) -> None:
    """Call it with the widget that will hold the view, once that is in its window and before it is shown."""
    if find_driver().is_software and QApplication.platformName() == "xcb":
        # Qt blends a whole native window through OpenGL at every repaint. This leaves the panels out of that.
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)
        holder.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
        holder.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
    QOpenGLWidget(holder).hide()  # without one from the start, Qt remakes the window when the view arrives
