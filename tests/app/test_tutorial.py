"""The tutorial's steps work as it says. Its poses, verdicts and figures are read from the page itself."""

import re
import shlex
from pathlib import Path

import pytest

from support.checks_dock import answer as give_path
from support.checks_dock import finish, tick
from support.commands import run
from support.rigging import answer, click_in_tree, wait_for_slider
from support.window import (
    PATIENCE_MS,
    choose,
    click,
    dialog_of,
    plotted,
    settle,
    trigger,
    type_into,
    wait_for_load,
)

PAGE = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
TEXT = " ".join(PAGE.split())


def follow_tutorial(qtbot, window, folder):
    """Yield the name of each picture when the window looks like it."""
    session = window.session
    click(window.welcome.cards["desk-arm"])
    wait_for_load(qtbot, window)
    settle(window)
    assert f"{len(session.document.leaves)} parts" in TEXT

    click(window.pose.invitation.find_button)
    wait_for_slider(qtbot, window, "upper_arm")
    assert f'"{window.tools["find"].summary.text()}"' in TEXT
    yield "joints"
    click(window.tools["find"].apply_button)
    answer(window, "Save a Copy…")
    give_path(window, folder)
    wait_for_load(qtbot, window)
    assert session.document.path == folder / "desk-arm.step"

    wait_for_slider(qtbot, window, "upper_arm")
    trigger(window, "color.by-link")
    click(window.playbar.new)
    for values in re.findall(r"^\| \w+ \| (-?\d+) \| (-?\d+) \|$", PAGE, re.MULTILINE):
        for name, value in zip(("turret", "upper_arm"), values, strict=True):
            wait_for_slider(qtbot, window, name)
            type_into(window.pose.rows[name].field, value)
        trigger(window, "key.pose")
    assert session.document.clips["animation"].duration == 6
    yield "timeline"
    click(window.playbar.done)

    page = window.checks.interference
    trigger(window, "check.interference")
    assert finish(qtbot, page) == "No clash"
    tick(page.proves)
    click(page.run_button)
    assert f'"{finish(qtbot, page)}"' in TEXT
    yield "proof"

    fields = window.properties.mass
    click_in_tree(window, "o1")
    qtbot.waitUntil(fields.material.isVisible, timeout=PATIENCE_MS)
    choose(fields.material, "Aluminium")
    click_in_tree(window, "magnet")
    choose(fields.material, "Type its mass…")
    type_into(fields.amount, "300 g")
    session.marking.select(())
    trigger(window, "loads.motors")
    plotted(qtbot, window)
    table = window.mechanism.curves.table
    (row,) = (table.topLevelItem(row) for row in range(3) if table.topLevelItem(row).text(0) == "upper_arm")
    yield "motors"
    stated = re.search(r"a peak of (\S+) N m, and an RMS of (\S+) N m", TEXT).groups()
    assert [abs(float(row.text(column))) for column in (1, 2)] == pytest.approx(list(map(float, stated)), abs=0.005)

    trigger(window, "file.save")
    trigger(window, "export.html")
    dialog = dialog_of(window)
    with qtbot.waitSignal(dialog.saved, timeout=PATIENCE_MS):
        click(dialog.export_button)
    assert (folder / "desk-arm.html").stat().st_size > 500_000


def test_the_tutorial(qtbot, window, tmp_path, monkeypatch):
    assert list(follow_tutorial(qtbot, window, tmp_path)) == re.findall(r"\(tutorial-(\w+)\.png\)", PAGE)
    monkeypatch.chdir(tmp_path)
    for line in re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1].splitlines():
        assert run(*shlex.split(line)[1:]).code == 0
    assert run("clash", "desk-arm.step", "--kinematics", "forearm=60").code == 1
