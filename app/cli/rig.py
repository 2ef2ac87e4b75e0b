"""`stepmotion rig` finds a model's joints from its geometry."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ... import core
from ...base.progress import Progress
from ...base.wording import count, listing
from .command import Answer, Command
from .lines import section_lines, warning_lines


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a STEP assembly")
    parser.add_argument("--save", action="store_true", help="write the proposal as the model's mechanism file")
    parser.add_argument("--force", action="store_true", help="with --save, replace a mechanism file that exists")


def _run(arguments: Namespace, progress: Progress) -> Answer:
    report = core.rig(arguments.model, save=arguments.save, force=arguments.force, progress=progress)
    return Answer(report, lambda: _lines(report))


def _lines(report: dict[str, Any]) -> list[str]:
    from ...sidecar.mech.kinds import JOINT_KINDS

    new = [joint for joint in report["joints"] if joint["new"]]
    link_of = {part: link["name"] for link in report["links"] for part in link["parts"]}
    sections = {
        "Joints, the doubtful ones first": [
            f"{one['name']}: {JOINT_KINDS[one['kind']].title} on {one['parent']}, {one['confidence']:.0%}. "
            + one["evidence"]
            for one in sorted(new, key=lambda joint: joint["confidence"])
        ],
        "Gears": [
            f"{link_of[one['a'][0]]} and {link_of[one['b'][0]]}: {one['teeth'][0]:g} and {one['teeth'][1]:g} teeth"
            + (", internal" if one["internal"] else "")
            for one in report["gears"]
        ],
        "Close calls, left welded": [one["evidence"] for one in report["closeCalls"]],
    }
    found = f"Found {count(len(new), 'joint')} among {count(len(report['links']), 'link')}."
    head = [
        f"{found} The ground is {report['ground']}.",
        f"Mobility {report['mobility']}; drivers: {listing(report['drivers']) or 'none'}",
    ]
    end = f"saved: {report['saved']}" if report["saved"] else "Nothing was written. Add --save to keep these joints."
    lines = [*(head if new else ()), *report["notes"], *section_lines(sections)]
    return [*lines, *(["", end] if new or report["saved"] else ()), *warning_lines(report)]


RIG = Command(
    ("rig",),
    "Find the joints of an assembly from its geometry.",
    "stepmotion rig arm.step --save",
    _add_arguments,
    _run,
)
