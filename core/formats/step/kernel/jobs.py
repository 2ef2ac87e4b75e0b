"""These calls of the geometry worker read a file. They are apart, to blame a crash on what `parse` found."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from OCP.Message import Message
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.XCAFDoc import XCAFDoc_ShapeTool

from .....base.issues import Issue, Place, UserError
from .....base.progress import Progress
from ....model.mesh import Tolerance
from .. import names
from ..assembling import place_of, record_of
from ..faults import GET_AGAIN, crash
from ..outline import Placed, Product, count_occurrences, distinct_parts, walk
from ..parts import Part, joined_breps
from ..record import Record
from ..source import StepFile
from . import health
from .breps import write_shape
from .densities import materials_of
from .entities import usages_in
from .meshing import rough_box
from .parts import make_part
from .restating import restate, units_of
from .solids import SolidNames
from .tree import roots_in

_UNITS = {"millimetre": "mm", "centimetre": "cm", "decimetre": "dm", "metre": "m", "kilometre": "km"}
_UNITS |= {"micrometre": "µm", "nanometre": "nm"}

Message.DefaultMessenger_s().ChangePrinters().Clear()
_parsed: list[tuple[Any, StepFile, str, int]] = []


def parse(source: StepFile) -> str:
    """Read the file's entities, and describe any damage."""
    reader = STEPCAFControl_Reader()
    with blaming(source, ""):
        if reader.ReadFile(os.fsencode(source.text)) != health.DONE:
            message = f"{source.name} is damaged: its text is not valid STEP."
            raise UserError("step.syntax", message, GET_AGAIN, Place(source.name))
        session, model = reader.Reader().WS(), reader.Reader().StepModel()
        session.SetLoadedFile(os.fsencode(source.home))  # it must be absolute, or external files are lost
        damage = health.damage_in(session)
        listed = count_occurrences(usages_in(model))
        restate(reader, source.is_by_kernel)
    _parsed.append((reader, source, damage, listed))
    return damage


def build(tolerance: Tolerance, progress: Progress) -> tuple[Record, bytes]:
    """Return the meshes, and the exact shapes that they were made from."""
    reader, source, damage, listed = _parsed.pop()
    with blaming(source, damage):
        progress.report("Building the geometry")
        document = transferred(reader)
        placed = walk(roots_in(document))
        where = partial(place_of, placed)
        shaped = _shaped(placed) if any(reader.ExternFiles()) else set()
        external_hashes, issues = health.external_files(reader, source.home.parent, shaped, where)
        parts = parts_of(placed, tolerance, SolidNames(reader), progress, _no_geometry(source, damage, issues))
        record = record_of(placed, parts, materials_of(list(parts), reader), source, listed)
    issues += health.losses(reader.Reader().WS(), "The model", where, may_be_damaged=bool(damage))
    record.facts.unit, record.facts.external_hashes = unit_of(reader), external_hashes
    record.facts.issues[:0] = issues
    return record, joined_breps(part.brep for part in parts.values())


def build_brep() -> bytes:
    """Do as `build` does, for a caller that has the meshes already."""
    reader, source, damage, _ = _parsed.pop()
    with blaming(source, damage):
        return brep_of(transferred(reader))


def transferred(reader: Any) -> Any:
    """Return the document, which must outlive its labels."""
    document = TDocStd_Document(TCollection_ExtendedString("BinXCAF"))
    reader.Transfer(document)
    return document


def parts_of(
    placed: list[Placed], tolerance: Tolerance, solid_names: SolidNames | None, progress: Progress, if_empty: UserError
) -> dict[Product, Part]:
    products, parts = distinct_parts(placed), {}
    for product in products:
        progress.report("Meshing", len(parts), len(products))
        parts[product] = make_part(product.label, tolerance, solid_names)
    if not any(len(part.mesh.positions) for part in parts.values()):
        raise if_empty
    return parts


def brep_of(document: Any) -> bytes:
    shapes = (XCAFDoc_ShapeTool.GetShape_s(one.label) for one in distinct_parts(walk(roots_in(document))))
    return joined_breps(write_shape(shape, rough_box(shape)) for shape in shapes)


@contextmanager
def blaming(source: StepFile, damage: str) -> Iterator[None]:
    """Turn the kernel's exceptions, which have no common base, into what its crashes become."""
    try:
        yield
    except Exception as error:
        if not type(error).__module__.startswith("OCP"):
            raise
        raise crash(source.name, damage, str(error) or type(error).__name__) from None


def _no_geometry(source: StepFile, damage: str, issues: list[Issue]) -> UserError:
    cause, remedy = "", "Export it again, with its solids or surfaces."
    if issues:
        cause, remedy = f" {issues[0].message}", issues[0].remedy
    elif damage:
        cause, remedy = f" It is damaged: {damage}.", GET_AGAIN
    return UserError("step.no_geometry", f"{source.name} holds no geometry to show.{cause}", remedy, Place(source.name))


def unit_of(reader: Any) -> str:
    unit = units_of(reader)[0].replace("meter", "metre") or "mm"
    return _UNITS.get(unit, unit)


def _shaped(placed: list[Placed]) -> set[str]:
    """Return the names that only products with a shape have."""
    products = {node.instance.product for node in placed}
    bare = {one.name for one in distinct_parts(placed) if not rough_box(XCAFDoc_ShapeTool.GetShape_s(one.label)).any()}
    return {names.clean(product.name) for product in products if product.name not in bare} - {""}
