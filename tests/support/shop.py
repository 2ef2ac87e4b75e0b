"""A few modelling operations on Open CASCADE. Only a process of its own imports this, as only the worker may."""

import math

from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakePolygon,
    BRepBuilderAPI_NurbsConvert,
    BRepBuilderAPI_Transform,
)
from OCP.BRepOffsetAPI import BRepOffsetAPI_ThruSections
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder, BRepPrimAPI_MakeSphere
from OCP.gp import gp_Ax1, gp_Ax2, gp_Dir, gp_Pnt, gp_Trsf, gp_Vec
from OCP.ShapeUpgrade import ShapeUpgrade_UnifySameDomain
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Builder, TopoDS_Compound
from OCP.XCAFDoc import XCAFDoc_DocumentTool


class Solid:
    def __init__(self, shape):
        self.shape = shape

    def __add__(self, other):
        unifier = ShapeUpgrade_UnifySameDomain(BRepAlgoAPI_Fuse(self.shape, other.shape).Shape())
        unifier.Build()
        return Solid(unifier.Shape())

    def __sub__(self, other):
        return Solid(BRepAlgoAPI_Cut(self.shape, other.shape).Shape())

    def moved(self, *shift):
        motion = gp_Trsf()
        motion.SetTranslation(gp_Vec(*shift))
        return Solid(BRepBuilderAPI_Transform(self.shape, motion, True).Shape())

    def turned(self, direction, degrees, about=(0, 0, 0)):
        motion = gp_Trsf()
        motion.SetRotation(gp_Ax1(gp_Pnt(*about), gp_Dir(*direction)), math.radians(degrees))
        return Solid(BRepBuilderAPI_Transform(self.shape, motion, True).Shape())

    def as_splines(self):
        return Solid(BRepBuilderAPI_NurbsConvert(self.shape).Shape())


def box(low, high):
    return Solid(BRepPrimAPI_MakeBox(gp_Pnt(*low), gp_Pnt(*high)).Shape())


def rod(start, end, radius):
    axis = gp_Ax2(gp_Pnt(*start), gp_Dir(*(b - a for a, b in zip(start, end, strict=True))))
    return Solid(BRepPrimAPI_MakeCylinder(axis, radius, math.dist(start, end)).Shape())


def post(x, y, low, high, radius):
    return rod((x, y, low), (x, y, high), radius)


def ball(centre, radius):
    return Solid(BRepPrimAPI_MakeSphere(gp_Pnt(*centre), radius).Shape())


def loft(*outlines):
    """Each outline is a list of points."""
    maker = BRepOffsetAPI_ThruSections(True, True)
    for outline in outlines:
        polygon = BRepBuilderAPI_MakePolygon()
        for point in outline:
            polygon.Add(gp_Pnt(*point))
        polygon.Close()
        maker.AddWire(polygon.Wire())
    return Solid(maker.Shape())


def prism(outline, low, high):
    return loft(*([(x, y, z) for x, y in outline] for z in (low, high)))


def hexagon(x, y, low, high, radius):
    return prism(
        [(x + radius * math.cos(k * math.pi / 3), y + radius * math.sin(k * math.pi / 3)) for k in range(6)], low, high
    )


def teeth(count, module=2.0):
    """Return the outline of a wheel with straight flanks."""
    corners = ((0.0, -1.25), (0.18, 1.0), (0.42, 1.0), (0.6, -1.25))
    polar = [
        ((tooth + at) * math.tau / count, module * (count / 2 + out)) for tooth in range(count) for at, out in corners
    ]
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle, radius in polar]


def bar(start, end, low, high, radius=6, hole=2):
    """Return a link with rounded ends, and a hole in each."""
    (x, y), length = start, math.dist(start, end)
    solid = (
        box((0, -radius, low), (length, radius, high))
        + post(0, 0, low, high, radius)
        + post(length, 0, low, high, radius)
    )
    solid = solid - post(0, 0, low, high, hole) - post(length, 0, low, high, hole)
    return solid.turned((0, 0, 1), math.degrees(math.atan2(end[1] - y, end[0] - x))).moved(x, y, 0)


def as_bodies(*solids):
    compound, builder = TopoDS_Compound(), TopoDS_Builder()
    builder.MakeCompound(compound)
    for solid in solids:
        builder.Add(compound, solid.shape)
    return Solid(compound)


def write(path, parts):
    """`parts` maps each name to a solid, or to the parts of a subassembly."""
    document = TDocStd_Document(TCollection_ExtendedString("XCAF"))
    shapes = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())

    def label_of(name, item):
        label = shapes.NewShape() if isinstance(item, dict) else shapes.AddShape(item.shape, False)
        TDataStd_Name.Set_s(label, TCollection_ExtendedString(name, True))
        for own_name, own in item.items() if isinstance(item, dict) else ():
            component = shapes.AddComponent(label, label_of(own_name, own), TopLoc_Location())
            TDataStd_Name.Set_s(component, TCollection_ExtendedString(own_name, True))
        return label

    label_of(path.stem, parts)
    shapes.UpdateAssemblies()
    writer = STEPCAFControl_Writer()
    writer.Transfer(document)
    writer.Write(str(path))
