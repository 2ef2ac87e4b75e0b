"""The exact shapes of a model's distinct parts as bytes, which read back far faster than STEP does."""

from collections.abc import Iterable
from io import BytesIO

from OCP.BinTools import BinTools, BinTools_FormatVersion
from OCP.BRep import BRep_Builder
from OCP.TopoDS import TopoDS_Compound, TopoDS_Iterator, TopoDS_Shape

from .labels import Shape


def write_shapes(shapes: Iterable[Shape]) -> bytes:
    compound, builder, stream = TopoDS_Compound(), BRep_Builder(), BytesIO()
    builder.MakeCompound(compound)
    for shape in shapes:
        builder.Add(compound, shape)
    BinTools.Write_s(compound, stream, False, False, BinTools_FormatVersion.BinTools_FormatVersion_CURRENT)
    return stream.getvalue()


def read_shapes(brep: bytes) -> list[Shape]:
    """Return them in the order of the assembly's meshes, each in its mesh's coordinates."""
    compound, shapes = TopoDS_Shape(), []
    BinTools.Read_s(compound, BytesIO(brep))
    children = TopoDS_Iterator(compound)
    while children.More():
        shapes.append(children.Value())
        children.Next()
    return shapes
