"""This backend draws parts as plain VTK actors, with no shader, shadows or ground. It is slow with many parts.

It is the fallback when a driver refuses the merged path, and the oracle that tests compare that path with.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPlane
from vtkmodules.vtkCommonMath import vtkMatrix4x4
from vtkmodules.vtkRenderingCore import vtkActor, vtkLightKit, vtkPolyDataMapper, vtkProperty, vtkRenderer

from ..core.model.appearance import Appearance, parse_color
from ..core.model.assembly import Assembly
from ..core.model.geometry import Floats
from ..core.model.mesh import Mesh
from .backend import DynamicMesh, HelperMesh, RenderSettings
from .hatching import cap_colors
from .paint import DrawColors
from .polydata import polydata

_EDGES, _CURVES = -1, -2  # in place of a colour slot


class _Piece(NamedTuple):
    actor: vtkActor
    row: int
    slot: int
    is_cap: bool = False


class ActorParts:
    refused = is_coarse = False

    def __init__(self, renderer: vtkRenderer, assembly: Assembly, appearance: Appearance) -> None:
        self._renderer, self._appearance = renderer, appearance
        self._matrices = [vtkMatrix4x4() for _ in assembly.mesh_of]
        shared = cache(_mappers)
        self._rigid = [
            piece
            for leaf, index in enumerate(assembly.mesh_of.tolist())
            for piece in self._add(leaf, shared(assembly.meshes[index]), self._matrices[leaf])
        ]
        self._dynamic: list[_Piece] = []
        self._helpers: list[vtkActor] = []
        self._paint = DrawColors(*np.zeros((3, len(appearance.leaf_of_row), 4)))
        self._lights = vtkLightKit()
        self._lights.AddLightsToRenderer(renderer)

    def build(self) -> None:
        pass

    def pose(self, matrices: Floats, dynamic: Sequence[DynamicMesh]) -> None:
        for target, numbers in zip(self._matrices, matrices.reshape(-1, 16).tolist(), strict=True):
            target.DeepCopy(numbers)
        self._take_off(self._dynamic)
        self._dynamic = []
        for one in dynamic:
            matrix = vtkMatrix4x4()
            matrix.DeepCopy(one.matrix.ravel().tolist())
            pieces = self._add(one.leaf, _mappers(one.shape.mesh), matrix)
            self._dynamic += [piece._replace(is_cap=one.hatch is not None) for piece in pieces]

    def paint(self, paint: DrawColors) -> None:
        self._paint = paint

    def show_helpers(self, helpers: Sequence[HelperMesh]) -> None:
        for actor in self._helpers:
            self._renderer.RemoveActor(actor)
        self._helpers = []
        for one in helpers:
            for slot, mapper in _mappers(one.mesh).items():
                look = vtkProperty(color=parse_color(one.color), opacity=one.opacity, lighting=slot >= 0, line_width=2)
                self._helpers.append(vtkActor(mapper=mapper, property=look))
                self._renderer.AddActor(self._helpers[-1])

    def prepare(self, view: RenderSettings) -> None:
        style = view.display.surfaces.style
        shown = {_EDGES: view.display.edges.enabled, _CURVES: True}
        # Lines lie exactly on their faces, so they are moved a little towards the viewer.
        lift = view.camera.axes[2] * 3 * view.camera.half_height_mm / view.size_px[1]
        cut = view.cut
        kept_side = None if cut is None else vtkPlane(normal=tuple(-cut[:3]), origin=tuple(-cut[3] * cut[:3]))
        colors = {False: self._paint.colors, True: cap_colors(self._paint.colors)}
        for actor, row, slot, is_cap in self._rigid + self._dynamic:
            *color, alpha = (colors[is_cap] if slot >= 0 else self._paint.inks)[row].tolist()
            matrix = actor.GetUserMatrix()
            actor.SetVisibility(alpha > 0 and shown.get(slot, style != "off") and matrix.GetElement(3, 3) != 0)
            look = actor.GetProperty()
            look.SetColor(*(parse_color(view.display.backdrop) if slot >= 0 and style == "hidden" else color))
            look.SetOpacity(alpha)
            look.SetLighting(slot >= 0 and style == "shaded")
            look.SetLineWidth(view.line_width_px)
            actor.GetMapper().RemoveAllClippingPlanes()
            if kept_side:
                actor.GetMapper().AddClippingPlane(kept_side)
            if slot < 0:
                actor.SetPosition(*(sum(matrix.GetElement(i, j) * lift[i] for i in range(3)) for j in range(3)))

    def remove(self) -> None:
        self._lights.RemoveLightsFromRenderer(self._renderer)
        self._take_off(self._rigid + self._dynamic)
        self.show_helpers(())

    def _add(self, leaf: int, mappers: dict[int, vtkPolyDataMapper], matrix: vtkMatrix4x4) -> Iterator[_Piece]:
        for slot, mapper in mappers.items():
            actor = vtkActor(mapper=mapper, user_matrix=matrix)
            self._renderer.AddActor(actor)
            yield _Piece(actor, int(self._appearance.first_row[leaf]) + max(slot, 0), slot)

    def _take_off(self, pieces: list[_Piece]) -> None:
        for piece in pieces:
            self._renderer.RemoveActor(piece.actor)


def _mappers(mesh: Mesh) -> dict[int, vtkPolyDataMapper]:
    cells = {slot: mesh.triangles[mesh.triangle_slots == slot] for slot in np.unique(mesh.face_slots).tolist()}
    mappers = {}
    for slot, own in (cells | {_EDGES: mesh.edges, _CURVES: mesh.curves}).items():
        if len(own):
            mappers[slot] = vtkPolyDataMapper()
            mappers[slot].SetInputData(polydata(mesh.positions, own, normals=mesh.normals if slot >= 0 else None))
    return mappers
