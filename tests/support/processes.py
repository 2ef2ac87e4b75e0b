"""Waiting for what other processes and threads do in their own time."""

import time

import psutil

_PATIENCE_S = 60


def eventually(condition):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + _PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def is_gone(process):
    """In a container nothing may reap an orphan, so a zombie counts."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
