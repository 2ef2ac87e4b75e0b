"""A scene is one model on a bare VTK renderer. The window and the exports differ only in whose renderer that is."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401 (registers the OpenGL classes)
from numpy.typing import ArrayLike
from vtkmodules.vtkCommonCore import vtkOutputWindow
from vtkmodules.vtkRenderingCore import vtkRenderer

from ..base.issues import Issue
from ..core.frames.exploding import Explosion
from ..core.frames.frame import Frame
from ..core.frames.posed import drawn_mesh, exact_box, world_boxes, world_matrices, world_points
from ..core.model.appearance import Appearance, parse_color
from ..core.model.assembly import Assembly
from ..core.model.geometry import Bools, Floats, box_around, corners, stored_by_columns
from ..core.model.upright import upright_turn
from ..resources.palettes import GRADIENTS
from ..sidecar.mech.fields import UpAxis
from .actors import ActorParts
from .backend import DrawingBackend, DynamicMesh, HelperMesh, RenderSettings
from .camera import Camera
from .cutting import caps, cutting_plane
from .display import Display, Exploded, has_ground, read_display
from .ground import ground_box
from .merged import MergedParts
from .paint import LeafMarks, mix_paint
from .picking import RayHit, cast

BackendFactory = Callable[[vtkRenderer, Assembly, Appearance], DrawingBackend]
# The driver then resolves multisampling itself. VTK's own shader for that takes twice as long in software.
os.environ.setdefault("VTK_FORCE_MSAA", "0")
# On Windows, VTK would show each message in a window of its own. Its logger still prints them on stderr.
vtkOutputWindow.GetInstance().SetDisplayModeToNever()

_REFUSED = Issue.warning(
    "drawing.shader_refused",
    "The graphics driver refused a shader, so the model is drawn plainly: with no shadows, floor or grid, and slower.",
    "Update the graphics driver. If that does not help, please report it, with what stepmotion prints in a terminal.",
)

_LINE_WIDTH_PX = 1.15


def needs_reference_box(display: Display) -> bool:
    return has_ground(display) or display.clip.enabled


class _Posed:
    """This is a frame as it is drawn, which is exploded if the display or else the frame says so."""

    def __init__(self, assembly: Assembly, frame: Frame) -> None:
        self.frame = frame
        self.matrices = stored_by_columns(world_matrices(assembly, frame))
        self.boxes = world_boxes(assembly, frame, self.matrices)


class Scene:
    """Set `frame`, `marks`, `display` and `camera` freely; `prepare` works out what changed before each render."""

    def __init__(
        self,
        renderer: vtkRenderer,
        assembly: Assembly,
        appearance: Appearance,
        frame: Frame,
        chunks: int = 1,
        up: UpAxis = "z",
    ) -> None:
        """Several `chunks` let the scene be drawn in `passes`, and cost each frame a little more."""
        self.is_chunked = chunks > 1
        self.renderer, self.assembly, self.appearance = renderer, assembly, appearance
        # All that the scene takes and gives is in the model's coordinates. Only what it draws is turned upright.
        self.up: UpAxis = up
        self._upright = np.eye(4)
        self._upright[:3, :3] = upright_turn(up)
        self._explosions: dict[bool, Explosion] = {}
        self.frame = frame
        self.marks = LeafMarks()
        self.helpers: tuple[HelperMesh, ...] = ()
        self.display: Display = read_display()
        self.camera = Camera()
        self.pixel_ratio = 1.0
        self.reference_box: Floats | None = None  # the floor and the cuts go by it, if they must keep still
        self.is_interactive = False
        self.is_moving = False
        self.error_px = 0.0  # how far from their true shape parts may be drawn, but only while `is_moving`
        self.issue: Issue | None = None  # why the picture is not as it should be
        self.backdrop: Literal["plain", "gradient", "none"] = "plain"
        renderer.GetCullers().RemoveAllItems()  # they would cull by the bounds before posing
        self._backend: DrawingBackend | None = None
        self._last_posed: tuple[tuple[Frame, Exploded], _Posed] | None = None
        is_plain = os.environ.get("STEPMOTION_PLAIN_DRAWING")
        self.draw_with(ActorParts if is_plain else partial(MergedParts, chunks=chunks))

    def draw_with(self, factory: BackendFactory) -> None:
        self.remove()
        upright = replace(self.assembly, placements=self._turned(self.assembly.placements))
        self._backend = factory(self.renderer, self.assembly if self.up == "z" else upright, self.appearance)
        self._uploaded: tuple | None = None
        self._shown_helpers: tuple[HelperMesh, ...] = ()
        self._painted: tuple[Display, LeafMarks, Floats] | None = None

    def build(self) -> None:
        """Do the slow part of the first `prepare` ahead of it. Another thread may, until `prepare` is called."""
        assert self._backend
        self._backend.build()

    def remove(self) -> None:
        if self._backend:
            self._backend.remove()

    @property
    def is_coarse(self) -> bool:
        """Say whether the last `prepare` chose coarser meshes. They are made in the background, so it may not have."""
        return self._backend is not None and self._backend.is_coarse

    @property
    def shown(self) -> Bools:
        shown = self.frame.visible & self.assembly.has_geometry
        return shown if self.marks.hidden is None else shown & ~self.marks.hidden

    @property
    def box(self) -> Floats:
        """This quick box around what is shown is a little too large where parts are turned."""
        boxes, shown = self._posed.boxes, self.shown
        return box_around(boxes if shown.all() else boxes[shown])

    @property
    def drawn_frame(self) -> Frame:
        """This is `frame`, exploded if the display or else the frame says so."""
        return self._posed.frame

    @property
    def leaf_boxes(self) -> Floats:
        return self._posed.boxes

    @property
    def exact_box(self) -> Floats:
        return exact_box(self.assembly, self._posed.frame, self.shown)

    def points(self, leaves: Bools | None = None) -> Iterable[Floats]:
        return world_points(self.assembly, self._posed.frame, self.shown if leaves is None else leaves)

    def outermost(self, axes: Floats, leaves: Bools | None = None) -> Bools:
        """Of the leaves, flag those that may reach farthest along any of three axes, either way."""
        leaves, posed = self.shown if leaves is None else leaves & self.assembly.has_geometry, self._posed
        low, high = world_boxes(self.assembly, posed.frame, axes @ posed.matrices[:, :3]).transpose(1, 0, 2)
        passed, unreached = low[leaves].max(axis=0, initial=-np.inf), high[leaves].min(axis=0, initial=np.inf)
        return leaves & ((high >= passed) | (low <= unreached)).any(axis=1)

    def pick(self, screen: ArrayLike) -> RayHit | None:
        origin, direction = self.camera.ray(screen)
        if not self.camera.spread:
            origin = origin - direction * 2 * np.linalg.norm(np.abs(self.box - origin).max(axis=0))
        shown = self.shown & (self.frame.opacity > 0)
        posed, mesh_of = self._posed, partial(drawn_mesh, self.assembly, self.frame)
        clip = self.display.clip
        cut = cutting_plane(clip, self._reference_box).from_world[2] if clip.enabled else None
        return cast(origin, direction, posed.matrices, posed.boxes, shown, mesh_of, cut)

    def prepare(self, size_px: tuple[int, int]) -> None:
        assert self._backend
        display, box = self.display, self.box
        reference_box = self._reference_box if needs_reference_box(display) else box
        cut = self._upload_pose(reference_box)
        opacity = self.frame.opacity * self.shown
        last = self._painted
        if not (last and last[0] is self.display and last[1] is self.marks and np.array_equal(last[2], opacity)):
            self._backend.paint(mix_paint(self.appearance, self.display, self.marks, opacity))
            self._painted = (self.display, self.marks, opacity)
        if self.helpers != self._shown_helpers:
            self._backend.show_helpers([self._turned_helper(helper) for helper in self.helpers])
            self._shown_helpers = self.helpers
        turn = self._upright[:3, :3]
        camera, boxes = self.camera.turned(turn), [box, reference_box, *(helper.mesh.box for helper in self.helpers)]
        box, reference_box, *helper_boxes = np.sort(np.array(boxes) @ turn.T, axis=1)
        ground = [ground_box(display, reference_box)] if has_ground(display) else []
        nearest_mm = self._aim(camera, box_around(np.array([box, *ground, *helper_boxes])))
        front_mm = float(((corners(box) - camera.target) @ camera.axes[2]).max())
        gradient = self._paint_backdrop()
        line_width_px, has_backdrop = _LINE_WIDTH_PX * self.pixel_ratio, self.backdrop != "none"
        self._backend.prepare(
            RenderSettings(
                camera,
                display,
                size_px,
                line_width_px,
                box,
                reference_box,
                cut,
                front_mm >= nearest_mm,
                has_backdrop,
                gradient,
                turn,
                self.is_interactive,
                self.error_px * camera.least_pixel_mm(front_mm, size_px),
                self.is_moving,
            )
        )

    def fall_back_if_refused(self) -> bool:
        """Call after a render. If it returns True, the driver refused our shaders: render again."""
        refused = self._backend is not None and self._backend.refused
        if refused:
            self.draw_with(ActorParts)
            self.issue = _REFUSED
        return refused

    @property
    def _reference_box(self) -> Floats:
        return self.exact_box if self.reference_box is None else self.reference_box

    def _turned(self, matrices: Floats) -> Floats:
        return matrices if self.up == "z" else self._upright @ matrices

    def _turned_helper(self, helper: HelperMesh) -> HelperMesh:
        mesh, turn = helper.mesh, self._upright[:3, :3].T
        return replace(helper, mesh=replace(mesh, positions=mesh.positions @ turn, normals=mesh.normals @ turn))

    def explosion(self, bodies_too: bool) -> Explosion:
        if bodies_too not in self._explosions:
            self._explosions[bodies_too] = Explosion(self.assembly, bodies_too)
        return self._explosions[bodies_too]

    @property
    def _posed(self) -> _Posed:
        frame, exploded = self.frame, self.display.exploded
        if self._last_posed is None or self._last_posed[0] != (frame, exploded):
            if amount := exploded.amount if exploded.enabled else frame.explode:
                depth = exploded.depth if exploded.enabled else frame.explode_depth
                frame = self.explosion(exploded.bodies).apply(frame, amount, depth)
            self._last_posed = (self.frame, exploded), _Posed(self.assembly, frame)
        return self._last_posed[1]

    def _upload_pose(self, reference_box: Floats) -> Floats | None:
        """Return the plane of the cut, if there is one."""
        assert self._backend
        posed, clip = self._posed, self.display.clip
        plane = cutting_plane(clip, reference_box) if clip.enabled else None
        state = (posed, plane and (clip, reference_box.tolist(), self.marks))
        if state != self._uploaded:
            self._uploaded = state
            dynamic = [DynamicMesh(leaf, shape, posed.matrices[leaf]) for leaf, shape in posed.frame.shapes.items()]
            matrices = posed.matrices.copy() if dynamic else posed.matrices
            matrices[list(posed.frame.shapes)] = 0
            dynamic += caps(self.assembly, posed.frame, plane, self.shown, reference_box) if plane else []
            self._backend.pose(
                self._turned(matrices), [replace(one, matrix=self._turned(one.matrix)) for one in dynamic]
            )
        return None if plane is None else self._upright @ plane.from_world[2]

    def _paint_backdrop(self) -> tuple[str, str] | None:
        """Return the gradient to draw over it, if there is one."""
        is_gradient = self.backdrop == "gradient" and not self.display.background.enabled
        self.renderer.SetBackground(*parse_color("#000" if self.backdrop == "none" else self.display.backdrop))
        self.renderer.SetBackgroundAlpha(self.backdrop != "none")
        return GRADIENTS[self.display.appearance] if is_gradient else None

    def _aim(self, camera: Camera, box: Floats) -> float:
        """Return how far in front of the target the picture begins."""
        target = self.renderer.GetActiveCamera()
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
        near = max(distance - heights.max() - margin, min(far * 1e-3, distance * 0.1))
        target.SetClippingRange(near, far)
        return distance - near
