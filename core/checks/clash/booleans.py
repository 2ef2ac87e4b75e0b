"""Each question that takes a boolean goes to a worker, which is started when first needed and can be killed."""

from collections import Counter
from enum import Enum, auto
from typing import Any, Self

from ....base.progress import Progress
from ...formats.step.shapes import Shapes
from ...measuring.workers import GeometryWorkers
from .placing import PlacedPair
from .records import Grade
from .skin import CONTACT_MM

MESH_JOBS = f"{__package__}.mesh_jobs"
EXACT_JOBS = "stepmotion.core.formats.step.kernel.overlaps"

_MOST_FAILURES = 2  # of one job on two kinds of part, after which it is not tried on them again
_FACES_TO_SPARE = 10_000


class BooleanVerdict(Enum):
    CLEAR = auto()
    CLASH = auto()
    CONTACT = auto()  # the meshes barely overlap, and there are no exact solids to say more
    LOST = auto()  # the exact test crashed or ran out of time


class ExactBudget:
    """The budget limits exact measurements that only refine an answer. It counts faces, not seconds, so runs agree."""

    def __init__(self) -> None:
        self._faces = _FACES_TO_SPARE

    def allows(self, both: PlacedPair) -> bool:
        self._faces -= len(both.first.mesh.face_slots) + len(both.second.mesh.face_slots)
        return self._faces >= 0


class Booleans:
    def __init__(self, shapes: Shapes | None, progress: Progress) -> None:
        """Only a STEP model has exact `shapes`."""
        self.has_shapes, self._progress = shapes is not None, progress
        self._workers = GeometryWorkers(shapes, EXACT_JOBS, MESH_JOBS)
        self._failures: Counter[object] = Counter()
        self._answers: dict[object, Any] = {}

    def settle(self, both: PlacedPair) -> BooleanVerdict:
        """Say whether parts whose meshes barely overlap really clash."""
        if not (common := self._exact("common", both)):
            return BooleanVerdict.LOST if common is None and self.has_shapes else BooleanVerdict.CONTACT
        _, thickness_mm = common
        # Where faces coincide, a boolean may go wrong and keep a whole part. The meshes have ruled that out.
        if thickness_mm > 2 * both.error_mm:
            return BooleanVerdict.CONTACT
        return BooleanVerdict.CLASH if thickness_mm >= CONTACT_MM else BooleanVerdict.CLEAR

    def volume(self, both: PlacedPair) -> tuple[float | None, Grade | None]:
        """Measure a clash. An open surface holds no volume."""
        if (common := self._exact("common", both)) and common[0] > 0:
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
        if not self.has_shapes:
            return None
        first, second = ((collider.index, collider.stretch) for collider in (both.first, both.second))
        return self._ask(True, job, both, first, second, both.relative)

    def _ask(self, is_exact: bool, job: str, both: PlacedPair, *arguments: object) -> Any:
        """Return None if the job fails. One that crashes or hangs is tried again, in a new worker."""
        key, kinds = (job, both.key), (job, both.first.index, both.second.index)
        while key not in self._answers and (failures := self._failures[kinds]) < _MOST_FAILURES:
            answer = self._workers.ask(
                is_exact, job, arguments, self._progress, lost=lambda: self._failures.update([kinds])
            )
            if self._failures[kinds] == failures:
                self._answers[key] = answer
        return self._answers.get(key)
