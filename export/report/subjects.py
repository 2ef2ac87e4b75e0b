"""This module chooses what a report has pictures of, and gets the pictures."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...base.issues import UserError
from ...base.progress import Progress
from ...base.worker import Worker, WorkerDied
from ...core.checks.clash.findings import ClashFinding
from ...core.checks.clash.overlap import Overlap, OverlapFinder
from ...core.checks.clash.results import Interference
from ...core.document import Document
from ...core.frames.frame import Frame
from ...core.kinematics.dofs import Pose
from ...core.model.geometry import Bools
from ...core.model.mesh import Mesh
from ...core.opening import DocumentState

_MOST_GROUPS = 24
_FAULTS = ("clash.overlap", "clash.clearance", "clash.unchanging")


class PictureSubject(NamedTuple):
    frame: Frame
    sides: Bools  # the components that meet
    parts: Bools  # the parts of those that are at fault
    overlap: Mesh | None


@dataclass(frozen=True, eq=False)
class Illustrations:
    model: list[bytes] = field(default_factory=list)  # JPEG
    of_rows: dict[ClashFinding, list[bytes]] = field(default_factory=dict)
    overlaps: dict[ClashFinding, Overlap] = field(default_factory=dict)
    failure: str = ""  # why there are no pictures


def groups_in(rows: list[ClashFinding]) -> list[ClashFinding]:
    """Unfold the note that gathers several groups."""
    return [group for row in rows for group in ([row] if row.pairs else row.details)]


def illustrate(document: Document, found: Interference | None, progress: Progress) -> Illustrations:
    """A report is worth having without its pictures, so a failure to draw is only noted."""
    mask, overlaps, rows = document.assembly.mask, {}, []
    subjects = [PictureSubject(found.motion.frame_at(0) if found else document.frame(), mask([]), mask([]), None)]
    if found:
        faults = (row for row in found.findings if row.issue.code in _FAULTS)
        rows = groups_in(list(faults))[:_MOST_GROUPS]
        with closing(OverlapFinder(document)) as finder:
            for number, row in enumerate(rows):
                progress.report("Finding the overlaps", number, len(rows))
                frame = found.motion.frame_at(row.number)
                if overlap := row.issue.code == "clash.overlap" and finder.at(frame, row.pairs, progress):
                    overlaps[row] = overlap
                parts = mask(found.names.occurrence(leaf) for pair in row.pairs for leaf in pair)
                sides = parts | mask(document.assembly.by_id[part] for part in row.issue.place.parts)
                subjects.append(PictureSubject(frame, sides, parts, overlap.mesh if overlap else None))
    # The frames are made already, so the worker needs no joints.
    state = replace(DocumentState.of(document), mech=None, mech_fault=None, laws={}, start=Pose())
    split_parts = [part.id for part in document.assembly.split_parts]
    try:
        with Worker(f"{__package__}.pictures") as worker:
            model, *pictures = worker.call("draw", state, split_parts, document.up, subjects, watch=progress)
    except (UserError, WorkerDied) as error:
        return Illustrations(overlaps=overlaps, failure=f"The pictures could not be drawn: {error}")
    return Illustrations(model, dict(zip(rows, pictures, strict=True)), overlaps)
