"""Runs stepmotion and its peers in turn on the same models, and prints the ratios as a Markdown table.

xvfb-run -a -s "-screen 0 1600x1000x24" python benchmarks/peers MODELS --cadgen LAUNCHER --cascadio PYTHON
"""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import table
from meter import Cost, Failed
from rows import ROWS, Row
from tools import Cadgen, Cascadio, Stepmotion, Tool


def compare(row: Row, model: Path, tools: Sequence[Tool], repeats: int, enough_s: float) -> list[Cost]:
    """Return each tool's medians. They take turns, so that a busy spell slows both."""
    runs: dict[Tool, list[Cost]] = {tool: [] for tool in tools}
    for _ in range(repeats):
        for tool, costs in runs.items():
            if sum(cost.wall_s for cost in costs) < enough_s and not (costs and row.job == "play"):
                costs.append(tool.run_cold(row.job, model) if row.cold else tool.run_warm(row.job, model))
    return [_medians(costs, tool.triangles(row.job, model)) for tool, costs in runs.items()]


def _medians(costs: Sequence[Cost], triangles: int) -> Cost:
    numbers = {name: median(getattr(cost, name) for cost in costs) for name in ("wall_s", "cpu_s", "pss_mib")}
    facts = {name: median(cost.facts[name] for cost in costs) for name in costs[0].facts}
    return replace(costs[0], **numbers, facts=facts | {"triangles": triangles})


def _arguments() -> argparse.Namespace:
    def absolute(text: str) -> Path:
        if not Path(text).exists():
            raise argparse.ArgumentTypeError(f"{text} does not exist")
        return Path(text).absolute()

    parser = argparse.ArgumentParser("peers", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("folder", type=absolute, metavar="MODELS", help="a folder of STEP files, each with a clip `run`")
    add("--cadgen", type=absolute, metavar="LAUNCHER", help="see README.md; without it, we run alone")
    add("--cascadio", type=absolute, metavar="PYTHON", help="an interpreter that has cascadio")
    add("--before", type=absolute, metavar="PYTHON", help="an interpreter that has an earlier stepmotion")
    add("--rows", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW", help=f"of {', '.join(ROWS)}")
    add("--models", nargs="+", metavar="NAME", help="run every row on these, not on the models of its targets")
    add("--repeats", type=int, default=3, metavar="N", help="runs of each job at most (default 3)")
    add("--enough", type=float, default=4, metavar="S", help="a job that has run for this long is not repeated (4)")
    arguments = parser.parse_args()
    if arguments.repeats < 1 or arguments.enough <= 0:
        parser.error("--repeats and --enough must be above zero")
    if not os.environ.get("DISPLAY") and any(ROWS[name].job in ("window", "half", "play") for name in arguments.rows):
        parser.error("the window's rows need a display: use xvfb-run, or choose other --rows")
    return arguments


def main() -> int:
    arguments, failures = _arguments(), 0
    rows = [row for name, row in ROWS.items() if name in arguments.rows]
    names = arguments.models or list(dict.fromkeys(name for row in rows for name in row.targets))
    with TemporaryDirectory(prefix="peers") as scratch:  # a short path, since cadgen makes sockets under it
        ours, peers = Stepmotion(Path(scratch, "s"), Path(sys.executable)), dict[str | None, Tool]()
        if arguments.cadgen:
            peers["cadgen"] = Cadgen(Path(scratch, "c"), arguments.cadgen)
        if arguments.cascadio:
            peers["cascadio"] = Cascadio(Path(scratch, "k"), arguments.cascadio)
        if arguments.before:
            peers["before"] = Stepmotion(Path(scratch, "b"), arguments.before)
        print(table.HEADER, flush=True)
        for name, row in ((name, row) for name in names for row in rows if arguments.models or name in row.targets):
            rivals = [peer for peer in dict.fromkeys((row.peer, "before")) if peer in peers]
            tools, model = [ours, *(peers[peer] for peer in rivals)], arguments.folder / f"{name}.step"
            try:
                own, *theirs = compare(row, model, tools, arguments.repeats, arguments.enough)
                for peer, cost in zip(rivals, theirs, strict=True):
                    judged = row if peer == row.peer else Row(f"{row.title}, against before", row.job, row.cold)
                    print(table.line(judged, name, [own, cost]), flush=True)
                if not rivals:
                    print(table.line(row, name, [own]), flush=True)
            except Failed as failure:
                failures += 1
                print(f"{row.title}, {name}: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
