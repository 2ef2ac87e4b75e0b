"""`stepmotion glb build` and the other exports of meshes and rigs have the flags and result lines of cadgen's."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

from ... import export
from ...base.limits import MEGABYTE
from ...base.progress import Progress
from .command import (
    JSON_HELP,
    POSE_HELP,
    Answer,
    Command,
    add_drive_arguments,
    add_up_argument,
    add_visibility_arguments,
    keywords_of,
)
from .lines import shown_path, warning_lines

_OUTPUTS = {"urdf": "the folder of a ROS 2 package", "mjcf": "an .xml file"}  # of the simulators' formats


def _add_arguments(format: str, parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="IN", help="a STEP file")
    add("out", nargs="?", metavar="OUT", help=f"{_OUTPUTS.get(format, f'a .{format} file')} (default: beside IN)")
    add(
        "--mesh-tolerance",
        type=float,
        metavar="FRACTION",
        help="the largest chord error, as a fraction of each part's diagonal (default 0.0015)",
    )
    add(
        "--mesh-angular-tolerance",
        type=float,
        metavar="RAD",
        help="the largest turn of the normal along a triangle's edge (default 0.35)",
    )
    if format == "glb":
        add(
            "--animation",
            metavar="CLIP",
            help=f"a clip to bake, or clip, fps, start, seconds, drop, deform and deformTolerance as {JSON_HELP}",
        )
    elif format == "html":
        add("--animation", metavar="CLIP", help="the clip that plays as the page opens; the page has them all")
    if format in ("glb", "html"):
        add_drive_arguments(parser)
    if format not in ("stl", "3mf"):
        add_up_argument(parser)
    if format in _OUTPUTS:
        for flag, text in (("--rigid", "as gearing"), ("--free", "as no gearing, so that its joints are free")):
            add(flag, action="append", default=[], metavar="COUPLING", help=f"take this coupling {text}; repeatable")
    else:
        add("--kinematics", metavar="POSE", help=POSE_HELP)
    add_visibility_arguments(parser)
    add("--force", action="store_true", help="write the file even if it is current")
    add("--verbose", action="store_true", help="name each stage on stderr")


def _run(format: str, arguments: Namespace, progress: Progress) -> Answer:
    result = getattr(export, f"build_{format}")(**keywords_of(arguments, f"{format} build", progress))
    return Answer(result, lambda: [*map(_line, result["files"]), *warning_lines(result)])


def _line(file: dict[str, Any]) -> str:
    shown = shown_path(Path(file["path"]))
    line = f"{'current' if file['skipped'] else 'wrote'} {file['fmt'].upper()}: {shown}"
    return f"{line} ({_summary(file['animation'])})" if file["animation"] else line


def _summary(animation: dict[str, Any]) -> str:
    if animation["samples"] is None:
        return "{clip}, {fps} fps".format_map(animation)
    text = "{clip}, {samples} samples @ {fps} fps, {seconds:g}s, {channels} moving".format_map(animation)
    if deform := animation.get("deform"):
        text += ", morph on {nodes} of them: {targets} targets, {deviationMm:g}mm of {toleranceMm:g}mm".format_map(
            deform
        )
        text += f", {deform['runtimeBytes'] / MEGABYTE:.1f} MiB at playback"
    return text


def _command(format: str, summary: str, example: str) -> Command:
    spelling = f"{format} build"
    add_arguments, run = partial(_add_arguments, format), partial(_run, format)
    return Command((spelling,), summary, f"stepmotion {spelling} {example}", add_arguments, run, from_cadgen=True)


GLB = _command("glb", "Export a GLB: static, posed or animated.", "arm.step transfer.glb --animation transfer")
STL = _command("stl", "Export an STL mesh.", "arm.step arm.stl --kinematics pick")
THREE_MF = _command("3mf", "Export a 3MF mesh in colour.", 'gearbox.step gears.3mf --hide "#o1.1"')
HTML = _command("html", "Export one web page that moves the model.", "arm.step arm.html --animation transfer")
URDF = _command("urdf", "Export a ROS 2 package with a URDF.", "arm.step arm_description")
MJCF = _command("mjcf", "Export a model for MuJoCo, with its loops closed.", "walker.step walker.xml")
