"""The commands, the panel and the Python call all write the report through this module."""

import hashlib
from pathlib import Path
from typing import Any

from ...base import files
from ...base.issues import UserError
from ...base.progress import Progress
from ...core.api.clashes import Checked, bare_report
from ...core.checks.clash.frames import requested, through_whole_sweep
from ...core.checks.clash.options import ClashOptions, Parts, parts_in
from ...core.checks.clash.results import Interference
from ...core.checks.clash.running import find_interference
from ...core.checks.connections import run_checks
from ...core.checks.connections.results import Report
from ...core.checks.connections.sources.shared import digests_of
from ...core.codes import mechanism_codes
from ...core.document import Document, PoseRequest
from ...core.motion.drives import DriveRequest
from ...core.motion.playing import check_drive_flags
from ...core.opening import Model, opened
from ...sidecar.mech.model import unbound
from ...sidecar.mech.reading import mech_path, read_mech
from ...sidecar.mech.writing import mech_text
from ...sidecar.reading import model_files
from ..common import writable_path
from .page import ReportContent, page_of
from .subjects import Illustrations, illustrate


def build_report(
    model: Model,
    out: files.PathLike,
    *,
    drive: DriveRequest | None = None,
    animation: str | None = None,
    kinematics: PoseRequest = None,
    time: float | None = None,
    frames: int | None = None,
    include_jointed: bool = False,
    volumes: bool = False,
    clearance: float | None = None,
    only: Parts = (),
    ignore: Parts = (),
    moving_only: bool = False,
    prove: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Check a pose, a clip or a sweep, write the report, and return what `clash` would. A short sweep is refused."""
    options = ClashOptions(include_jointed, volumes, clearance, parts_in(only), parts_in(ignore), moving_only, prove)
    check_drive_flags(drive, None, has_clip=animation is not None or time is not None)
    with mechanism_codes(), opened(model, progress) as whole:
        document, path = options.prepared(whole), report_path(out)
        if drive:
            motion = through_whole_sweep(document, drive, kinematics, frames, progress)
        else:
            motion = requested(document, kinematics, animation, time, frames)
        found = find_interference(document, motion, options, progress)
        save_report(path, found, mates_through(found, progress), document, progress)
        return Checked(found).added_to(bare_report(document, kinematics, motion)) | {"file": str(path)}


def report_path(out: files.PathLike) -> Path:
    """Refuse a bad name before the work, not after it."""
    path = files.absolute(out)
    if path.suffix.lower() not in (".html", ".htm") or files.is_folder(path):
        raise UserError("bad_argument", f"{path.name} is not an HTML file.", "Give a name such as report.html.")
    writable_path(path)
    return path


def mates_through(found: Interference, progress: Progress | None = None) -> Report | None:
    """Hold the motion that was checked to the model's mates, if there are both."""
    played = found.motion.played
    if not (played and found.document.graph.joints):
        return None
    return run_checks(found.document, clip=played.clip, pose=played.pose, progress=progress)


def save_report(
    path: Path,
    interference: Interference | None,
    connections: Report | None,
    document: Document | None = None,
    progress: Progress | None = None,
) -> None:
    """Without a `document`, as for a USD stage, the report has no pictures. Any thread may call this."""
    if document:
        name, digests = document.path.name, _digests(document)
        pictures = illustrate(document, interference, progress or Progress())
    else:
        assert connections
        name, digests, pictures = connections.model, connections.sha256, Illustrations()
    page = page_of(ReportContent(name, digests, interference, connections, pictures))
    files.write_bytes(path, page.encode(errors="backslashreplace"))


def _digests(document: Document) -> dict[str, str]:
    """The mechanism on screen may not be the one on disk, and the report must not say that it is."""
    path, (_, *beside) = document.path, model_files(document.path)
    digests = {path.name: document.content_hash} | digests_of(path, [*beside, *document.assembly.external_files])
    if document.mech and not _is_saved(document):
        digests.pop(mech_path(path).name, None)
        digests["The mechanism, which is not saved"] = hashlib.sha256(mech_text(document.mech).encode()).hexdigest()
    return digests


def _is_saved(document: Document) -> bool:
    try:
        return unbound(read_mech(document.path)) == unbound(document.mech)
    except UserError:
        return False
