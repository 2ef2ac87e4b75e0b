"""What interference costs: 61 frames of each model's first clip, and a live check and a drag of the gearbox.

CPU time counts this process and its workers. The meshes come from the cache, so run it twice on a new model.

Each `--arm` is a rigged model with named poses. A 6 s timeline through those is proved, the range of every slider is
found, and the live checks follow that timeline.

    python benchmarks/clash.py large.step --arm robot_arm.step
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from stepmotion import core
from stepmotion.base.issues import Place
from stepmotion.core import clash, open_document
from stepmotion.core.attaching import with_mech
from stepmotion.core.checks.clash.live import LiveChecker
from stepmotion.resources import EXAMPLES
from stepmotion.sidecar.mech.model import EMPTY
from stepmotion.sidecar.mech.reading import mech_from
from stepmotion.sidecar.mech.writing import mech_content

LIVE_FRAMES = 200
TOUR_S = 6.0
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


def live(title: str, document: core.Document, frame_at: Callable[[float], core.Frame]) -> None:
    """`frame_at` takes a number of steps."""
    checkers = []
    print(f"{title}: preparing live checks: {own_ms(lambda: checkers.append(LiveChecker(document))):.0f} ms")
    checker, steps = checkers[0], range(1, LIVE_FRAMES)
    checks = [own_ms(partial(checker, frame_at(step))) for step in steps]
    drags = [
        own_ms(partial(checker.first_contact, lambda share, at=step: frame_at(at + share - 0.5))) for step in steps
    ]
    for job, times in (("a live check", checks), ("stop at contact over one step", drags)):
        median, worst = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"{title}: {job}: median {median:.1f} ms, 95th percentile {worst:.1f} ms")


def arm(path: Path) -> None:
    with open_document(path) as opened:
        names = [*opened.poses, next(iter(opened.poses))]
        keys = [{"time": TOUR_S * number / (len(names) - 1), "pose": name} for number, name in enumerate(names)]
        content = mech_content(opened.mech or EMPTY) | {"clips": [{"id": "tour", "keys": keys}]}
        document, reports = with_mech(opened, mech_from(content, Place())), []
        seconds = cpu_s(lambda: reports.append(clash(document, animation="tour", prove=True, moving_only=True)))
        result = reports[0]["interference"]["continuous"]["result"]
        print(f"{path.name}: {TOUR_S:g} s through its poses, {result}: {seconds:.1f} s")
        seconds = cpu_s(lambda: reports.append(core.range(document)))
        print(f"{path.name}: the ranges of {len(reports[1]['ranges'])} sliders: {seconds:.1f} s")
        live(path.name, document, lambda step: document.frame(None, "tour", TOUR_S * step / LIVE_FRAMES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path, help="models with a clip, besides the gearbox")
    parser.add_argument("--arm", action="append", default=[], type=Path, help="a rigged model with named poses")
    arguments = parser.parse_args()
    for model in [*arguments.models, EXAMPLES["gearbox"].path]:
        through_a_clip(model)
    with open_document(EXAMPLES["gearbox"].path) as gearbox:
        live("gearbox", gearbox, lambda step: gearbox.frame({"drive": DRAG_STEP_DEG * step}))
    for model in arguments.arm:
        arm(model)
