"""Runs a command and measures its whole process tree. Linux only."""

import ctypes
import json
import os
import resource
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from threading import Event, Thread

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_S = 0.05
_SHARE_OF_A_CORE = 0.04  # reading PSS walks page tables, which would slow a large tree more than a small one
_MIB = 1 << 20


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    pss_mib: float
    facts: Mapping[str, float] = field(default_factory=dict)


class Failed(Exception):
    pass


def measure(command: Sequence[object], environment: Mapping[str, str]) -> Cost:
    """A command that prints the line `shown` is timed up to there. A line `facts {…}` is passed on."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # a daemon then stays in our tree
    done, samples, facts = Event(), [0.0], {}

    def watch() -> None:
        pause_s = _SAMPLE_S
        while not done.wait(pause_s):
            before = time.thread_time()
            samples.append(_pss_mib())
            pause_s = max(_SAMPLE_S, (time.thread_time() - before) / _SHARE_OF_A_CORE)

    def so_far() -> tuple[float, float]:
        return time.perf_counter() - started, _cpu_s() - cpu_before

    started, cpu_before, spent = time.perf_counter(), _cpu_s(), None
    watcher = Thread(target=watch)
    with TemporaryFile("w+") as log:
        words = [str(word) for word in command]
        process = subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, stderr=log, text=True)
        watcher.start()
        try:
            for line in process.stdout or ():
                if line == "shown\n":
                    spent = so_far()
                elif line.startswith("facts "):
                    facts |= json.loads(line.removeprefix("facts "))
            if process.wait():
                log.seek(0)
                raise Failed(f"{' '.join(words)} ended with {process.returncode}:\n{log.read()[-2000:]}")
            spent = spent or so_far()
        finally:
            done.set()
            watcher.join()
            _end_descendants()
    return Cost(*spent, max(samples), facts)


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _pss_mib() -> float:
    total = 0
    for process in _descendants():
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / _MIB


def _cpu_s() -> float:
    """Of the descendants that have ended, and of those that still run."""
    total = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for process in _descendants():
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def _end_descendants() -> None:
    while processes := _descendants():
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()
