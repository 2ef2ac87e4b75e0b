"""Besides the rigid parts, a scene draws helpers and dynamic shapes, whose vertices change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPolyData

from ..core.model.appearance import Appearance, parse_color
from ..core.model.geometry import Floats, identities, ranges
from ..core.model.shape import Shape
from .backend import DynamicMesh, HelperMesh
from .batches import Copies, Piece, curves_of, merge, surfaces_of
from .hatching import cap_colors
from .paint import DrawColors
from .part_table import PartTable
from .polydata import FloatTexture, polydata

_VERTICES_A_LINE = 2048


class DynamicSource:
    """While the same shapes only bend, a frame copies their vertices and nothing else.

    The vertices go in a texture, because VTK uploads all of a mesh again when any of its arrays changes.
    """

    rows, first_rows = slice(None), (0,)

    def __init__(self, appearance: Appearance, centre: Floats) -> None:
        self._appearance, self._centre = appearance, centre
        self._paint: DrawColors | None = None
        self._lay_out(())

    def pose(self, dynamic: Sequence[DynamicMesh]) -> None:
        if [_identity(one) for one in dynamic] != [_identity(one) for one in self._dynamic]:
            self._lay_out(dynamic)
        if dynamic:
            positions, normals = self._bent.texels.reshape(2, -1, 3)[:, : self._first_vertices[-1]]
            np.concatenate([one.shape.positions for one in dynamic], out=positions)
            np.concatenate([one.shape.normals for one in dynamic], out=normals)
            self._bent.changed()
            self.table.pose(np.repeat([one.matrix for one in dynamic], self._row_counts, axis=0))

    def paint(self, paint: DrawColors) -> None:
        self._paint = paint
        colors = paint.colors[self._rows]
        colors[self._is_cap] = cap_colors(colors[self._is_cap])
        self.table.paint(DrawColors(colors, paint.finishes[self._rows], paint.inks[self._rows]))

    def data(self, piece: Piece) -> vtkPolyData | None:
        piece = "surfaces" if piece == "outlines" else piece  # the shader finds them in the triangles
        if self._dynamic and piece != "solids" and piece not in self._data:
            name = "triangles" if piece == "surfaces" else piece
            firsts = self._first_vertices
            cells = np.concatenate([getattr(one.shape.rest, name) + firsts[i] for i, one in enumerate(self._dynamic)])
            self._data[piece] = polydata(cells=cells, **self._columns) if len(cells) else None
        return self._data.get(piece)

    def _lay_out(self, dynamic: Sequence[DynamicMesh]) -> None:
        self._dynamic = dynamic
        self._data: dict[Piece, vtkPolyData | None] = {}
        leaves, first_row = np.array([one.leaf for one in dynamic], int), self._appearance.first_row
        self._row_counts = first_row[leaves + 1] - first_row[leaves]
        self._rows = ranges(first_row[leaves], self._row_counts)
        self._is_cap = np.repeat(np.array([one.hatch is not None for one in dynamic], bool), self._row_counts)
        self.table = PartTable(len(self._rows), self._centre)
        if self._paint:
            self.paint(self._paint)
        is_braided = any(one.shape.braid for one in dynamic)
        self.defines = ("DYNAMIC", f"VERTICES_A_LINE {_VERTICES_A_LINE}", *["BRAID"] * is_braided)
        self.defines += ("HATCH",) if self._is_cap.any() else ()
        if not dynamic:
            return
        shapes = [one.shape for one in dynamic]
        self._first_vertices = np.cumsum([0, *(len(shape.positions) for shape in shapes)])
        self._bent = FloatTexture(2 * (self._first_vertices[-1] // _VERTICES_A_LINE + 1), _VERTICES_A_LINE, 3)
        self.textures = {"parts": self.table.texture, "bent": self._bent.texture}
        own_rows = np.cumsum(self._row_counts) - self._row_counts
        rows = np.concatenate([row + shape.rest.vertex_slots for row, shape in zip(own_rows, shapes, strict=True)])
        self._columns: dict[str, Any] = {"positions": np.zeros((len(rows), 3), np.float32), "partRow": rows}
        if self._is_cap.any():
            hatches = [one.hatch or (0, 0) for one in dynamic]
            self._columns["acrossHatch"] = np.repeat(hatches, np.diff(self._first_vertices), axis=0)
        if is_braided:
            columns = np.concatenate([_braid_columns(shape) for shape in shapes])
            self._columns |= {"braidPlace": columns[:, :3], "braidKind": columns[:, 3:]}


class HelperSource:
    defines = ("HELPER",)
    rows, first_rows = slice(None), (0,)

    def __init__(self, centre: Floats) -> None:
        self._centre = centre
        self.show(())

    def show(self, helpers: Sequence[HelperMesh]) -> None:
        self.table = PartTable(len(helpers), self._centre)
        self.textures = {"parts": self.table.texture}
        colors = np.array([[*parse_color(one.color), one.opacity] for one in helpers]).reshape(-1, 4)
        self.table.pose(identities(len(helpers)))
        self.table.paint(DrawColors(colors, np.tile([0.6, 0, 0, 0], (len(colors), 1)), colors))
        plain = [replace(one.mesh, face_slots=0 * one.mesh.face_slots) for one in helpers]
        copies = [Copies(mesh, np.array([row]), np.zeros(1, bool)) for row, mesh in enumerate(plain)]
        self._data = {"surfaces": merge(copies, surfaces_of), "curves": merge(copies, curves_of)}

    def data(self, piece: Piece) -> vtkPolyData | None:
        return self._data.get(piece)


def _identity(dynamic: DynamicMesh) -> tuple:
    braid = dynamic.shape.braid
    return dynamic.leaf, dynamic.shape.rest, braid and (braid.pitch_mm, braid.depth_mm, braid.strands)


def _braid_columns(shape: Shape) -> Floats:
    """Return (v, 5): turns along the tube, u, v, strands and depth. No strands is no braid."""
    columns = np.zeros((len(shape.positions), 5))
    if braid := shape.braid:
        columns[:, :3], columns[:, 3:] = braid.coordinates / (braid.pitch_mm, 1, 1), (braid.strands, braid.depth_mm)
    return columns
