"""These calls of the geometry worker serve Measure and Properties."""

from typing import Any

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeVertex, BRepBuilderAPI_Transform
from OCP.BRepExtrema import BRepExtrema_DistShapeShape
from OCP.BRepGProp import BRepGProp
from OCP.gp import gp_Pnt
from OCP.GProp import GProp_GProps
from OCP.TopAbs import TopAbs_ShapeEnum

from ....model.geometry import Floats
from .meshing import EDGE, FACE, has_edges, shape_map
from .overlaps import faces_alone, kernel_transform, load, loaded_shapes, or_none, pieces_of, solid_volume_mm3

__all__ = ["bulk", "least", "load", "solid_moments"]

# A point in the world; or a part's index, "edge", "face" or "part", the number, and the matrix to the world.
Piece = Floats | tuple[int, str, int, Floats]

_PRECISION = 1e-8


@or_none
def least(first: Piece, second: Piece) -> tuple[float, Floats] | None:
    """Return the least distance, and the (2, 3) points that are so far apart."""
    extrema = BRepExtrema_DistShapeShape(_shape_of(first), _shape_of(second))
    if not (extrema.IsDone() and extrema.NbSolution()):
        return None
    return extrema.Value(), np.array([extrema.PointOnShape1(1).Coord(), extrema.PointOnShape2(1).Coord()])


@or_none
def bulk(part: int) -> list[float] | None:
    """Return the volume (NaN without a solid), the area and the box. None if some face came as bare triangles."""
    shape, box, surface = loaded_shapes[part], Bnd_Box(), GProp_GProps()
    if not all(has_edges(face) for face in pieces_of(shape, FACE)):
        return None
    BRepBndLib.AddOptimal_s(shape, box, False, False)
    BRepGProp.SurfaceProperties_s(shape, surface, _PRECISION)
    solids = pieces_of(shape, TopAbs_ShapeEnum.TopAbs_SOLID)
    volume_mm3 = sum(map(solid_volume_mm3, solids)) if solids else np.nan
    return [volume_mm3, abs(surface.Mass()), *box.CornerMin().Coord(), *box.CornerMax().Coord()]


@or_none
def solid_moments(part: int) -> list[tuple[float, Floats, Floats]] | None:
    """Return each solid's volume, its centre and its inertia about that. None if some face came as bare triangles."""
    found = []
    for solid in pieces_of(loaded_shapes[part], TopAbs_ShapeEnum.TopAbs_SOLID):
        if not all(has_edges(face) for face in pieces_of(solid, FACE)):
            return None
        properties = GProp_GProps()
        BRepGProp.VolumeProperties_s(solid, properties, _PRECISION)
        matrix = properties.MatrixOfInertia()
        tensor = np.array([matrix.Row(row).Coord() for row in (1, 2, 3)])
        found.append((properties.Mass(), np.array(properties.CentreOfMass().Coord()), tensor))
    return found


def _shape_of(piece: Piece) -> Any:
    if not isinstance(piece, tuple):
        return BRepBuilderAPI_MakeVertex(gp_Pnt(*piece.tolist())).Vertex()
    part, kind, number, matrix = piece
    whole = loaded_shapes[part]
    shape = faces_alone(whole) if kind == "part" else shape_map(whole, EDGE if kind == "edge" else FACE).FindKey(number)
    return BRepBuilderAPI_Transform(shape, kernel_transform(matrix[:3]), True).Shape()
