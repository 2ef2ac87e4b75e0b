"""Draws each part as a plain VTK actor. Slow with many parts, but it needs no shader of ours.

It is the fallback when a driver refuses the merged path, and the oracle that tests compare that path with.
"""

from functools import cache

import numpy as np
from vtkmodules.vtkCommonMath import vtkMatrix4x4
from vtkmodules.vtkRenderingCore import vtkActor, vtkLightKit, vtkPolyDataMapper, vtkRenderer

from ..core.appearance import Appearance, parse_color
from ..core.assembly import Assembly
from ..core.geometry import Floats
from .backend import View
from .paint import Paint
from .polydata import polydata

_EDGES, _CURVES = -1, -2  # in place of a colour slot


class ActorParts:
    refused = False

    def __init__(self, renderer: vtkRenderer, assembly: Assembly, appearance: Appearance) -> None:
        @cache
        def mapper_of(mesh_index: int, slot: int) -> vtkPolyDataMapper | None:
            mesh = assembly.meshes[mesh_index]
            cells = {_EDGES: mesh.edges, _CURVES: mesh.curves}.get(slot, mesh.triangles[mesh.triangle_slots == slot])
            if not len(cells):
                return None
            mapper = vtkPolyDataMapper()
            mapper.SetInputData(polydata(mesh.positions, cells, mesh.normals if slot >= 0 else None))
            return mapper

        self._renderer = renderer
        self._matrices = [vtkMatrix4x4() for _ in assembly.mesh_of]
        self._actors: list[tuple[vtkActor, int, int]] = []  # with its row and its slot
        for leaf, mesh_index in enumerate(assembly.mesh_of.tolist()):
            for slot in range(_CURVES, len(assembly.meshes[mesh_index].palette) + 1):
                if mapper := mapper_of(mesh_index, slot):
                    actor = vtkActor(mapper=mapper, user_matrix=self._matrices[leaf])
                    renderer.AddActor(actor)
                    self._actors.append((actor, int(appearance.first_row[leaf]) + max(slot, 0), slot))
        self._paint = Paint(*np.zeros((3, len(appearance.leaf_of_row), 4)))
        self._lights = vtkLightKit()
        self._lights.AddLightsToRenderer(renderer)

    def pose(self, matrices: Floats) -> None:
        for target, numbers in zip(self._matrices, matrices.reshape(-1, 16).tolist(), strict=True):
            target.DeepCopy(numbers)

    def paint(self, paint: Paint) -> None:
        self._paint = paint

    def prepare(self, view: View) -> None:
        style = view.display.surfaces.style
        shown = {_EDGES: view.display.edges.enabled, _CURVES: True}
        # Lines lie exactly on their faces, so they are moved a little towards the viewer.
        lift = view.camera.axes[2] * 3 * view.camera.half_height_mm / view.size_px[1]
        for actor, row, slot in self._actors:
            *color, alpha = (self._paint.colors if slot >= 0 else self._paint.inks)[row].tolist()
            actor.SetVisibility(alpha > 0 and shown.get(slot, style != "off"))
            look = actor.GetProperty()
            look.SetColor(*(parse_color(view.display.backdrop) if slot >= 0 and style == "hidden" else color))
            look.SetOpacity(alpha)
            look.SetLighting(slot >= 0 and style == "shaded")
            look.SetLineWidth(view.line_width_px)
            if slot < 0:
                matrix = actor.GetUserMatrix()
                actor.SetPosition(*(sum(matrix.GetElement(i, j) * lift[i] for i in range(3)) for j in range(3)))

    def remove(self) -> None:
        self._lights.RemoveLightsFromRenderer(self._renderer)
        for actor, _, _ in self._actors:
            self._renderer.RemoveActor(actor)
