"""The 3D view orbits, pans, zooms to the cursor and picks, and has a place for tools."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEasingCurve, QEvent, QPoint, QPointF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QImage, QMouseEvent, QNativeGestureEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from ...core.clips.protocol import Shot
from ...core.document import Document
from ...core.frames.frame import Frame
from ...core.model.geometry import Bools, Floats
from ...core.model.upright import upright_turn
from ...sidecar.mech.fields import UpAxis
from ..backend import HelperMesh
from ..camera import STANDARD_VIEWS, Z_UP, Camera, standard_view
from ..display import Display
from ..paint import LeafMarks
from ..picking import RayHit
from ..scene import Scene, needs_reference_box
from ..shadow_extent import casts_shadow, with_shadow
from ..software import chunks_for
from .guarding import guarded
from .mouse import MOUSE_PRESETS
from .tool import Tool, ToolOverlay, paint_tools
from .view_cube import ViewCube
from .viewport import Viewport

_DEGREES_A_PIXEL = 0.4
_ZOOM_A_NOTCH = 1.18
_PADDING = 0.08
_GLIDE_MS = 240
_HOVER_MS = 30


@guarded
class ModelView(QWidget):
    clicked = Signal(object, bool)  # the leaf's index or None, and whether Ctrl was held
    hovered = Signal(object)  # the leaf's index or None
    menu_requested = Signal(object, QPoint)  # the leaf's index or None, and where on the screen
    painted = Signal()
    issue_found = Signal(object)  # an Issue with the drawing itself

    def __init__(self, document: Document, frame: Frame, up: UpAxis) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("3D view")
        self.setMinimumSize(240, 180)
        self._viewport = Viewport(self)
        self._viewport.issue_found.connect(self.issue_found, Qt.ConnectionType.QueuedConnection)  # out of the paint
        self._viewport.frameSwapped.connect(self.painted)
        self.mouse = MOUSE_PRESETS["Default"]
        self._tools: list[Tool] = []
        self._held: Tool | None = None
        self._overlay = ToolOverlay(self, self._tools)
        self._helpers: dict[str, tuple[HelperMesh, ...]] = {}
        self._pointer: QPointF | None = None
        self._hover_pause = QTimer(self, singleShot=True, interval=_HOVER_MS)
        self._hover_pause.timeout.connect(self._hover)
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(lambda: self.keeps_fitting and self.reset_camera())
        self.setMouseTracking(True)
        self.cube = ViewCube(self)
        self.cube.chosen.connect(self._look_from)
        self._glide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_GLIDE_MS)
        self._glide.setEasingCurve(QEasingCurve.Type.InOutQuad)
        self._glide.valueChanged.connect(self._glide_on)
        self._glide_ends = (Camera(), Camera())
        self._pressed_at: QPointF | None = None
        self._last_at: QPointF | None = None  # once the press has become a drag
        self._pivot = np.zeros(3)
        self.keeps_fitting = False  # docks come and go just after a model opens
        self.scene = self._new_scene(document, frame, up)

    @property
    def is_drawn(self) -> bool:
        """This is true once the present scene has been drawn to the end."""
        return self._viewport.pictured_frame is not None

    def show_document(self, document: Document, frame: Frame, up: UpAxis) -> None:
        """Show another document, and keep the camera, the display and the helpers."""
        if (
            self.scene.assembly is document.assembly
            and self.scene.appearance is document.appearance
            and self.scene.up == up
        ):
            self.show_frame(frame)  # as after an edit to the rig or a timeline
            return
        old, self.scene = self.scene, self._new_scene(document, frame, up)
        self.scene.camera, self.scene.display, self.scene.helpers = old.camera, old.display, old.helpers
        self._viewport.makeCurrent()
        old.remove()

    def show_frame(self, frame: Frame) -> None:
        self.keeps_fitting = False
        self.scene.frame = frame
        self._redraw()

    def show_marks(self, marks: LeafMarks) -> None:
        self.scene.marks = marks
        self._redraw()

    def show_display(self, display: Display) -> None:
        old, self.scene.display = self.scene.display, display
        if self.scene.reference_box is None or (display.mode, display.exploded) != (old.mode, old.exploded):
            self.scene.reference_box = (
                self.scene.exact_box if needs_reference_box(display) else None
            )  # a floor must not follow a clip
        self.scene.camera = replace(self.scene.camera, focal_length_mm=display.focal_length_mm)
        if casts_shadow(display) != casts_shadow(old):
            self._refit.start()
        self._redraw()

    def show_helpers(self, owner: str, helpers: Iterable[HelperMesh]) -> None:
        """Replace those that `owner` showed before."""
        self._helpers[owner] = tuple(helpers)
        self.scene.helpers = tuple(helper for group in self._helpers.values() for helper in group)
        self._redraw()

    def show_tool(self, tool: Tool, is_shown: bool = True) -> None:
        """Add or remove a tool, or have it painted again."""
        if is_shown != (tool in self._tools):
            (self._tools.append if is_shown else self._tools.remove)(tool)
        self._overlay.setVisible(any(one.is_drawn for one in self._tools))
        self._overlay.update()

    def reset_camera(self) -> None:
        self._move_camera(self._fitted(self.scene.camera.looking(*standard_view("iso", self.scene.up))))
        self.keeps_fitting = True

    def fit(self, leaves: Bools | None = None) -> None:
        self._glide_to(self._fitted(self.scene.camera, leaves))

    def look(self, view: str) -> None:
        self._glide_to(self._fitted(self.scene.camera.looking(*standard_view(view, self.scene.up))))

    def take_shot(self, shot: Shot) -> None:
        self._steer(self.scene.camera.taking(shot, self.scene.up))

    def fit_all_round(self) -> None:
        """Frame the model at once, with room for it from every side."""
        box, aspect = self.scene.exact_box, self.width() / self.height()
        target = box.mean(axis=0)
        radius_mm = max((np.linalg.norm(points - target, axis=1).max() for points in self.scene.points()), default=1)
        half_height_mm = float(radius_mm) * (1 + _PADDING + self.scene.camera.spread**2) / min(aspect, 1)
        self._steer(replace(self.scene.camera, target=target, half_height_mm=half_height_mm))

    def position_of(self, point: ArrayLike) -> QPointF:
        """Return where a world point is in the widget."""
        x, y = self.scene.camera.project(point) * self.height() / 2
        return QPointF(self.width() / 2 + x, self.height() / 2 - y)

    def ray_at(self, position: QPointF) -> tuple[Floats, Floats]:
        return self.scene.camera.ray(self._screen(position))

    def pixel_mm(self, point: Floats) -> float:
        """Return how long one pixel is at a world point."""
        return 2 * self.scene.camera.focused_on(point).half_height_mm / self.height()

    def pick(self, position: QPointF) -> RayHit | None:
        return self.scene.pick(self._screen(position))

    def picture(self) -> QImage:
        return self._viewport.grabFramebuffer()

    def ink(self, scale: float) -> QImage | None:
        """Return what the tools have painted that belongs in a snapshot, at a multiple of the view's size."""
        if not (tools := [tool for tool in self._tools if tool.is_in_snapshots]):
            return None
        image = QImage(self.size() * scale, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.setWindow(self.rect())
            painter.setFont(self.font())
            paint_tools(painter, tools)
        return image

    def shut_down(self) -> None:
        """VTK must let go of its context while Qt still has it."""
        self._glide.stop()
        self._hover_pause.stop()
        self._refit.stop()
        self._viewport.show_scene(None)
        self._viewport.makeCurrent()
        self.scene.remove()
        self._viewport.close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._viewport.resize(event.size())
        self._overlay.resize(event.size())
        self._place_cube()
        self._refit.start()  # once, however many docks arrive together

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.buttons() == event.button():  # a second button only changes what the drag does
            self._drop()  # a dialog may have taken the last release
            self._pressed_at, self._last_at = event.position(), None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or not event.buttons():
            self._pointer = event.position()
            if not self._hover_pause.isActive():
                self._hover_pause.start()
            return
        if self._last_at is None:
            if (event.position() - self._pressed_at).manhattanLength() < QApplication.startDragDistance() / 2:
                return
            self._begin_drag(self._pressed_at, event)
        assert self._last_at is not None
        shift, self._last_at = event.position() - self._last_at, event.position()
        camera, chord = self.scene.camera.focused_on(self._pivot), (event.buttons(), event.modifiers())
        if self._held:
            self._held.drag(event.position())
        elif chord in self.mouse.orbit:
            yaw_deg, pitch_deg = -shift.x() * _DEGREES_A_PIXEL, shift.y() * _DEGREES_A_PIXEL
            self._steer(camera.orbited(yaw_deg, pitch_deg, self._pivot, upright_turn(self.scene.up)[2]))
        elif chord in self.mouse.pan:
            self._steer(camera.panned(np.array([shift.x(), -shift.y()]) * 2 / self.height()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            return
        was_click, self._pressed_at = self._pressed_at is not None and self._last_at is None, None
        self._drop()
        if was_click:
            self._click(event)
        self._overlay.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self._tool_at(event.position()):
            leaf, assembly = self._leaf_under(event.position()), self.scene.assembly
            self.fit(None if leaf is None else assembly.mask([assembly.leaves[leaf].part]))

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self._hover()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(_ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), event.position())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self._zoom(1 + event.value(), event.position())
            return True
        if event.type() == QEvent.Type.LayoutRequest:
            self._place_cube()
        return super().event(event)

    def _place_cube(self) -> None:
        """In a narrow view the cube moves down, from under the tools' strips."""
        left, layout = self.width() - self.cube.width() - 4, self.layout()
        items = [layout.itemAt(index) for index in range(layout.count())] if layout else []
        strips = [item.geometry() for item in items if item and not item.isEmpty()]
        self.cube.move(left, 4 + max((one.bottom() for one in strips if one.right() > left), default=0))

    def _new_scene(self, document: Document, frame: Frame, up: UpAxis) -> Scene:
        chunks = chunks_for(document.assembly.triangle_count) if self._viewport.is_software else 1
        scene = Scene(self._viewport.renderer, document.assembly, document.appearance, frame, chunks, up)
        scene.backdrop = "gradient"
        self._viewport.show_scene(scene, is_preview=document.is_partial)
        return scene

    def _redraw(self) -> None:
        self._viewport.redraw()
        self._overlay.update()

    def _begin_drag(self, start: QPointF, event: QMouseEvent) -> None:
        self._last_at, self._pivot = start, self._point_under(start)
        self._hover_pause.stop()
        self.hovered.emit(None)
        if event.buttons() == Qt.MouseButton.LeftButton:
            self._held = next((tool for tool in self._tools[::-1] if tool.grab(start, event.modifiers())), None)

    def _drop(self) -> None:
        held, self._held = self._held, None
        if held:
            held.drop()

    def _click(self, event: QMouseEvent) -> None:
        position = event.position()
        if event.button() == Qt.MouseButton.RightButton:
            self.menu_requested.emit(self._leaf_under(position), event.globalPosition().toPoint())
        elif event.button() == Qt.MouseButton.MiddleButton and (hit := self.pick(position)):
            self._glide_to(replace(self.scene.camera.focused_on(hit.point), target=hit.point))
        elif event.button() == Qt.MouseButton.LeftButton and not any(t.click(position) for t in self._tools[::-1]):
            self.clicked.emit(self._leaf_under(position), bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))

    def _hover(self) -> None:
        is_claimed = self._tool_at(self._pointer)
        self.hovered.emit(None if is_claimed or self._pointer is None else self._leaf_under(self._pointer))
        self._overlay.update()

    def _tool_at(self, position: QPointF | None) -> bool:
        cursor = None
        for tool in self._tools[::-1]:
            claim = tool.hover(position if cursor is None else None)
            cursor = claim if cursor is None else cursor
        self.setCursor(Qt.CursorShape.ArrowCursor if cursor is None else cursor)
        return cursor is not None

    def _screen(self, position: QPointF) -> Floats:
        return np.array([2 * position.x() - self.width(), self.height() - 2 * position.y()]) / self.height()

    def _leaf_under(self, position: QPointF) -> int | None:
        hit = self.pick(position)
        return hit and hit.leaf

    def _point_under(self, position: QPointF) -> Floats:
        """Return the surface point under the cursor, or else the middle of the view at the model's depth."""
        hit = self.pick(position)
        return hit.point if hit else self.scene.camera.focused_on(self.scene.box.mean(axis=0)).target

    def _zoom(self, factor: float, position: QPointF) -> None:
        camera = self.scene.camera
        camera = camera.focused_on(self._point_under(position)) if camera.spread else camera
        self._steer(camera.zoomed(factor, self._screen(position)))

    def _fitted(self, camera: Camera, leaves: Bools | None = None) -> Camera:
        padding = _PADDING if leaves is None else 2.5 * _PADDING
        scene, aspect = self.scene, self.width() / self.height()
        if leaves is None and casts_shadow(scene.display):
            points = with_shadow(scene.points, scene.exact_box, camera, scene.display, scene.up)
            return camera.fitted(points, aspect, padding / 2).centred(points, aspect, padding / 2)
        leaves = leaves if camera.spread else self.scene.outermost(camera.axes, leaves)
        return camera.fitted(lambda: scene.points(leaves), aspect, padding)

    def _look_from(self, direction: Floats) -> None:
        up = Z_UP if direction[:2].any() else STANDARD_VIEWS["top"][1]
        self._glide_to(
            self._fitted(self.scene.camera.looking(*np.array([direction, up]) @ upright_turn(self.scene.up)))
        )

    def _steer(self, camera: Camera) -> None:
        self._glide.stop()
        self.keeps_fitting = False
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
        self.cube.turn_to(camera.axes, upright_turn(self.scene.up))
        self._redraw()
