"""What the reader lost on the way. It reports success even for a file with half of its entities gone."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from OCP.IFSelect import IFSelect_ReturnStatus

from ....base import files
from ....base.issues import Issue
from ....base.wording import count
from ..source import GET_AGAIN

DONE = IFSelect_ReturnStatus.IFSelect_RetDone


def failures(checks: Any) -> Iterator[str]:
    checks.Start()
    while checks.More():
        check = checks.Value()
        for index in range(1, check.NbFails() + 1):
            try:
                yield check.CFail(index)
            except UnicodeDecodeError as error:
                yield error.object.decode(errors="replace")
        checks.Next()


def damage_in(session: Any) -> str:
    """Describe the damage that parsing found, or return nothing. Sound files fail other checks all the time."""
    found = [text.lower() for text in failures(session.ModelCheckList(False))]
    if missing := sum("unresolved" in text for text in found):
        return f"it has {count(missing, 'reference')} to entities that are not in the file"
    if any("syntax" in text for text in found):
        return "some of its text is not valid STEP"
    return ""


def transfer_issues(session: Any) -> list[Issue]:
    process = session.TransferReader().TransientProcess()
    failed = list(failures(process.CheckList(True))) if process else []
    if not failed:
        return []
    message = f"Geometry may be missing: {count(len(failed), 'item')} of the file could not be converted."
    return [Issue.warning("step.unconverted", f"{message} The first: {failed[0].strip()}.", GET_AGAIN)]


def external_files(reader: Any, folder: Path) -> tuple[dict[str, str | None], list[Issue]]:
    """Return the hash of each file that the model refers to, and an issue for each that is not whole."""
    hashes, issues = {}, []
    for external in reader.ExternFiles():
        name = external.GetName().ToCString()
        hashes[name] = files.sha256_if_readable(folder / name)
        if hashes[name] is None:
            message = f"The model is incomplete: it refers to {name}, which is missing."
            issues.append(Issue.warning("step.external_missing", message, "Put that file beside this one."))
        elif external.GetLoadStatus() != DONE or not external.GetTransferStatus():
            message = f"The model is incomplete: it refers to {name}, which cannot be read."
            issues.append(Issue.warning("step.external_unreadable", message, GET_AGAIN))
        elif damage := damage_in(external.GetWS()):
            message = f"The model may be incomplete: it refers to {name}, and {damage}."
            issues.append(Issue.warning("step.damaged", message, GET_AGAIN))
    return hashes, sorted(issues, key=lambda issue: issue.message)
