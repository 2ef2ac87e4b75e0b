"""The child's side of `worker.Worker`."""

import ctypes
import os
import pickle
import select
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import Any

from .issues import UserError
from .process import tune_process
from .progress import Progress


def _die_with_parent(lifeline: int) -> None:
    """Have the system end us when the pipe closes. No Python thread could, while a library holds the GIL."""
    if sys.platform == "win32":
        return
    import fcntl

    libc = ctypes.CDLL(None)
    libc.signal(signal.SIGIO, libc._exit)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())  # our whole process group, ffmpeg included
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    closed_already = select.poll()  # `select.select` refuses descriptors above 1023
    closed_already.register(lifeline, select.POLLIN)
    if closed_already.poll(0):
        os._exit(0)


def _receive(calls: SimpleQueue[Any]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


def serve(module_name: str) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # C libraries print on stdout

    def send(kind: str, value: object) -> None:
        replies.write(pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL))
        replies.flush()

    progress = Progress(lambda stage: send("stage", stage))
    calls: SimpleQueue[Any] = SimpleQueue()
    with suppress(ImportError):  # raised again by the first call, which can report it
        import_module(module_name)
    Thread(target=_receive, args=(calls,), daemon=True).start()
    while True:
        name, args = calls.get()
        try:
            function = getattr(import_module(module_name), name)
            extras = {"progress": progress} if "progress" in function.__annotations__ else {}
            send("result", function(*args, **extras))
        except UserError as error:
            send("error", error)
        except ImportError as error:
            remedy = "Run the set-up script in the README, which installs the system libraries."
            send("error", UserError("install.incomplete", f"A library could not be loaded: {error}.", remedy))
        except MemoryError:
            remedy = "Close other programs, or use a smaller model."
            send("error", UserError("limit.memory", "There is not enough memory.", remedy))
        except Exception:
            send("error", RuntimeError(f"The {module_name} worker failed:\n{traceback.format_exc()}"))


if __name__ == "__main__":
    for descriptor in sys.argv[2:]:
        _die_with_parent(int(descriptor))
    tune_process()
    serve(sys.argv[1])
