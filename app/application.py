"""The application starts Qt and runs the windows."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QSurfaceFormat
from PySide6.QtWidgets import QApplication

from ..base.issues import UserError
from ..base.lazy import Preloader
from ..base.progress import OPENING, SPLITTING
from ..core.session import Start
from ..core.session.task import Task
from ..viewer.qt.driver import find_driver
from .faults import catch_faults
from .window import MainWindow
from .workspace import close_all, follow_settings, report_fault

_CLOSING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # no system has them all
_FIRST_PAINT_MS = 200  # loading a library holds up the window's thread, which has enough to do until then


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


def _start_when_idle(view_import: Preloader, loader: Task) -> None:
    """The 3D view is slow to import, so that is done while the user chooses a model, or while workers read it.

    It would share the GIL with the splitting of a file, and so keep the workers waiting for their jobs.
    """

    def start() -> None:
        if not (loader.is_running and loader.stage.title in (OPENING, SPLITTING)):
            view_import.start()

    loader.changed.connect(start)
    QTimer.singleShot(_FIRST_PAINT_MS, start)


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

    view_import = Preloader("..viewer.qt.model_view", __package__)
    window = MainWindow(view_import.finish)
    catch_faults(report_fault)
    window.show()
    _start_when_idle(view_import, window.session.loader)
    for number in signal.Signals:
        if number.name in _CLOSING_SIGNALS and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda *_: QTimer.singleShot(0, close_all))
    window.open_all(paths, start)
    heartbeat = QTimer(interval=250)  # Python sees a signal only while it is running
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    exit_code = application.exec()
    view_import.wait_if_started()  # an import still under way would fail once Python begins to shut down
    return exit_code
