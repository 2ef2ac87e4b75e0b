"""A plane cuts meshes into closed loops that bound material and open lines that do not."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from ..model.assembly import Assembly
from ..model.geometry import Bools, Floats, Ints, apply, moved_boxes
from ..model.mesh import Mesh
from .frame import Frame
from .posed import drawn_mesh, world_boxes, world_matrices

_ROUNDING = 4e-7  # of a mesh's largest coordinate: a few steps of float32
_GAPS = (1e-5, 1e-4, 1e-3, 3e-3)  # of a part's size: cracks between faces that are bridged, the narrowest first
_STRAIGHT_RAD = 1e-6


@dataclass(frozen=True, eq=False)
class Plane:
    """A plane has its own axes, of unit length. It is seen from the side that `right` × `up` points to."""

    origin: Floats  # (3,)
    right: Floats  # (3,)
    up: Floats  # (3,)

    @cached_property
    def from_world(self) -> Floats:
        """The (4, 4) matrix goes from the world to (right, up, height towards the viewer)."""
        matrix = np.eye(4)
        matrix[:3, :3] = self.right, self.up, np.cross(self.right, self.up)
        matrix[:3, 3] = -matrix[:3, :3] @ self.origin
        return matrix


@dataclass(frozen=True, eq=False)
class Cut:
    """A cut is what a plane makes of one part, as (k, 2) points in the plane's axes (mm)."""

    loops: tuple[Floats, ...] = ()  # anticlockwise around material, clockwise around holes; the last point is no repeat
    lines: tuple[Floats, ...] = ()  # from open surfaces, and from curves that lie in the plane
    slot: int = 0  # the colour slot of most of the faces that were cut
    in_front: bool = False  # it is a face in the plane, whose material lies on the viewer's side

    def __bool__(self) -> bool:
        return bool(self.loops or self.lines)

    @cached_property
    def area_mm2(self) -> float:
        return sum(map(signed_area, self.loops))

    @cached_property
    def outlines(self) -> tuple[Floats, ...]:
        """The outlines are all that a pen draws: the loops, each with its first point repeated, then the lines."""
        return (*(np.vstack([loop, loop[:1]]) for loop in self.loops), *self.lines)

    @cached_property
    def length_mm(self) -> float:
        return sum(map(_length, self.outlines))

    @cached_property
    def box(self) -> Floats:
        points = np.vstack(self.outlines)
        return np.array([points.min(axis=0), points.max(axis=0)])


def cut_frame(assembly: Assembly, frame: Frame, plane: Plane, leaves: Bools) -> dict[int, Cut]:
    """Return the cut of each flagged leaf that the plane meets."""
    matrices = plane.from_world @ world_matrices(assembly, frame)
    low, high = world_boxes(assembly, frame, matrices)[:, :, 2].T
    slack = _rounding_mm(assembly.local_boxes, matrices)
    for leaf, shape in frame.shapes.items():
        slack[leaf] = _rounding_mm(shape.mesh.box[None], matrices[[leaf]])[0]
    near = np.flatnonzero(leaves & (low <= slack) & (high >= -slack)).tolist()
    return {leaf: cut for leaf in near if (cut := cut_mesh(drawn_mesh(assembly, frame, leaf), matrices[leaf]))}


def cut_mesh(mesh: Mesh, to_plane: Floats) -> Cut:
    """Cut a mesh where `to_plane` (4, 4) brings its z to zero.

    A vertex in the plane counts as just off it, which keeps every loop closed. Where a face lies in the plane the
    two sides differ, and the one with more material is taken.
    """
    points = apply(to_plane, mesh.positions)
    rounding_mm = float(_rounding_mm(mesh.box[None], to_plane[None])[0])
    heights = points[:, 2]
    is_on = np.abs(heights) <= rounding_mm
    heights[is_on] = 0
    size_mm = float(np.linalg.norm(np.ptp(moved_boxes(to_plane[None], mesh.box[None])[0], axis=0)))

    cut = _cut_between(mesh, points, heights >= 0, size_mm, rounding_mm)
    lying = mesh.triangles[is_on[mesh.triangles].all(axis=1)]
    if len(lying) or (not cut and is_on.any()):
        front = _cut_between(mesh, points, heights > 0, size_mm, rounding_mm)
        if not cut or front.area_mm2 > cut.area_mm2 + rounding_mm * size_mm:
            cut = replace(front, in_front=True)
    loose = mesh.curves[is_on[mesh.curves].all(axis=1)]
    if not cut:
        loose = np.vstack([loose, _rim(lying)])  # of a flat sheet
    if len(loose):
        loops, lines = _trace(points[loose, :2], size_mm)
        cut = replace(cut, lines=(*cut.lines, *lines, *(np.vstack([loop, loop[:1]]) for loop in loops)))
    return cut


def box_of(cuts: Iterable[Cut]) -> Floats:
    """Return the (2, 2) box around one or more cuts."""
    corners = np.vstack([cut.box for cut in cuts])
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def signed_area(loop: Floats) -> float:
    x, y = (loop - loop[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def _length(line: Floats) -> float:
    return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())


def _rounding_mm(boxes: Floats, matrices: Floats) -> Floats:
    """Return (n,): how far rounding alone may have put a vertex of each mesh off the plane."""
    return _ROUNDING * np.abs(boxes).max(axis=(1, 2)) * np.linalg.norm(matrices[:, 2, :3], axis=1)


def _cut_between(mesh: Mesh, points: Floats, is_above: Bools, size_mm: float, rounding_mm: float) -> Cut:
    sides = is_above[mesh.triangles]
    crossing = np.flatnonzero(sides.any(axis=1) & ~sides.all(axis=1))
    if not len(crossing):
        return Cut()
    triangles, sides = mesh.triangles[crossing], sides[crossing]
    following, next_sides = np.roll(triangles, -1, axis=1), np.roll(sides, -1, axis=1)
    falls, rises = sides & ~next_sides, ~sides & next_sides
    starts = _meeting(points[following[falls]], points[triangles[falls]])
    ends = _meeting(points[triangles[rises]], points[following[rises]])

    loops, lines = _trace(np.stack([starts, ends], axis=1), size_mm)
    # A plane that only grazes a part leaves loops without an inside.
    loops = [loop for loop in loops if abs(signed_area(loop)) > rounding_mm * _length(loop)]
    if sum(map(signed_area, loops)) < 0:  # mirrored, or written inside out
        loops = [loop[::-1] for loop in loops]
    slot = np.bincount(mesh.triangle_slots[crossing], np.linalg.norm(ends - starts, axis=1)).argmax()
    return Cut(tuple(loops), tuple(lines), int(slot))


def _meeting(below: Floats, above: Floats) -> Floats:
    """Return where edges meet the plane.

    Both triangles of an edge get the same bits, and a vertex in the plane is exact.
    """
    share = below[:, 2:] / (below[:, 2:] - above[:, 2:])
    return (1 - share) * below[:, :2] + share * above[:, :2]


def _rim(triangles: Ints) -> Ints:
    """Return the edges that belong to only one of the triangles."""
    edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    _, firsts, uses = np.unique(np.sort(edges, axis=1), axis=0, return_index=True, return_counts=True)
    return edges[firsts[uses == 1]]


def _trace(segments: Floats, size_mm: float) -> tuple[list[Floats], list[Floats]]:
    """Join (s, 2, 2) segments into loops and open lines. Segment k has the ends 2k and 2k + 1."""
    ends = segments[(segments[:, 0] != segments[:, 1]).any(axis=1)].reshape(-1, 2)
    partners = _partners(ends, size_mm)
    partner_of, is_traced = partners.tolist(), [False] * (len(ends) // 2)
    loops, lines = [], []
    for first in [*np.flatnonzero(partners < 0).tolist(), *range(0, len(ends), 2)]:
        path, at = [], first
        while at >= 0 and not is_traced[at >> 1]:
            is_traced[at >> 1] = True
            path.append(at)
            at = partner_of[at ^ 1]
        if path and at < 0:
            lines.append(_without_midpoints(ends[[*path, path[-1] ^ 1]]))
        elif len(path) > 2:
            loop = _without_midpoints(ends[[path[-1], *path, first]])[1:-1]
            runs_backwards = 2 * sum(end & 1 for end in path) > len(path)  # some faces are wound the wrong way
            loops += [loop[::-1] if runs_backwards else loop] if len(loop) > 2 else []
    return loops, lines


def _partners(ends: Floats, size_mm: float) -> Ints:
    """Return for each end the one that it is joined to, or -1."""
    partners = np.full(len(ends), -1)
    # First head to tail, and in the mesh's order, which keeps apart solids that touch.
    places = np.unique(ends @ [1, 1j], return_inverse=True)[1]
    tails, heads = (places[side::2] * len(ends) + _repeat_numbers(places[side::2]) for side in (0, 1))
    _, tail, head = np.intersect1d(tails, heads, assume_unique=True, return_indices=True)
    partners[2 * tail], partners[2 * head + 1] = 2 * head + 1, 2 * tail
    # Two ends within a third of a cell of each other share a cell in one of these three grids.
    for gap, shift in product(_GAPS, (0, 1 / 3, 2 / 3)):
        free = np.flatnonzero(partners < 0)
        if not len(free):
            break
        cells = np.floor(ends[free] / (gap * size_mm) + shift) @ [1, 1j]
        order = np.argsort(cells, kind="stable")
        seconds = np.flatnonzero(_repeat_numbers(cells[order]) % 2)
        one, other = free[order[seconds - 1]], free[order[seconds]]
        partners[one], partners[other] = other, one
    return partners


def _repeat_numbers(keys: np.ndarray) -> Ints:
    """Return for each key how many times it has come before."""
    order = np.argsort(keys, kind="stable")
    numbers = np.empty(len(keys), int)
    numbers[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return numbers


def _without_midpoints(line: Floats) -> Floats:
    """Drop the points that the diagonals of flat faces leave in straight runs."""
    steps = np.diff(line @ [1, 1j])
    turns = steps[1:] * steps[:-1].conj()
    is_corner = (np.abs(np.angle(turns)) > _STRAIGHT_RAD) | (turns == 0)
    return line[np.concatenate([[True], is_corner, [True]])]
