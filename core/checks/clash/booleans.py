"""The questions that take a boolean. Each goes to a worker, which is started when first needed and can be killed."""

from collections import Counter
from functools import partial
from typing import Any, Self

from ....base.progress import Progress
from ...formats.step.shapes import Shapes
from ...measuring.workers import GeometryWorkers
from .layout import Meeting
from .results import Grade
from .skin import CONTACT_MM

MESH_JOBS = f"{__package__}.mesh_jobs"
EXACT_JOBS = "stepmotion.core.formats.step.kernel.overlaps"

_MOST_FAILURES = 2  # of one job on two kinds of part, after which it is not tried on them again


class Booleans:
    def __init__(self, shapes: Shapes | None, progress: Progress) -> None:
        """Only a STEP model has exact `shapes`."""
        self._shapes, self._progress = shapes, progress
        self._workers = GeometryWorkers(shapes, EXACT_JOBS, MESH_JOBS)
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
        volume_mm3 = self._ask(False, "common_volume", meeting, *solids, meeting.relative)
        return (None, None) if volume_mm3 is None else (max(volume_mm3, 0.0), "mesh")

    def distance_mm(self, meeting: Meeting) -> float | None:
        return self._exact("distance", meeting)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()

    def _exact(self, job: str, meeting: Meeting) -> Any:
        if self._shapes is None:
            return None
        first, second = ((collider.index, collider.stretch) for collider in (meeting.first, meeting.second))
        return self._ask(True, job, meeting, first, second, meeting.relative)

    def _ask(self, is_exact: bool, job: str, meeting: Meeting, *arguments: object) -> Any:
        """Return None if the job crashes or hangs."""
        key, kinds = (job, meeting.key), (job, meeting.first.index, meeting.second.index)
        if key not in self._answers and self._failures[kinds] < _MOST_FAILURES:
            lost = partial(self._failures.update, [kinds])
            self._answers[key] = self._workers.ask(is_exact, job, arguments, self._progress, lost=lost)
        return self._answers.get(key)
