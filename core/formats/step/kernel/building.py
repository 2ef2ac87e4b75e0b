"""The kernel's triangulations are copied into a `Mesh`: triangles with true normals, CAD edges and loose curves."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepLib import BRepLib_ToolTriangulatedShape
from OCP.collections import IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher as ShapeMap
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS

from ....model.creases import area_vectors
from ....model.geometry import Floats, Ints, apply, unit
from ....model.mesh import Mesh
from . import meshing
from .labels import Shape
from .meshing import EDGE, FACE
from .tree import matrix_of_location
from .triangulations import arrays_of

_ENDLESS_MM = 1e50


def build_mesh(
    shape: Shape,
    faces: list[Shape],
    stand_ins: Mapping[int, list[Shape]],
    origin: Floats,
    chord: float,
    angle_rad: float,
) -> Mesh:
    """A face whose index is in `stand_ins` is drawn as those, which may be none. The mesh has no colours."""
    builder, face_starts = _Builder(meshing.shape_map(shape, EDGE), origin), [0]
    for index, face in enumerate(faces):
        for piece in stand_ins.get(index, [face]):
            builder.add_face(piece, with_edges=piece is face)
        face_starts.append(builder.triangle_count)
    loose = TopExp_Explorer(shape, EDGE, FACE)
    while loose.More():
        builder.add_curve(TopoDS.Edge(loose.Current()), chord, angle_rad)
        loose.Next()
    return builder.mesh(np.array(face_starts, np.int32))


class _Builder:
    def __init__(self, all_edges: ShapeMap, origin: Floats) -> None:
        self._origin = origin
        self.triangle_count = 0
        self._vertex_count = 0
        self._positions: list[Floats] = [np.zeros((0, 3))]
        self._normals: list[Floats] = [np.zeros((0, 3))]
        self._triangles: list[Ints] = [np.zeros((0, 3), int)]
        self._edges: list[tuple[int, int]] = []
        self._curves: list[tuple[int, int]] = []
        self._drawn_edges, self._all_edges = ShapeMap(), all_edges
        self._edge_numbers: list[int] = []
        self._curve_numbers: list[int] = []

    def add_face(self, face: Shape, with_edges: bool) -> None:
        location = TopLoc_Location()
        triangulation = BRep_Tool.Triangulation_s(face, location)
        has_own_normals = triangulation.HasNormals()
        if not has_own_normals:
            BRepLib_ToolTriangulatedShape.ComputeNormals_s(face, triangulation)
        positions, normals, triangles = arrays_of(triangulation)
        # The reader winds the strips of a face that came as triangles against the normals that came with them.
        if has_own_normals and np.sum(area_vectors(positions, triangles - 1) * normals[triangles[:, 0] - 1]) < 0:
            triangles = triangles[:, ::-1]
        flipped = face.Orientation() == TopAbs_Orientation.TopAbs_REVERSED
        if flipped:
            normals = -normals
        if not location.IsIdentity():
            matrix = matrix_of_location(location)
            positions, normals = apply(matrix, positions), unit(normals @ matrix[:3, :3].T)
            flipped ^= bool(np.linalg.det(matrix) < 0)
        before = self._vertex_count - 1  # the kernel counts nodes from 1
        if with_edges:
            self._add_edges(face, triangulation, location, triangles, before)
        self._triangles.append((triangles[:, ::-1] if flipped else triangles) + before)
        self.triangle_count += len(triangles)
        self._add_vertices(positions, normals)

    def add_curve(self, edge: Shape, chord: float, angle_rad: float) -> None:
        if BRep_Tool.Degenerated_s(edge) or not BRep_Tool.IsGeometric_s(edge):
            return
        curve = BRepAdaptor_Curve(edge)
        if max(abs(curve.FirstParameter()), abs(curve.LastParameter())) > _ENDLESS_MM:
            return
        samples = GCPnts_TangentialDeflection(curve, angle_rad / 2, chord)
        points = np.array([samples.Value(index).Coord() for index in range(1, samples.NbPoints() + 1)]).reshape(-1, 3)
        self._curves += pairwise(range(self._vertex_count, self._vertex_count + len(points)))
        self._curve_numbers += [self._all_edges.FindIndex(edge)] * (len(points) - 1)
        self._add_vertices(points, np.zeros_like(points))

    def mesh(self, face_starts: Ints) -> Mesh:
        with np.errstate(over="ignore"):  # the caller refuses such a model
            positions = (np.concatenate(self._positions) - self._origin).astype(np.float32)
        return Mesh(
            positions,
            np.concatenate(self._normals, dtype=np.float32),
            np.concatenate(self._triangles).astype(np.int32),
            face_starts,
            np.zeros(len(face_starts) - 1, np.int32),
            np.zeros((0, 4)),
            np.array(self._edges, np.int32).reshape(-1, 2),
            np.array(self._curves, np.int32).reshape(-1, 2),
            np.array(self._edge_numbers, np.int32),
            np.array(self._curve_numbers, np.int32),
            self._origin,
        )

    def _add_vertices(self, positions: Floats, normals: Floats) -> None:
        self._positions.append(positions)
        self._normals.append(normals)
        self._vertex_count += len(positions)

    def _add_edges(self, face: Shape, triangulation: Shape, location: Shape, triangles: Ints, before: int) -> None:
        explorer = TopExp_Explorer(face, EDGE)
        if not explorer.More():  # a face that came as bare triangles
            self._edges += map(tuple, (_outline(triangles) + before).tolist())
            self._edge_numbers += [0] * (len(self._edges) - len(self._edge_numbers))
        while explorer.More():
            found = explorer.Current()
            explorer.Next()
            if self._drawn_edges.Contains(found):
                continue
            edge = TopoDS.Edge(found)
            is_seam = BRep_Tool.IsClosed_s(edge, face)  # where a cylinder meets itself, the real part has no edge
            if is_seam or BRep_Tool.Degenerated_s(edge):
                continue
            if (polygon := BRep_Tool.PolygonOnTriangulation_s(edge, triangulation, location)) is not None:
                self._drawn_edges.Add(edge)
                nodes = [node + before for node in map(polygon.Node, range(1, polygon.NbNodes() + 1))]
                self._edges += pairwise(nodes)
                self._edge_numbers += [self._all_edges.FindIndex(edge)] * (len(nodes) - 1)


def _outline(triangles: Ints) -> Ints:
    sides = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
    distinct, uses = np.unique(sides, axis=0, return_counts=True)
    return distinct[uses == 1]
