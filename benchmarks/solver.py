"""CPU time of the mechanism solver.

The targets are 0.5 ms for a step of 1° of the four-bar and of the Jansen leg, 1 s for a sweep of 30 scissor stages,
and at most 20 times the time for 10 times the loops or gears. The loads of a frame may take 1.5 ms in the slider-crank
and 6 ms in the walker.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from time import process_time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin, and that would count as CPU time
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from stepmotion.core import Document, Mechanism, Progress, open_document
from stepmotion.core.dynamics.study import study_loads
from stepmotion.core.frames.frame import make_frame
from stepmotion.core.mass.weighing import weigh
from stepmotion.core.motion.movements import Movement, movement_of_sweep
from stepmotion.core.motion.sweeps import run_sweep
from stepmotion.core.solver.trajectory import Trajectory
from stepmotion.resources import EXAMPLES
from support import linkages

TARGET_MS, SCISSOR_TARGET_S, GROWTH_TARGET = 0.5, 1.0, 20
LOADS_TARGETS_MS = {"slider-crank": 1.5, "walker": 6.0}
STEPS, RUNS = 360, 3


def cpu_s(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        started = process_time()
        work()
        times.append(process_time() - started)
    return median(times)


def ms_per_step(work: Callable[[], object]) -> float:
    return 1000 * cpu_s(work) / STEPS


def solve(document: Document, dof: str, end: float) -> None:
    trajectory = Trajectory(document.linkage, document.start, {dof: end})
    assert all(trajectory.advance(step / STEPS) for step in range(1, STEPS + 1))


def drag(document: Document, dof: str, end: float) -> None:
    """What each move of a slider costs, up to the frame that is drawn."""
    pose = document.start
    for step in range(1, STEPS + 1):
        pose = document.linkage.drag(pose, dof, end * step / STEPS).pose
        make_frame(document.kinematics, pose)


def build_and_sweep(build: Callable[[int], Mechanism], size: int, dof: str, end: float) -> None:
    """What a command costs once the model is read: the equations, their blocks, and 61 frames."""
    assert run_sweep(build(size).document, {dof: (0, end)}).status == "ok"


def meets_scaling_targets() -> bool:
    cases = {
        "scissor stages, 40°": (linkages.scissor, (3, 30, 300), "pivot", 40),
        "four-bars on a crank, 360°": (linkages.four_bars, (3, 30, 300), "crank", 360),
        "gears in a row, 360°": (linkages.gear_train, (10, 100, 1000), "g0", 360),
    }
    print(f"\n{'CPU s to build and sweep':<28}{'size: time':>15}")
    times = {}
    for name, (build, sizes, dof, end) in cases.items():
        times[name] = [cpu_s(partial(build_and_sweep, build, size, dof, end)) for size in sizes]
        print(f"{name:<28}" + "".join(f"{size:>8}: {time:5.2f}" for size, time in zip(sizes, times[name], strict=True)))
    growth = max(large / small for row in times.values() for small, large in pairwise(row))
    print(f"Ten times the size costs at most {growth:.1f} times as much.")
    return growth <= GROWTH_TARGET and times["scissor stages, 40°"][1] <= SCISSOR_TARGET_S


def meets_step_target() -> bool:
    cases = {
        "four-bar": (linkages.four_bar().document, "crank", 360),
        "Jansen leg": (linkages.jansen().document, "crank", 360),
        "cam": (open_document(EXAMPLES["cam"].path), "cam", 360),
        "Stewart": (linkages.stewart().document, "leg0", 15),
        "six-leg walker": (open_document(EXAMPLES["walker"].path), "crank", 360),
    }
    print(f"{'CPU ms for each step':<22}{'solve':>8}{'sweep':>8}{'+ rates':>9}{'drag':>8}")
    solving = {}
    for name, (document, dof, end) in cases.items():
        sweep = partial(run_sweep, document, {dof: (0, end)}, frames=STEPS + 1)
        works = (partial(solve, document, dof, end), sweep, partial(sweep, rate=1), partial(drag, document, dof, end))
        solving[name], swept, with_rates, dragged = map(ms_per_step, works)
        print(f"{name:<22}{solving[name]:8.2f}{swept:8.2f}{with_rates:9.2f}{dragged:8.2f}")
    return max(solving["four-bar"], solving["Jansen leg"]) <= TARGET_MS


def meets_loads_targets() -> bool:
    """The whole is the sweep, its rates, and every effort and reaction with its warnings."""
    print(f"\n{'CPU ms for each frame':<22}{'loads':>8}{'whole':>8}")
    is_met = True
    for name, target_ms in LOADS_TARGETS_MS.items():
        document = open_document(EXAMPLES[name].path)
        masses = weigh(document)

        def move(document: Document = document) -> Movement:
            return movement_of_sweep(run_sweep(document, "crank=0:360", frames=STEPS), 1.0, Progress())

        loads_ms = ms_per_step(partial(study_loads, masses, move()))
        whole_ms = loads_ms + ms_per_step(move)
        print(f"{name:<22}{loads_ms:8.2f}{whole_ms:8.2f}")
        is_met &= whole_ms <= target_ms
    return is_met


if __name__ == "__main__":
    sys.exit(not all([meets_step_target(), meets_loads_targets(), meets_scaling_targets()]))
