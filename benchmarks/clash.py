"""What interference costs: 61 frames of each model's first clip, and a live check and a drag of the gearbox.

CPU time counts this process and its workers. The meshes come from the cache, so run it twice on a new model.

    python benchmarks/clash.py large.step
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from stepmotion.core import clash, open_document
from stepmotion.core.checks.clash.live import LiveChecker
from stepmotion.resources import EXAMPLES

LIVE_FRAMES = 200
DRAG_STEP_DEG = 3.7  # no two frames are alike, so no answer is reused


def cpu_s(work: Callable[[], object]) -> float:
    def so_far() -> float:
        running = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
        return time.process_time() + os.times().children_user + os.times().children_system + running

    started = so_far()
    work()
    return so_far() - started


def own_ms(work: Callable[[], object]) -> float:
    started = time.thread_time()
    work()
    return 1000 * (time.thread_time() - started)


def through_a_clip(path: Path) -> None:
    with open_document(path) as document:
        clip, reports = next(iter(document.clips)), []
        seconds = cpu_s(lambda: reports.append(clash(document, animation=clip)))
        pairs = reports[0]["interference"]["pairCount"]
        print(f"{path.name}: {len(document.leaves):,} parts, 61 frames of {clip!r}, {pairs} clashes: {seconds:.2f} s")


def live() -> None:
    with open_document(EXAMPLES["gearbox"].path) as document:
        checkers = []
        print(f"gearbox: preparing live checks: {own_ms(lambda: checkers.append(LiveChecker(document))):.0f} ms")
        checker = checkers[0]

        def frame_at(step: float, share: float = 0.0) -> object:
            return document.frame({"drive": DRAG_STEP_DEG * (step + share)})

        checks = [own_ms(partial(checker, frame_at(step))) for step in range(1, LIVE_FRAMES)]
        drags = [own_ms(partial(checker.first_contact, partial(frame_at, -step))) for step in range(LIVE_FRAMES, 1, -1)]
        for title, times in (("a live check", checks), (f"stop at contact over {DRAG_STEP_DEG}°", drags)):
            median, worst = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(f"gearbox: {title}: median {median:.1f} ms, 95th percentile {worst:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path, help="models with a clip, besides the gearbox")
    for model in [*parser.parse_args().models, EXAMPLES["gearbox"].path]:
        through_a_clip(model)
    live()
