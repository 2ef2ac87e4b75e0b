"""Ctrl-C is put off through code that cannot survive it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interrupts_held() -> Iterator[None]:
    """A signal that would raise `KeyboardInterrupt` in the block raises it at the end."""
    is_main = threading.current_thread() is threading.main_thread()  # no other thread is interrupted
    signals = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    held, arrived = [one for one in signals if signal.getsignal(one) is signal.default_int_handler], []
    try:
        for one in held:
            signal.signal(one, lambda number, _: arrived.append(number))
        yield
    finally:
        for one in held:
            signal.signal(one, signal.default_int_handler)
    if arrived:
        raise KeyboardInterrupt
