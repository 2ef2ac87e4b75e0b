"""The 3D view: orbit, pan, zoom to the cursor and pick."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEasingCurve, QEvent, QPoint, QPointF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QImage, QMouseEvent, QNativeGestureEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from ...core.document import Document
from ...core.frame import Frame
from ...core.geometry import Bools, Floats
from ..camera import STANDARD_VIEWS, Z_UP, Camera
from ..display import Display
from ..paint import Marks
from ..scene import Scene, needs_stage
from .surface import Surface
from .view_cube import ViewCube

_DEGREES_A_PIXEL = 0.4
_ZOOM_A_NOTCH = 1.18
_PADDING = 0.08
_GLIDE_MS = 240


class ModelView(QWidget):
    clicked = Signal(object, bool)  # the leaf's index or None, and whether Ctrl was held
    menu_requested = Signal(object, QPoint)  # the leaf's index or None, and where on the screen

    def __init__(self, document: Document, frame: Frame) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("3D view")
        self.setMinimumSize(240, 180)
        self._surface = Surface(self)
        self.cube = ViewCube(self)
        self.cube.chosen.connect(self._look_from)
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_GLIDE_MS)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self._glide.valueChanged.connect(self._glide_on)
        self._glide_ends = (Camera(), Camera())
        self._pressed_at: QPointF | None = None
        self._last_at: QPointF | None = None  # once the press has become a drag
        self._pivot = np.zeros(3)
        self._keeps_fitting = False  # docks come and go just after a model opens
        self.scene = self._new_scene(document, frame)

    def show_document(self, document: Document, frame: Frame) -> None:
        """Keeps the camera and the display."""
        old, self.scene = self.scene, self._new_scene(document, frame)
        self.scene.camera, self.scene.display = old.camera, old.display
        self._surface.makeCurrent()
        old.remove()

    def show_frame(self, frame: Frame) -> None:
        self._keeps_fitting = False
        self.scene.frame = frame
        self._surface.redraw()

    def show_marks(self, marks: Marks) -> None:
        self.scene.marks = marks
        self._surface.redraw()

    def show_display(self, display: Display) -> None:
        self.scene.display = display
        self.scene.stage = self.scene.exact_box if needs_stage(display) else None  # the floor must not follow a clip
        self.scene.camera = replace(self.scene.camera, focal_length_mm=display.focal_length_mm)
        self._surface.redraw()

    def reset_camera(self) -> None:
        self._move_camera(self._fitted(self.scene.camera.looking(*STANDARD_VIEWS["iso"])))
        self._keeps_fitting = True

    def fit(self, leaves: Bools | None = None) -> None:
        self._glide_to(self._fitted(self.scene.camera, leaves))

    def look(self, view: str) -> None:
        self._glide_to(self._fitted(self.scene.camera.looking(*STANDARD_VIEWS[view])))

    def position_of(self, point: ArrayLike) -> QPointF:
        """Where a world point is in the widget."""
        x, y = self.scene.camera.project(point) * self.height() / 2
        return QPointF(self.width() / 2 + x, self.height() / 2 - y)

    def picture(self) -> QImage:
        return self._surface.grabFramebuffer()

    def shut_down(self) -> None:
        """VTK must let go of its context while Qt still has it."""
        self._glide.stop()
        self._surface.shown_scene = None
        self._surface.makeCurrent()
        self.scene.remove()
        self._surface.close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._surface.resize(event.size())
        self.cube.move(self.width() - self.cube.width() - 4, 4)
        if self._keeps_fitting:
            self.reset_camera()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._last_at = event.position(), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or not event.buttons():
            return
        if self._last_at is None:
            if (event.position() - self._pressed_at).manhattanLength() < QApplication.startDragDistance() / 2:
                return
            self._last_at = self._pressed_at
            self._pivot = self._point_under(self._pressed_at)
        shift, self._last_at = event.position() - self._last_at, event.position()
        camera = self.scene.camera.focused_on(self._pivot)
        if event.buttons() == Qt.MouseButton.LeftButton and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._steer(camera.orbited(-shift.x() * _DEGREES_A_PIXEL, shift.y() * _DEGREES_A_PIXEL, self._pivot))
        else:
            self._steer(camera.panned(np.array([shift.x(), -shift.y()]) * 2 / self.height()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_click, self._pressed_at = self._pressed_at is not None and self._last_at is None, None
        if was_click and event.button() == Qt.MouseButton.LeftButton:
            adds = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            self.clicked.emit(self._leaf_under(event.position()), adds)
        elif was_click and event.button() == Qt.MouseButton.RightButton:
            self.menu_requested.emit(self._leaf_under(event.position()), event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            leaf, assembly = self._leaf_under(event.position()), self.scene.assembly
            self.fit(None if leaf is None else assembly.mask([assembly.leaves[leaf].part]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(_ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self._zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def _new_scene(self, document: Document, frame: Frame) -> Scene:
        scene = Scene(self._surface.renderer, document.assembly, document.appearance, frame)
        scene.backdrop = "gradient"
        self._surface.shown_scene = scene
        return scene

    def _screen(self, position: QPointF) -> Floats:
        return np.array([2 * position.x() - self.width(), self.height() - 2 * position.y()]) / self.height()

    def _leaf_under(self, position: QPointF) -> int | None:
        hit = self.scene.pick(self._screen(position))
        return hit and hit.leaf

    def _point_under(self, position: QPointF) -> Floats:
        """The surface under the cursor, or else the middle of the view at the model's depth."""
        hit = self.scene.pick(self._screen(position))
        return hit.point if hit else self.scene.camera.focused_on(self.scene.box.mean(axis=0)).target

    def _zoom(self, factor: float, position: QPointF) -> None:
        camera = self.scene.camera
        camera = camera.focused_on(self._point_under(position)) if camera.spread else camera
        self._steer(camera.zoomed(factor, self._screen(position)))

    def _fitted(self, camera: Camera, leaves: Bools | None = None) -> Camera:
        padding = _PADDING if leaves is None else 2.5 * _PADDING
        return camera.fitted(lambda: self.scene.points(leaves), self.width() / self.height(), padding)

    def _look_from(self, direction: Floats) -> None:
        up = Z_UP if direction[:2].any() else STANDARD_VIEWS["top"][1]
        self._glide_to(self._fitted(self.scene.camera.looking(direction, up)))

    def _steer(self, camera: Camera) -> None:
        self._glide.stop()
        self._keeps_fitting = False
        self._move_camera(camera)

    def _glide_to(self, camera: Camera) -> None:
        self._steer(self.scene.camera)
        self._glide_ends = (self.scene.camera, camera)
        self._glide.start()

    def _glide_on(self, share: float) -> None:
        start, end = self._glide_ends
        self._move_camera(replace(start.towards(end, share), focal_length_mm=self.scene.camera.focal_length_mm))

    def _move_camera(self, camera: Camera) -> None:
        self.scene.camera = camera
        self.cube.turn_to(camera.axes)
        self._surface.redraw()
