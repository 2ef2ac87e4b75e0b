"""This module runs the kernel's mesher, and has ways to try it again on a face that it fails on."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepGProp import BRepGProp
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepTools import BRepTools
from OCP.collections import IndexedDataMap_TopoDS_Shape_List_TopoDS_Shape_TopTools_ShapeMapHasher as ShapesByShape
from OCP.collections import IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher as ShapeMap
from OCP.GProp import GProp_GProps
from OCP.ShapeFix import ShapeFix_Shape
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp, TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Compound

from ....model.geometry import Floats
from ....model.mesh import Tolerance
from .labels import Shape

SOLID, FACE, EDGE = TopAbs_ShapeEnum.TopAbs_SOLID, TopAbs_ShapeEnum.TopAbs_FACE, TopAbs_ShapeEnum.TopAbs_EDGE
_FINEST_MM = 1e-6


def shape_map(shape: Shape, kind: Any) -> Any:
    found = ShapeMap()
    TopExp.MapShapes_s(shape, kind, found)
    return found


def faces_of(shape: Shape) -> list[Shape]:
    found = shape_map(shape, FACE)
    return [TopoDS.Face(found.FindKey(index)) for index in range(1, found.Extent() + 1)]


def rough_box(shape: Shape) -> Floats:
    """Return a (2, 3) box that holds the shape, whether it has been meshed or not."""
    box = Bnd_Box()
    BRepBndLib.Add_s(shape, box, False)
    box = box.FinitePart() if box.IsOpen() else box
    return np.zeros((2, 3)) if box.IsVoid() else np.array([box.CornerMin().Coord(), box.CornerMax().Coord()])


def chord_mm(box: Floats, tolerance: Tolerance) -> float:
    return max(_FINEST_MM, tolerance.chord * math.dist(*box))


def triangulate(shape: Shape, chord: float, angle_rad: float) -> None:
    BRepMesh_IncrementalMesh(shape, chord, False, angle_rad, True)


def is_meshed(face: Shape) -> bool:
    triangulation = BRep_Tool.Triangulation_s(face, TopLoc_Location())
    return triangulation is not None and triangulation.NbTriangles() > 0


def has_edges(face: Shape) -> bool:
    """A face that came as bare triangles has none."""
    return TopExp_Explorer(face, EDGE).More()


def is_valid(face: Shape) -> bool:
    return BRepCheck_Analyzer(face).IsValid()


def refine(shape: Shape, faces: list[Shape], chord: float, angle_rad: float, fineness: float) -> None:
    """Mesh some faces of a shape more finely, and their neighbours so that they still meet them."""
    users = ShapesByShape()
    TopExp.MapShapesAndAncestors_s(shape, EDGE, FACE, users)
    own = compound_of(faces)
    edges = shape_map(own, EDGE)
    around = compound_of(
        face for index in range(1, edges.Extent() + 1) for face in users.FindFromKey(edges.FindKey(index))
    )
    BRepTools.Clean_s(around)
    triangulate(own, chord / fineness, angle_rad / math.sqrt(fineness))
    triangulate(shape, chord, angle_rad)  # it keeps every division of an edge that is fine enough


def compound_of(shapes: Iterable[Shape]) -> Shape:
    builder, compound = BRep_Builder(), TopoDS_Compound()
    builder.MakeCompound(compound)
    for shape in shapes:
        builder.Add(compound, shape)
    return compound


def stand_ins(face: Shape, chord: float, angle_rad: float) -> Iterator[list[Shape]]:
    """Yield each set of meshed faces that could stand in for one that will not mesh as it should."""
    for mend, fineness in ((_as_it_is, 10), (_healed, 1), (_split_at_seam, 1)):
        try:
            stand_in = mend(BRepBuilderAPI_Copy(face).Shape())
            triangulate(stand_in, chord / fineness, angle_rad)
        except Exception:  # each of the kernel's failures is a class of its own, with no common base
            continue
        pieces = faces_of(stand_in)
        if pieces and all(map(is_meshed, pieces)):
            yield pieces


def outline_mm(face: Shape) -> float:
    properties = GProp_GProps()
    BRepGProp.LinearProperties_s(face, properties)
    return properties.Mass()


def meshed_area_mm2(face: Shape) -> float:
    properties = GProp_GProps()
    BRepGProp.SurfaceProperties_s(face, properties, SkipShared=False, UseTriangulation=True)
    return abs(properties.Mass())


def area_mm2(face: Shape) -> float:
    properties = GProp_GProps()
    BRepGProp.SurfaceProperties_s(face, properties)
    return abs(properties.Mass())


def _as_it_is(face: Shape) -> Shape:
    return face


def _healed(face: Shape) -> Shape:
    fix = ShapeFix_Shape(face)
    fix.Perform()
    return fix.Shape()


def _split_at_seam(face: Shape) -> Shape:
    divide = ShapeUpgrade_ShapeDivideClosed(face)
    divide.Perform()
    return _healed(divide.Result())
