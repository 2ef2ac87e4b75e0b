"""The exact shapes of a model's distinct parts as bytes, which read back far faster than STEP does."""

from collections.abc import Iterable
from io import BytesIO

from OCP.BinTools import BinTools, BinTools_FormatVersion
from OCP.BRep import BRep_Builder
from OCP.gp import gp_Trsf, gp_Vec
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Compound, TopoDS_Iterator, TopoDS_Shape

from ....model.geometry import Floats
from .labels import Shape
from .solids import solids_of


def write_shapes(shapes: Iterable[tuple[Shape, Floats]]) -> bytes:
    """Each shape comes with the origin of its mesh."""
    compound, builder, stream = TopoDS_Compound(), BRep_Builder(), BytesIO()
    builder.MakeCompound(compound)
    for shape, origin in shapes:
        shift = gp_Trsf()
        shift.SetTranslation(gp_Vec(*(-origin).tolist()))
        builder.Add(compound, shape.Moved(TopLoc_Location(shift)) if origin.any() else shape)
    BinTools.Write_s(compound, stream, False, False, BinTools_FormatVersion.BinTools_FormatVersion_CURRENT)
    return stream.getvalue()


def read_shapes(brep: bytes) -> list[Shape]:
    """Return them in the order of the assembly's meshes, each in its mesh's coordinates: parts, then bodies."""
    compound, shapes = TopoDS_Shape(), []
    BinTools.Read_s(compound, BytesIO(brep))
    children = TopoDS_Iterator(compound)
    while children.More():
        shapes.append(children.Value())
        children.Next()
    return [*shapes, *(solid for shape in shapes for solid in solids_of(shape))]
