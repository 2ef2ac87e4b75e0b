"""No order of actions raises. For a long walk: WALK_STEPS=20000 WALK_SEED=7 pytest tests/app/test_random_walk.py"""

import os
import sys
import threading
import traceback

from stepmotion.app.questions import dialog_over
from support.models import model
from support.random_walk import RandomWalk
from support.window import PATIENCE_MS, wait_for_load

STEPS, SEED = int(os.environ.get("WALK_STEPS", 300)), int(os.environ.get("WALK_SEED", 1))


def test_a_random_walk_raises_nothing_and_leaves_undo_working(qtbot, window, tmp_path, monkeypatch):
    walk, faults = RandomWalk(window, tmp_path, SEED), {}

    def note(error):
        text = "".join(traceback.format_exception(error))
        if text not in faults:
            faults[text] = len(walk.trail)
            print(f"At step {len(walk.trail)} of seed {SEED}, after:", *walk.trail[-12:], text, sep="\n", flush=True)

    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: note(error))
    monkeypatch.setattr(threading, "excepthook", lambda caught: note(caught.exc_value))
    monkeypatch.chdir(tmp_path)  # an example's exports go there
    window.resize(900, 620)
    for number in range(STEPS):
        if number % 1000 == 999:
            print(f"{number + 1} steps", flush=True)
        try:
            walk.step()
        except Exception as error:
            note(error)
    assert list(faults.values()) == []

    while dialog := dialog_over(window):
        dialog.reject()
    window.session.open(model("hinge"))  # with no question about unsaved joints
    wait_for_load(qtbot, window)
    window.session.drive("swing", 30)
    qtbot.waitUntil(lambda: window.session.history.can_undo, timeout=PATIENCE_MS)
