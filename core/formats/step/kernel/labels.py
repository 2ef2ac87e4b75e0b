"""These helpers read the names and colours on XCAF labels."""

from collections.abc import Iterator
from typing import Any

from OCP.collections import Sequence_TDF_Label
from OCP.Quantity import Quantity_ColorRGBA, Quantity_TypeOfColor
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label
from OCP.XCAFDoc import XCAFDoc_ColorTool, XCAFDoc_ColorType, XCAFDoc_ShapeTool

from ..outline import Color

Label = Any
Shape = Any

SURFACE_COLORS = (XCAFDoc_ColorType.XCAFDoc_ColorSurf, XCAFDoc_ColorType.XCAFDoc_ColorGen)
CURVE_COLORS = (XCAFDoc_ColorType.XCAFDoc_ColorCurv,)


def items(sequence: Any) -> Iterator[Any]:
    return (sequence.Value(index) for index in range(1, sequence.Length() + 1))


def product_of(label: Label) -> Label:
    product = TDF_Label()
    return product if XCAFDoc_ShapeTool.GetReferredShape_s(label, product) else label


def components_of(product: Label) -> list[Label]:
    labels = Sequence_TDF_Label()
    XCAFDoc_ShapeTool.GetComponents_s(product, labels, False)
    return list(items(labels))


def sub_shapes_of(product: Label) -> list[Label]:
    labels = Sequence_TDF_Label()
    XCAFDoc_ShapeTool.GetSubShapes_s(product, labels)
    return list(items(labels))


def name_on(label: Label) -> str:
    if not label.IsAttribute(TDataStd_Name.GetID_s()):  # FindAttribute crashes when there is none
        return ""
    name = TDataStd_Name()
    label.FindAttribute(TDataStd_Name.GetID_s(), name)
    try:
        return name.Get().ToExtString()
    except UnicodeDecodeError as error:  # half of a surrogate pair
        return error.object.decode("utf-16", errors="replace")


def color_on(label: Label, kinds: tuple[Any, ...] = SURFACE_COLORS) -> Color | None:
    color = Quantity_ColorRGBA()
    for kind in kinds:
        if XCAFDoc_ColorTool.GetColor_s(label, kind, color):
            red, green, blue = color.GetRGB().Values(Quantity_TypeOfColor.Quantity_TOC_sRGB)
            return red, green, blue, color.Alpha()
    return None
