"""`stepmotion check` runs the connection checks."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from ... import core
from ...base.issues import UserError
from ...base.progress import Progress
from ...base.wording import count, listing
from .clash import add_report_argument
from .command import Answer, Command
from .lines import warning_lines

_EXIT_CODES = {"ACCEPT_FOR_USE": 0, "REJECT": 1, "EVALUATION_ERROR": 2, "INSUFFICIENT_EVIDENCE": 3, "NEEDS_REVIEW": 4}
_MOST_PASSES = 40


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a STEP file, an animated GLB or a USD stage")
    parser.add_argument(
        "contract",
        metavar="CONTRACT",
        nargs="?",
        help="a JSON file that says what must hold; without it, each clip of a STEP file is held to its mates",
    )
    add_report_argument(parser)


def _checked(arguments: Namespace, progress: Progress) -> dict[str, Any]:
    if arguments.report is None:
        return core.check(arguments.model, arguments.contract, progress=progress)
    from ...core.checks.connections import run_checks
    from ...export.report.building import report_path, save_report

    path = report_path(arguments.report)
    connections = run_checks(arguments.model, arguments.contract, progress=progress)
    save_report(path, None, connections)
    return connections.to_json()


def _run(arguments: Namespace, progress: Progress) -> Answer:
    try:
        report = _checked(arguments, progress)
    except UserError as error:
        print(f"stepmotion check: {error}", file=sys.stderr)
        report = {"verdict": "EVALUATION_ERROR", "error": {"code": error.issue.code, "message": str(error)}}
    lines = list if "error" in report else lambda: _lines(report, arguments.contract is None)
    return Answer(report, lines, _EXIT_CODES[report["verdict"]])


def _lines(report: dict[str, Any], is_of_mates: bool) -> list[str]:
    checks = report["checks"]
    shown = checks if len(checks) <= _MOST_PASSES else [check for check in checks if check["status"] != "PASS"]
    width = max((len(check["status"]) for check in shown), default=0)
    lines = [f"{check['status']:<{width}}  {_title(check)}: {check['message']}" for check in shown]
    if len(shown) < len(checks):
        lines.append(f"{count(len(checks) - len(shown), 'check')} passed at their sampled times; --json lists all.")
    if is_of_mates and len(checks) == 1:
        lines.append("No connection was measured: that takes a clip and a hinge, ball or fastened mate, or a contract.")
    if report["not_covered"]:
        lines.append(f"Mates that are not checked: {listing(report['not_covered'])}.")
    lines += warning_lines(report)
    return [*lines, "", f"{report['model']}: {report['verdict']}"]


def _title(check: dict[str, Any]) -> str:
    remarks = [remark for remark in (not check["required"] and "advisory", check["reason"]) if remark]
    return f"{check['id']} ({', '.join(remarks)})" if remarks else check["id"]


CHECK = Command(
    ("check",),
    "Check that moving connections stay together, with a proof where one is possible.",
    "stepmotion check engine.step rod-ends.json",
    _add_arguments,
    _run,
)
