"""Package exports that load on first use, so that a worker or a quick command imports only what it runs."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from threading import Thread, Timer
from typing import Any


def lazy_exports(package: str, module_of: Mapping[str, str]) -> Callable[[str], Any]:
    """Return a module-level `__getattr__` for `package`."""

    def load(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(module_of[name], package), name)

    return load


def preloader(module: str, package: str | None, after_s: float = 0) -> Thread:
    """Return a thread that, once started, imports a slow module while its caller waits for something else."""

    def load() -> None:
        # A lacking library is reported when the module is first needed. Threads are refused once the program is ending.
        with suppress(ImportError, RuntimeError):
            import_module(module, package)

    return Timer(after_s, load)
