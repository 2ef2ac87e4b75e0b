"""CPU time of the mechanism solver. The target is 0.5 ms for a step of 1° of the four-bar and of the Jansen leg."""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle threads spin, and that would count as CPU time
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from stepmotion.core import Document, open_document
from stepmotion.core.frames.frame import make_frame
from stepmotion.core.motion.sweeps import run_sweep
from stepmotion.core.solver.trajectory import Trajectory
from stepmotion.resources import EXAMPLES
from support import linkages

TARGET_MS = 0.5
STEPS, RUNS = 360, 3


def ms_per_step(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        started = process_time()
        work()
        times.append(process_time() - started)
    return 1000 * median(times) / STEPS


def solve(document: Document, dof: str, end: float) -> None:
    trajectory = Trajectory(document.linkage, document.start, {dof: end})
    assert all(trajectory.advance(step / STEPS) for step in range(1, STEPS + 1))


def drag(document: Document, dof: str, end: float) -> None:
    """What each move of a slider costs, up to the frame that is drawn."""
    pose = document.start
    for step in range(1, STEPS + 1):
        pose = document.linkage.drag(pose, dof, end * step / STEPS).pose
        make_frame(document.kinematics, pose)


def main() -> int:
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
    return int(max(solving["four-bar"], solving["Jansen leg"]) > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
