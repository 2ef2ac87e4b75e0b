"""The exact shapes of a model's distinct parts are kept as bytes, which read back far faster than STEP does."""

from io import BytesIO

from OCP.BinTools import BinTools, BinTools_FormatVersion
from OCP.gp import gp_Trsf, gp_Vec
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Iterator, TopoDS_Shape

from ....model.geometry import Floats
from ...origins import origin_for
from ..parts import separate_breps
from .labels import Shape
from .meshing import compound_of
from .solids import solids_of


def write_shape(shape: Shape, box: Floats) -> bytes:
    """Write it in the coordinates of its mesh. `box` is its rough one."""
    origin, shift, stream = origin_for(box), gp_Trsf(), BytesIO()
    shift.SetTranslation(gp_Vec(*(-origin).tolist()))
    compound = compound_of([shape.Moved(TopLoc_Location(shift)) if origin.any() else shape])
    BinTools.Write_s(compound, stream, False, False, BinTools_FormatVersion.BinTools_FormatVersion_CURRENT)
    return stream.getvalue()


def read_shapes(brep: bytes) -> list[Shape]:
    """Return them in the order of the assembly's meshes, each in its mesh's coordinates: parts, then bodies."""
    shapes = []
    for own in separate_breps(brep):
        BinTools.Read_s(compound := TopoDS_Shape(), BytesIO(own))
        shapes.append(TopoDS_Iterator(compound).Value())
    return [*shapes, *(solid for shape in shapes for solid in solids_of(shape))]
