"""These tests say what the file marks invisible."""

from OCP.collections import Sequence_TDF_Label
from OCP.XCAFDoc import XCAFDoc_ColorTool, XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from .labels import Label, items, sub_shapes_of
from .meshing import SOLID, shape_map


def hides_all_solids(product: Label) -> bool:
    """A mark on a part's only solid hides the part."""
    shapes = ((label, XCAFDoc_ShapeTool.GetShape_s(label)) for label in sub_shapes_of(product))
    solids = [one for label, one in shapes if not one.IsNull() and one.ShapeType() == SOLID and is_hidden(label)]
    return 0 < len(solids) == shape_map(XCAFDoc_ShapeTool.GetShape_s(product), SOLID).Extent()


def is_hidden(label: Label) -> bool:
    """A shape is hidden by a mark of its own, or by lying on hidden layers alone."""
    if not XCAFDoc_ColorTool.IsVisible_s(label):
        return True
    layers, tool = Sequence_TDF_Label(), XCAFDoc_DocumentTool.LayerTool_s(label)
    return tool.GetLayers(label, layers) and not any(map(tool.IsVisible, items(layers)))
