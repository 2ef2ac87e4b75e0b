"""The window while a large model's parts arrive."""

from threading import Event

import numpy as np
import psutil
import pytest

from stepmotion.core import open_document
from stepmotion.core.formats.step import loading
from stepmotion.core.formats.step.splitting import arriving
from support.commands import workers
from support.made_steps import clamp, mate, write_sidecar
from support.window import PATIENCE_MS, click, drag, settle, trigger, wait_for_load


@pytest.fixture
def go_on(monkeypatch, tmp_path):
    """Every file is read by parts, and the reading stops, with one part shown, until this is set."""
    event, offer = Event(), arriving.Previews.offer

    def offer_one(previews, parts, is_filling):
        offer(previews, parts, is_filling)
        event.wait(PATIENCE_MS / 1000)

    monkeypatch.setenv("STEPMOTION_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(loading, "SPLIT_FROM_BYTES", 0)
    monkeypatch.setattr(arriving.Previews, "offer", offer_one)
    yield event
    event.set()


@pytest.fixture
def arriving_window(qtbot, window, tmp_path, go_on):
    """The post is there, from an earlier export, and the clamp is not. The file hides its jaw, and it has a joint."""
    path = clamp(hidden=["jaw"]).write(tmp_path / "bench.step")
    earlier = tmp_path / "earlier.step"
    earlier.write_text(path.read_text().replace("'frame'", "'old frame'"))
    open_document(earlier).close()
    window.open(write_sidecar(path, kinematics={"mates": [mate("turn", "o1.1", "o1.2")]}))
    qtbot.waitUntil(lambda: window.session.document is not None, timeout=PATIENCE_MS)
    settle(window)
    return window


def test_what_the_user_does_while_parts_arrive_outlasts_the_load(qtbot, arriving_window, go_on):
    window, session, view = arriving_window, arriving_window.session, arriving_window.pane.view
    assert [
        (one.name, bool(session.document.assembly.has_geometry[at])) for at, one in enumerate(session.document.leaves)
    ] == [("post", True), ("clamp", False)]
    assert window.status.progress.isVisible()
    window.menus.refresh()
    assert not any(window.menus.actions[one].isEnabled() for one in ("export.glb", "tool.find", "check.interference"))

    click(view)
    trigger(window, "view.ghost")
    drag(view, (40, 200), (120, 230))
    window.tree.filter.setText("s")
    camera = view.scene.camera
    go_on.set()
    wait_for_load(qtbot, window)
    settle(window)

    document, marking = session.document, session.marking
    assert (document.is_partial, list(document.dofs), session.issues) == (False, ["turn"], ())
    assert [one.name for one in marking.selection] == ["post"]
    assert [document.leaves[leaf].name for leaf in np.flatnonzero(marking.ghosted)] == ["post"]
    assert [document.leaves[leaf].name for leaf in np.flatnonzero(marking.hidden)] == ["jaw"]
    assert np.array_equal(view.scene.camera.axes, camera.axes)
    assert view.scene.camera.half_height_mm == camera.half_height_mm
    assert window.tree.filter.text() == "s"
    assert window.docks["pose"].isVisible()


def test_cancelling_leaves_what_has_arrived_and_reload_goes_on(qtbot, arriving_window, go_on):
    window, session = arriving_window, arriving_window.session
    camera = window.pane.view.scene.camera

    click(window.status.progress.cancel)
    go_on.set()
    qtbot.waitUntil(lambda: bool(session.issues))

    assert ([issue.code for issue in session.issues], session.document.is_partial) == (["open.partial"], True)

    trigger(window, "file.reload")
    wait_for_load(qtbot, window)
    settle(window)

    assert (session.issues, session.document.assembly.has_geometry.all()) == ((), True)
    assert window.pane.view.scene.camera.half_height_mm > camera.half_height_mm  # left alone, it frames all there is


def test_unsaved_joints_stay_on_screen_until_the_next_model_is_whole(qtbot, open_in_window, tmp_path, monkeypatch):
    window, seen = open_in_window("hinge"), []
    window.session.pass_change_points(True)
    monkeypatch.setenv("STEPMOTION_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(loading, "SPLIT_FROM_BYTES", 0)
    window.session.document_changed.connect(lambda: seen.append(window.session.document.is_partial))

    window.session.open(clamp().write(tmp_path / "bench.step"))
    wait_for_load(qtbot, window)

    assert seen == [False]


def test_the_workers_that_read_for_a_window_give_way_to_it(arriving_window):
    own = psutil.Process().nice()
    lower = psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else min(own + 10, 19)
    family = [one for worker in workers() for one in (worker, *worker.children())]  # Windows has a launcher between
    assert lower in {one.nice() for one in family}
