"""Triangulates one part, trying harder on any face that comes out empty."""

import math
from typing import Any

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Tool
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.BRepGProp import BRepGProp
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.collections import IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher as ShapeMap
from OCP.GProp import GProp_GProps
from OCP.ShapeFix import ShapeFix_Shape
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS

from ....model.geometry import Floats
from ....model.mesh import Tolerance
from .labels import Shape

FACE, EDGE = TopAbs_ShapeEnum.TopAbs_FACE, TopAbs_ShapeEnum.TopAbs_EDGE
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


def retry(face: Shape, chord: float, angle_rad: float) -> list[Shape]:
    """Return meshed faces that stand in for one that would not mesh, or none."""
    for mend, fineness in ((_as_it_is, 10), (_healed, 1), (_split_at_seam, 1)):
        try:
            stand_in = mend(BRepBuilderAPI_Copy(face).Shape())
            triangulate(stand_in, chord / fineness, angle_rad)
        except Exception:  # each of the kernel's failures is a class of its own, with no common base
            continue
        pieces = faces_of(stand_in)
        if pieces and all(map(is_meshed, pieces)):
            return pieces
    return []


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
