"""Snapping leads from a position in a picture to the vertex, edge or face that is meant."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np

from ..frames.frame import Frame
from ..frames.posed import drawn_mesh
from ..model.assembly import Assembly
from ..model.geometry import Bools, Floats, Ints, apply
from ..model.mesh import Mesh
from .fitting import fit
from .picks import Kind, Pick, lines_of, patches_of, pick_of

FEATURES: tuple[Kind, ...] = ("vertex", "edge", "face")
POINTS: tuple[Kind, ...] = ("vertex", "midpoint", "centre", "point")

_EDGE_PX, _POINT_PX = 6.0, 8.0  # how near the cursor must be
_END_SHARE = 0.25  # of a short edge, so that its ends leave some of it to be picked
_MOST_LEAVES, _MOST_EDGES = 12, 10  # near the cursor, which bounds the cost of a move
_BOX_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T


class SurfaceHit(Protocol):
    @property
    def leaf(self) -> int: ...
    @property
    def point(self) -> Floats: ...
    @property
    def face(self) -> int | None: ...


@dataclass(frozen=True, eq=False)
class Sight:
    """A sight has all that snapping needs to know of a picture."""

    assembly: Assembly
    frame: Frame  # as drawn
    boxes: Floats  # (n, 2, 3) around the leaves
    shown: Bools
    has_numbers: bool  # whether faces are those of a B-rep
    pixels: Callable[[Floats], Floats]  # from (…, 3) in the world to (…, 2); NaN behind the eye
    depths: Callable[[Floats], Floats]
    is_visible: Callable[[Floats], bool]

    def matrix(self, leaf: int) -> Floats:
        delta = self.frame.delta[leaf]
        return delta if leaf in self.frame.shapes else delta @ self.assembly.placements[leaf]

    def rest_mesh(self, leaf: int) -> Mesh:
        shape = self.frame.shapes.get(leaf)
        return shape.rest if shape else self.assembly.meshes[self.assembly.mesh_of[leaf]]

    def points(self, leaf: int, vertices: Ints) -> Floats:
        return apply(self.matrix(leaf), drawn_mesh(self.assembly, self.frame, leaf).positions[vertices])


class _Near(NamedTuple):
    miss_px: float
    leaf: int
    segment: int
    share: float


def snap(sight: Sight, cursor: Floats, hit: SurfaceHit | None, kinds: Collection[Kind] = FEATURES) -> Pick | None:
    """A point near the cursor wins over an edge, and an edge over the surface that `hit` found under it."""
    if not {"vertex", "midpoint", "centre", "edge"}.isdisjoint(kinds):
        for near in islice(_edges_near(sight, cursor, hit), _MOST_EDGES):
            if pick := _on_edge(sight, cursor, near, kinds):
                return pick
    if hit is None:
        return None
    if "part" in kinds:
        return _on_surface(sight, hit, "part")
    if hit.face is None:  # the cap of a cut is no face of the part
        return None
    return next((_on_surface(sight, hit, kind) for kind in ("face", "point") if kind in kinds), None)


def _edges_near(sight: Sight, cursor: Floats, hit: SurfaceHit | None) -> Iterator[_Near]:
    """Yield the nearest segment of each edge within reach, nearest first."""
    shown = np.flatnonzero(sight.shown)
    boxes = sight.boxes[shown]
    outlines = sight.pixels(boxes[:, _BOX_CORNERS, np.arange(3)])
    is_off = ((outlines.min(axis=1) > cursor + _POINT_PX) | (outlines.max(axis=1) < cursor - _POINT_PX)).any(axis=1)
    leaves = shown[~is_off][np.argsort(sight.depths(boxes[~is_off].mean(axis=1)))][:_MOST_LEAVES].tolist()
    found = []
    for leaf in dict.fromkeys([hit.leaf, *leaves] if hit else leaves):
        lines = lines_of(sight.rest_mesh(leaf))
        ends = sight.pixels(sight.points(leaf, lines.segments))
        shares = on_segments(cursor, ends[:, 0], ends[:, 1])
        misses = np.linalg.norm(ends[:, 0] + shares[:, None] * (ends[:, 1] - ends[:, 0]) - cursor, axis=1)
        close = np.flatnonzero(misses <= _POINT_PX)
        close = close[np.argsort(misses[close])]
        for segment in close[np.unique(lines.edge_of[close], return_index=True)[1]].tolist():
            found.append(_Near(float(misses[segment]), leaf, segment, float(shares[segment])))

    def rank(near: _Near) -> tuple[float, bool, float]:
        """Of edges that lie on one another, that of the part under the cursor is meant, or else the front one."""
        ends = sight.points(near.leaf, lines_of(sight.rest_mesh(near.leaf)).segments[near.segment])
        return round(near.miss_px, 1), not (hit and hit.leaf == near.leaf), float(sight.depths(ends).mean())

    yield from sorted(found, key=rank)


def _on_edge(sight: Sight, cursor: Floats, near: _Near, kinds: Collection[Kind]) -> Pick | None:
    leaf, mesh = near.leaf, sight.rest_mesh(near.leaf)
    lines, blend = lines_of(mesh), np.array([1 - near.share, near.share])
    edge, spot = int(lines.edge_of[near.segment]), lines.segments[near.segment]
    pick = pick_of(
        leaf, "edge", int(lines.numbers[near.segment]), mesh, lines.segments[lines.edge_of == edge], spot, blend
    )
    points = sight.points(leaf, pick.vertices)
    pixels = sight.pixels(points)
    reach_px = min(_POINT_PX, _END_SHARE * float(np.linalg.norm(np.diff(pixels[pick.cells], axis=1), axis=2).sum()))
    for end in np.searchsorted(pick.vertices, lines.ends(edge)).tolist() if "vertex" in kinds else ():
        if np.linalg.norm(pixels[end] - cursor) <= reach_px and sight.is_visible(points[end]):
            return replace(pick, kind="vertex", weights=(np.arange(len(points)) == end).astype(float))
    if near.miss_px > _EDGE_PX or not sight.is_visible(pick.weights @ points):
        return None
    if "edge" in kinds:
        return pick
    shape = fit(points, pick.cells)
    if "centre" in kinds and shape.kind == "circle":
        return replace(pick, kind="centre")
    if (
        "midpoint" in kinds
        and shape.kind == "line"
        and np.linalg.norm(sight.pixels(shape.centroid) - cursor) <= reach_px
    ):
        return replace(pick, kind="midpoint")
    return None


def _on_surface(sight: Sight, hit: SurfaceHit, kind: Kind) -> Pick:
    leaf, mesh = hit.leaf, sight.rest_mesh(hit.leaf)
    is_numbered = sight.has_numbers and leaf not in sight.frame.shapes and hit.face is not None
    start, stop = (0, len(mesh.triangles)) if hit.face is None else mesh.face_starts[hit.face : hit.face + 2]
    triangles = mesh.triangles[start:stop]
    corners = sight.points(leaf, triangles)
    # Only those whose boxes come as near as the nearest corner can hold the nearest point.
    gaps = np.linalg.norm(np.maximum(corners.min(axis=1) - hit.point, hit.point - corners.max(axis=1)).clip(0), axis=1)
    close = np.flatnonzero(gaps <= np.linalg.norm(corners[:, 0] - hit.point, axis=1).min() + 1e-9)
    weights = on_triangles(hit.point, corners[close])
    best = np.linalg.norm(np.einsum("tk,tki->ti", weights, corners[close]) - hit.point, axis=1).argmin()
    spot = triangles[close[best]]
    if kind == "point":
        cells = spot[None]
    elif kind == "part":
        cells = mesh.triangles
    else:
        cells = triangles if is_numbered else _patch(mesh, int(start + close[best]))
    number = hit.face + 1 if is_numbered and hit.face is not None and kind != "part" else 0
    return pick_of(leaf, kind, number, mesh, cells, spot, weights[best])


def _patch(mesh: Mesh, triangle: int) -> Ints:
    patches = patches_of(mesh)
    return mesh.triangles[patches == patches[triangle]]


def on_segments(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """Return how far along each segment, from 0 to 1, the spot nearest to the point is."""
    along = ends - starts
    return np.clip(dot(points - starts, along) / np.maximum(dot(along, along), 1e-300), 0, 1)


def on_triangles(points: Floats, corners: Floats) -> Floats:
    """Return (t, 3) weights that blend each triangle's corners into its spot nearest to the point."""
    points = np.broadcast_to(points, (len(corners), 3))[:, None]
    following, opposite = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None]
    inside = dot(np.cross(following - points, opposite - points), normals) / np.maximum(dot(normals, normals), 1e-300)
    shares = on_segments(points, corners, following)
    misses = corners + shares[..., None] * (following - corners) - points
    sides, rows = dot(misses, misses).argmin(axis=1), np.arange(len(corners))
    on_rim = np.zeros_like(inside)
    on_rim[rows, sides], on_rim[rows, (sides + 1) % 3] = 1 - shares[rows, sides], shares[rows, sides]
    is_inside = (inside >= 0).all(axis=1) & (np.abs(inside.sum(axis=1) - 1) < 1e-6)
    return np.where(is_inside[:, None], inside, on_rim)


def dot(one: Floats, other: Floats) -> Floats:
    return (one * other).sum(axis=-1)
