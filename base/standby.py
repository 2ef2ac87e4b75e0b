"""A standby worker is kept between calls."""

from collections.abc import Callable

from .progress import Progress
from .worker import Worker


class Standby:
    """The worker starts when first needed, and again after it has ended. One thread asks, and any may close."""

    def __init__(self, module: str) -> None:
        self._module = module
        self._worker: Worker | None = None

    def ready(self, progress: Progress, cargo: Callable[[Progress], object] | None = None) -> Worker:
        """A new worker is first given `cargo(progress)`, through its module's function `load`."""
        if not ((worker := self._worker) and worker.alive):
            worker = self._worker = Worker(self._module)
            try:
                if cargo:
                    worker.call("load", cargo(progress), watch=progress)
            except BaseException:
                worker.close()
                raise
        return worker

    def close(self) -> None:
        if worker := self._worker:
            worker.close()
