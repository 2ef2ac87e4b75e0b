"""`stepmotion snapshot` has the flags and result lines of `cadgen step snapshot`."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from ... import export
from ...base.progress import Progress
from .command import (
    JSON_HELP,
    Answer,
    Command,
    add_drive_arguments,
    add_motion_arguments,
    add_up_argument,
    add_visibility_arguments,
    keywords_of,
)
from .lines import warning_lines


def _add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", nargs="?", metavar="IN", help="a STEP file")
    add("out", nargs="?", metavar="OUT", help="a .png, .svg, .mp4 or .gif file, or a folder")
    add("--job", metavar="FILE", help="a JSON file of jobs, in place of IN and OUT")
    add("--mode", help="view (default), section or list")
    add("--section", metavar="PLANE[:OFFSET]", help="XY, XZ or YZ, and where it cuts in mm")
    add("--camera", help=f"iso (default), front, back, left, right, top, bottom, AZIMUTH:ELEVATION, {JSON_HELP}")
    add("--display", help=f"solid (default), render, xray, hidden-line, wireframe, grid, {JSON_HELP}")
    add_motion_arguments(parser)
    add_drive_arguments(parser)
    add("--video", metavar="JSON", help=f"fps, start, seconds, quality and loop, as {JSON_HELP}")
    add("--focus", action="append", default=[], metavar="PARTS", help="make all other parts faint; repeatable")
    add_visibility_arguments(parser)
    add_up_argument(parser)
    add("--width", type=int, metavar="PX")
    add("--height", type=int, metavar="PX")
    add("--size-profile", metavar="NAME", help="a named size (default diagnostic, 1600 x 1200)")
    add("--view-labels", action="store_true", help="print the view's name in the picture")
    add("--debug", action="store_true", help="report how long each stage took")


def _run(arguments: Namespace, progress: Progress) -> Answer:
    result = export.snapshot(**keywords_of(arguments, "snapshot", progress))
    return Answer(result, lambda: _lines(result))


def _lines(result: dict[str, Any]) -> list[str]:
    lines = [json.dumps(result["parts"], separators=(",", ":"))] if result["parts"] else []
    for file in result["files"]:
        timing = f"({file['frames']} frames, {file['fps']} fps, {file['seconds']:g}s)"
        lines.append(f"saved video: {file['path']} {timing}" if file["frames"] else f"saved snapshot: {file['path']}")
    lines += [f"debug: {json.dumps(stages)}" for stages in result["debug"]]
    return lines + warning_lines(result)


SNAPSHOT = Command(
    ("snapshot", "step snapshot"),
    "Save a still, a section or a video, or list the parts.",
    "stepmotion snapshot arm.step arm.png --kinematics pick --camera 30:20",
    _add_arguments,
    _run,
    from_cadgen=True,
)
