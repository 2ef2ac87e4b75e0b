"""pyvistaqt's widget, cut down to showing a scene. Input goes to its parent."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor

from ..scene import Scene

_SAMPLES = 4
_REST_MS = 180
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "basic render")


class Surface(QtInteractor):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, auto_update=False, multi_samples=0, lighting="none")
        self.shown_scene: Scene | None = None
        self._is_software: bool | None = None
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._at_rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._at_rest.timeout.connect(self._redraw_finely)

    def redraw(self) -> None:
        """Something changed. Without a GPU, multisampling and soft light wait until things are still."""
        if self._is_software is not False:
            self._at_rest.start()
        self._redraw_finely()

    def _redraw_finely(self) -> None:
        self._frame_fresh = False
        QOpenGLWidget.update(self)

    def paintGL(self) -> None:
        window, scene = self.render_window, self.shown_scene
        if window and scene:
            scene.hurried = self._at_rest.isActive()
            window.SetMultiSamples(0 if scene.hurried else _SAMPLES)
            scene.pixel_ratio = self.devicePixelRatioF()
            scene.prepare(window.GetSize())
        super().paintGL()
        if window and self._is_software is None:
            report = window.ReportCapabilities().lower()
            self._is_software = any(name in report for name in _SOFTWARE_RENDERERS)
        if scene and scene.fall_back_if_refused():
            self.redraw()

    def resizeGL(self, w: int, h: int) -> None:
        super().resizeGL(w, h)
        self.redraw()
