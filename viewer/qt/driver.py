"""This module says what the graphics driver is, before any view exists."""

from functools import cache
from typing import NamedTuple

from PySide6.QtGui import QOffscreenSurface, QOpenGLContext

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
