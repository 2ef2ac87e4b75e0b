"""A worker runs named functions in a child process, so that we survive code that crashes, hangs or holds the GIL.

The child is a fresh interpreter, not a `multiprocessing` one, so a user's script needs no `__main__` guard.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

from .issues import UserError
from .progress import Progress

# For a script whose own environment cannot hold our CAD kernel, as CadQuery's cannot: the Python of one that does.
PYTHON_VARIABLE = "STEPMOTION_WORKER_PYTHON"

_POLL_S = 0.05
_LONGEST_POLL_S = 0.25
_DYING_S = 2.0  # a child whose replies have ended is killed if it takes longer to exit


class WorkerDied(Exception):
    """The child ended in the middle of a call."""

    def __init__(self, exit_code: int) -> None:
        super().__init__(exit_code)
        self.exit_code = exit_code

    def __str__(self) -> str:
        return (signal.strsignal(-self.exit_code) or "killed") if self.exit_code < 0 else f"exit code {self.exit_code}"


class WorkerTimeout(Exception):
    """The call ran past its time, and the child was killed."""


class Worker:
    """A worker runs the functions of one module in a child process, one call at a time."""

    def __init__(self, module: str) -> None:
        try:
            self._process, lifeline = _start(module)
        except OSError as error:
            message = f"A helper process could not be started: {error.strerror}."
            remedy = (
                f"Check {PYTHON_VARIABLE}."
                if os.environ.get(PYTHON_VARIABLE)
                else "Close other programs, and try again."
            )
            raise UserError("worker.start", message, remedy) from None
        self.process_id = self._process.pid  # the child corrects it: in a Windows venv, this is only its launcher's
        self._replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        Thread(target=_relay, args=(self._process.stdout, self._replies), daemon=True).start()
        self._end = weakref.finalize(self, _end, self._process, lifeline)

    @property
    def alive(self) -> bool:
        return self._end.alive and self._process.poll() is None

    def close(self) -> None:
        """Kill the child. Safe from any thread, and more than once."""
        self._end()

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, function: str, *args: Any, watch: Progress | None = None, timeout_s: float | None = None) -> Any:
        """Return `function(*args)`, or raise what it raised. A function that takes `progress` reports to `watch`.

        Cancelling, a timeout and Ctrl-C all kill the child.
        """
        self.ask(function, *args)
        return self.answer(watch, timeout_s)

    def ask(self, function: str, *args: Any) -> None:
        """Do the first half of `call`, so that the child can work ahead. Answers come in the order of asking."""
        with self._closing_on_error(), suppress(OSError, ValueError):  # a dead child is reported by its reply pipe
            assert self._process.stdin
            pickle.dump((function, args), self._process.stdin)
            self._process.stdin.flush()

    def answer(self, watch: Progress | None = None, timeout_s: float | None = None) -> Any:
        with self._closing_on_error():
            kind, value = self._await_reply(watch or Progress(), timeout_s)
        if kind == "error":
            raise value
        return value

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def _await_reply(self, progress: Progress, timeout_s: float | None) -> tuple[str, Any]:
        waited_s = 0.0
        while True:
            started = time.monotonic()
            progress.raise_if_cancelled()
            with suppress(Empty):
                kind, value = self._replies.get(timeout=_POLL_S)
                if kind == "ended":
                    self._replies.put((kind, value))  # for any later call
                    with suppress(subprocess.TimeoutExpired):
                        self._process.wait(_DYING_S)
                    self.close()
                    raise WorkerDied(self._process.wait())
                if kind == "started":
                    self.process_id = value
                elif kind == "stage":
                    progress.report(value.title, value.done, value.total)
                else:
                    return kind, value
            # A long render holds the GIL, and no reply can be read meanwhile. That time is not the child's.
            waited_s += min(time.monotonic() - started, _LONGEST_POLL_S)
            if timeout_s is not None and waited_s > timeout_s:
                raise WorkerTimeout


def _start(module: str) -> tuple[subprocess.Popen[bytes], ExitStack]:
    """Return the child, and our end of its lifeline, whose closing ends the child and the child's children.

    The child has a process group of its own, since Ctrl-C is the parent's to handle. It stays in our session, since
    Linux shares the cores evenly among sessions, whatever their priorities.
    """
    with ExitStack() as ours, ExitStack() as theirs:
        options: dict[str, Any]
        if sys.platform == "win32":
            from .windows_job import WindowsJob

            ours.callback((job := WindowsJob()).close)
            lifeline, options = job.name, {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        else:
            child_end, parent_end = os.pipe()
            theirs.callback(os.close, child_end)
            ours.callback(os.close, parent_end)
            lifeline, options = str(child_end), {"pass_fds": [child_end], "process_group": 0}
        python = os.environ.get(PYTHON_VARIABLE) or sys.executable
        command = [python, "-P", "-m", f"{__package__}.worker_main", module, lifeline]
        process = subprocess.Popen[bytes](command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        return process, ours.pop_all()


def _relay(pipe: IO[bytes], replies: SimpleQueue[tuple[str, Any]]) -> None:
    try:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                replies.put(pickle.load(pipe))
    finally:
        replies.put(("ended", None))


def _end(process: subprocess.Popen[bytes], lifeline: ExitStack) -> None:
    if sys.platform != "win32" and process.poll() is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    with suppress(OSError):
        assert process.stdin
        process.stdin.close()
    lifeline.close()
