"""Draws all parts as a few merged meshes, posed in the vertex shader from a texture.

A frame then costs the CPU the same for ten parts as for ten thousand.
"""

from collections.abc import Callable

import numpy as np
from vtkmodules.vtkRenderingCore import vtkRenderer

from ..core.appearance import Appearance, parse_color, srgb_to_linear
from ..core.assembly import Assembly
from ..core.geometry import Floats, box_around, groups, moved_boxes
from ..core.mesh import Mesh
from . import batches
from .backend import View
from .batches import Batch, Instances
from .paint import Paint
from .polydata import FloatTexture, float_array, polydata
from .shaded import ShadedActor, Uniforms

_ROWS_A_LINE = 256
_TEXELS_A_ROW = 6
_MOST_TRIANGLES_OUTLINED = 2_000_000  # in larger models, outlines cost more than they show

_PIECES: dict[str, Callable[[Mesh], Batch]] = {
    "opaque": batches.surfaces_of,
    "translucent": batches.surfaces_of,
    "edge": batches.edges_of,
    "outline": batches.outlines_of,
    "curve": batches.curves_of,
}


class MergedParts:
    def __init__(self, renderer: vtkRenderer, assembly: Assembly, appearance: Appearance) -> None:
        self._renderer = renderer
        row_count = len(appearance.leaf_of_row)
        self._leaf_of_row = slice(None) if row_count == len(assembly.mesh_of) else appearance.leaf_of_row
        self._table = FloatTexture(row_count // _ROWS_A_LINE + 1, _ROWS_A_LINE * _TEXELS_A_ROW)
        self._rows = self._table.texels.reshape(-1, _TEXELS_A_ROW, 4)[:row_count]
        # Shaders work in float32, so they measure from the model's centre and not from a far origin.
        self._centre = box_around(moved_boxes(assembly.placements, assembly.local_boxes)).mean(axis=0)
        mirrored = np.linalg.det(assembly.placements) < 0
        self._instances = [
            Instances(assembly.meshes[index], appearance.first_row[leaves], mirrored[leaves])
            for index, leaves in groups(assembly.mesh_of)
        ]
        self._outlined = assembly.triangle_count <= _MOST_TRIANGLES_OUTLINED
        self._has_clearcoat = bool(appearance.finishes[:, 2].any())
        self._has_translucent = False
        self._actors: dict[str, ShadedActor | None] = {}

    @property
    def refused(self) -> bool:
        return any(actor.refused for actor in self._actors.values() if actor)

    def pose(self, matrices: Floats) -> None:
        rows = matrices[self._leaf_of_row, :3]
        self._rows[:, :3] = rows
        self._rows[:, :3, 3] = rows[:, :, 3] - self._centre
        self._table.changed()

    def paint(self, paint: Paint) -> None:
        self._rows[:, 3] = paint.colors
        self._rows[:, 3, :3] = srgb_to_linear(paint.colors[:, :3])
        self._rows[:, 4] = paint.finishes
        self._rows[:, 5] = paint.inks
        alphas = self._rows[:, 3, 3]
        self._has_translucent = bool(((alphas > 0) & (alphas < 1)).any())
        self._table.changed()

    def prepare(self, view: View) -> None:
        style, edges = view.display.surfaces.style, view.display.edges
        wanted = {
            "opaque": style != "off",
            "translucent": style in ("shaded", "flat") and self._has_translucent,
            "edge": edges.enabled,
            "outline": edges.enabled and self._outlined,
            "curve": True,
        }
        switches = {"CLEARCOAT": self._has_clearcoat, "ON_TOP": edges.visibility == "all", style.upper(): True}
        defines = [f"ROWS_A_LINE {_ROWS_A_LINE}", *(name for name, is_on in switches.items() if is_on)]
        uniforms = self._uniforms(view)
        for layer, is_wanted in wanted.items():
            if actor := self._actor(layer) if is_wanted or layer == "opaque" else self._actors.get(layer):
                actor.actor.SetVisibility(is_wanted)
                if is_wanted:
                    actor.set_defines([*defines, layer.upper()])
                    actor.set_uniforms(uniforms)

    def remove(self) -> None:
        for actor in filter(None, self._actors.values()):
            self._renderer.RemoveActor(actor.actor)

    def _actor(self, layer: str) -> ShadedActor | None:
        """Layers are built when first shown. The opaque one always comes first, since lines blend over it."""
        if layer in self._actors:
            return self._actors[layer]
        data = None
        if layer == "translucent":
            data = (opaque := self._actors["opaque"]) and opaque.data
        elif batch := batches.merge(self._instances, _PIECES[layer]):
            data = polydata(batch.positions, batch.cells)
            data.GetPointData().AddArray(float_array(batch.rows, "partRow"))
            if batch.normals is not None:
                data.GetPointData().AddArray(float_array(batch.normals, "partNormal"))
        actor = None
        if data is not None:
            actor = ShadedActor(data, "surface" if data.GetNumberOfPolys() else "line", layer == "translucent")
            actor.set_texture("parts", self._table.texture)
            actor.actor.SetPosition(*self._centre)
            self._renderer.AddActor(actor.actor)
        self._actors[layer] = actor
        return actor

    def _uniforms(self, view: View) -> Uniforms:
        camera = view.camera
        target, back = camera.target - self._centre, camera.axes[2]
        reach = np.linalg.norm(np.abs(view.box - camera.target).max(axis=0))
        return {
            "eye": [*(camera.eye - self._centre), 1] if camera.spread else [*back, 0],
            "glintEye": camera.eye - self._centre if camera.spread else target + 2.5 * reach * back,
            "lightAxes": camera.axes,
            "pixelSize": 2 * (camera.spread or camera.half_height_mm) / view.size_px[1],
            "viewport": view.size_px,
            "lineWidth": view.line_width_px,
            "curveInk": 1 - np.array(parse_color(view.display.backdrop)),
        }
