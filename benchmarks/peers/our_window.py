"""Runs `stepmotion MODEL`, says when the model is on screen, and then counts frames while its clip plays.

python our_window.py MODEL SECONDS all|half
"""

import json
import sys
import time
from threading import Thread
from typing import Any

from stepmotion.app.cli import main

_BEAT_MS = 5
_SETTLING_MS = 1000
_FEWEST_FRAMES = 3


class Observer:
    def __init__(self, play_s: float, share: float) -> None:
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication

        self._play_s, self._share, self._after = play_s, share, QTimer.singleShot
        self._window: Any = next(one for one in QApplication.topLevelWidgets() if hasattr(one, "session"))
        self._pane = getattr(self._window, "pane", None) or self._window.stage  # its name in earlier commits
        self._last_beat, self._stall_s = time.perf_counter(), 0.0
        self._is_shown = False
        self._last_frame: object = None
        self._times: list[float] = []  # at which a new frame was shown
        self._pulse = QTimer(interval=_BEAT_MS)
        self._pulse.timeout.connect(self._beat)
        self._pulse.start()
        self._pane.model_shown.connect(self._follow_frames)

    def _beat(self) -> None:
        now = time.perf_counter()
        self._last_beat, self._stall_s = now, max(self._stall_s, now - self._last_beat)

    def _follow_frames(self) -> None:
        from PySide6.QtOpenGLWidgets import QOpenGLWidget

        self._pane.model_shown.disconnect(self._follow_frames)
        self._surface = self._pane.view.findChild(QOpenGLWidget)
        self._surface.frameSwapped.connect(self._count)

    def _count(self) -> None:
        document = self._window.session.document
        is_lacking = getattr(document, "is_partial", False) and document.assembly.has_geometry.mean() <= self._share
        if (frame := self._surface.pictured_frame) is None or is_lacking:
            return
        if not self._is_shown:
            self._is_shown = True
            self._beat()
            print("shown", flush=True)
            self._after(_SETTLING_MS if self._play_s else 0, self._play)
        if frame is not self._last_frame:
            self._last_frame = frame
            self._times.append(time.perf_counter())

    def _play(self) -> None:
        is_drawing = any(timer.isActive() for timer in self._surface.findChildren(type(self._pulse)))
        if self._play_s and is_drawing:  # so the longest stall covers the picture at rest too
            self._after(_SETTLING_MS, self._play)
            return
        self._pulse.stop()
        session = self._window.session
        if self._play_s:
            session.playback.choose(session.document.clip("run"))
            session.playback.toggle()
        self._times.clear()
        self._after(round(1000 * self._play_s), self._finish)

    def _finish(self) -> None:
        times = self._times
        if self._play_s and len(times) < _FEWEST_FRAMES and self._window.session.playback.playing:
            self._after(_SETTLING_MS, self._finish)
            return
        rate = {"fps": (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0}
        print("facts", json.dumps({"stall_ms": 1000 * self._stall_s} | rate), flush=True)
        self._window.close()


def observe_once_running(play_s: float, share: float, observers: list[Observer]) -> None:
    """It imports nothing ahead of the program, whose order of imports is part of what is measured."""
    while not (widgets := sys.modules.get("PySide6.QtWidgets")) or not _application_of(widgets):
        time.sleep(0.02)
    from PySide6.QtCore import QTimer

    QTimer.singleShot(0, _application_of(widgets), lambda: observers.append(Observer(play_s, share)))


def _application_of(widgets: Any) -> Any:
    return None if widgets.__spec__._initializing else widgets.QApplication.instance()


if __name__ == "__main__":
    kept: list[Observer] = []
    share = {"half": 0.5, "all": 1.0}[sys.argv.pop()]
    Thread(target=observe_once_running, args=(float(sys.argv.pop()), share, kept), daemon=True).start()
    sys.exit(main())
