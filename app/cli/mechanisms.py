"""`stepmotion sweep` drives a mechanism, and `stepmotion mobility` says how free it is."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ... import core
from ...base.progress import Progress
from ...base.wording import count, listing
from .clash import AskedChecks, add_check_arguments, checked_lines
from .command import POSE_HELP, Answer, Command
from .lines import section_lines, warning_lines


def _add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a STEP file, with a sidecar or a mechanism file beside it")


def _add_sweep_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    _add_model(parser)
    add("--drive", action="append", metavar="NAME=FROM:TO", help="a DOF and its range; several move together")
    add("--frames", type=int, default=61, metavar="N", help="how many to record, both ends included (default 61)")
    add("--rate", type=float, metavar="R", help="the first driver's speed per second; adds speeds and accelerations")
    add("--accel", type=float, metavar="A", help="the first driver's acceleration (default 0)")
    add("--kinematics", metavar="POSE", help=f"where to set out from: {POSE_HELP}")
    add("--csv", metavar="FILE", help="save the frames as a table")
    add("--interference", action="store_true", help="find parts that overlap in any recorded frame")
    add_check_arguments(parser)


def _run_sweep(arguments: Namespace, progress: Progress) -> Answer:
    from ...core.api.sweeps import swept_through
    from ...core.codes import mechanism_codes
    from ...core.motion.drives import read_drives

    drives = read_drives(arguments.drive)
    options = arguments.frames, arguments.rate, arguments.accel, arguments.kinematics, arguments.csv
    with mechanism_codes(), core.open_document(arguments.model, progress=progress) as document:
        checks = AskedChecks(document, arguments, arguments.interference)
        report, _, checked = swept_through(checks.document, drives, *options, progress, checks.run)
    exit_code = checked.exit_code if report["status"] == "ok" else 1
    return Answer(report, lambda: _sweep_lines(report, arguments.csv, checked_lines(checked)), exit_code)


def _sweep_lines(report: dict[str, Any], csv: str | None, checks: list[str]) -> list[str]:
    frames = report["frames"]

    def ranges(key: str, unit: str = "") -> list[str]:
        columns = {name: [frame[key][name] for frame in frames] for name in (frames[0].get(key, ()) if frames else ())}
        return [f"{name}: {_span(column)}{unit}" for name, column in columns.items() if any(column)]

    paths = {name: [frame["points"][name]["position"] for frame in frames] for name in frames and frames[0]["points"]}
    sections = {
        "Values": ranges("values"),
        "Rates, per second": ranges("rates"),
        "Accelerations, per second squared": ranges("accelerations"),
        "Pressure angles": ranges("pressureAngles", " deg"),
        "Points, mm": [
            f"{name}: " + ", ".join(f"{axis} {_span(row)}" for axis, *row in zip("xyz", *path, strict=True))
            for name, path in paths.items()
        ],
    }
    held = f"; held: {listing(report['held'])}" if report["held"] else ""
    lines = [f"{report['status']}: {count(report['frameCount'], 'frame')} of {listing(report['drivers'])}{held}"]
    lines += [report["stop"]["message"]] if report["stop"] else []
    lines += [f"note: {note}" for note in report["notes"]]
    lines += [*section_lines(sections), *(["", *checks] if checks else [])]
    return [*lines, *([f"\nsaved table: {csv}"] if csv else []), *warning_lines(report)]


def _span(numbers: list[float]) -> str:
    low, high = (f"{round(number, 4) + 0.0:.7g}" for number in (min(numbers), max(numbers)))
    return low if low == high else f"{low} to {high}"


def _run_mobility(arguments: Namespace, progress: Progress) -> Answer:
    report = core.mobility(arguments.model, progress=progress)
    differs = any(warning["code"] == "mobility_differs" for warning in report["warnings"])
    return Answer(report, lambda: _mobility_lines(report), int(differs or report["status"] != "ok"))


def _mobility_lines(report: dict[str, Any]) -> list[str]:
    bodies = "1 moving body" if report["movingBodies"] == 1 else f"{report['movingBodies']:,} moving bodies"
    joints = f"{count(report['joints'], 'joint')} with {count(report['jointFreedoms'], 'freedom')}"
    return [
        f"Mobility {report['measured']} (Grübler's count: {report['grubler']})",
        f"{bodies}, {joints}, {count(report['couplings'], 'coupling')}, {count(report['constraints'], 'constraint')}",
        f"Drivers: {listing(report['drivers']) or 'none'}",
        *(f"note: {note}" for note in report["notes"]),
        *warning_lines(report),
    ]


SWEEP = Command(
    ("sweep",),
    "Drive a mechanism through a range, and report its motion.",
    "stepmotion sweep walker.step --drive crank=0:360 --rate 90 --csv stride.csv",
    _add_sweep_arguments,
    _run_sweep,
)
MOBILITY = Command(
    ("mobility",), "Count a mechanism's freedoms.", "stepmotion mobility walker.step", _add_model, _run_mobility
)
