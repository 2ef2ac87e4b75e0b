"""A package's exports load on first use, so that a worker or a quick command imports only what it runs."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from threading import Lock, Thread
from typing import Any


def lazy_exports(package: str, module_of: Mapping[str, str]) -> Callable[[str], Any]:
    """Return a module-level `__getattr__` for `package`."""

    def load(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(module_of[name], package), name)

    return load


class Preloader:
    """A preloader imports a slow module on a thread, while its caller waits for something else."""

    def __init__(self, module: str, package: str | None) -> None:
        self._thread, self._starting = Thread(target=self._load, args=(module, package)), Lock()

    def start(self) -> None:
        """Any thread may call it, and more than once."""
        with self._starting:
            if self._thread.ident is None:
                self._thread.start()

    def finish(self) -> None:
        self.start()
        self._thread.join()

    def wait_if_started(self) -> None:
        if self._thread.is_alive():
            self._thread.join()

    @staticmethod
    def _load(module: str, package: str | None) -> None:
        # A lacking library is reported when the module is first needed. Threads are refused once the program is ending.
        with suppress(ImportError, RuntimeError):
            import_module(module, package)
