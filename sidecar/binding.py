"""A sidecar must have been written for this STEP file. Its ids are positional, so on another it moves wrong parts."""

import hashlib
from pathlib import Path

from ..base.issues import Issue, Place
from ..base.limits import MEGABYTE

STALE = "sidecar.stale"


def check_binding(stated: object, model_path: Path, model_hash: str, place: Place) -> Issue | None:
    """Compare `documentHash` with the model. An issue with the code `STALE` means that the sidecar cannot be used."""
    set_hash = f'set "documentHash" to "{model_hash}"'
    if not isinstance(stated, str):
        message = "The sidecar has no documentHash, so nothing shows that it was written for this STEP file."
        return Issue.error("sidecar.no_hash", message, f"If it was, {set_hash}.", place)
    stated = stated.strip().lower()
    if stated == model_hash:
        return None
    if stated in _hashes_with_other_line_endings(model_path):
        message = f"The line endings of {model_path.name} changed after its sidecar was written; it is accepted."
        remedy = "cadgen would refuse it. To stop git converting STEP files, add '*.step -text' to .gitattributes."
        return Issue.note("sidecar.line_endings", message, remedy, place)
    message = f"The sidecar is not used: its documentHash shows that it was written for another {model_path.name}."
    remedy = f"Build the model and its sidecar again. If the parts and their order are unchanged, {set_hash}."
    return Issue.error(STALE, message, remedy, place)


def _hashes_with_other_line_endings(path: Path) -> tuple[str, str]:
    unix, windows = hashlib.sha256(), hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(MEGABYTE):
            if block.endswith(b"\r"):
                block += file.read(1)
            block = block.replace(b"\r\n", b"\n")
            unix.update(block)
            windows.update(block.replace(b"\n", b"\r\n"))
    return unix.hexdigest(), windows.hexdigest()
