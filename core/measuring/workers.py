"""The processes that measure: one with the exact shapes, and one for meshes. Each starts when it is first needed."""

from collections.abc import Callable
from typing import Any

from ...base.progress import Progress
from ...base.standby import Standby
from ...base.worker import WorkerDied, WorkerTimeout
from ..formats.step.shapes import Shapes

_TIMEOUT_S = 30.0


class Workers:
    """One thread at a time may ask, and any may close."""

    def __init__(self, shapes: Shapes | None) -> None:
        self._shapes = shapes
        self._exact, self._of_meshes = (
            Standby("stepmotion.core.formats.step.kernel.measures"),
            Standby(f"{__package__}.mesh_jobs"),
        )

    def ask(
        self, is_exact: bool, job: str, arguments: tuple, progress: Progress, started: Callable[[], object] = lambda: 0
    ) -> Any:
        """Return None if the job fails, crashes or hangs. `started` is called once the worker is ready."""
        try:
            progress.raise_if_cancelled()
            cargo = self._shapes.brep if is_exact and self._shapes else None
            worker = (self._exact if is_exact else self._of_meshes).ready(progress, cargo)
            started()
            return worker.call(job, *arguments, watch=progress, timeout_s=_TIMEOUT_S)
        except (WorkerDied, WorkerTimeout):
            progress.raise_if_cancelled()
            return None

    def close(self) -> None:
        self._exact.close()
        self._of_meshes.close()
