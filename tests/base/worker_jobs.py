"""What the tests have a worker do."""

import ctypes
import os
import subprocess
import sys

from stepmotion.base.issues import Place, UserError
from stepmotion.base.progress import Progress


def echo(value):
    print("a library's chatter")
    os.write(1, b"and a C library's")
    return value


def load(cargo):
    os.environ["CARGO"] = cargo


def loaded():
    return os.environ.get("CARGO")


def count_to(total, progress: Progress):
    for done in range(total):
        progress.report("Counting", done, total)
    return total


def refuse():
    raise UserError("job.refused", "No.", "Ask nicely.", Place("a.step", line=3))


def fail():
    return 1 / 0


def starve():
    raise MemoryError


def leave(code):
    os._exit(code)


def crash():
    ctypes.string_at(0)


def hold_the_gil(progress: Progress):
    """As the CAD kernel does, with a child of its own, as the export worker has."""
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    progress.report("Started", child.pid)
    ctypes.PyDLL(None).sleep(600)


def identity():
    """Windows hangs in loading a DLL while descriptor 0 is being read, so the calls must come by another."""
    return os.getpid(), os.read(0, 1)
