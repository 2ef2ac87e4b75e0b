"""Every subcommand has a description, takes `--json`, and shows progress and fails in the same way."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ...base import files
from ...base.head_start import closing_unused, start_early
from ...base.issues import UserError
from ...base.progress import READING, SPLITTING, Progress, Stage
from ...core.clips import ENGINE

JSON_HELP = "name=value pairs, JSON or a .json file"
POSE_HELP = f"a pose's name, or joint values as {JSON_HELP}"


@dataclass(frozen=True, slots=True)
class Answer:
    value: Any  # for --json
    lines: Callable[[], list[str]]  # for people
    exit_code: int = 0


@dataclass(frozen=True, slots=True)
class Command:
    spellings: tuple[str, ...]  # "glb build" is two words on the command line
    summary: str
    example: str
    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[Namespace, Progress], Answer]
    from_cadgen: bool = False  # it then fails as cadgen's does

    def execute(self, spelling: str, arguments: Namespace) -> int:
        try:
            with _terminal_progress() as progress, closing_unused():
                if getattr(arguments, "animation", None):
                    start_early(ENGINE)
                outcome = self.run(arguments, progress)
        except UserError as error:
            return self._fail(spelling, error, arguments.json)
        lines = [json.dumps(outcome.value, separators=(",", ":"))] if arguments.json else outcome.lines()
        return outcome.exit_code if _print(spelling, lines) else self._failure_code

    @property
    def _failure_code(self) -> int:
        return 1 if self.from_cadgen else 2

    def _fail(self, spelling: str, error: UserError, as_json: bool) -> int:
        if self.from_cadgen:
            print(f"[{spelling}] FAILED: {error.issue.code}: {error}", file=sys.stderr)
            value = {"ok": False, "error": str(error)}
        else:
            print(f"stepmotion {spelling}: {error}", file=sys.stderr)
            value = {"error": {"code": error.issue.code, "message": str(error)}}
        if as_json:
            _print(spelling, [json.dumps(value, separators=(",", ":"))])
        return self._failure_code


def add_motion_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--kinematics", metavar="POSE", help=POSE_HELP)
    parser.add_argument("--animation", metavar="CLIP", help="a clip, which acts on top of the pose")
    parser.add_argument("--time", type=float, metavar="S", help="seconds into the clip (default 0)")


def add_up_argument(parser: ArgumentParser) -> None:
    text = "the model's axis that is up: x, y, z, -x, -y or -z (default: the mechanism file's, or else z)"
    parser.add_argument("--up", metavar="AXIS", help=text)


def add_visibility_arguments(parser: ArgumentParser) -> None:
    for flag, text in (("--hide", "leave these parts out"), ("--show", "take in these parts, which the file hides")):
        parser.add_argument(flag, action="append", default=[], metavar="PARTS", help=f"{text}; repeatable")


def add_drive_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--drive", action="append", metavar="NAME=FROM:TO", help="play a sweep in place of a clip; repeatable")
    add("--duration", type=float, metavar="S", help="how many seconds the sweep lasts (default 4)")


def keywords_of(arguments: Namespace, spelling: str, progress: Progress) -> dict[str, Any]:
    """Return the arguments of an export's function, which are its command's flags."""
    keywords = {key: value for key, value in vars(arguments).items() if key != "json"}
    is_verbose = keywords.pop("verbose", False)
    return keywords | {"progress": _naming_stages(spelling, progress) if is_verbose else progress}


def _print(spelling: str, lines: list[str]) -> bool:
    """Return False if the lines were lost. A reader may leave early, as in `stepmotion info a.step | head`."""
    try:
        print("".join(f"{line}\n" for line in lines), end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        if not files.is_closed_pipe(error):
            print(f"stepmotion {spelling}: Cannot print the result: {error.strerror}.", file=sys.stderr)
            return False
    return True


def _naming_stages(spelling: str, progress: Progress) -> Progress:
    named = set()

    def show(stage: Stage) -> None:
        if stage.title not in named:
            named.add(stage.title)
            print(f"[{spelling}] {stage.title}", file=sys.stderr)
        progress.report(stage.title, stage.done, stage.total)

    return Progress(show)


@contextmanager
def _terminal_progress() -> Iterator[Progress]:
    """Show stages on stderr when that is a terminal. Quick commands never pay for importing rich."""
    if not sys.stderr.isatty():
        yield Progress()
        return
    bars = []

    def show(stage: Stage) -> None:
        if not bars and (stage.total or stage.title in (SPLITTING, READING)):
            from rich.console import Console
            from rich.progress import Progress as Bar

            bars.append(Bar(console=Console(stderr=True), transient=True))
            bars[0].add_task(stage.title, total=None)
            bars[0].start()
        for bar in bars:
            bar.update(bar.task_ids[0], description=stage.title, completed=stage.done, total=stage.total or None)

    try:
        yield Progress(show)
    finally:
        for bar in bars:
            bar.stop()
