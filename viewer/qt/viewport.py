"""The viewport is pyvistaqt's widget, showing a scene. Input goes to its parent.

Without a GPU, multisampling and soft light wait until things are still, and a heavy scene is drawn in passes.
With or without one, coarser meshes stand in while things move, if the true ones are slow to draw.
"""

import math
import time
from collections import deque
from collections.abc import Generator

# pyvista would load these as the widget is made, on the window's thread.
import vtkmodules.vtkInteractionWidgets
import vtkmodules.vtkViewsContext2D  # noqa: F401
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget
from pyvistaqt import QtInteractor

from ...core.frames.frame import Frame
from ..passes import last_picture_kept, passes
from ..scene import Scene
from .building import SceneBuilder
from .driver import find_driver
from .guarding import guarded

_SAMPLES = 4
_REST_MS = 180
_MOVING_TURN_S = 0.25  # while things move, a break between passes lets the tools' overlays run ahead of the picture
_SLOW_S = 0.05
_MOVING_ERROR_PX = 2.0
_GL_COLOR_BUFFER_BIT = 0x4000


@guarded
class Viewport(QtInteractor):
    issue_found = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, auto_update=False, off_screen=False, lighting="none")
        self.setAcceptDrops(False)  # the window opens what is dropped
        self.renderer.disable_depth_peeling()  # whatever the user's pyvista theme says
        self.is_software = find_driver().is_software
        self.pictured_frame: Frame | None = None  # the last of this scene's that was drawn to the end
        self._builder = SceneBuilder(self)
        self._builder.finished.connect(self.redraw)
        self._builder.finished.connect(self.show)
        self.hide()  # so the turn that opens a model does not also start OpenGL, and make buffers anew for each dock
        self._drawing: Generator[int] | None = None
        self._has_changed = False  # since the last picture was begun
        self._has_picture = False  # of the present size
        self._is_grabbing = self._is_preview = False
        self._begun_at, self._interactive_s = 0.0, math.inf  # how long the last interactive picture took
        self._begun_with: tuple[object, ...] = ()  # where the parts and the camera were
        self._true_s: deque[float] = deque(maxlen=2)  # how long the last pictures of true meshes took to show
        self._is_timing = False
        self.frameSwapped.connect(self._note_time)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._at_rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._at_rest.timeout.connect(self._draw_soon)
        self._next_turn = QTimer(self, singleShot=True, interval=0)
        self._next_turn.timeout.connect(self._take_turn)

    def show_scene(self, scene: Scene | None, is_preview: bool = False) -> None:
        """The last picture stays until this one is built. Without a GPU, a preview is never polished at rest."""
        self._give_up()
        self._is_preview = is_preview
        self.pictured_frame, self._interactive_s = None, math.inf
        self._true_s.clear()
        self._builder.start(scene)

    def redraw(self) -> None:
        """Something changed. An interactive picture is finished first, or none would be while things move."""
        self._has_changed = True
        if (scene := self._builder.built) and not scene.is_interactive:
            self._give_up()
        self._draw_soon()

    def grabFramebuffer(self, *args: object) -> QImage:
        self._builder.finish()
        self._is_grabbing = True
        try:
            return super().grabFramebuffer(*args)
        finally:
            self._is_grabbing = False

    def paintGL(self) -> None:
        was_resized = self.pictured_frame and not self._has_picture  # passes would leave the view blank meanwhile
        if (scene := self._builder.built) and (not self._needs_passes or self._is_grabbing or was_resized):
            self._give_up()
            self._begin(scene)
            super().paintGL()
            self._end(scene, scene.frame)
            return
        if scene and self._has_changed and not self._next_turn.isActive():  # it could not be seen until now
            self._next_turn.start()
        if self._has_picture:
            with last_picture_kept(self.renderer):
                super().paintGL()
        else:
            self.context().functions().glClearColor(*self.palette().window().color().getRgbF())  # pyright: ignore
            self.context().functions().glClear(_GL_COLOR_BUFFER_BIT)

    def initializeGL(self) -> None:
        super().initializeGL()
        self._lose_picture()

    def resizeGL(self, w: int, h: int) -> None:
        super().resizeGL(w, h)
        self._lose_picture()

    @property
    def _needs_passes(self) -> bool:
        is_quick = self._has_changed and self._interactive_s < _MOVING_TURN_S
        return bool((scene := self._builder.built) and scene.is_chunked and not is_quick)

    def _lose_picture(self) -> None:
        self._give_up()
        self._has_picture = False
        self.redraw()

    def _draw_soon(self) -> None:
        if self._needs_passes:
            self._next_turn.start()
        else:
            self.update()

    def _begin(self, scene: Scene) -> None:
        window, self._begun_at = self.GetRenderWindow(), time.monotonic()
        is_changing, places = self._has_changed or self._at_rest.isActive(), (scene.drawn_frame, scene.camera)
        scene.is_interactive = self.is_software and (is_changing or self._is_preview)
        # A GPU draws a mere highlight soon enough, and the meshes should not flicker under the pointer.
        has_moved, self._begun_with = places != self._begun_with or scene.is_coarse, places
        scene.is_moving = is_changing and (has_moved or self.is_software) and not self._is_grabbing
        scene.pixel_ratio = self.devicePixelRatioF()
        is_slow = len(self._true_s) > 1 and min(self._true_s) > _SLOW_S  # one may only have compiled its shaders
        scene.error_px = _MOVING_ERROR_PX * scene.pixel_ratio if is_slow else 0
        scene.prepare(window.GetSize())
        window.SetMultiSamples(0 if scene.is_interactive else _SAMPLES)
        self._has_changed = self._is_timing = False
        self._at_rest.stop()

    def _end(self, scene: Scene, frame: Frame) -> None:
        self.pictured_frame, self._has_picture = frame, True
        self._interactive_s = time.monotonic() - self._begun_at if scene.is_interactive else self._interactive_s
        self._is_timing = not (scene.is_coarse or self._is_grabbing)
        if scene.fall_back_if_refused():
            self.issue_found.emit(scene.issue)
            self.redraw()
        elif self._has_changed:
            self.redraw()
        elif scene.is_coarse or (scene.is_interactive and not self._is_preview):
            self._at_rest.start()

    def _note_time(self) -> None:
        """A GPU draws after the render has returned, so a picture is timed until it is on the screen."""
        if self._is_timing:
            self._is_timing = False
            self._true_s.append(time.monotonic() - self._begun_at)

    def _take_turn(self) -> None:
        if not (scene := self._builder.built):
            return
        if not (self.isValid() and self.window().windowHandle().isExposed()):  # such as minimised
            self._give_up()
            self._has_changed = True
            self.update()  # Qt paints it once it can be seen
            return
        self.makeCurrent()
        self.GetRenderWindow().GetState().Reset()  # Qt has used the context since
        self._drawing = drawing = self._drawing or self._draw(scene)
        started = time.monotonic()
        for _ in drawing:
            if not (scene.is_interactive and self.pictured_frame) or time.monotonic() > started + _MOVING_TURN_S:
                self.GetRenderWindow().WaitForCompletion()  # or the work would pile up for the last pass
                self._next_turn.start()
                return

    def _draw(self, scene: Scene) -> Generator[int]:
        frame = scene.frame
        try:
            self._begin(scene)
            yield from passes(self.renderer)
        finally:
            self._drawing = None
        self._end(scene, frame)

    def _give_up(self) -> None:
        self._next_turn.stop()
        drawing, self._drawing = self._drawing, None
        if drawing:
            drawing.close()
