"""A desktop of its own, with a window manager and no compositor, where the program runs as a user would run it."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from .commands import COMMAND
from .processes import eventually

needs_desktop = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "openbox", "xdotool"))), reason="it needs Xvfb, openbox and xdotool"
)


class Desktop:
    def __init__(self, stack):
        self._stack = stack
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]
        self.display = None
        self.display = f":{self._run(command, stdout=subprocess.PIPE).stdout.readline().strip()}"
        self._run(["openbox"])
        eventually(lambda: self.xdotool("get_num_desktops"))
        self.xdotool("mousemove", 1279, 799)

    def start(self, *arguments, command=COMMAND, **variables):
        return self._run([*command, *map(str, arguments)], stderr=subprocess.PIPE, variables=variables)

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self._environment({}), capture_output=True, text=True).stdout.strip()

    def active_title(self):
        return self.xdotool("getactivewindow", "getwindowname")

    def wait_for(self, title):
        """Return the window with the focus, once its title begins so."""
        eventually(lambda: self.active_title().startswith(title))
        return self.xdotool("getactivewindow")

    def pixels(self, window):
        """Return what the X screen shows where that window is, whoever painted it."""
        self.xdotool("mousemove", "--window", window, 0, 0)  # xdotool's own position counts the frame twice
        place = self._numbers("getwindowgeometry", "--shell", window) | self._numbers("getmouselocation", "--shell")
        self.xdotool("mousemove", 1279, 799)
        box = (place["X"], place["Y"], place["X"] + place["WIDTH"], place["Y"] + place["HEIGHT"])
        return np.asarray(ImageGrab.grab(box, xdisplay=self.display), int)

    def _numbers(self, *arguments):
        return {name: int(number) for name, number in (line.split("=") for line in self.xdotool(*arguments).split())}

    def _environment(self, variables):
        return os.environ | ({"DISPLAY": self.display} if self.display else {}) | variables

    def _run(self, command, variables=None, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        command = ["env", "--default-signal=HUP", *command]  # the tests may be running under nohup
        process = subprocess.Popen(
            command, env=self._environment(variables or {}), stdout=stdout, stderr=stderr, text=True
        )
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process


@contextmanager
def new_desktop():
    with ExitStack() as stack:
        yield Desktop(stack)
