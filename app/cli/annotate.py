"""`stepmotion step build` has the flags and result lines of cadgen's."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ... import export
from ...base.progress import Progress
from .command import Answer, Command, keywords_of
from .lines import shown_path, warning_lines


def _add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="IN", help="a STEP file, or a cadgen .xbf document")
    add("out", metavar="OUT", help="another .step or .stp file; its sidecar is OUT.json")
    add("--kinematics", metavar="JSON", help="mates, couplings and poses, inline or in a file")
    add("--materials", metavar="JSON", help="definitions and assignments, inline or in a file")
    add("--animation", metavar="JS", help="a JavaScript module that exports clips, inline or in a file")
    add(
        "--inherit",
        action="store_true",
        help="keep IN's joints and clips, its mech file's too, unless a flag gives others",
    )
    add("--canonical", action="store_true", help="write the STEP anew, as one file in mm; this loses PMI")
    add("--force", action="store_true", help="write the files even if they are current")
    add("--verbose", action="store_true", help="name each stage on stderr")


def _run(arguments: Namespace, progress: Progress) -> Answer:
    result = export.annotate(**keywords_of(arguments, "step build", progress))
    return Answer(result, lambda: [_line(result), *warning_lines(result)])


def _line(result: dict[str, Any]) -> str:
    path = shown_path(Path(result["document"]))
    if result["sidecar_only"]:
        return f"annotated {path} (bytes unchanged)"
    return f"{'current' if result['skipped'] else 'built'} {path}"


STEP_BUILD = Command(
    ("step build",),
    "Give a STEP file joints, materials and clips.",
    "stepmotion step build vendor.step hinge.step --kinematics joints.json",
    _add_arguments,
    _run,
    from_cadgen=True,
)
