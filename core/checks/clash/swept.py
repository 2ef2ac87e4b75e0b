"""A swept volume is the space that a part passes through, as the union of its placements."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np

from ....base.issues import Issue, Place, UserError
from ....base.lengths import joined, phrase
from ....base.progress import Progress
from ....base.wording import count, listing
from ....base.worker import Worker, WorkerDied
from ....sidecar.mech.fields import UpAxis
from ...document import Document
from ...formats.meshfiles.parts import make_part
from ...frames.frame import Frame
from ...model.geometry import Floats, groups
from ...model.mesh import Mesh
from .booleans import MESH_JOBS
from .frames import CheckedFrames, check_length
from .links import PartNames
from .skin import PartSkin
from .stepping import Stop, angle_dofs, short_steps, travels_mm

MOST_PLACEMENTS = 20_000
_MOST_SHORT_STEPS = 100_000  # of 20 degrees at most, along which a path's length is measured
_ARC = 1.006  # how much longer than its chord a short step may be
_JUMP = 1e-6  # of a frame; a part that still moves too far in less has jumped


@dataclass(frozen=True, eq=False)
class SweptVolume:
    part: str  # "#label"
    mesh: Mesh  # closed, in world coordinates, with normals
    placements: int
    volume_mm3: float
    evidence: str
    issues: tuple[Issue, ...]  # what was left out
    up: UpAxis = "z"  # of its model

    def to_json(self) -> dict[str, Any]:
        figures = {"part": self.part, "placements": self.placements, "volume": self.volume_mm3, "grade": "mesh"}
        return figures | {"file": None, "evidence": self.evidence}

    def warnings(self) -> list[dict[str, str]]:
        return [{"code": issue.code, "subject": self.part, "message": issue.message} for issue in self.issues]


def sweep_volume(
    document: Document,
    motion: CheckedFrames,
    part: str,
    max_travel_mm: float | None = None,
    progress: Progress | None = None,
) -> SweptVolume:
    """`part` may be a group. Any thread may call this, and cancelling kills the worker that unites the placements."""
    check_length(max_travel_mm, "--max-travel")
    progress, assembly, names = progress or Progress(), document.assembly, PartNames(document)
    occurrence = document.find(part)
    leaves = slice(occurrence.leaf_range.start, occurrence.leaf_range.stop)
    placements = _Placements(document, motion, leaves, progress)
    stops = placements.recorded() if max_travel_mm is None else placements.refined(max_travel_mm)
    deltas, is_deformed = [], np.zeros(len(assembly.leaves), bool)
    for _, frame in stops:
        deltas.append(frame.delta[leaves].copy())
        is_deformed[list(frame.shapes)] = True
    matrices = np.array(deltas) @ assembly.placements[leaves]

    pieces = groups(assembly.mesh_of[leaves])
    skins = [PartSkin(assembly.meshes[index], document.shapes is not None) for index, _ in pieces]
    is_open, solids, placements = np.zeros(len(assembly.leaves), bool), [], []
    try:
        with Worker(MESH_JOBS) as worker:
            unusable = worker.call("unusable", [skin.solid for skin in skins], watch=progress)
            for index, (skin, (_, members)) in enumerate(zip(skins, pieces, strict=True)):
                is_open[leaves.start + members] = len(skin.triangles) and (index in unusable or not skin.is_closed)
                own = _distinct(matrices[:, members[~is_deformed[leaves.start + members]]])
                if index not in unusable and len(own):
                    solids.append(skin.solid)
                    placements.append(own)
            if not solids:
                cause = "is deformed by the clip" if is_deformed[leaves].all() else "has no closed surface"
                message = f"{occurrence.name} {cause}, so the volume that it sweeps cannot be built."
                raise UserError("swept.no_solid", message, "Choose a rigid, solid part.", Place(parts=(occurrence.id,)))
            positions, triangles, volume_mm3 = worker.call("unite", solids, placements, watch=progress)
    except WorkerDied as death:
        message = f"Uniting the placements of {occurrence.name} failed ({death})."
        raise UserError("swept.failed", message, "Use fewer frames, or a larger --max-travel.") from None

    progress.report("Finding edges")
    issues = []
    for flags, what in ((is_deformed, "what the clip deforms"), (is_open, "surfaces that are not closed")):
        if left_out := (np.flatnonzero(flags[leaves]) + leaves.start).tolist():
            message = f"The swept volume leaves out {what}: {listing(map(names.shown, left_out), 6)}."
            place = Place(parts=tuple(names.occurrence(leaf).id for leaf in left_out))
            issues.append(Issue.warning("swept.left_out", message, "", place))
    spacing = phrase(lambda unit: "" if max_travel_mm is None else f", at most {unit.text(max_travel_mm, 'g')} apart")
    united = f"United {count(len(deltas), 'placement')} of {occurrence.name} "
    evidence = joined([united, motion.describe(0, len(motion) - 1), spacing, "; nothing is claimed between them."], "")
    mesh = make_part(positions, triangles).mesh
    reference = document.references.spelling(occurrence)
    return SweptVolume(reference, mesh, len(deltas), volume_mm3, evidence, tuple(issues), document.up)


def _distinct(matrices: Floats) -> Floats:
    """Return (k, 4, 4) for (frames, leaves, 4, 4): leaf by leaf, without repeats, and without any of no size."""
    matrices = matrices.transpose(1, 0, 2, 3).reshape(-1, 4, 4)
    _, firsts = np.unique(np.round(matrices, 9).reshape(-1, 16) + 0.0, axis=0, return_index=True)
    matrices = matrices[np.sort(firsts)]
    return matrices[np.abs(np.linalg.det(matrices)) > 1e-18]


class _Placements:
    def __init__(self, document: Document, motion: CheckedFrames, leaves: slice, progress: Progress) -> None:
        self._motion, self._leaves, self._progress = motion, leaves, progress
        self._angles = angle_dofs(document)
        self._placements, self._boxes = document.assembly.placements[leaves], document.assembly.local_boxes[leaves]

    def recorded(self) -> Iterator[Stop]:
        for number in range(len(self._motion)):
            self._progress.report("Placing the part", number, len(self._motion))
            yield self._stop_at(number)

    def refined(self, max_travel_mm: float) -> Iterator[Stop]:
        """Yield the recorded frames, and between them others at even steps along the part's path."""
        yield self._stop_at(0)
        total, followed = 1, 0
        for start, end in pairwise(self.recorded()):
            numbers, lengths_mm, steps = [start[0]], [0.0], 0
            path = short_steps(self._frame_at, start, end, self._angles, self._leaves)
            for before, after in pairwise(chain([start], path)):  # it is counted as it goes, since it may be endless
                numbers.append(after[0])
                lengths_mm.append(lengths_mm[-1] + self._travel_mm(before, after))
                steps = math.ceil(min(_ARC * lengths_mm[-1] / max_travel_mm, MOST_PLACEMENTS + 1))
                self._check_count(total + steps, max_travel_mm)
                if (followed := followed + 1) > _MOST_SHORT_STEPS + 2 * len(self._motion):
                    message = f"Following this motion takes more than the limit of {_MOST_SHORT_STEPS:,} steps."
                    raise UserError("bad_argument", message, "Give a motion of fewer turns.")
            between = np.interp(np.linspace(0, lengths_mm[-1], steps + 1)[1:-1], lengths_mm, numbers)
            here, ahead = start, [end, *between[::-1].tolist()]
            while ahead:
                stop = ahead[-1] = self._stop_at(ahead[-1]) if isinstance(ahead[-1], float) else ahead[-1]
                if stop[0] - here[0] > _JUMP and self._travel_mm(here, stop) > max_travel_mm * (1 + 1e-9):
                    ahead.append((here[0] + stop[0]) / 2)
                else:
                    here, total = ahead.pop(), total + 1
                    self._check_count(total, max_travel_mm)
                    yield stop

    def _check_count(self, total: int, max_travel_mm: float) -> None:
        if total > max(MOST_PLACEMENTS, len(self._motion)):
            step = phrase(lambda unit: unit.text(max_travel_mm, "g"))
            message = joined(["Steps of", step, f"take more than the limit of {MOST_PLACEMENTS:,} placements."])
            raise UserError("bad_argument", message, "Give a larger --max-travel, or a shorter motion.")

    def _frame_at(self, number: float) -> Frame:
        self._progress.raise_if_cancelled()
        return self._motion.frame_at(number)

    def _stop_at(self, number: float) -> Stop:
        return number, self._frame_at(number)

    def _travel_mm(self, one: Stop, other: Stop) -> float:
        before, after = (frame.delta[self._leaves] @ self._placements for _, frame in (one, other))
        return float(travels_mm(before, after, self._boxes).max())
