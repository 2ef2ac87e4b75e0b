"""The processes that measure: one with the exact shapes, and one for meshes. Each starts when it is first needed."""

from collections.abc import Callable
from typing import Any

from ...base.progress import Progress
from ...base.worker import Worker, WorkerDied, WorkerTimeout
from ..step.shapes import Shapes

_TIMEOUT_S = 30.0


class Workers:
    """One thread at a time may ask, and any may close."""

    def __init__(self, shapes: Shapes | None) -> None:
        self._shapes = shapes
        self._workers: dict[bool, Worker] = {}

    def ask(
        self, is_exact: bool, job: str, arguments: tuple, progress: Progress, started: Callable[[], object] = lambda: 0
    ) -> Any:
        """Return None if the job fails, crashes or hangs. `started` is called once the worker is ready."""
        try:
            worker = self._worker(is_exact, progress)
            started()
            return worker.call(job, *arguments, watch=progress, timeout_s=_TIMEOUT_S)
        except (WorkerDied, WorkerTimeout):
            progress.raise_if_cancelled()
            return None

    def close(self) -> None:
        for worker in list(self._workers.values()):
            worker.close()

    def _worker(self, is_exact: bool, progress: Progress) -> Worker:
        if not ((worker := self._workers.get(is_exact)) and worker.alive):
            progress.raise_if_cancelled()
            brep = self._shapes.brep(progress) if is_exact and self._shapes else None
            module = "stepmotion.core.step.kernel.measures" if is_exact else f"{__package__}.mesh_jobs"
            worker = self._workers[is_exact] = Worker(module)
            if brep:
                worker.call("load", brep, watch=progress)
        return worker
