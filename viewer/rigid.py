"""The parts that keep their shape are uploaded once, in blocks, and posed by one table."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import NamedTuple, get_args

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkPolyData

from ..core.model.appearance import Appearance
from ..core.model.assembly import Assembly
from ..core.model.geometry import Bools, Floats, groups, ranges
from ..core.model.mesh import Mesh
from . import batches
from .batches import Batch, Copies, Piece
from .coarsening import CoarseMesh
from .detail import Levels, is_worthwhile
from .instancing import plan_blocks
from .paint import DrawColors
from .part_table import PartTable
from .topology import is_solid

_Pieces = dict[Piece, vtkPolyData | None]

LARGEST_BLOCK = 500_000  # triangles: some 50 MB. A GPU takes far longer to draw them than the CPU takes to ask
_MOST_TRIANGLES_OUTLINED = 2_000_000  # in larger models, outlines cost more than they show
_TRUE: Mapping[Piece, Callable[[Mesh], Batch]] = {
    "solids": batches.surfaces_of,
    "surfaces": batches.surfaces_of,
    "edges": batches.edges_of,
    "outlines": batches.outlines_of,
    "curves": batches.curves_of,
}
_COARSE: Mapping[Piece, Callable[[CoarseMesh], Batch]] = {
    "solids": CoarseMesh.surfaces,
    "surfaces": CoarseMesh.surfaces,
    "edges": CoarseMesh.edges,
    "outlines": CoarseMesh.outlines,
}


class _StoredCopies(NamedTuple):
    copies: Copies
    is_opaque: bool


class RigidParts:
    def __init__(self, assembly: Assembly, appearance: Appearance, centre: Floats, chunks: int) -> None:
        self._assembly = assembly
        self._mirrored, self._matrices = _mirrored(assembly.placements), assembly.placements
        # A part with one clear face shows its inside through it.
        opaque = np.minimum.reduceat(appearance.colors[:, 3], appearance.first_row[:-1]) == 1
        sizes = np.array([len(mesh.triangles) for mesh in assembly.meshes])[assembly.mesh_of]
        block_size = min(assembly.triangle_count // chunks + 1, LARGEST_BLOCK)
        plans = plan_blocks(4 * assembly.mesh_of + 2 * self._mirrored + opaque, sizes, block_size)

        # The table lists the leaves block by block, and instance by instance.
        order = np.concatenate([leaves.ravel() for leaves in plans])
        row_counts = np.diff(appearance.first_row)
        self._rows = ranges(appearance.first_row[order], row_counts[order])
        leaf_of_row = appearance.leaf_of_row[self._rows]
        self._leaf_of_row = slice(None) if np.array_equal(leaf_of_row, np.arange(len(order))) else leaf_of_row
        self._table = PartTable(len(self._rows), centre)
        self.blocks: list[InstanceBlock] = []
        start, is_outlined = 0, assembly.triangle_count <= _MOST_TRIANGLES_OUTLINED
        for leaves in plans:
            parts = leaves[0]  # what holds for the first instance holds for all
            ends = np.cumsum(row_counts[parts])
            own_rows, mirrored = ends - row_counts[parts], self._mirrored[parts]
            stored = [
                _StoredCopies(Copies(assembly.meshes[kind // 2], own_rows[own], mirrored[own]), bool(kind % 2))
                for kind, own in groups(2 * assembly.mesh_of[parts] + opaque[parts])
            ]
            first_rows = range(start, start + len(leaves) * ends[-1], ends[-1])
            start = first_rows.stop
            self.blocks.append(InstanceBlock(stored, self._table, first_rows, is_outlined))
        self._levels: Levels[list[_Pieces]] = Levels()
        self.error_mm = 0.0  # of the meshes that the blocks now give
        self.is_inside_out = False  # whether the pose has mirrored a part, as a GLB's animation can

    def build(self) -> None:
        for block in self.blocks:
            for piece in get_args(Piece):
                block.data(piece)
        self._levels.wait()

    def pose(self, matrices: Floats) -> None:
        self._matrices = matrices
        self._table.pose(matrices[self._leaf_of_row])
        self.is_inside_out = bool(((_mirrored(matrices) != self._mirrored) & (matrices[:, 3, 3] != 0)).any())

    def paint(self, paint: DrawColors) -> None:
        self._table.paint(paint, self._rows)

    def choose_detail(self, error_mm: float, is_moving: bool) -> None:
        """Have meshes made that stray no more than this. They are used only while things move."""
        if error_mm:
            growth = (_stretch(self._matrices) / self._stretch_of_mesh[self._assembly.mesh_of]).max(initial=1)
            error_mm /= growth  # a GLB's animation may enlarge a part
            self._levels.ask(error_mm, self._coarsened)
        self.error_mm, level = self._levels.best(error_mm if is_moving else 0)
        for index, block in enumerate(self.blocks):
            block.coarse = level[index] if level else {}

    def close(self) -> None:
        self._levels.close()

    @cached_property
    def _stretch_of_mesh(self) -> Floats:
        stretches = np.full(len(self._assembly.meshes), 1e-12)
        np.maximum.at(stretches, self._assembly.mesh_of, _stretch(self._assembly.placements))
        return stretches

    def _coarsened(self, error_mm: float) -> list[_Pieces] | None:
        """Return each block's pieces, unless they would save too little to be worth their error."""
        meshes, copies = self._assembly.meshes, np.bincount(self._assembly.mesh_of)
        stretches = self._stretch_of_mesh
        used = sorted(np.flatnonzero(copies), key=stretches.item)  # of a mesh that is listed twice, the finer stays
        coarse = {meshes[index]: CoarseMesh(meshes[index], error_mm / stretches[index]) for index in used}
        triangle_count = sum(coarse[meshes[index]].triangle_count * copies[index] for index in used)
        if not is_worthwhile(triangle_count, self._assembly.triangle_count):
            return None
        made = {make: cache(lambda mesh, make=make: make(coarse[mesh])) for make in _COARSE.values()}
        return [{piece: block.merged(piece, made[make]) for piece, make in _COARSE.items()} for block in self.blocks]


class InstanceBlock:
    """A block merges some parts. Each instance draws them with the table's rows from one of `first_rows` on."""

    defines = ("RIGID",)

    def __init__(self, stored: list[_StoredCopies], table: PartTable, first_rows: range, is_outlined: bool) -> None:
        self.table, self.textures = table, {"parts": table.texture}
        self.first_rows, self.rows = first_rows, slice(first_rows.start, first_rows.stop)
        self.coarse: _Pieces = {}  # what stands in for the true pieces just now
        self._stored, self._is_outlined = stored, is_outlined
        self._true: _Pieces = {}

    def data(self, piece: Piece) -> vtkPolyData | None:
        """Each piece is merged when it is first shown."""
        if piece not in self._true:
            self._true[piece] = self.merged(piece, _TRUE[piece])
        return self.coarse.get(piece, self._true[piece])

    def merged(self, piece: Piece, batch_of: Callable[[Mesh], Batch]) -> vtkPolyData | None:
        if piece == "outlines" and not self._is_outlined:
            return None
        stored = self._stored
        if piece in ("solids", "surfaces"):
            stored = [one for one in stored if (one.is_opaque and is_solid(one.copies.mesh)) == (piece == "solids")]
        return batches.merge([one.copies for one in stored], batch_of)


def _mirrored(matrices: Floats) -> Bools:
    (a, b, c), (d, e, f), (g, h, i) = matrices[:, :3, :3].transpose(1, 2, 0)  # np.linalg.det takes ten times as long
    return a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0


def _stretch(matrices: Floats) -> Floats:
    """Return a bound on how much each matrix lengthens anything. It is exact for one that scales evenly."""
    linear = matrices[:, :3, :3]
    return np.sqrt(np.abs(linear.transpose(0, 2, 1) @ linear).sum(axis=2).max(axis=1))
