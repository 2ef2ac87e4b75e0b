"""The first words name the subcommand. If they name none, the arguments are files for the window."""

import os
import signal
import sys
from argparse import SUPPRESS, Action, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path

from ...base import files
from ...base.process import tune_process
from ...base.wording import suggest
from .annotate import STEP_BUILD
from .check import CHECK
from .clash import CLASH
from .command import Command
from .inspecting import INFO, POSE
from .loads import LOADS, PARTS
from .mechanisms import MOBILITY, SWEEP
from .meshes import GLB, HTML, MJCF, STL, THREE_MF, URDF
from .ranges import RANGE
from .rig import RIG
from .snapshot import SNAPSHOT
from .view import VIEW

COMMANDS = (
    VIEW,
    INFO,
    RIG,
    POSE,
    SWEEP,
    MOBILITY,
    PARTS,
    LOADS,
    CLASH,
    RANGE,
    CHECK,
    SNAPSHOT,
    GLB,
    STL,
    THREE_MF,
    HTML,
    URDF,
    MJCF,
    STEP_BUILD,
)
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        tune_process()
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that partial files are removed then too
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _dispatch(_with_signed_axis(_without_double_dash(words)))
    except KeyboardInterrupt:
        return _INTERRUPTED


def _without_double_dash(words: list[str]) -> list[str]:
    """All that follows `--` is a path. Before Python 3.13, argparse forgets that among intermixed arguments."""
    if "--" not in words:
        return words
    at = words.index("--")
    return [*words[:at], *(f"{os.curdir}{os.sep}{word}" if word.startswith("-") else word for word in words[at + 1 :])]


def _with_signed_axis(words: list[str]) -> list[str]:
    """argparse would take the axis in `--up -y` for another flag."""
    if "--up" not in words[:-1]:
        return words
    at = words.index("--up")
    return [*words[:at], f"--up={words[at + 1]}", *words[at + 2 :]]


def _dispatch(words: list[str]) -> int:
    spellings = {spelling: command for command in COMMANDS for spelling in command.spellings}
    for length in (2, 1):
        if command := spellings.get(spelling := " ".join(words[:length])):
            return command.execute(spelling, parser_of(command, spelling).parse_intermixed_args(words[length:]))
    parser = parser_of(VIEW, "")
    if words and not words[0].startswith("-") and not Path(words[0]).suffix and not files.exists(words[0]):
        parser.error(f"{words[0]!r} is neither a command nor a file. {suggest(words[0], spellings)}")
    return VIEW.execute("view", parser.parse_intermixed_args(words))


def parser_of(command: Command, spelling: str) -> ArgumentParser:
    epilog = f"example:\n  {command.example}"
    if not spelling:
        rows = "".join(f"\n  {other.spellings[0]:<11} {other.summary}" for other in COMMANDS)
        epilog = f"commands, each with its own --help:{rows}\n\n{epilog}"
    parser = ArgumentParser(
        prog=f"stepmotion {spelling}".strip(),
        description=command.summary,
        epilog=epilog,
        formatter_class=RawDescriptionHelpFormatter,
    )
    command.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON value on stdout, and nothing else there")
    if not spelling:
        parser.add_argument(
            "--version", action=_ShowVersion, nargs=0, default=SUPPRESS, help="show the version and exit"
        )
    return parser


class _ShowVersion(Action):
    """argparse's own action wants the version up front, and finding it takes longer than starting up."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"stepmotion {version('stepmotion')}")
        parser.exit()
