"""The questions that take a boolean. Each goes to a worker, which is started when first needed and can be killed."""

from collections import Counter
from typing import Any, Self

from ....base.progress import Progress
from ....base.standby import Standby
from ....base.worker import WorkerDied, WorkerTimeout
from ...formats.step.shapes import Shapes
from .layout import Meeting
from .results import Grade
from .skin import CONTACT_MM

MESH_JOBS = f"{__package__}.mesh_jobs"
EXACT_JOBS = "stepmotion.core.formats.step.kernel.overlaps"
TIMEOUT_S = 30.0

_MOST_FAILURES = 2  # of one job on two kinds of part, after which it is not tried on them again


class Booleans:
    def __init__(self, shapes: Shapes | None, progress: Progress) -> None:
        """Only a STEP model has exact `shapes`."""
        self._shapes, self._progress = shapes, progress
        self._workers = {module: Standby(module) for module in (MESH_JOBS, EXACT_JOBS)}
        self._failures: Counter[object] = Counter()
        self._answers: dict[object, Any] = {}

    def settle(self, meeting: Meeting) -> bool | None:
        """Whether parts whose meshes barely overlap really clash, or None if that cannot be said."""
        if (common := self._exact("common", meeting)) is None:
            return None
        _, thickness_mm = common
        # Where faces coincide, a boolean may go wrong and keep a whole part. The meshes have ruled that out.
        return None if thickness_mm > 2 * meeting.error_mm else thickness_mm >= CONTACT_MM

    def volume(self, meeting: Meeting) -> tuple[float | None, Grade | None]:
        """Measure a clash. An open surface holds no volume."""
        if (common := self._exact("common", meeting)) is not None and common[0] > 0:
            return common[0], "exact"
        solids = meeting.first.skin.solid, meeting.second.skin.solid
        if not all(len(solid.triangles) for solid in solids):
            return 0.0, "mesh"
        volume_mm3 = self._ask(MESH_JOBS, "common_volume", meeting, *solids, meeting.relative)
        return (None, None) if volume_mm3 is None else (max(volume_mm3, 0.0), "mesh")

    def distance_mm(self, meeting: Meeting) -> float | None:
        return self._exact("distance", meeting)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers.values():
            worker.close()

    def _exact(self, job: str, meeting: Meeting) -> Any:
        if self._shapes is None:
            return None
        first, second = ((collider.index, collider.stretch) for collider in (meeting.first, meeting.second))
        return self._ask(EXACT_JOBS, job, meeting, first, second, meeting.relative)

    def _ask(self, module: str, job: str, meeting: Meeting, *arguments: object) -> Any:
        """Return None if the job crashes or hangs."""
        key, kinds = (job, meeting.key), (job, meeting.first.index, meeting.second.index)
        if key not in self._answers and self._failures[kinds] < _MOST_FAILURES:
            try:
                brep = self._shapes.brep if self._shapes and module == EXACT_JOBS else None
                worker = self._workers[module].ready(self._progress, brep)
                self._answers[key] = worker.call(job, *arguments, watch=self._progress, timeout_s=TIMEOUT_S)
            except (WorkerDied, WorkerTimeout):
                self._answers[key] = None
                self._failures[kinds] += 1
        return self._answers.get(key)
