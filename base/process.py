"""These settings are for our own processes only: the command and its workers. A user's script keeps its own."""

import atexit
import gc
import os


def tune_process() -> None:
    """Call it before importing numpy."""
    # Large libraries make hundreds of thousands of lasting objects, and the collector would search them many times.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Idle BLAS threads otherwise spin for a tenth of a second, on cores that are meshing or drawing.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
