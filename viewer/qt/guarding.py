"""A guard keeps exceptions out of Qt when it calls our handlers.

PySide loses an exception from a paint, and crashes on one that a C library raised in any handler.
"""

import inspect
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar

T = TypeVar("T", bound=type)


def guarded(kind: T) -> T:
    """Make each method that overrides one of Qt's hand its exception to `sys.excepthook`, and let Qt's own answer."""
    for name, handler, original in unguarded_handlers(kind):
        setattr(kind, name, _guard(handler, original))
    return kind


def unguarded_handlers(kind: type) -> list[tuple[str, Callable[..., Any], Callable[..., Any]]]:
    """Return the name of each, its function, and the method of Qt's that it overrides."""
    qt_base = next(base for base in kind.__mro__ if base.__module__.startswith("PySide6."))
    return [
        (name, function, getattr(qt_base, name))
        for name, function in inspect.getmembers(kind, inspect.isfunction)
        if getattr(qt_base, name, function) is not function and not (name[0] == "_" or hasattr(function, "is_guarded"))
    ]


def _guard(handler: Callable[..., Any], original: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(handler)
    def guard(*args: Any, **keywords: Any) -> Any:
        try:
            return handler(*args, **keywords)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            traceback.clear_frames(error.__traceback__)  # a painter that outlives its paint event crashes Qt
        with suppress(NotImplementedError, RuntimeError):  # Qt has no method of its own, or has deleted the object
            return original(*args, **keywords)
        return None

    guard.__dict__["is_guarded"] = True
    return guard
