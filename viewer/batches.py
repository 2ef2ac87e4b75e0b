"""A batch has parts end to end in one set of arrays, each vertex marked with its row of the part table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPolyData

from ..core.model.geometry import Bools, Floats, Ints
from ..core.model.mesh import Mesh
from .polydata import polydata
from .topology import once_a_mesh, outline_candidates, places_of

# "solids" are the rigid parts that show only the fronts of their triangles, and "surfaces" all the others.
Piece = Literal["solids", "surfaces", "edges", "outlines", "curves"]


@dataclass(frozen=True, eq=False)
class Batch:
    cells: Ints  # (c, 3) triangles or (c, 2) segments
    rows: Floats | Ints  # (v,)
    columns: dict[str, Floats]  # (v, …) `positions` in each part's own coordinates, and the shaders' attributes


@dataclass(frozen=True, eq=False)
class Copies:
    """These copies of one mesh are stored side by side."""

    mesh: Mesh
    first_rows: Ints
    mirrored: Bools


def surfaces_of(mesh: Mesh) -> Batch:
    return Batch(mesh.triangles, mesh.vertex_slots, {"positions": mesh.positions, "partNormal": mesh.normals})


@once_a_mesh
def edges_of(mesh: Mesh) -> Batch:
    return spaced(_lines(mesh, mesh.edges), mesh.edge_gap_mm)


@once_a_mesh
def curves_of(mesh: Mesh) -> Batch:
    return _lines(mesh, mesh.curves)


def outlines_of(mesh: Mesh) -> Batch:
    """Each end of a segment carries the normal of one side."""
    segments, normals = outline_candidates(mesh)
    ends = segments.ravel()
    columns = {"positions": mesh.positions[ends], "partNormal": normals.reshape(-1, 3)}
    return spaced(Batch(np.arange(len(ends)).reshape(-1, 2), mesh.vertex_slots[ends], columns), mesh.edge_gap_mm)


def spaced(lines: Batch, gap_mm: float) -> Batch:
    return replace(lines, columns=lines.columns | {"edgeGap": np.broadcast_to(gap_mm, len(lines.rows))})


def merge(groups: Iterable[Copies], piece_of: Callable[[Mesh], Batch]) -> vtkPolyData | None:
    pieces = [(piece, group) for group in groups if len((piece := piece_of(group.mesh)).cells)]
    if not pieces:
        return None
    vertex_count = sum(len(piece.rows) * len(group.first_rows) for piece, group in pieces)
    cell_count = sum(len(piece.cells) * len(group.first_rows) for piece, group in pieces)
    sample = pieces[0][0]
    columns = {name: np.empty((vertex_count, *one.shape[1:]), np.float32) for name, one in sample.columns.items()}
    rows = np.empty(vertex_count, np.float32)
    cells = np.empty((cell_count, sample.cells.shape[1]), np.int32)
    vertex, cell = 0, 0
    for piece, group in pieces:
        copies, size = len(group.first_rows), len(piece.rows)
        vertices = slice(vertex, vertex + copies * size)
        for name, column in piece.columns.items():
            columns[name][vertices].reshape(copies, *column.shape)[:] = column
        rows[vertices].reshape(copies, size)[:] = group.first_rows[:, None] + piece.rows
        block = cells[cell : cell + copies * len(piece.cells)].reshape(copies, *piece.cells.shape)
        np.add(
            piece.cells, (vertex + size * np.arange(copies, dtype=np.int32))[:, None, None], out=block, casting="unsafe"
        )
        block[group.mirrored] = block[group.mirrored][..., ::-1]
        vertex, cell = vertices.stop, cell + copies * len(piece.cells)
    return polydata(cells=cells, partRow=rows, **columns)


def _lines(mesh: Mesh, segments: Ints) -> Batch:
    """Segments of one colour share their ends, even across faces."""
    ends = segments.ravel()
    keys = places_of(mesh)[ends] << 32 | mesh.vertex_slots[ends] if len(ends) else ends
    _, firsts, renumbered = np.unique(keys, return_index=True, return_inverse=True)
    used = ends[firsts]
    return Batch(
        renumbered.reshape(-1, 2).astype(np.int32), mesh.vertex_slots[used], {"positions": mesh.positions[used]}
    )
