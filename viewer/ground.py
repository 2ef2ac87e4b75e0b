"""Around a model are a floor that takes its shadow, a grid, the axes of its origin, and a gradient behind."""

import math
from functools import cached_property

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPolyData

from ..core.model.appearance import is_dark, parse_color
from ..core.model.geometry import Floats, identities
from .backend import RenderSettings
from .depth_maps import DepthMaps
from .display import Display, has_ground
from .paint import DrawColors
from .part_table import ROWS_A_LINE, PartTable
from .polydata import polydata
from .shaded import ShadedActor, Uniforms, uniforms
from .studio import Light

AXIS_COLORS = ("#E5534B", "#3FA34D", "#3D8BFF")
_REACH = 4.0  # of the ground, in radii of the reference box
_AXIS_REACH = 1.3
_SHADOW_SIDE_PX = 320
_VERTICES_A_SIDE = 161  # the shadow is smoothed at the floor's vertices


def ground_box(display: Display, reference_box: Floats) -> Floats:
    """Return the box that the camera must not clip."""
    *centre, radius = _footing(display, reference_box)
    return np.array([centre]) + _REACH * radius * np.array([[-1, -1, -0.5], [1, 1, 0.5]])


def is_mirror(view: RenderSettings) -> bool:
    return _shows_floor(view) and view.display.floor.finish == "glossy" and view.has_backdrop


class Ground:
    def __init__(self, centre: Floats) -> None:
        self._centre = centre
        self._plane, self._axes = ShadedActor("ground", centre), ShadedActor("line", centre)
        self.backdrop = ShadedActor("backdrop", centre)
        self.actors = (self._plane, self._axes)
        self._shader = ShadedActor("floor_shadow", centre)
        self.shadow = DepthMaps([self._shader], _SHADOW_SIDE_PX)

    def uniforms(self, view: RenderSettings) -> Uniforms:
        display = view.display
        if not has_ground(display):
            return {}
        *centre, radius = _footing(display, view.reference_box)
        ink = "#C5CCD6" if is_dark(display.backdrop) else "#4A5868"
        step_mm = _round_length(radius / (4 * display.grid.density))
        floor_color = parse_color(display.floor.color or display.backdrop)
        if display.floor.color is None and is_dark(display.backdrop):  # or no shadow would show on it
            floor_color = np.add(floor_color, 0.2)
        half_diagonal_mm = view.camera.half_height_mm * math.hypot(*view.size_px) / view.size_px[1]
        return uniforms(
            wholeness=np.interp(radius / half_diagonal_mm, (1.1, 1.6), (1, 0)),  # 0 in a close-up
            footing=[*(centre - self._centre), radius],
            floorColor=[*floor_color, display.floor.opacity if view.has_backdrop or display.floor.color else 0],
            gridColor=[*parse_color(display.grid.color or ink), display.grid.opacity],
            gridStep=[*np.fmod(self._centre[:2], 5 * step_mm), step_mm],
        )

    def prepare(self, view: RenderSettings, light: Light, values: Uniforms) -> None:
        display = view.display
        switches = {"FLOOR": _shows_floor(view), "GRID": display.grid.enabled}
        defines = [f"REACH {_REACH}", *filter(switches.get, switches)]
        self.shadow.wanted = []
        if switches["FLOOR"] and display.lighting.enabled:
            self._shader.show(self._square, defines + light.defines, light.textures)
            self.shadow.wanted = [light.uniforms | {"footing": values["footing"], "maps": [len(light.textures)]}]
            self._plane.show(self._fine_square, [*defines, "STUDIO"], {"floorMap": self.shadow.texture})
        elif any(switches.values()):
            self._plane.show(self._square, defines, {})
        else:
            self._plane.hide()
        if self._plane.is_shown:
            self._plane.set_uniforms(values)
        if display.axes.enabled:
            self._show_axes(view, values)
        else:
            self._axes.hide()
        if view.gradient:
            self.backdrop.show(self._square, (), {})
            self.backdrop.set_uniforms(
                uniforms(top=parse_color(view.gradient[0]), bottom=parse_color(view.gradient[1]))
            )
        else:
            self.backdrop.hide()

    def _show_axes(self, view: RenderSettings, values: Uniforms) -> None:
        axes, (data, table) = view.display.axes, self._axis_lines
        length = _AXIS_REACH * _footing(view.display, view.reference_box)[3]
        inks = np.array([[*parse_color(axes.color or color), axes.opacity] for color in AXIS_COLORS])
        matrices = identities(3)
        matrices[:, :3, :3] = length * view.model_axes
        table.pose(matrices)
        table.paint(DrawColors(inks, inks, inks))
        self._axes.show(data, [f"ROWS_A_LINE {ROWS_A_LINE}", "HELPER"], {"parts": table.texture})
        self._axes.set_uniforms(values)

    @cached_property
    def _axis_lines(self) -> tuple[vtkPolyData, PartTable]:
        ends = np.stack([np.zeros((3, 3)), np.eye(3)], axis=1).reshape(6, 3)
        return polydata(ends, np.arange(6).reshape(3, 2), partRow=np.arange(6) // 2), PartTable(3, self._centre)

    @cached_property
    def _square(self) -> vtkPolyData:
        return _square(2)

    @cached_property
    def _fine_square(self) -> vtkPolyData:
        return _square(_VERTICES_A_SIDE)


def _shows_floor(view: RenderSettings) -> bool:
    camera, level = view.camera, _footing(view.display, view.reference_box)[2] if view.display.floor.enabled else None
    return level is not None and bool(camera.eye[2] > level if camera.spread else camera.axes[2, 2] > 0)


def _footing(display: Display, reference_box: Floats) -> tuple[float, float, float, float]:
    """Return the ground's centre and the reference box's radius. It lies a hair low, so that no face fights with it."""
    radius = max(float(np.linalg.norm(reference_box[1] - reference_box[0])) / 2, 1e-6)
    level = 0 if display.floor.enabled and display.floor.placement == "origin" else reference_box[0, 2]
    x, y, _ = reference_box.mean(axis=0).tolist()
    return x, y, float(level - 1e-3 * radius), radius


def _round_length(length_mm: float) -> float:
    decade = 10.0 ** math.floor(math.log10(length_mm))
    return min((decade * factor for factor in (1, 2, 5, 10)), key=lambda step: abs(math.log(step / length_mm)))


def _square(points_a_side: int) -> vtkPolyData:
    x, y = np.meshgrid(*[np.linspace(-1, 1, points_a_side)] * 2)
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    cells = corners + np.array([0, 1, points_a_side + 1, 0, points_a_side + 1, points_a_side])
    return polydata(np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)]), cells.reshape(-1, 3))
