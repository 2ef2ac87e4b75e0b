"""A pick is a piece of a part that the user has pointed at. It is pinned to the part, so it is found in any frame."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from ..frames.frame import Frame
from ..model.assembly import Assembly
from ..model.creases import components, weld
from ..model.geometry import Floats, Ints, apply, unit
from ..model.mesh import Mesh

# A vertex, a midpoint and a centre belong to an edge, and a point to one triangle of a face.
Kind = Literal["vertex", "midpoint", "centre", "point", "edge", "face", "part"]

_CORNER = np.cos(np.radians(36))  # where a line of a mesh file turns more, one edge ends and another begins
_UNLIKE = 4.0  # or where one segment is this many times as long as the last, as a side is after a fillet


@dataclass(frozen=True, eq=False)
class Pick:
    leaf: int
    kind: Kind
    number: int  # of its edge or face, as in `#part.e7`; 0 where the file has no exact one
    mesh: Mesh  # the leaf's, or its `Shape.rest` if it was bent
    vertices: Ints  # (v,) into the mesh
    cells: Ints  # (c, 2) segments or (c, 3) triangles, into `vertices`
    weights: Floats  # (v,) that blend the vertices into the spot that was pointed at

    @property
    def is_point(self) -> bool:
        return self.kind in ("vertex", "midpoint", "centre", "point")

    @property
    def is_on_edge(self) -> bool:
        return self.cells.shape[1] == 2

    @property
    def key(self) -> tuple[object, ...]:
        """The key is equal for two picks of one thing."""
        spot = self.weights.tobytes() if self.kind in ("vertex", "point") else None
        return self.leaf, self.kind, int(self.vertices[0]), int(self.vertices[-1]), len(self.cells), spot

    def points(self, assembly: Assembly, frame: Frame) -> Floats:
        """Return (v, 3): where its vertices are in the world."""
        shape, points = frame.shapes.get(self.leaf), self.mesh.positions[self.vertices].astype(float)
        if shape and shape.rest is self.mesh:
            points = shape.positions[self.vertices].astype(float)
        else:
            if self.mesh is assembly.meshes[assembly.mesh_of[self.leaf]]:
                points = apply(assembly.placements[self.leaf], points)
            if shape and shape.carry:
                points = shape.carry(points)
        return apply(frame.delta[self.leaf], points)


def pick_of(leaf: int, kind: Kind, number: int, mesh: Mesh, cells: Ints, spot: Ints, weights: Floats) -> Pick:
    """`cells` and `spot` index the mesh's vertices, and `weights` blend those of `spot`."""
    vertices, own = np.unique(cells, return_inverse=True)
    blend = np.bincount(np.searchsorted(vertices, spot), weights, len(vertices)).astype(float)
    return Pick(leaf, kind, number, mesh, vertices, own.reshape(cells.shape), blend)


@dataclass(frozen=True, eq=False)
class Lines:
    """The edges and loose curves of a mesh are held as segments."""

    segments: Ints  # (s, 2) of vertices
    numbers: Ints  # (s,) as `Pick.number`
    edge_of: Ints  # (s,) the same for the segments of one edge
    places: Ints  # (s, 2) the same for ends that meet

    def ends(self, edge: int) -> Ints:
        """Return the vertices at which an edge ends. A closed one has none."""
        own = self.edge_of == edge
        _, firsts, uses = np.unique(self.places[own], return_index=True, return_counts=True)
        return self.segments[own].ravel()[firsts[uses == 1]]


@lru_cache(maxsize=64)
def lines_of(mesh: Mesh) -> Lines:
    segments = np.vstack([mesh.edges, mesh.curves])
    numbers = np.concatenate([mesh.edge_numbers, mesh.curve_numbers])
    numbers = numbers if len(numbers) == len(segments) else np.zeros(len(segments), int)
    points = mesh.positions[segments].astype(float)
    places = weld(points.reshape(-1, 3)).reshape(-1, 2) if len(segments) else segments
    edge_of = numbers if numbers.all() else np.where(numbers, numbers, -1 - _chains(points, places))
    return Lines(segments, numbers, edge_of, places)


@lru_cache(maxsize=64)
def patches_of(mesh: Mesh) -> Ints:
    """Return (t,), the same for the triangles of one smooth piece. Such pieces share no vertices."""
    triangles = mesh.triangles
    return components(len(mesh.positions), triangles[:, :2].ravel(), triangles[:, 1:].ravel())[triangles[:, 0]]


def _chains(points: Floats, places: Ints) -> Ints:
    """Label segments alike where just two meet, and one runs on smoothly from the other."""
    order = np.argsort(places.ravel(), kind="stable")
    _, firsts, uses = np.unique(places.ravel()[order], return_index=True, return_counts=True)
    one, other = order[firsts[uses == 2]], order[firsts[uses == 2] + 1]
    outward = (points[:, ::-1] - points).reshape(-1, 3)
    lengths = np.sort(np.linalg.norm([outward[one], outward[other]], axis=2), axis=0)
    cosines = -np.einsum("ij,ij->i", unit(outward[one]), unit(outward[other]))
    runs_on = (cosines > 1 - 1e-8) | ((cosines > _CORNER) & (lengths[1] < _UNLIKE * lengths[0]))
    return components(len(points), one[runs_on] // 2, other[runs_on] // 2)
