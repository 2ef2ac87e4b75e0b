"""This module finds and names the solids of a part that has several."""

from functools import cached_property
from typing import Any

from OCP.BRepGProp import BRepGProp
from OCP.collections import IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher as ShapeMap
from OCP.GProp import GProp_GProps
from OCP.STEPConstruct import STEPConstruct
from OCP.StepShape import StepShape_ManifoldSolidBrep
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_ShapeTool

from ....model.assembly import PartBody
from ..names import name_of
from .entities import entities_of, text_of
from .labels import Label, Shape, name_on, sub_shapes_of
from .meshing import FACE, SOLID, shape_map
from .visibility import is_hidden


def solids_of(shape: Shape) -> list[Shape]:
    """Return the shape's solids if it has several, and otherwise none."""
    found = shape_map(shape, SOLID)
    return [found.FindKey(number) for number in range(1, found.Extent() + 1)] if found.Extent() > 1 else []


class SolidNames:
    """A STEP file names a solid on its entity, which the reader does not put in the document."""

    def __init__(self, reader: Any) -> None:
        self._reader = reader

    def of(self, solid: Shape) -> str:
        shapes, names = self._table
        return names.get(shapes.FindIndex(solid.Located(TopLoc_Location())), "")

    @cached_property
    def _table(self) -> tuple[Any, dict[int, str]]:
        shapes, names, reader = ShapeMap(), {}, self._reader
        for session in [reader.Reader().WS(), *(file.GetWS() for file in reader.ExternFiles())]:
            process = session.TransferReader().TransientProcess()
            for entity in entities_of(session.Model(), StepShape_ManifoldSolidBrep) if process else ():
                if entity.Name() and not (shape := STEPConstruct.FindShape_s(process, entity)).IsNull():
                    for solid in solids_of(shape) or [shape]:
                        names[shapes.Add(solid.Located(TopLoc_Location()))] = text_of(entity.Name())
        return shapes, names


def bodies_of(product: Label, solid_names: SolidNames) -> list[PartBody]:
    """Describe the solids of a part that has several, in the file's order."""
    shape = XCAFDoc_ShapeTool.GetShape_s(product)
    if not (solids := solids_of(shape)):
        return []
    faces, numbers, names, hidden = shape_map(shape, FACE), shape_map(shape, SOLID), {}, set()
    for label in sub_shapes_of(product):
        sub_shape = XCAFDoc_ShapeTool.GetShape_s(label)
        if not sub_shape.IsNull() and (number := numbers.FindIndex(sub_shape)):
            names[number] = name_on(label)
            hidden |= {number} if is_hidden(label) else set()
    bodies, face_stop = [], 0
    for number, solid in enumerate(solids, 1):
        own, volume = shape_map(solid, FACE), GProp_GProps()
        face_stop = max(face_stop, *(faces.FindIndex(own.FindKey(index + 1)) for index in range(own.Extent())), 0)
        BRepGProp.VolumeProperties_s(solid, volume)
        name = name_of(solid_names.of(solid), names.get(number, ""))
        bodies.append(PartBody(name, abs(volume.Mass()), face_stop, number in hidden))
    return bodies
