"""The engine runs in the clip worker. It is a QuickJS context that holds the harness and one author's module.

The script has no access to the host. Its memory and CPU time are capped here, and its wall time by the parent.
"""

import json

import quickjs

from ... import resources
from .text import lines_of

_MOST_JOBS = 100_000  # promise callbacks run while loading, for top-level await
_STACK_BYTES = 900_000  # fits the 1 MB stack of a Windows process
_MOST_DESCRIBED = 1_000_000  # characters in the list of clips, which the window must be able to show
_LONGEST_FAILURE = 10_000

_context = quickjs.Context()
_IS_OLDER_ENGINE = _context.eval("!Array.prototype.at")


def load(source: str, model: str, load_s: float, frame_s: float, memory_bytes: int) -> str:
    """Evaluate the module. Return JSON with its exports and clips, or with a `failure`."""
    _context.set_max_stack_size(_STACK_BYTES)
    # Our scripts get the same file name as the author's, so they start below its last line to be told apart.
    margin = "\n" * len(lines_of(source))
    _, read_tube, start_harness = (
        _context.eval(margin + resources.read_text(f"js/{name}.js")) for name in ("builtins", "tubes", "harness")
    )
    start_harness(read_tube, model)
    _context.set_memory_limit(memory_bytes)
    _context.set_time_limit(load_s)
    try:
        # The binding files every module under the name <input>, and an import finds the first of that name.
        evaluation = _context.module(source.replace("\0", "\\x00"))
        if evaluation is not None:  # quickjs-ng reports a throw only through this promise
            _context.eval("__harness.watch")(evaluation)
        _context.module("import * as exports from '<input>'; __harness.setExports(exports)")
        for _ in range(_MOST_JOBS):
            if not _context.execute_pending_job():
                break
        described = _reply("__harness.describe()")
    except (quickjs.JSException, MemoryError) as error:
        return _failure(error)
    finally:
        _context.set_time_limit(frame_s)
    if len(described) > _MOST_DESCRIBED:
        return _failure(f"the list of clips is longer than the limit of {_MOST_DESCRIBED:,} characters")
    return described


def sample(clip_index: int, time_s: float) -> str:
    """Return one frame in the harness's packed form, which `effects.py` reads."""
    try:
        return _reply(f"__harness.sample({clip_index}, {float(time_s)!r})")
    except (quickjs.JSException, MemoryError) as error:
        return _failure(error)


def _reply(code: str) -> str:
    try:
        return str(_context.eval(code))
    except UnicodeError:  # only a script that has changed the built-ins gets here
        return ""


def _failure(cause: object) -> str:
    text = "InternalError: out of memory" if isinstance(cause, MemoryError) else str(cause)
    return json.dumps({"failure": text[:_LONGEST_FAILURE], "olderEngine": _IS_OLDER_ENGINE})
