"""What is really on the screen under a window manager. Grabbing a widget paints it anew, and so hides stale pixels."""

import time

import numpy as np
import pytest

from support.desktop import needs_desktop, new_desktop
from support.models import model
from support.processes import eventually

pytestmark = needs_desktop
PAPER = (0xF8, 0xF9, 0xFB)


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPMOTION_SETTINGS_DIR", str(tmp_path))
    with new_desktop() as made:
        yield made


def paper_share(pixels):
    return (pixels == PAPER).all(axis=2).mean()


def black_share(pixels):
    return (pixels == 0).all(axis=2).mean()


def colored_share(pixels):
    return (np.ptp(pixels, axis=2) > 60).mean()


def changed_share(one, other):
    return (np.abs(one - other).max(axis=2) > 24).mean()


def at_rest(desktop, window):
    """Return the window's pixels once it shows a model and has stopped changing."""

    def still():
        before = desktop.pixels(window)
        time.sleep(0.5)
        height, width, _ = before.shape
        middle = before[height // 3 : height // 2, width // 3 : width // 2]
        return np.array_equal(before, desktop.pixels(window)) and paper_share(middle) < 0.1 and [before]

    return eventually(still)[0]


def test_the_welcome_view_is_painted(desktop):
    desktop.start()
    window = desktop.wait_for("stepmotion")
    eventually(lambda: paper_share(desktop.pixels(window)) > 0.5)
    pixels = desktop.pixels(window)
    assert (black_share(pixels) < 0.001, colored_share(pixels) > 0.01) == (True, True)  # the examples' pictures


def test_a_load_shows_its_progress_and_nothing_of_the_welcome_view(desktop, tmp_path):
    stuck = tmp_path / "python"
    stuck.write_text("#!/bin/sh\nexec cat >/dev/null 3>&1\n")
    stuck.chmod(0o755)
    desktop.start(model("hinge"), STEPMOTION_WORKER_PYTHON=str(stuck), STEPMOTION_CACHE_DIR=str(tmp_path / "cache"))
    window = desktop.wait_for("stepmotion")
    eventually(lambda: paper_share(desktop.pixels(window)) > 0.95)
    pixels = desktop.pixels(window)
    middle = pixels[len(pixels) // 3 : -len(pixels) // 3]
    assert (black_share(pixels) < 0.001, 0.9 < paper_share(middle) < 1) == (True, True)


def test_a_menu_and_a_dialog_leave_nothing_behind(desktop):
    desktop.start("--example", "arm")
    window = desktop.wait_for("arm.step")
    before = at_rest(desktop, window)
    for key in ("alt+v", "question"):
        desktop.xdotool("key", key)
        eventually(lambda: changed_share(before, desktop.pixels(window)) > 0.005)
        at_once = ("Escape", "Escape") if key == "alt+v" else ("Escape",)
        desktop.xdotool("key", *at_once)
        eventually(lambda: changed_share(before, desktop.pixels(window)) < 0.0002)
    assert black_share(desktop.pixels(window)) < 0.001


def test_a_window_that_is_raised_shows_nothing_of_the_one_that_covered_it(desktop):
    desktop.start(model("hinge"))
    window = desktop.wait_for("hinge.step")
    before = at_rest(desktop, window)
    desktop.start(model("arm"))
    other = desktop.wait_for("arm.step")
    desktop.xdotool("windowmove", other, 0, 0)
    at_rest(desktop, other)
    assert changed_share(before, desktop.pixels(window)) > 0.05
    desktop.xdotool("windowactivate", "--sync", window)
    eventually(lambda: changed_share(before, desktop.pixels(window)) < 0.0002)
