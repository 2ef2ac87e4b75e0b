"""Connection checks in the window."""

import json
from math import cos, radians

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from stepmotion.core import check
from support.checks_dock import answer, click_band, finish, tick
from support.contracts import at, continuous, spot
from support.glb_builder import GlbBuilder, as_gltf, turn
from support.models import DATA, model
from support.solids import box, lathe
from support.window import (
    PATIENCE_MS,
    Key,
    Modifier,
    choose,
    click,
    pixels_of,
    press,
    settle,
    trigger,
    type_into,
    wait_for_sample,
)

SAG_MM = 26 * (1 - cos(radians(45)))  # of the broken clip's rod, half way between two of its poses


def click_plot(qtbot, window, time_s, gap_mm):
    plot = window.checks.connections.plot.plot
    settle(window)
    plot.canvas.grab()  # it fits its axes as it paints
    where = plot.canvas.mapFromScene(plot.item.vb.mapViewToScene(QPointF(time_s, gap_mm)))
    click(plot.canvas.viewport(), where.toTuple())
    wait_for_sample(qtbot, window)


def drawn_ends(window):
    return window.session.checks.drawn.check.points_in(window.pane.view.scene.frame)


def test_one_click_finds_the_clip_that_pulls_a_hinge_apart(qtbot, open_in_window):
    window = open_in_window(model("slider-crank"))
    page, playback, view = window.checks.connections, window.session.playback, window.pane.view
    press(window, Key.Key_K, Modifier.ControlModifier)
    assert finish(qtbot, page) == "2 of 8 checks failed"
    assert page.evidence.text() == "Checked against the model's own mates. Not checked: stroke."
    assert [one.message.split(":")[0] for one in window.issues.listed] == ["broken/big_end", "broken/small_end"]
    assert (page.listing.currentText(), window.playbar.scrubber.bands) == ("broken/big_end: fail", [])

    click_plot(qtbot, window, 0.53, SAG_MM)
    assert (playback.clip.id, playback.time_s, page.plot.plot.reading.text()) == ("broken", 0.5, f"{SAG_MM:.4g} mm")
    one, other = drawn_ends(window)
    assert np.linalg.norm(one - other) == pytest.approx(SAG_MM)
    picture, (x, y) = pixels_of(view.grab().toImage()), view.position_of(other).toPoint().toTuple()
    assert picture[y, x].tolist() == [0xF0, 0x8C, 0x00]

    bands = [band for band in window.playbar.scrubber.bands if "small_end" in band.issue.message]
    click_band(qtbot, window, bands[-1])
    assert bands[-1].span_s[0] < playback.time_s < bands[-1].span_s[1]
    assert page.listing.currentText() == "broken/small_end: fail"
    choose(page.listing, "good/big_end: pass")
    assert "at most 0 mm at 257 sampled times" in page.message.text()
    trigger(window, "edit.deselect")
    assert window.session.checks.drawn is None


@pytest.fixture
def spinner(tmp_path):
    """A pin that goes twice round in a second, and so is over its block at every key."""
    glb = GlbBuilder(tmp_path / "spinner.glb")
    pin, block = lathe([(0, 10), (4, 10), (4, 16), (0, 16)], 32), box((27, -8, 0), (43, 8, 10))
    for name, (positions, triangles) in {"pin": (pin[0] + (35, 0, 0), pin[1]), "block": block}.items():
        glb.part(glb.primitive(as_gltf(positions), np.ravel(triangles)), name=name)
    glb.animate(0, "rotation", np.linspace(0, 1, 7), [turn((0, 1, 0), 120 * step) for step in range(7)])
    return glb.save()


def test_a_contract_file_on_a_glb_has_a_witness_that_its_samples_miss(qtbot, open_in_window, spinner):
    window = open_in_window(spinner)
    page, path = window.checks.connections, spinner.with_name("pin.json")
    trigger(window, "check.connections")
    assert (page.isVisible(), page.mates_button.isEnabled(), page.check.is_running) == (True, False, False)
    path.write_text('{"a": 1}')
    click(page.file_button)
    answer(window, path)
    assert (finish(qtbot, page), "pin.json" in page.evidence.text()) == ("Not checked", True)

    path.write_text(json.dumps(continuous(spot("pin", 0.035), spot("block", 0.035), schedule="uniform")))
    trigger(window, "check.connections")  # the same file again
    assert finish(qtbot, page) == "1 of 1 check failed"
    witness = page.check.current.check.finding.continuous.witness
    click(page.plot.links["Witness"])
    wait_for_sample(qtbot, window)
    assert window.session.playback.time_s == witness.time_s
    assert np.linalg.norm(np.subtract(*drawn_ends(window))) == pytest.approx(witness.gap_mm, abs=1e-3)
    assert [band.span_s for band in window.playbar.scrubber.bands] == [(witness.time_s, witness.time_s)]

    window.session.reload()
    qtbot.waitUntil(lambda: page.headline.text().startswith("Out of date"), timeout=PATIENCE_MS)
    assert (window.session.checks.drawn, page.plot.isEnabled()) == (None, False)


def test_two_picked_points_make_a_contract_that_the_command_reads(qtbot, open_in_window, spinner):
    window = open_in_window(spinner)
    page, view = window.checks.connections, window.pane.view
    trigger(window, "check.connections")
    click(page.pick_button)
    settle(window)
    click(view, view.position_of((35 + 4 * cos(radians(45)), -4 * cos(radians(45)), 16)))  # the rim of the pin
    assert not page.check_button.isVisible()
    click(view, view.position_of((43, -8, 10)))  # a corner of the block
    assert page.relation.currentText() == "Keep their distance"
    type_into(page.allowance, "0.2")
    tick(page.proves)
    click(page.save_button)
    answer(window, path := spinner.with_name("picked.json"))
    contract = json.loads(path.read_text())
    assert contract["a"] == {"path": "pin", "local_point": pytest.approx(as_gltf((35, 0, 16)), abs=1e-7)}
    assert contract["length_mm"] == pytest.approx(np.linalg.norm((8, 8, 6)), abs=1e-3)
    assert (contract["max_gap_mm"], contract["claim"]) == (0.2, "continuous")

    click(page.check_button)
    assert finish(qtbot, page) == "1 of 1 check failed"
    assert page.message.text() == check(spinner, path)["checks"][0]["message"]
    trigger(window, "edit.deselect")
    assert not page.check_button.isVisible()


def test_a_contract_that_drives_a_joint_puts_its_sweep_on_the_playbar(qtbot, open_in_window, tmp_path):
    window = open_in_window(DATA / "mechanisms/arm-hits-post/arm_post.step")
    page, path = window.checks.connections, tmp_path / "tip.json"
    trigger(window, "check.connections")
    assert finish(qtbot, page) == "No connection was measured"
    ends = {"a": at("arm", 10), "b": at("world", 10), "drive": {"pin": [0, 180]}, "duration_s": 2}
    path.write_text(json.dumps(ends | {"interval_s": [0, 2], "max_gap_mm": 1}))
    trigger(window, "check.contract")
    answer(window, path)
    finish(qtbot, page)
    click(window.issues.show_button)
    wait_for_sample(qtbot, window)
    assert (window.playbar.isVisible(), window.session.value_of("pin")) == (True, pytest.approx(180))
    assert (page.plot.plot.reading.text(), len(window.playbar.scrubber.bands)) == ("20 mm", 1)
