"""This module finds what the reader lost. The reader reports success even if half of a file's entities are gone."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.StepGeom import StepGeom_SphericalSurface, StepGeom_ToroidalSurface
from OCP.StepShape import StepShape_ConnectedFaceSet, StepShape_FaceSurface

from .....base import files
from .....base.issues import Issue, Place
from .....base.wording import count, listing
from ..faults import GET_AGAIN, affecting, faces_turned
from .entities import Entity, product_name
from .harm import Tracer

DONE = IFSelect_ReturnStatus.IFSelect_RetDone

PlaceOf = Callable[[list[str]], Place]  # from the names of products to their occurrences

_SYNTAX_ERROR = re.compile(r"Line ([0-9]+): Incorrect syntax")
_MISSING_ENTITY = re.compile(r"Unresolved.*\(Id\.(#[0-9]+)\)")
_BAD_PARAMETER = re.compile("not an Entity|illegal type|not a Real|not a LIST|Count of Parameters")
# Sound files often have bad parameters in their styles and annotations, but never in these.
_SHAPING = re.compile(
    r"StepGeom_\w+|StepShape_(\w*(Face|Bound|Loop|Edge|EdgeCurve|Shell|Brep)|VertexPoint|BrepWithVoids)"
    r"|StepRepr_(ItemDefinedTransformation|NextAssemblyUsageOccurrence|\w+RelationshipWithTransformation)"
    r"|StepShape_ContextDependentShapeRepresentation"
)
_STEP_SUFFIXES = ("", ".stp", ".step", ".p21")


def damage_in(session: Any) -> str:
    """Describe any damage that parsing found, harmful or not, as the likely cause of a crash."""
    return _damage(session, lambda _: True)[0]


def losses(session: Any, subject: str, place_of: PlaceOf, may_be_damaged: bool = True) -> list[Issue]:
    """Say what a transferred file lacks. Damage is the cause of any failure that follows, so it stands alone."""
    tracer, issues = Tracer(session), []

    def about(numbers: list[int], message: str, remedy: str) -> tuple[str, str, Place]:
        products = tracer.products_resting_on(numbers)
        return f"{subject} {message}.{affecting(products)}", remedy, place_of(products)

    damage, damaged = _damage(session, tracer.matters) if may_be_damaged else ("", [])
    if damage:
        return [Issue.warning("step.damaged", *about(damaged, f"may be incomplete: {damage}", GET_AGAIN))]
    if failed := unconverted(session):
        cause = f"{count(len(failed), 'item')} of it could not be converted. The first: {failed[0][1].strip(' .')}"
        numbers, remedy = [number for number, _ in failed], "Export it again with other settings."
        issues.append(Issue.warning("step.unconverted", *about(numbers, f"may be incomplete: {cause}", remedy)))
    if turned := turned_shells(session):
        products = tracer.products_resting_on(turned)
        issues.append(faces_turned(subject, products, place_of(products)))
    return issues


def unconverted(session: Any) -> list[tuple[int, str]]:
    """Return the number of each entity that the transfer failed on, with the cause."""
    process = session.TransferReader().TransientProcess()
    return [one for one in _failures(process.CheckList(True)) if "external file" not in one[1]] if process else []


def turned_shells(session: Any) -> list[int]:
    """This is the only trace of a face on a sphere that came out as the rest of that sphere."""
    process = session.TransferReader().TransientProcess()
    warnings = _warnings(process.CheckList(False)) if process else ()
    turned = [number for number, text in warnings if "incorrectly oriented" in text]
    return [number for number in turned if not number or _may_change_shape(session.Model().Value(number))]


def external_files(
    reader: Any, folder: Path, shaped: set[str], place_of: PlaceOf
) -> tuple[dict[str, str | None], list[Issue]]:
    """Return the hash of each file that holds a part of the model, and an issue for each that is not whole.

    `shaped` names the products that have a shape. A file that only those refer to just records where they came from.
    """
    hashes, issues, externals = {}, [], list(reader.ExternFiles())
    sessions = [reader.Reader().WS(), *(one.GetWS() for one in externals if _is_read(one))]
    references = [] if all(map(_is_read, externals)) else [one for session in sessions for one in _references(session)]
    needless = {name for name, _ in references} - {name for name, product in references if product not in shaped}
    for external in externals:
        name = _text(external.GetName().ToCString)
        if name in needless and not _is_read(external):
            continue
        path = _path_from(folder, _text(external.GetWS().LoadedFile) or name)
        hashes[path] = files.sha256_if_readable(folder / path)
        cause = f"The model is incomplete: it refers to {name}, "
        if hashes[path] is None:
            issues.append(Issue.warning("step.external_missing", f"{cause}which is missing.", _how_to_supply(name)))
        elif not _is_read(external):
            remedy = _how_to_supply(name) if _is_native(name) else GET_AGAIN
            issues.append(Issue.warning("step.external_unreadable", f"{cause}which cannot be read.", remedy))
        else:
            issues += losses(external.GetWS(), f"The external file {name}", place_of)
    return hashes, sorted(issues, key=lambda issue: issue.message)


def _damage(session: Any, counts: Callable[[int], bool]) -> tuple[str, list[int]]:
    """Return a description of the damage to the entities that count, and the numbers of those."""
    model = session.Model()
    of_file, of_entities = list(_failures_in(model.GlobalCheck(True))), list(_failures(session.ModelCheckList(False)))
    if line := next(filter(None, map(_SYNTAX_ERROR.search, of_file)), None):
        return f"its text is not valid STEP near line {line[1]}", []
    of_entities = [(number, text) for number, text in of_entities if number > 0]
    missing = dict.fromkeys(label for text in of_file for label in _MISSING_ENTITY.findall(text))
    # A list that lacks a member only says that this has an illegal type.
    signs = "unresolved|illegal type" if missing else "unresolved"
    dangling = dict.fromkeys(number for number, text in of_entities if re.search(signs, text, re.IGNORECASE))
    if dangling := list(filter(counts, dangling)):
        return "it refers to entities that are not in it" + (f" ({listing(missing, 3)})" if missing else ""), dangling
    unread = dict.fromkeys(number for number, text in of_entities if _BAD_PARAMETER.search(text))
    malformed = [one for one in unread if _SHAPING.fullmatch(type(model.Value(one)).__name__) and counts(one)]
    cause = f"{len(malformed):,} of the entities that shape or place its parts cannot be read"
    return cause if malformed else "", malformed


def _may_change_shape(shell: Entity) -> bool:
    """Say whether turning a face over may have. Only on a closed surface does an outline bound two faces."""
    if not isinstance(shell, StepShape_ConnectedFaceSet):
        return True
    faces = (shell.CfsFacesValue(index) for index in range(1, shell.NbCfsFaces() + 1))
    surfaces = (face.FaceGeometry() for face in faces if isinstance(face, StepShape_FaceSurface))
    return any(isinstance(surface, StepGeom_SphericalSurface | StepGeom_ToroidalSurface) for surface in surfaces)


def _is_read(external: Any) -> bool:
    return external.GetLoadStatus() == DONE and external.GetTransferStatus()


def _references(session: Any) -> Iterator[tuple[str, str]]:
    """Yield each file that a product refers to, with that product's name."""
    references = STEPConstruct_ExternRefs(session)
    references.LoadExternRefs()
    for index in range(1, references.NbExternRefs() + 1):
        yield _text(references.FileName, index), product_name(references.ProdDef(index))


def _path_from(folder: Path, loaded: str) -> str:
    """Keep the path relative where it is, so that a cached model holds for a copy of its folder too."""
    path = Path(loaded)
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def _is_native(name: str) -> bool:
    return PureWindowsPath(name).suffix.lower() not in _STEP_SUFFIXES


def _how_to_supply(name: str) -> str:
    path = PureWindowsPath(name)
    if _is_native(name):
        return "Only STEP files are read. Export the assembly again, as one file or with its parts as STEP."
    if path.anchor:
        return "Export the assembly again, as one file or with relative paths."
    where = "in that folder" if len(path.parts) > 1 else "beside the file that refers to it"
    return f"Put it {where}, named exactly {path.name}."


def _numbered(checks: Any) -> Iterator[tuple[int, Any]]:
    """Yield each check with the number of its entity."""
    checks.Start()
    while checks.More():
        yield max(checks.Number(), 0), checks.Value()
        checks.Next()


def _warnings(checks: Any) -> Iterator[tuple[int, str]]:
    for number, check in _numbered(checks):
        yield from ((number, _text(check.CWarning, index)) for index in range(1, check.NbWarnings() + 1))


def _failures(checks: Any) -> Iterator[tuple[int, str]]:
    return ((number, text) for number, check in _numbered(checks) for text in _failures_in(check))


def _failures_in(check: Any) -> Iterator[str]:
    return (_text(check.CFail, index) for index in range(1, check.NbFails() + 1))


def _text(getter: Callable[..., str], *args: object) -> str:
    """The binding takes every string of the kernel's for UTF-8, and paths need not be."""
    try:
        return getter(*args)
    except UnicodeDecodeError as error:
        return os.fsdecode(error.object)
