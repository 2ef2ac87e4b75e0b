"""The questions that take a boolean. Each goes to a worker, which is started when first needed and can be killed."""

from collections import Counter
from functools import partial
from typing import Any, Self

from ....base.progress import Progress
from ...formats.step.shapes import Shapes
from ...measuring.workers import GeometryWorkers
from .placing import PlacedPair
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

    def settle(self, both: PlacedPair) -> bool | None:
        """Whether parts whose meshes barely overlap really clash, or None if that cannot be said."""
        if (common := self._exact("common", both)) is None:
            return None
        _, thickness_mm = common
        # Where faces coincide, a boolean may go wrong and keep a whole part. The meshes have ruled that out.
        return None if thickness_mm > 2 * both.error_mm else thickness_mm >= CONTACT_MM

    def volume(self, both: PlacedPair) -> tuple[float | None, Grade | None]:
        """Measure a clash. An open surface holds no volume."""
        if (common := self._exact("common", both)) is not None and common[0] > 0:
            return common[0], "exact"
        solids = both.first.skin.solid, both.second.skin.solid
        if not all(len(solid.triangles) for solid in solids):
            return 0.0, "mesh"
        volume_mm3 = self._ask(False, "common_volume", both, *solids, both.relative)
        return (None, None) if volume_mm3 is None else (max(volume_mm3, 0.0), "mesh")

    def distance_mm(self, both: PlacedPair) -> float | None:
        return self._exact("distance", both)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()

    def _exact(self, job: str, both: PlacedPair) -> Any:
        if self._shapes is None:
            return None
        first, second = ((collider.index, collider.stretch) for collider in (both.first, both.second))
        return self._ask(True, job, both, first, second, both.relative)

    def _ask(self, is_exact: bool, job: str, both: PlacedPair, *arguments: object) -> Any:
        """Return None if the job crashes or hangs."""
        key, kinds = (job, both.key), (job, both.first.index, both.second.index)
        if key not in self._answers and self._failures[kinds] < _MOST_FAILURES:
            lost = partial(self._failures.update, [kinds])
            self._answers[key] = self._workers.ask(is_exact, job, arguments, self._progress, lost=lost)
        return self._answers.get(key)
