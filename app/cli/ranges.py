"""`stepmotion range` finds how far each slider can go."""

from argparse import ArgumentParser, Namespace

from ... import core
from ...base.progress import Progress
from .command import POSE_HELP, Answer, Command
from .lines import warning_lines


def _add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a model with joints")
    add("--dof", action="append", default=[], metavar="NAME", help="move only this slider; repeatable")
    add("--kinematics", metavar="POSE", help=f"where to set out from: {POSE_HELP}")
    add("--clearance", type=float, metavar="MM", help="stop where parts come this close")
    add("--save", action="store_true", help="store the ranges as limits in the mechanism file")


def _run(arguments: Namespace, progress: Progress) -> Answer:
    from ...core.api.ranges import ranged
    from ...core.codes import mechanism_codes

    with mechanism_codes(), core.open_document(arguments.model, progress=progress) as document:
        report, found = ranged(
            document, arguments.dof, arguments.kinematics, arguments.clearance, arguments.save, progress
        )
    lines = [*(f"{name}: {travel}" for name, travel in found.ranges.items()), found.evidence]
    saved = [f"saved limits: {report['saved']}"] if report["saved"] else []
    return Answer(report, lambda: lines + saved + warning_lines(report))


RANGE = Command(
    ("range",),
    "Find how far each joint can go before parts meet.",
    "stepmotion range arm.step --dof elbow --clearance 1",
    _add_arguments,
    _run,
)
