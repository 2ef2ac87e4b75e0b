"""The geometry worker reads a binary XCAF document by the same calls as in `jobs`, so it is cached as STEP is."""

import math
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
from OCP.BinXCAFDrivers import BinXCAFDrivers, BinXCAFDrivers_DocumentRetrievalDriver
from OCP.Message import Message_ProgressRange
from OCP.PCDM import PCDM_ReaderStatus
from OCP.Quantity import Quantity_TypeOfColor
from OCP.TCollection import TCollection_AsciiString, TCollection_ExtendedString
from OCP.TDF import TDF_AttributeIterator, TDF_ChildIterator, TDF_Tool
from OCP.TDocStd import TDocStd_Application, TDocStd_Document
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_Editor, XCAFDoc_LengthUnit, XCAFDoc_VisMaterialTool

from .....base.issues import Place, UserError
from .....base.progress import Progress
from .....sidecar import Material
from ....model.appearance import color_text
from ....model.mesh import Tolerance
from ...xbf import stored
from ..assembling import record_of
from ..faults import GET_AGAIN
from ..outline import Placed, walk
from ..parts import joined_breps
from ..record import Record
from ..source import StepFile
from . import jobs
from .labels import Label, name_on
from .tree import roots_in

_MAGIC = b"BINFILE"
_KINEMATICS_TAG = 100
_UNITS = {0.001: "µm", 10: "cm", 25.4: "inch", 304.8: "foot", 1000: "m", 1_000_000: "km"}  # by their length in mm

_retrieved: list[tuple[Any, str, StepFile]] = []


def retrieve(source: StepFile) -> tuple[Any, str]:
    """Return the document in millimetres, and its own unit."""
    with source.text.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise UserError(
                "xbf.not_xbf", f"{source.name} is not a binary XCAF document.", GET_AGAIN, Place(source.name)
            )
    application = TDocStd_Application()
    BinXCAFDrivers.DefineFormat_s(application)
    document, driver = TDocStd_Document(TCollection_ExtendedString("BinXCAF")), BinXCAFDrivers_DocumentRetrievalDriver()
    # The application's own Open leaves the document on this side of the binding empty.
    driver.Read(
        TCollection_ExtendedString(str(source.text), True), document, application, None, Message_ProgressRange()
    )
    if driver.GetStatus() != PCDM_ReaderStatus.PCDM_RS_OK:
        message = f"{source.name} is damaged, or of a newer kind: the kernel says {driver.GetStatus().name}."
        raise UserError("xbf.damaged", message, GET_AGAIN, Place(source.name))
    return document, _convert_to_millimetres(document)


def _convert_to_millimetres(document: Any) -> str:
    """Return the name of the unit that the document was in."""
    root, unit = document.Main().Root(), XCAFDoc_LengthUnit()
    if not root.IsAttribute(XCAFDoc_LengthUnit.GetID_s()):
        return "mm"
    root.FindAttribute(XCAFDoc_LengthUnit.GetID_s(), unit)
    unit_mm, name = 1000 * unit.GetUnitValue(), unit.GetUnitName().ToCString()
    if not 0 < unit_mm < math.inf or math.isclose(unit_mm, 1):
        return "mm"
    XCAFDoc_Editor.RescaleGeometry_s(XCAFDoc_DocumentTool.ShapesLabel_s(document.Main()), unit_mm, True)
    XCAFDoc_DocumentTool.SetLengthUnit_s(document, 0.001)
    return _UNITS.get(round(unit_mm, 9), name or f"units of {unit_mm:g} mm")


def parse(source: StepFile) -> str:
    with jobs.blaming(source, ""):
        _retrieved.append((*retrieve(source), source))
    return ""


def build(tolerance: Tolerance, progress: Progress) -> tuple[Record, bytes]:
    document, unit, source = _retrieved.pop()
    with jobs.blaming(source, ""):
        placed = walk(roots_in(document))
        if_empty = UserError("xbf.empty", f"{source.name} holds no geometry to show.", GET_AGAIN, Place(source.name))
        parts = jobs.parts_of(placed, tolerance, None, progress, if_empty)
        record = record_of(placed, parts, {}, source)
        header = document.Main().FindChild(_KINEMATICS_TAG, False)
        kinematics = None if header.IsNull() else _copy_of(header)
        placements = [node.placement.ravel().tolist() for node in placed]
        extras = stored.Extras(kinematics, _paths(placed), placements, _materials(placed))
    record.facts.unit, record.facts.extras = unit, msgspec.to_builtins(extras)
    return record, joined_breps(part.brep for part in parts.values())


def build_brep() -> bytes:
    document, _, source = _retrieved.pop()
    with jobs.blaming(source, ""):
        return jobs.brep_of(document)


def _entry(label: Label) -> str:
    text = TCollection_AsciiString()
    TDF_Tool.Entry_s(label, text)
    return text.ToCString()


def _paths(placed: list[Placed]) -> list[str]:
    """Spell each occurrence as an item reference does: the entries of the labels from its root down."""
    paths: list[str] = []
    for node in placed:
        above, own = paths[node.parent] if node.parent >= 0 else "", node.instance.label
        paths.append("" if own is None else f"{above}/{_entry(own)}".lstrip("/"))
    return paths


def _materials(placed: list[Placed]) -> list[Material | None]:
    """A part without a material has its group's."""
    materials: list[Material | None] = []
    for node in placed:
        own = _material_on(node.instance.label) or _material_on(node.instance.product.label)
        materials.append(own or (materials[node.parent] if node.parent >= 0 else None))
    return materials


def _material_on(label: Label | None) -> Material | None:
    found = None if label is None else XCAFDoc_VisMaterialTool.GetShapeMaterial_s(label)
    if found is None or not found.HasPbrMaterial():
        return None
    surface = found.PbrMaterial()
    color = surface.BaseColor.GetRGB().Values(Quantity_TypeOfColor.Quantity_TOC_sRGB)
    roughness, metalness = np.nan_to_num([surface.Roughness, surface.Metallic]).clip(0, 1).round(6).tolist()
    return Material(name_on(found.Label()).strip() or "material", color_text(color), roughness, metalness)


def _copy_of(label: Label) -> stored.Label:
    copy = stored.Label(_entry(label), name_on(label))
    for attribute in _each(TDF_AttributeIterator(label)):
        match type(attribute).__name__:
            case "TDataStd_NamedData":
                copy.values = dict(_keyed_values(attribute))
            case "TDataStd_ReferenceList":
                copy.refs = [_entry(one) for one in attribute.List()]
            case "TDataStd_RealArray":
                copy.reals = _array(attribute)
            case "TDataStd_IntegerArray":
                copy.integers = _array(attribute)
            case "XCAFDoc_AssemblyItemRef":
                copy.item = attribute.GetItem().ToString().ToCString()
    copy.children = {child.Tag(): _copy_of(child) for child in _each(TDF_ChildIterator(label))}
    return copy


def _keyed_values(data: Any) -> Iterator[tuple[str, str | float | list[float]]]:
    """The binding cannot list the keys, so the known ones are asked for."""
    for name in stored.KEYS:
        key = TCollection_ExtendedString(name)
        if data.HasString(key):
            yield name, data.GetString(key).ToExtString()
        elif data.HasReal(key):
            yield name, data.GetReal(key)
        elif data.HasArrayOfReals(key):
            yield name, _array(data.GetArrayOfReals(key))


def _array(array: Any) -> list[Any]:
    return [array.Value(index) for index in range(array.Lower(), array.Upper() + 1)]


def _each(iterator: Any) -> Iterator[Any]:
    while iterator.More():
        yield iterator.Value()
        iterator.Next()
