"""Two processes answer questions of geometry: one has the exact shapes, and the other is given meshes."""

from collections.abc import Callable
from typing import Any

from ...base.progress import Progress
from ...base.standby import Standby
from ...base.worker import WorkerDied, WorkerTimeout
from ..formats.step.shapes import Shapes

TIMEOUT_S = 30.0


class GeometryWorkers:
    """Each worker starts when it is first needed. One thread at a time may ask, and any may close."""

    def __init__(
        self,
        shapes: Shapes | None,
        exact_module: str = "stepmotion.core.formats.step.kernel.measures",
        mesh_module: str = f"{__package__}.mesh_jobs",
    ) -> None:
        self._shapes, self._exact, self._of_meshes = shapes, Standby(exact_module), Standby(mesh_module)

    def ask(
        self,
        is_exact: bool,
        job: str,
        arguments: tuple,
        progress: Progress,
        started: Callable[[], object] = lambda: None,
        lost: Callable[[], object] = lambda: None,
    ) -> Any:
        """Call `started` once the worker is ready. If the job crashes or hangs, call `lost` and return None."""
        try:
            progress.raise_if_cancelled()
            cargo = self._shapes.brep if is_exact and self._shapes else None
            worker = (self._exact if is_exact else self._of_meshes).ready(progress, cargo)
            started()
            return worker.call(job, *arguments, watch=progress, timeout_s=TIMEOUT_S)
        except (WorkerDied, WorkerTimeout):
            progress.raise_if_cancelled()
            lost()
            return None

    def close(self) -> None:
        self._exact.close()
        self._of_meshes.close()
