"""One model on a bare VTK renderer. The window and the exports differ only in whose renderer that is."""

import math
import os
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401 (registers the OpenGL classes)
from numpy.typing import ArrayLike
from vtkmodules.vtkRenderingCore import vtkRenderer

from ..core.appearance import Appearance, parse_color
from ..core.assembly import Assembly
from ..core.frame import Frame
from ..core.geometry import Bools, Floats, box_around, corners
from ..core.posed import drawn_mesh, exact_box, world_boxes, world_matrices, world_points
from .actors import ActorParts
from .backend import Parts, View
from .camera import Camera
from .display import Display, read_display
from .merged import MergedParts
from .paint import Marks, mix_paint
from .picking import Hit, cast

PartsFactory = Callable[[vtkRenderer, Assembly, Appearance], Parts]
_LINE_WIDTH_PX = 1.15
_GRADIENTS = {"light": ("#F4F6F8", "#D9DEE4"), "dark": ("#3A3F46", "#1E2024")}


class Scene:
    """Set `frame`, `marks`, `display` and `camera` freely; `prepare` works out what changed before each render."""

    def __init__(self, renderer: vtkRenderer, assembly: Assembly, appearance: Appearance, frame: Frame) -> None:
        self.renderer, self.assembly, self._appearance = renderer, assembly, appearance
        self.frame = frame
        self.marks = Marks()
        self.display: Display = read_display()
        self.camera = Camera()
        self.pixel_ratio = 1.0
        self.stage: Floats | None = None  # the box that the floor and the cuts go by, where it must keep still
        self.backdrop: Literal["plain", "gradient", "none"] = "plain"
        renderer.GetCullers().RemoveAllItems()  # they would cull by the bounds before posing
        self._parts: Parts | None = None
        self._posed: tuple[Frame, Floats, Floats] | None = None
        self.draw_with(ActorParts if os.environ.get("STEPMOTION_PLAIN_DRAWING") else MergedParts)

    def draw_with(self, factory: PartsFactory) -> None:
        self.remove()
        self._parts = factory(self.renderer, self.assembly, self._appearance)
        self._uploaded: Floats | None = None
        self._painted: tuple[Display, Marks, Floats] | None = None

    def remove(self) -> None:
        if self._parts:
            self._parts.remove()

    @property
    def shown(self) -> Bools:
        shown = self.frame.visible & self.assembly.has_geometry
        return shown if self.marks.hidden is None else shown & ~self.marks.hidden

    @property
    def box(self) -> Floats:
        """A quick box around what is shown, a little too large where parts are turned."""
        return box_around(self._pose()[1][self.shown])

    @property
    def leaf_boxes(self) -> Floats:
        return self._pose()[1]

    @property
    def exact_box(self) -> Floats:
        return exact_box(self.assembly, self.frame, self.shown)

    def points(self, leaves: Bools | None = None) -> Iterable[Floats]:
        return world_points(self.assembly, self.frame, self.shown if leaves is None else leaves)

    def pick(self, screen: ArrayLike) -> Hit | None:
        origin, direction = self.camera.ray(screen)
        if not self.camera.spread:
            origin = origin - direction * 2 * np.linalg.norm(np.abs(self.box - origin).max(axis=0))
        shown = self.shown & (self.frame.opacity > 0)
        return cast(origin, direction, *self._pose(), shown, lambda leaf: drawn_mesh(self.assembly, self.frame, leaf))

    def prepare(self, size_px: tuple[int, int]) -> None:
        assert self._parts
        matrices, _ = self._pose()
        if matrices is not self._uploaded:
            self._parts.pose(matrices)
            self._uploaded = matrices
        opacity = self.frame.opacity * self.shown
        last = self._painted
        if not (last and last[0] is self.display and last[1] is self.marks and np.array_equal(last[2], opacity)):
            self._parts.paint(mix_paint(self._appearance, self.display, self.marks, opacity))
            self._painted = (self.display, self.marks, opacity)
        box = self.box
        self._aim(box)
        self._paint_backdrop()
        self._parts.prepare(View(self.camera, self.display, size_px, _LINE_WIDTH_PX * self.pixel_ratio, box))

    def fall_back_if_refused(self) -> bool:
        """Call after a render. If it returns True, the driver refused our shaders: render again."""
        refused = self._parts is not None and self._parts.refused
        if refused:
            self.draw_with(ActorParts)
        return refused

    def _pose(self) -> tuple[Floats, Floats]:
        """Return each leaf's world matrix and world box."""
        if self._posed is None or self._posed[0] is not self.frame:
            matrices = world_matrices(self.assembly, self.frame)
            self._posed = (self.frame, matrices, world_boxes(self.assembly, self.frame, matrices))
        return self._posed[1:]

    def _paint_backdrop(self) -> None:
        is_gradient = self.backdrop == "gradient" and not self.display.background.enabled
        top, bottom = _GRADIENTS[self.display.appearance] if is_gradient else (self.display.backdrop,) * 2
        self.renderer.SetGradientBackground(is_gradient)
        self.renderer.SetBackground(*parse_color("#000" if self.backdrop == "none" else bottom))
        self.renderer.SetBackground2(*parse_color(top))
        self.renderer.SetBackgroundAlpha(self.backdrop != "none")

    def _aim(self, box: Floats) -> None:
        camera, target = self.camera, self.renderer.GetActiveCamera()
        heights = (corners(box) - camera.target) @ camera.axes[2]
        margin = 0.05 * float(np.ptp(heights)) + 0.05 * camera.half_height_mm
        distance = camera.half_height_mm / camera.spread if camera.spread else max(heights.max(), 0) + 2 * margin
        far = max(distance - heights.min(), 0) + margin
        target.SetParallelProjection(not camera.spread)
        target.SetParallelScale(camera.half_height_mm)
        target.SetViewAngle(2 * math.degrees(math.atan(camera.spread)) or 30)
        target.SetFocalPoint(*camera.target)
        target.SetPosition(*(camera.target + distance * camera.axes[2]))
        target.SetViewUp(*camera.axes[1])
        target.SetClippingRange(max(distance - heights.max() - margin, min(far * 1e-3, distance * 0.1)), far)
