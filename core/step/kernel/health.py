"""What the reader lost on the way. It reports success even for a file with half of its entities gone."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from OCP.IFSelect import IFSelect_ReturnStatus

from ....base import files
from ....base.issues import Issue
from ....base.wording import count
from ..faults import GET_AGAIN

DONE = IFSelect_ReturnStatus.IFSelect_RetDone


def damage_in(session: Any) -> str:
    """Describe the damage that parsing found, or return nothing. Sound files fail other checks all the time."""
    found = [text.lower() for text in _failures(session.ModelCheckList(False))]
    if missing := sum("unresolved" in text for text in found):
        return f"it has {count(missing, 'reference')} to entities that are not in the file"
    if any("syntax" in text for text in found):
        return "some of its text is not valid STEP"
    return ""


def losses(session: Any, damage: str, subject: str = "The model may be incomplete: ") -> list[Issue]:
    """Say what a transferred file lacks. Damage is the cause of any failure that follows, so it stands alone."""
    if damage:
        return [Issue.warning("step.damaged", f"{subject}{damage}.", GET_AGAIN)]
    process = session.TransferReader().TransientProcess()
    failed = [text for text in _failures(process.CheckList(True)) if "external file" not in text] if process else []
    if not failed:
        return []
    message = f"{subject}{count(len(failed), 'item')} of it could not be converted. The first: {failed[0].strip()}."
    return [Issue.warning("step.unconverted", message, GET_AGAIN)]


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
            subject = f"The model may be incomplete: it refers to {name}, and "
            issues += losses(external.GetWS(), damage_in(external.GetWS()), subject)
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


def _failures(checks: Any) -> Iterator[str]:
    checks.Start()
    while checks.More():
        check = checks.Value()
        yield from (_text(check.CFail, index) for index in range(1, check.NbFails() + 1))
        checks.Next()


def _text(getter: Callable[..., str], *args: object) -> str:
    """The binding takes every string of the kernel's for UTF-8, and paths need not be."""
    try:
        return getter(*args)
    except UnicodeDecodeError as error:
        return os.fsdecode(error.object)
