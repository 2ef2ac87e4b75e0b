"""Flat parts that face the front. A point of the front view is the complex number x + z·j."""

import cmath
import math

from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace, BRepBuilderAPI_MakeWire
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.GC import GC_MakeArcOfCircle
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TopoDS import TopoDS_Edge
from OCP.TopoDS import TopoDS_Shape as Solid
from solids import disc


def xyz(point: complex, y: float) -> list[float]:
    return [round(number, 9) + 0.0 for number in (point.real, y, point.imag)]


def rod(centre: complex, radius: float, y0: float, y1: float) -> Solid:
    return disc(radius, y0, y1, centre.real, centre.imag)


def extruded(edges: list[TopoDS_Edge], thickness: float) -> Solid:
    wire = BRepBuilderAPI_MakeWire()
    for edge in edges:
        wire.Add(edge)
    return BRepPrimAPI_MakePrism(BRepBuilderAPI_MakeFace(wire.Wire(), True).Face(), gp_Vec(0, thickness, 0)).Shape()


def belted(circles: list[tuple[complex, float]], y0: float, y1: float) -> Solid:
    """Return the shape of a belt around some circles, which are given anticlockwise."""

    def at(index: int, angle: float) -> gp_Pnt:
        centre, radius = circles[index % len(circles)]
        point = centre + cmath.rect(radius, angle)
        return gp_Pnt(point.real, y0, point.imag)

    normals = [
        cmath.phase(b - a) - math.acos((a_radius - b_radius) / abs(b - a))
        for (a, a_radius), (b, b_radius) in zip(circles, circles[1:] + circles[:1], strict=True)
    ]
    edges = []
    for index, leaving in enumerate(normals):
        arriving = normals[index - 1]
        middle = arriving + (leaving - arriving) % math.tau / 2
        arc = GC_MakeArcOfCircle(at(index, arriving), at(index, middle), at(index, leaving)).Value()
        edges.append(BRepBuilderAPI_MakeEdge(arc).Edge())
        edges.append(BRepBuilderAPI_MakeEdge(at(index, leaving), at(index + 1, leaving)).Edge())
    return extruded(edges, y1 - y0)


def triangle(corners: list[complex], radius: float, y0: float, y1: float) -> Solid:
    a, b, c = corners
    return belted([(corner, radius) for corner in corners[:: 1 if ((c - a) / (b - a)).imag > 0 else -1]], y0, y1)


def shrunk(corners: list[complex], by: float) -> list[complex]:
    """Return the triangle whose sides are `by` further in."""
    sides = [abs(corners[index - 1] - corners[index - 2]) for index in range(3)]
    centre = sum(side * corner for side, corner in zip(sides, corners, strict=True)) / sum(sides)
    radius = abs(((corners[1] - corners[0]) * (corners[2] - corners[0]).conjugate()).imag) / sum(sides)
    return [centre + (corner - centre) * (1 - by / radius) for corner in corners]
