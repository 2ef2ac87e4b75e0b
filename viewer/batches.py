"""Every placed part end to end in one set of arrays, each vertex marked with its row of the part table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..core.geometry import Bools, Floats, Ints
from ..core.mesh import Mesh
from .outlines import outline_candidates


@dataclass(frozen=True, eq=False)
class Batch:
    positions: Floats  # (v, 3) in each part's own coordinates
    normals: Floats | None  # (v, 3)
    rows: Ints  # (v,)
    cells: Ints  # (c, 3) triangles or (c, 2) segments


@dataclass(frozen=True, eq=False)
class Instances:
    """The places of one mesh."""

    mesh: Mesh
    first_rows: Ints
    mirrored: Bools


def surfaces_of(mesh: Mesh) -> Batch:
    return Batch(mesh.positions, mesh.normals, mesh.vertex_slots, mesh.triangles)


def edges_of(mesh: Mesh) -> Batch:
    return _lines(mesh, mesh.edges)


def curves_of(mesh: Mesh) -> Batch:
    return _lines(mesh, mesh.curves)


def outlines_of(mesh: Mesh) -> Batch:
    """Each end of a segment carries the normal of one side."""
    segments, normals = outline_candidates(mesh)
    ends = segments.ravel()
    return Batch(
        mesh.positions[ends], normals.reshape(-1, 3), mesh.vertex_slots[ends], np.arange(len(ends)).reshape(-1, 2)
    )


def merge(groups: Iterable[Instances], piece_of: Callable[[Mesh], Batch]) -> Batch | None:
    pieces = [(piece, group) for group in groups if len((piece := piece_of(group.mesh)).cells)]
    if not pieces:
        return None
    vertex_count = sum(len(piece.positions) * len(group.first_rows) for piece, group in pieces)
    cell_count = sum(len(piece.cells) * len(group.first_rows) for piece, group in pieces)
    sample = pieces[0][0]
    positions = np.empty((vertex_count, 3), np.float32)
    normals = None if sample.normals is None else np.empty_like(positions)
    rows = np.empty(vertex_count, np.int32)
    cells = np.empty((cell_count, sample.cells.shape[1]), np.int32)
    vertex, cell = 0, 0
    for piece, group in pieces:
        copies, size = len(group.first_rows), len(piece.positions)
        vertices = slice(vertex, vertex + copies * size)
        positions[vertices].reshape(copies, size, 3)[:] = piece.positions
        if normals is not None:
            normals[vertices].reshape(copies, size, 3)[:] = piece.normals
        rows[vertices].reshape(copies, size)[:] = group.first_rows[:, None] + piece.rows
        block = cells[cell : cell + copies * len(piece.cells)].reshape(copies, *piece.cells.shape)
        np.add(
            piece.cells, (vertex + size * np.arange(copies, dtype=np.int32))[:, None, None], out=block, casting="unsafe"
        )
        block[group.mirrored] = block[group.mirrored][..., ::-1]
        vertex, cell = vertices.stop, cell + copies * len(piece.cells)
    return Batch(positions, normals, rows, cells)


def _lines(mesh: Mesh, segments: Ints) -> Batch:
    used, renumbered = np.unique(segments, return_inverse=True)
    return Batch(mesh.positions[used], None, mesh.vertex_slots[used], renumbered.reshape(-1, 2))
