"""Starts Qt and runs the windows."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from ..base.issues import UserError
from ..base.lazy import preloader
from ..core.session import Start
from ..viewer.qt.driver import find_driver
from .faults import catch_faults
from .window import MainWindow
from .workspace import close_all, follow_settings, report_fault

_CLOSING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # no system has them all
_FIRST_PAINT_S = 0.2  # loading a library holds up the window's thread, which has enough to do until then


def _give_advice_before_an_abort(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
    """Qt aborts if it cannot reach the display, load its plugin or start OpenGL, and no exception can be caught."""
    if kind != QtMsgType.QtFatalMsg:
        print(text, file=sys.stderr)
        return
    print(
        "stepmotion: the window cannot open, for the reason above. If a library is missing, the set-up script in the"
        " README installs it. Without a display, `stepmotion snapshot MODEL picture.png` draws a model into a file.",
        file=sys.stderr,
        flush=True,
    )
    os._exit(2)


def _require_opengl() -> None:
    if find_driver().version < (3, 2):
        remedy = "On Debian or Ubuntu, install libglx-mesa0 and libgl1-mesa-dri; elsewhere, update the graphics driver."
        raise UserError("install.no_opengl", "The window cannot open: OpenGL 3.2 is not available.", remedy)


def run(paths: Sequence[Path], start: Start) -> int:
    sys.setswitchinterval(0.0005)  # a repaint calls Python many times, and each would wait 5 ms for a busy thread
    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)  # or NVIDIA on Wayland gives ES, unlike the view's
    surface.setVersion(3, 2)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    QSurfaceFormat.setDefaultFormat(surface)  # VTK needs it, and macOS fixes it when the application starts
    qInstallMessageHandler(_give_advice_before_an_abort)
    application = QApplication(["stepmotion"])
    _require_opengl()
    qInstallMessageHandler(None)
    application.setStyle("Fusion")
    application.styleHints().colorSchemeChanged.connect(follow_settings)

    # The 3D view is slow to import, so the window comes up and the model loads meanwhile.
    preload = preloader("..viewer.qt.model_view", __package__, _FIRST_PAINT_S)
    window = MainWindow(preload.join)
    catch_faults(report_fault)
    window.show()
    preload.start()
    for number in signal.Signals:
        if number.name in _CLOSING_SIGNALS and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda *_: QTimer.singleShot(0, close_all))
    window.open_all(paths, start)
    heartbeat = QTimer(interval=250)  # Python sees a signal only while it is running
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    exit_code = application.exec()
    preload.join()  # an import still under way would fail once Python begins to shut down
    return exit_code
