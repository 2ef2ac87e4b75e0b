"""These calls of the geometry worker describe a part's faces and edges exactly."""

from itertools import pairwise
from typing import Any

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepGProp import BRepGProp
from OCP.BRepTools import BRepTools, BRepTools_WireExplorer
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.gp import gp_Pnt, gp_Vec
from OCP.GProp import GProp_GProps
from OCP.TopAbs import TopAbs_Orientation
from OCP.TopoDS import TopoDS

from ....model.geometry import Floats
from ....model.mesh import DEFAULT_TOLERANCE
from ..features import FEATURE
from . import meshing
from .breps import read_shapes
from .labels import Shape

_REVERSED = TopAbs_Orientation.TopAbs_REVERSED
_NOWHERE = (0.0, 0.0, 0.0)
_OUTLINE_TURN_RAD = 0.02
_PIECES_OF_A_STRETCH = 2  # a stretch whose ends point the same way may still wave between them
_PRECISION = 1e-9
_GAUSS = np.polynomial.legendre.leggauss(96)

_shapes: list[Shape] = []


def load(brep: bytes) -> None:
    _shapes[:] = read_shapes(brep)


def describe(part: int) -> dict[str, Any]:
    """Return the tables "faces" and "edges", numbered as selectors number them."""
    found = meshing.shape_map(_shapes[part], meshing.EDGE)
    edges = [TopoDS.Edge(found.FindKey(number)) for number in range(1, found.Extent() + 1)]
    return {
        "faces": np.array([_row(_face, face) for face in meshing.faces_of(_shapes[part])], FEATURE),
        "edges": np.array([_row(_edge, edge) for edge in edges], FEATURE),
    }


def outline(part: int, face_number: int) -> dict[str, Floats]:
    """Return "points" and "tangents" around a face's outer wire. Both ends of every edge are among them."""
    face = meshing.faces_of(_shapes[part])[face_number - 1]
    rows, wire = [], BRepTools_WireExplorer(BRepTools.OuterWire_s(face), face)
    while wire.More():
        edge = wire.Current()
        wire.Next()
        if not BRep_Tool.Degenerated_s(edge):
            curve = BRepAdaptor_Curve(edge)
            rows += _samples(curve, _parameters(edge, curve), -1 if edge.Orientation() == _REVERSED else 1)
    return _columns(rows)


def along(part: int, edge_number: int) -> dict[str, Floats]:
    """Return "points" and "tangents" along an edge. A line or a circle needs only a few."""
    edge = TopoDS.Edge(meshing.shape_map(_shapes[part], meshing.EDGE).FindKey(edge_number))
    curve = BRepAdaptor_Curve(edge)
    if count := {"GeomAbs_Line": 2, "GeomAbs_Circle": 5}.get(curve.GetType().name):
        return _columns(_samples(curve, np.linspace(curve.FirstParameter(), curve.LastParameter(), count), 1))
    return _columns(_samples(curve, _parameters(edge, curve), 1))


def _parameters(edge: Shape, curve: Any) -> Floats:
    chord = meshing.chord_mm(meshing.rough_box(edge), DEFAULT_TOLERANCE)
    samples = GCPnts_TangentialDeflection(curve, _OUTLINE_TURN_RAD, chord)
    ends = [samples.Parameter(index) for index in range(1, samples.NbPoints() + 1)]
    steps = [np.linspace(*pair, _PIECES_OF_A_STRETCH, endpoint=False) for pair in pairwise(ends)]
    return np.concatenate([*steps, ends[-1:]])


def _samples(curve: Any, parameters: Floats, sense: int) -> list[tuple[Any, Any]]:
    rows = []
    for parameter in parameters[::sense]:
        point, tangent = gp_Pnt(), gp_Vec()
        curve.D1(parameter, point, tangent)
        rows.append((point.Coord(), np.multiply(tangent.Coord(), sense)))
    return rows


def _columns(rows: list[tuple[Any, Any]]) -> dict[str, Floats]:
    points, tangents = np.reshape(rows, (-1, 2, 3)).transpose(1, 0, 2)
    return {"points": points, "tangents": tangents}


def _row(describe_one: Any, shape: Shape) -> tuple[Any, ...]:
    try:
        return describe_one(shape)
    except Exception as error:  # a face that came as bare triangles, or an edge that is a point
        if not type(error).__module__.startswith("OCP"):
            raise
        return ("other", _NOWHERE, _NOWHERE, np.nan, _NOWHERE, 0.0)


def _face(face: Shape) -> tuple[Any, ...]:
    properties = GProp_GProps()
    BRepGProp.SurfaceProperties_s(face, properties, _PRECISION)
    surface = BRepAdaptor_Surface(face)
    kind = surface.GetType().name.removeprefix("GeomAbs_")
    centroid, area = properties.CentreOfMass().Coord(), abs(properties.Mass())
    if kind not in ("Plane", "Cylinder", "Cone", "Sphere", "Torus"):
        return ("other", centroid, _NOWHERE, np.nan, centroid, area)
    geometry = getattr(surface, kind)()
    frame = geometry.Position()
    direction = np.array(_NOWHERE if kind == "Sphere" else frame.Direction().Coord())
    if kind == "Plane" and (face.Orientation() == _REVERSED) == frame.Direct():
        direction = -direction
    radius = {"Cylinder": "Radius", "Sphere": "Radius", "Cone": "RefRadius", "Torus": "MajorRadius"}.get(kind)
    size = getattr(geometry, radius)() if radius else np.nan
    return (kind.lower(), frame.Location().Coord(), direction, size, centroid, area)


def _edge(edge: Shape) -> tuple[Any, ...]:
    properties = GProp_GProps()
    BRepGProp.LinearProperties_s(edge, properties)
    curve = BRepAdaptor_Curve(edge)
    kind = curve.GetType().name.removeprefix("GeomAbs_")
    centroid, length = (
        _integrated(curve) if kind == "Ellipse" else (properties.CentreOfMass().Coord(), properties.Mass())
    )
    if kind not in ("Line", "Circle", "Ellipse"):
        return ("other", centroid, _NOWHERE, np.nan, centroid, length)
    geometry = getattr(curve, kind)()
    axis = geometry.Position() if kind == "Line" else geometry.Axis()
    radius = np.nan if kind == "Line" else geometry.Radius() if kind == "Circle" else geometry.MajorRadius()
    return (kind.lower(), axis.Location().Coord(), axis.Direction().Coord(), radius, centroid, length)


def _integrated(curve: Any) -> tuple[Floats, float]:
    """Return the centroid and the length. The kernel takes too few points on an ellipse, and is 0.2% off."""
    first, half = curve.FirstParameter(), (curve.LastParameter() - curve.FirstParameter()) / 2
    found = _columns(_samples(curve, first + half * (1 + _GAUSS[0]), 1))
    lengths = np.linalg.norm(found["tangents"], axis=1) * half * _GAUSS[1]
    return lengths @ found["points"] / lengths.sum(), float(lengths.sum())
