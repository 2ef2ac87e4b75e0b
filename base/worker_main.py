"""This module is the child's side of `worker.Worker`."""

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
from typing import IO, Any

from .issues import UserError
from .process import tune_process
from .progress import Progress


def _die_with_parent(name: str) -> None:
    """Have the system end us when the lifeline closes. No Python thread could, while a library holds the GIL."""
    if sys.platform == "win32":
        from .windows_job import join

        if not join(name):
            os._exit(0)
        return
    import fcntl

    libc, lifeline = ctypes.CDLL(None), int(name)
    libc.signal(signal.SIGIO, libc._exit)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())  # our whole process group, ffmpeg included
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    closed_already = select.poll()  # `select.select` refuses descriptors above 1023
    closed_already.register(lifeline, select.POLLIN)
    if closed_already.poll(0):
        os._exit(0)


def _receive(pipe: IO[bytes], calls: SimpleQueue[Any]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            calls.put(pickle.load(pipe))
    os._exit(0)


def serve(module_name: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # on Windows, loading a DLL waits for any read of descriptor 0
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # C libraries print on stdout

    def send(kind: str, value: object) -> None:
        replies.write(pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL))
        replies.flush()

    send("started", os.getpid())
    progress = Progress(lambda stage: send("stage", stage))
    calls: SimpleQueue[Any] = SimpleQueue()
    with suppress(ImportError):  # raised again by the first call, which can report it
        import_module(module_name)
    Thread(target=_receive, args=(requests, calls), daemon=True).start()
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
    _die_with_parent(sys.argv[2])
    tune_process()
    serve(sys.argv[1])
