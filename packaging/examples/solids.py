"""Simple solids, and ways to join and place them. The front of a model faces -Y."""

import math
from functools import reduce

from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakePolygon
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder, BRepPrimAPI_MakePrism
from OCP.gp import gp_Ax1, gp_Ax2, gp_Dir, gp_Pnt, gp_Trsf, gp_Vec
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape as Solid

FRONT = [0, -1, 0]  # a turn about this looks anticlockwise


def disc(radius: float, y0: float, y1: float, x: float = 0, z: float = 0) -> Solid:
    return BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(x, y0, z), gp_Dir(0, 1, 0)), radius, y1 - y0).Shape()


def barrel(radius: float, x0: float, x1: float, y: float = 0) -> Solid:
    return BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(x0, y, 0), gp_Dir(1, 0, 0)), radius, x1 - x0).Shape()


def upright(radius: float, z0: float, z1: float) -> Solid:
    return BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(0, 0, z0), gp_Dir(0, 0, 1)), radius, z1 - z0).Shape()


def box(low: tuple[float, float, float], high: tuple[float, float, float]) -> Solid:
    return BRepPrimAPI_MakeBox(gp_Pnt(*low), gp_Pnt(*high)).Shape()


def slab(outline: list[tuple[float, float]], y0: float, y1: float) -> Solid:
    polygon = BRepBuilderAPI_MakePolygon()
    for x, z in outline:
        polygon.Add(gp_Pnt(x, y0, z))
    polygon.Close()
    return BRepPrimAPI_MakePrism(BRepBuilderAPI_MakeFace(polygon.Wire()).Face(), gp_Vec(0, y1 - y0, 0)).Shape()


def solid(added: list[Solid], removed: list[Solid]) -> Solid:
    whole = reduce(lambda one, other: BRepAlgoAPI_Fuse(one, other).Shape(), added)
    tidy = ShapeUpgrade_UnifySameDomain(reduce(lambda one, other: BRepAlgoAPI_Cut(one, other).Shape(), removed, whole))
    tidy.Build()
    return tidy.Shape()


def placed(degrees: float, at: list[float]) -> TopLoc_Location:
    motion = gp_Trsf()
    motion.SetRotation(gp_Ax1(gp_Pnt(), gp_Dir(*FRONT)), math.radians(degrees))
    motion.SetTranslationPart(gp_Vec(*at))
    return TopLoc_Location(motion)
