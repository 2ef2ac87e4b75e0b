"""Where the CPU time of a first open goes, and how long it would take on more cores.

python benchmarks/opening.py MODEL…
python benchmarks/opening.py --write-copies FOLDER    (the models of one part placed many times)
"""

import heapq
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from stepmotion.base.process import tune_process

_CORES = (1, 2, 4, 8)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    before = time.process_time()
    result = work()
    return time.process_time() - before, result


def projected_s(cores: int, import_s: float, index_s: float, cutting_s: float, jobs_s: Sequence[float]) -> float:
    """The first worker starts beside the splitting, and the others after it. A free one takes the next job."""
    split_s = index_s + cutting_s
    if cores == 1:
        return split_s + import_s + sum(jobs_s)
    free_at = [max(import_s, split_s), *[split_s + import_s] * (cores - 1)]
    for job_s in jobs_s:
        heapq.heapreplace(free_at, free_at[0] + job_s)
    return max(free_at)


def measure(path: Path, shards: Any, import_s: float) -> str:
    from stepmotion.base.progress import Progress
    from stepmotion.core.formats.step.splitting.cutting import Cutter
    from stepmotion.core.formats.step.splitting.index import Index
    from stepmotion.core.model.mesh import DEFAULT_TOLERANCE

    index_s, cutter = timed(lambda: Cutter(Index(path, Progress())))
    before_s = time.process_time()
    tree, batches = cutter.tree(), list(cutter.usages.batches())
    parts = [(cutter.part(items), len(items)) for items in cutter.likely_parts()]
    cutting_s = time.process_time() - before_s
    kept = cutter.usages.kept
    asked = (tree.places(cutter.items), tree.places(kept) if batches else [], len(kept))
    distinct = sorted({one[0].digest(): one for one in parts}.values(), key=lambda one: -len(one[0].template))
    jobs = [partial(shards.read_outline, tree.shard, *asked, DEFAULT_TOLERANCE)]
    jobs += [partial(shards.read_placements, batch.shard, batch.places) for batch in batches]
    jobs += [partial(shards.read_part, *one, DEFAULT_TOLERANCE) for one in distinct]
    jobs_s = [timed(partial(job, is_by_kernel=False))[0] for job in jobs]
    spans_s = [projected_s(cores, import_s, index_s, cutting_s, jobs_s) for cores in _CORES]
    figures = (f"{one:.1f}" for one in (index_s + cutting_s, sum(jobs_s), max(jobs_s), *spans_s))
    return f"| `{path.stem}` | {len(jobs)} | {' | '.join(figures)} |"


def write_copies(folder: Path) -> None:
    """A nested model has a hundred copies in each of its sub-assemblies."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from support.made_steps import Step

    for kind, count in ((kind, count) for kind in ("flat", "nested") for count in (1000, 10_000)):
        step = Step()
        parent = root = step.product("root")
        box = step.product("box", step.box())
        for index in range(count):
            if kind == "nested" and index % 100 == 0:
                step.place(parent := step.product(f"row {index // 100}"), root)
            step.place(box, parent, f"box {index}", at=(20 * (index % 100), 20 * (index // 100), 0))
        step.write(folder / f"{kind}-{count}.step")


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--write-copies"]:
        write_copies(Path(arguments[1]))
        return
    tune_process()
    from stepmotion.core.formats.step.kernel import shards

    import_s = time.process_time()
    print(f"A worker starts in {import_s:.1f} s.\n")
    print(f"| Model | Jobs | Splitting | All jobs | Longest | {' | '.join(f'On {one}' for one in _CORES)} |")
    print(f"|{'---|' * (5 + len(_CORES))}")
    for name in arguments:
        print(measure(Path(name), shards, import_s), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
