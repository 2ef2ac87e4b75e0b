"""Parts touch as written, roughly, if points strewn over their surfaces fall into the same cell of a grid."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..model.assembly import Assembly
from ..model.creases import area_vectors
from ..model.geometry import Bools, Floats, Ints, box_around, groups, ranges
from ..model.mesh import Mesh

_CELLS_ACROSS = 150  # the model's diagonal
_POINTS_A_CELL, _FEWEST_POINTS, _MOST_POINTS = 3, 24, 400_000


class _Grid(NamedTuple):
    """The grid lists each pair of a leaf and a cell that its surface passes through."""

    leaves: Ints
    cells: Ints


_grids: WeakKeyDictionary[Assembly, _Grid] = WeakKeyDictionary()


class Contacts:
    """Contacts are between units, which are sets of leaves. A leaf of unit −1 is left out. Flags are over the units."""

    def __init__(self, assembly: Assembly, unit_of_leaf: Ints) -> None:
        if assembly not in _grids:
            _grids[assembly] = _grid_of(assembly)
        grid = _grids[assembly]
        units = unit_of_leaf[grid.leaves]
        self._units, self._cells = units[units >= 0], grid.cells[units >= 0]
        self._cell_count = int(grid.cells.max(initial=0)) + 1

    def steps_from(self, front: Bools) -> Floats:
        """Count the contacts from the flagged units to each."""
        steps, count = np.full(len(front), np.inf), 0
        while front.any():
            steps[front], count = count, count + 1
            touching = self._units[self._cells_of(front)[self._cells]]
            front = (np.bincount(touching, minlength=len(front)) > 0) & np.isinf(steps)
        return steps

    def clusters(self, among: Bools) -> Ints:
        """Give the same number to flagged units that are joined by contacts among themselves. Others get their own."""
        units, cells = self._units[among[self._units]], self._cells[among[self._units]]
        numbers, before = np.arange(len(among)), np.full(len(among), -1)
        while not np.array_equal(numbers, before):
            before, least = numbers.copy(), np.full(self._cell_count, len(among))
            np.minimum.at(least, cells, numbers[units])
            np.minimum.at(numbers, units, least[cells])
            numbers = numbers[numbers]
        return numbers

    def areas(self, clusters: Ints, others: Bools) -> Ints:
        """Return, for each unit, over how many cells its cluster touches the flagged units."""
        is_shared = self._cells_of(others)[self._cells]
        pairs = np.unique(clusters[self._units[is_shared]] * self._cell_count + self._cells[is_shared])
        return np.bincount(pairs // self._cell_count, minlength=len(clusters))[clusters]

    def touching(self) -> tuple[Ints, Ints]:
        """Return the (p, 2) pairs of units that touch, and over how many cells each does."""
        count = int(self._units.max(initial=0)) + 1
        cells, units = np.divmod(np.unique(self._cells * count + self._units), count)
        firsts = np.arange(len(cells))
        later = np.searchsorted(cells, cells, side="right") - firsts - 1
        keys, areas = np.unique(np.repeat(units, later) * count + units[ranges(firsts + 1, later)], return_counts=True)
        return np.column_stack(np.divmod(keys, count)), areas

    def _cells_of(self, flags: Bools) -> Bools:
        return np.bincount(self._cells[flags[self._units]], minlength=self._cell_count) > 0


def _grid_of(assembly: Assembly) -> _Grid:
    """There are two grids, half a cell apart, so that no cell wall hides a contact."""
    box = box_around(assembly.boxes[assembly.has_geometry])
    cell_mm = float(np.linalg.norm(box[1] - box[0])) / _CELLS_ACROSS or 1.0
    areas = [np.linalg.norm(area_vectors(mesh.positions, mesh.triangles), axis=1) / 2 for mesh in assembly.meshes]
    total = np.array([area.sum() for area in areas])[assembly.mesh_of].sum() or 1.0
    density, chance = min(_POINTS_A_CELL / cell_mm**2, _MOST_POINTS / total), np.random.default_rng(0)
    side, keys = _CELLS_ACROSS + 3, [np.zeros(0, np.int64)]
    for part, leaves in groups(assembly.mesh_of):
        if areas[part].any():
            points, placements = (
                _strewn(assembly.meshes[part], areas[part], density, chance),
                assembly.placements[leaves],
            )
            placed = (points @ placements[:, :3, :3].transpose(0, 2, 1) + placements[:, None, :3, 3] - box[0]) / cell_mm
            for grid in (0, 1):
                cells = (placed + grid / 2).astype(np.int64) @ (1, side, side**2) + grid * side**3
                keys.append((cells * len(assembly.leaves) + leaves[:, None]).ravel())
    cells, leaves = np.divmod(np.unique(np.concatenate(keys)), len(assembly.leaves))
    return _Grid(leaves, np.cumsum(np.diff(cells, prepend=-1) > 0, dtype=np.int64))


def _strewn(mesh: Mesh, areas: Floats, density: float, chance: np.random.Generator) -> Floats:
    ends = np.cumsum(areas, dtype=float)
    count = max(_FEWEST_POINTS, int(ends[-1] * density))
    triangles = mesh.triangles[np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)]
    return np.einsum("nk,nki->ni", chance.dirichlet((1, 1, 1), count), mesh.positions[triangles])
