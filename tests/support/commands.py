"""Runs the command line, in this process or as a user would."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass

import psutil

from stepmotion.app.cli import main

COMMAND = [sys.executable, "-P", "-c", "import sys; from stepmotion.app.cli import main; sys.exit(main())"]


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def _words(arguments):
    return [json.dumps(word) if isinstance(word, dict) else str(word) for word in arguments]


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            code = main(_words(arguments))
        except SystemExit as stop:
            code = stop.code
    return Ran(code, out.getvalue(), err.getvalue())


def workers(parent=None):
    found = []
    for child in (parent or psutil.Process()).children():
        with suppress(psutil.Error):  # it ended meanwhile
            found += [child] * any("worker_main" in word for word in child.cmdline())
    return found


def without_display():
    return {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY")}


def run_process(*arguments, **options):
    """Run in a process of its own, with no display."""
    options.setdefault("env", without_display())
    done = subprocess.run([*COMMAND, *_words(arguments)], capture_output=True, text=True, timeout=120, **options)
    return Ran(done.returncode, done.stdout, done.stderr)
