"""pyvistaqt's widget, cut down to showing a scene. Input goes to its parent."""

from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget
from vtkmodules.vtkRenderingCore import vtkRenderer

from ..scene import Scene
from .hosting import VtkWidget

_SAMPLES = 4
_REST_MS = 180
_BUILD_POLL_MS = 10
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "basic render")
_builder = ThreadPoolExecutor(1)


class Surface(VtkWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.renderer = vtkRenderer(background=self.palette().window().color().getRgbF()[:3])  # pyright: ignore
        self.GetRenderWindow().AddRenderer(self.renderer)
        self._scene: Scene | None = None
        self._building: Future[None] | None = None
        self._is_software: bool | None = None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._at_rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._at_rest.timeout.connect(self.update)
        self._poll = QTimer(self, interval=_BUILD_POLL_MS)
        self._poll.timeout.connect(self._show_if_built)

    @property
    def shown_scene(self) -> Scene | None:
        return self._scene

    @shown_scene.setter
    def shown_scene(self, scene: Scene | None) -> None:
        """Its meshes are merged in the background, and the last picture stays meanwhile."""
        self._scene, self._building = scene, scene and _builder.submit(scene.build)
        self._poll.start()

    @property
    def is_building(self) -> bool:
        return self._building is not None

    def redraw(self) -> None:
        """Something changed. Without a GPU, multisampling and soft light wait until things are still."""
        if self._is_software is not False:
            self._at_rest.start()
        self.update()

    def grabFramebuffer(self, *args: object) -> QImage:
        self._finish_building()
        return super().grabFramebuffer(*args)

    def paintGL(self) -> None:
        window, scene = self.GetRenderWindow(), None if self.is_building else self._scene
        if scene:
            scene.hurried = self._at_rest.isActive()
            scene.pixel_ratio = self.devicePixelRatioF()
            scene.prepare(window.GetSize())
        elif self._is_software is not None:
            self._frame_fresh = True
        window.SetMultiSamples(_SAMPLES if scene and not scene.hurried else 0)
        super().paintGL()
        if scene and scene.hurried:
            self._at_rest.start()  # or a frame that takes longer than the pause would pass for one
        if self._is_software is None:
            report = window.ReportCapabilities().lower()
            self._is_software = any(name in report for name in _SOFTWARE_RENDERERS)
        if scene and scene.fall_back_if_refused():
            self.redraw()

    def resizeGL(self, w: int, h: int) -> None:
        super().resizeGL(w, h)
        self.redraw()

    def _show_if_built(self) -> None:
        if not self._building or self._building.done():
            self._poll.stop()
            self._finish_building()
            self.redraw()

    def _finish_building(self) -> None:
        building, self._building = self._building, None
        if building:
            building.result()
