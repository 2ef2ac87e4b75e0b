"""A mesh is sliced across its centreline, so that it has vertices wherever it may bend."""

from dataclasses import replace

import numpy as np

from ...model.geometry import Floats, Ints, ranges, unit
from ...model.mesh import Mesh
from .spec import TubeFault

MOST_TRIANGLES = 700_000
_ON_SLICE = 1e-3  # of a step: a cut any nearer to a vertex would leave slivers


def refine(mesh: Mesh, levels: Floats) -> Mesh:
    """Cut every triangle and line where the vertices' `levels`, interpolated, pass a whole number."""
    whole = np.round(levels)
    levels = np.where(np.abs(levels - whole) < _ON_SLICE, whole, levels)
    order = np.argsort(levels[mesh.triangles], axis=1, kind="stable")
    low, middle, high = np.take_along_axis(mesh.triangles, order, axis=1).T
    sides = np.array([[low, high], [low, middle], [middle, high]]).transpose(0, 2, 1)
    lines = np.vstack([mesh.edges, mesh.curves])
    lines = np.take_along_axis(lines, np.argsort(levels[lines], axis=1), axis=1)

    pieces = 1 + _cut_counts(levels[sides]).sum(axis=0)
    total = max(pieces.sum(), _cut_counts(levels[lines]).sum())
    if total > max(MOST_TRIANGLES, len(mesh.triangles)):
        cause = f"slicing it would make {total:,.0f} triangles, and the limit is {MOST_TRIANGLES:,}"
        raise TubeFault(cause, "Raise maxSegmentLength.")

    cuts = _Cuts(levels, np.vstack([sides.reshape(-1, 2), lines]))
    triangles = _zip_sides(cuts, low, middle, high)
    is_flipped = np.repeat((order[:, 1] - order[:, 0]) % 3 != 1, pieces.astype(int))
    triangles[is_flipped] = triangles[is_flipped, ::-1]
    return replace(
        mesh,
        positions=cuts.interpolate(mesh.positions),
        normals=unit(cuts.interpolate(mesh.normals)),
        triangles=triangles,
        face_starts=np.append(0, np.cumsum(pieces)).astype(int)[mesh.face_starts],
        edges=_split_lines(cuts, lines[: len(mesh.edges)]),
        curves=_split_lines(cuts, lines[len(mesh.edges) :]),
    )


def _cut_counts(end_levels: Floats) -> Floats:
    return np.maximum(np.ceil(end_levels[..., 1]) - np.floor(end_levels[..., 0]) - 1, 0)


class _Cuts:
    """The cuts are new vertices, numbered on from the old. Whatever shares an edge shares the cuts on it."""

    def __init__(self, levels: Floats, edges: Ints) -> None:
        """Each edge runs from its lower level to its higher."""
        self._old_count = len(levels)
        self._keys = np.unique(self._key(edges[:, 0], edges[:, 1]))
        ends = np.column_stack(np.divmod(self._keys, self._old_count))
        self._counts = _cut_counts(levels[ends]).astype(int)
        self._firsts = self._old_count + np.cumsum(self._counts) - self._counts
        new_levels = ranges(np.floor(levels[ends[:, 0]]).astype(int) + 1, self._counts)
        self._low, self._high = np.repeat(ends, self._counts, axis=0).T
        self._shares = (new_levels - levels[self._low]) / (levels[self._high] - levels[self._low])
        self.levels = np.append(levels, new_levels)

    def between(self, low: Ints, high: Ints) -> tuple[Ints, Ints]:
        """Return the new vertices on these edges, each edge's in rising order, and for each the index of its edge."""
        edges = np.searchsorted(self._keys, self._key(low, high))
        return ranges(self._firsts[edges], self._counts[edges]), np.repeat(np.arange(len(low)), self._counts[edges])

    def interpolate(self, values: Floats) -> Floats:
        return np.vstack([values, values[self._low] + self._shares[:, None] * (values[self._high] - values[self._low])])

    def _key(self, low: Ints, high: Ints) -> Ints:
        return low.astype(np.int64) * self._old_count + high


def _zip_sides(cuts: _Cuts, low: Ints, middle: Ints, high: Ints) -> Ints:
    """Climb each triangle's long side and its two short ones together. Each vertex passed closes one new triangle."""
    every = np.arange(len(low))
    runs = [
        (low, every),
        cuts.between(low, high),
        cuts.between(low, middle),
        (middle, every),
        cuts.between(middle, high),
        (high, every),
    ]
    vertices, owners = (np.concatenate(column) for column in zip(*runs, strict=True))
    order = np.lexsort((cuts.levels[vertices], owners))
    vertices = vertices[order]
    run_of = np.repeat(np.arange(len(runs)), [len(run) for run, _ in runs])[order]
    places = np.arange(len(vertices))
    is_start = run_of == 0
    last_on_long = np.maximum.accumulate(np.where(run_of <= 1, places, 0))
    last_on_short = np.maximum.accumulate(np.where(run_of != 1, places, 0))
    closing = np.flatnonzero(~is_start & ~np.roll(is_start, 1))
    return vertices[np.column_stack([last_on_long[closing - 1], last_on_short[closing - 1], closing])]


def _split_lines(cuts: _Cuts, lines: Ints) -> Ints:
    every = np.arange(len(lines))
    inner, owners = cuts.between(lines[:, 0], lines[:, 1])
    starts = np.append(lines[:, 0], inner)[np.argsort(np.append(every, owners), kind="stable")]
    ends = np.append(inner, lines[:, 1])[np.argsort(np.append(owners, every), kind="stable")]
    return np.column_stack([starts, ends])
