"""What the reader lost on the way. It reports success even for a file with half of its entities gone."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from OCP.IFSelect import IFSelect_ReturnStatus

from .....base import files
from .....base.issues import Issue
from .....base.wording import count, listing
from ..faults import GET_AGAIN

DONE = IFSelect_ReturnStatus.IFSelect_RetDone

_SYNTAX_ERROR = re.compile(r"Line ([0-9]+): Incorrect syntax")
_MISSING_ENTITY = re.compile(r"\(Id\.(#[0-9]+)\)")
_BAD_PARAMETER = re.compile("not an Entity|illegal type|not a Real|not a LIST|Count of Parameters")
# Sound files often have bad parameters in their styles and annotations, but never in these.
_SHAPING = re.compile(
    r"StepGeom_\w+|StepShape_(\w*(Face|Bound|Loop|Edge|EdgeCurve|Shell|Brep)|VertexPoint|BrepWithVoids)"
    r"|StepRepr_(ItemDefinedTransformation|NextAssemblyUsageOccurrence|\w+RelationshipWithTransformation)"
    r"|StepShape_ContextDependentShapeRepresentation"
)


def damage_in(session: Any) -> str:
    """Describe the damage that parsing found, or return nothing. Sound files fail other checks all the time."""
    model = session.Model()
    of_file, of_entities = list(_failures_in(model.GlobalCheck(True))), list(_failures(session.ModelCheckList(False)))
    if line := next(filter(None, map(_SYNTAX_ERROR.search, of_file)), None):
        return f"its text is not valid STEP near line {line[1]}"
    unresolved = [text for text in (*of_file, *(text for _, text in of_entities)) if "unresolved" in text.lower()]
    if unresolved:
        missing = dict.fromkeys(number for text in unresolved for number in _MISSING_ENTITY.findall(text))
        return "it refers to entities that are not in it" + (f" ({listing(missing, 3)})" if missing else "")
    malformed = {
        number
        for number, text in of_entities
        if number > 0 and _BAD_PARAMETER.search(text) and _SHAPING.fullmatch(type(model.Value(number)).__name__)
    }
    return f"{len(malformed):,} of the entities that shape or place its parts cannot be read" if malformed else ""


def losses(session: Any, damage: str, subject: str) -> list[Issue]:
    """Say what a transferred file lacks. Damage is the cause of any failure that follows, so it stands alone."""
    if damage:
        return [Issue.warning("step.damaged", f"{subject} may be incomplete: {damage}.", GET_AGAIN)]
    if not (process := session.TransferReader().TransientProcess()):
        return []
    issues = []
    if failed := [text for _, text in _failures(process.CheckList(True)) if "external file" not in text]:
        cause = f"{count(len(failed), 'item')} of it could not be converted. The first: {failed[0].strip()}"
        issues.append(Issue.warning("step.unconverted", f"{subject} may be incomplete: {cause}.", GET_AGAIN))
    # This is the only trace of a face on a sphere that came out as the rest of that sphere.
    if any("incorrectly oriented" in text for text in _warnings(process.CheckList(False))):
        message = f"{subject} has faces that had to be turned over to close a solid, and may be drawn wrongly."
        issues.append(Issue.note("step.faces_turned", message, "Compare the picture with the CAD system's."))
    return issues


def external_files(reader: Any, folder: Path) -> tuple[dict[str, str | None], list[Issue]]:
    """Return the hash of each file that the model refers to, and an issue for each that is not whole."""
    hashes, issues = {}, []
    for external in reader.ExternFiles():
        name = _text(external.GetName().ToCString)
        path = _path_from(folder, _text(external.GetWS().LoadedFile) or name)
        hashes[path] = files.sha256_if_readable(folder / path)
        cause = f"The model is incomplete: it refers to {name}, "
        if hashes[path] is None:
            issues.append(Issue.warning("step.external_missing", f"{cause}which is missing.", _how_to_supply(name)))
        elif external.GetLoadStatus() != DONE or not external.GetTransferStatus():
            issues.append(Issue.warning("step.external_unreadable", f"{cause}which cannot be read.", GET_AGAIN))
        else:
            issues += losses(external.GetWS(), damage_in(external.GetWS()), f"The external file {name}")
    return hashes, sorted(issues, key=lambda issue: issue.message)


def _path_from(folder: Path, loaded: str) -> str:
    """Keep the path relative where it is, so that a cached model holds for a copy of its folder too."""
    path = Path(loaded)
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def _how_to_supply(name: str) -> str:
    path = PureWindowsPath(name)
    if path.anchor:
        return "Export the assembly again, as one file or with relative paths."
    where = "in that folder" if len(path.parts) > 1 else "beside the file that refers to it"
    return f"Put it {where}, named exactly {path.name}."


def _numbered(checks: Any) -> Iterator[tuple[int, Any]]:
    """Yield each check with the number of its entity."""
    checks.Start()
    while checks.More():
        yield checks.Number(), checks.Value()
        checks.Next()


def _warnings(checks: Any) -> Iterator[str]:
    return (_text(one.CWarning, index) for _, one in _numbered(checks) for index in range(1, one.NbWarnings() + 1))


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
