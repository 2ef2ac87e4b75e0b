"""These settings are for our own processes only: the command and its workers. A user's script keeps its own."""

import atexit
import gc
import os
import sys


def tune_process() -> None:
    """Call it before importing numpy."""
    # Large libraries make hundreds of thousands of lasting objects, and the collector would search them many times.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Idle BLAS threads otherwise spin for a tenth of a second, on cores that are meshing or drawing.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def give_way() -> None:
    """Lower this process's priority, so that a window still answers while workers fill every core."""
    import psutil

    process = psutil.Process()
    process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else min(process.nice() + 10, 19))
