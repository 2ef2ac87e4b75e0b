"""`stepmotion [FILE…]` opens the window."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from threading import Thread

from ...base.issues import UserError
from ...base.progress import Progress
from ...resources import EXAMPLES
from .command import Answer, Command, add_drive_arguments, add_motion_arguments, add_up_argument


def has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in names)


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="models to open, each in its own window")
    parser.add_argument("--example", choices=EXAMPLES, help="open a bundled model")
    add_motion_arguments(parser)
    add_drive_arguments(parser)
    add_up_argument(parser)


def _start_kernel_for(paths: list[Path]) -> None:
    """The CAD kernel takes as long to start as the window does, so the two start side by side."""
    from ...core.formats.step import STEP_SUFFIXES
    from ...core.formats.step.loading import expect_step

    if paths and paths[0].suffix.lower() in STEP_SUFFIXES:
        Thread(target=expect_step, args=paths[:1], daemon=True).start()


def _run(arguments: Namespace, _: Progress) -> Answer:
    if not has_display():  # Qt would abort the process
        remedy = "Without one, `stepmotion snapshot MODEL picture.png` draws a model into a file."
        raise UserError("install.no_display", "The window needs a display, and there is none.", remedy)
    paths = [*arguments.files, *([EXAMPLES[arguments.example].path] if arguments.example else [])]
    try:
        _start_kernel_for(paths)
        from ..application import run
    except ImportError as error:
        remedy = "Run the set-up script in the README, which installs the system libraries."
        raise UserError("install.incomplete", f"The window cannot start: {error}.", remedy) from None
    from ...core.model.upright import read_up
    from ...core.session import Start

    up = None if arguments.up is None else read_up(arguments.up)
    start = Start(arguments.kinematics, arguments.animation, arguments.time, arguments.drive, arguments.duration, up)
    exit_code = run(paths, start)
    return Answer({"ok": exit_code == 0}, list, exit_code)


VIEW = Command(("view",), "Open models in the window.", "stepmotion --example gearbox", _add_arguments, _run)
