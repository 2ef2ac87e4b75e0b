"""The exported page in real Chromium. Its matrices are compared with those that `pose` gives."""

from contextlib import ExitStack
from functools import cache

import numpy as np
import pytest
from pytest import approx

from stepmotion.core import open_document
from stepmotion.core.frames.exploding import Explosion
from stepmotion.core.model.geometry import corners
from stepmotion.core.session.posing import Controls
from stepmotion.export.rigs.page import mechanism
from stepmotion.resources import EXAMPLES
from support import linkages, timelines
from support.browser import CHROMIUM, PHONE, Page, chromium
from support.commands import run
from support.dressed import gantry
from support.handed_on import MECHANISMS, export, five_bar, spinning_ball
from support.made_steps import Step, mate, write_sidecar
from support.models import clip_script, copy_of, model
from support.timelines import animated, key

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def blind_page(browser):
    return Page(browser, draws=False)


@pytest.fixture
def visit(browser, blind_page, tmp_path):
    """Exports a document, and opens the page. No page may log an error or ask for anything."""
    pages = []

    def open_page(source, options=None, **drawing):
        assert export("html", source, tmp_path / "0.html", **options or {}) == []
        pages.append(Page(browser, **drawing) if drawing else blind_page)
        return pages[-1].open(tmp_path / "0.html")

    yield open_page
    for page in pages:
        faults, page.faults[:] = list(page.faults), []
        if page is not blind_page:
            page.tab.close()
        assert faults == []


@pytest.fixture(scope="module")
def example():
    """Opens each once. Its meshes are finer than those of an export, so a real page is smaller."""
    with ExitStack() as documents:
        yield cache(lambda name: documents.enter_context(open_document(model(name))))


def miss_mm(page, document, frame):
    """Return how far any corner of any part's box is from where the frame has it."""
    points = np.array([np.column_stack([corners(box), np.ones(8)]) for box in document.assembly.boxes])
    return np.abs((page.deltas() - frame.delta) @ points.transpose(0, 2, 1)).max()


def drag_both(page, document, moves, within_mm=1e-6):
    controls, pose = Controls(document), document.start
    for name, value in moves:
        page.enter(f"{name} value", value)
        pose = controls.drag(pose, name, value).pose
        assert miss_mm(page, document, document.frame(pose)) < within_mm, (name, value)


def share_changed(one, other):
    return (np.abs(one - other).max(axis=2) > 24).mean()


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_small_and_its_sliders_presets_and_clips_are_ours(visit, example, tmp_path, name):
    page = visit(document := example(name))
    assert (tmp_path / "0.html").stat().st_size < 1_500_000
    controls, pose = Controls(document), document.start
    sliders = [dof for dof in document.dofs if dof not in controls.followers]
    assert page.tab.locator("#pose input[type=range]").count() == len(sliders)
    for number, dof in enumerate(sliders):
        page.slide(dof, value := float(np.interp(0.9 - 0.37 * number % 0.8, (0, 1), controls.range_of(pose, dof))))
        pose = controls.drag(pose, dof, value).pose
        assert miss_mm(page, document, document.frame(pose)) < (1e-4 if name == "cam" else 1e-6)
    for preset in document.poses:
        page.enter("Preset", preset)
        assert miss_mm(page, document, document.frame(preset)) < 1e-6
    page.enter("Preset", "As written")
    for clip in document.clips.values():
        for time_s in clip.duration * np.array([0.137, 0.862, 0.5]):
            page.scrub(clip.label, time_s)
            assert miss_mm(page, document, document.frame(None, clip.id, time_s)) < 0.05


@pytest.mark.parametrize("name", [name for name in MECHANISMS if name not in ("planetary", "four-bar", "rack")])
def test_every_kind_of_joint_and_loop_moves_as_in_the_window(visit, name):
    document, random = MECHANISMS[name]().document, np.random.default_rng(2)
    sliders = [dof for dof in document.dofs.values() if dof.name not in Controls(document).followers]
    moves = [(dof.name, round(random.uniform(-1, 1) * (40 if dof.unit == "deg" else 9), 2)) for dof in sliders]
    # A leg of the platform is free to spin about itself, and each solver leaves it a little differently.
    page, is_idle = visit(document), name == "stewart"
    drag_both(page, document, moves, 3 if is_idle else 1e-5)
    if is_idle:
        expected = document.frame(dict(moves)).delta[1]
        assert page.deltas()[1] == approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("make", "moves", "within_mm"),
    [
        (linkages.four_bar, [("crank", 1000), ("crank", -361)], 1e-6),
        (spinning_ball, [("hinge", 800), ("hinge", -45)], 1e-6),
        (lambda: linkages.tilted_four_bar(0.005), [("crank", 400)], 0.02),
        (lambda: linkages.bennett(6), [("h1", 170), ("h1", 500)], 1e-3),
        (lambda: linkages.cranks(0, 50, changePoints="straight"), [("c0", 120), ("c0", 150), ("c0", -400)], 1e-3),
        (lambda: linkages.cam({"kind": "linear", "rate": 0.01}), [("cam", 2000), ("cam", -1500)], 1e-3),
    ],
)
def test_loops_stay_on_their_branch_through_whole_turns(visit, make, moves, within_mm):
    document = make().document
    drag_both(visit(document), document, moves, within_mm)


@pytest.mark.parametrize(
    ("make", "dof", "said"),
    [
        (lambda: linkages.four_bar().set_drivers("rocker"), "rocker", "goes no further"),
        (lambda: linkages.cranks(0, 50), "c0", "change point"),
        (lambda: linkages.four_bar().set_limits("rocker", (-20, 20)), "crank", "rocker stops at its limit"),
    ],
)
def test_a_slider_stops_where_the_mechanism_does_says_why_and_comes_back_the_same_way(visit, make, dof, said):
    document = make().document
    page, stop = visit(document), document.linkage.drag(document.start, dof, 300).stop
    for _ in range(2):
        page.slide(dof, 300)
        assert float(page.field(dof).input_value()[:-1]) == approx(stop.at, abs=0.11)
    assert said in page.tab.locator(".stop").first.inner_text()
    page.slide(dof, 0)
    assert miss_mm(page, document, document.frame()) < 1e-5


def test_a_timeline_plays_with_its_loop_closed_also_when_a_slider_has_no_key(visit):
    document = animated(five_bar(), key(0, left=0), key(1, left=-40), key(2, "hold", left=10), key(3, left=25))
    page = visit(document)
    for pose in ({}, {"right": 15}):
        page.slide("right", pose.get("right", 0))
        for time_s in (0.4, 1.9995, 2, 2.71, 3):
            page.scrub("run", time_s)
            assert miss_mm(page, document, document.frame(pose, "run", time_s)) < 0.02
    page.slide("left", 5)  # the hand takes over from the clip
    assert miss_mm(page, document, document.frame({"left": 5, "right": 15})) < 0.02


def test_a_timeline_fades_explodes_and_turns_the_camera(visit):
    keys = [
        {"time": 0, "camera": {"azimuth": 0, "elevation": 0}, "explode": 0, "opacity": {"#o1": 1}},
        {"time": 1, "camera": {"azimuth": 90}, "explode": 0},
        {"time": 2, "explode": 0.5, "opacity": {"#o1": 1}},
        {"time": 3, "opacity": {"#o1": 0}},
    ]
    document = animated(timelines.arm(), *keys)
    page, pictures = visit(document, draws=True), []
    for time_s in (0, 1, 3):
        page.scrub("run", time_s)
        pictures.append(page.picture())
    side, end_on, gone = pictures
    assert share_changed(gone, gone[:, :1]) == 0
    assert share_changed(side, gone) > 10 * share_changed(end_on, gone) > 0
    assert miss_mm(page, document, Explosion(document.assembly).apply(document.frame(), 0.5)) < 0.01


def test_the_page_has_the_looks_and_explodes_to_a_depth(visit, tmp_path):
    keys = [{"time": time_s, "explode": time_s} for time_s in (0, 1)]
    clips, looks = [{"id": "run", "explodeDepth": 2, "keys": keys}], [{"part": "#servo", "color": "#00FF00"}]
    with open_document(gantry(tmp_path, clips=clips, looks=looks)) as document:
        page = visit(document, draws=True)
        page.scrub("run", 1)
        assert miss_mm(page, document, Explosion(document.assembly).apply(document.frame(), 1, 2)) < 0.02
        red, green, _ = np.moveaxis(page.picture()[..., :3].astype(int), -1, 0)
        assert (green - red > 100).any()


def test_a_script_is_baked_and_gives_way_to_a_pose_that_it_would_tear(visit, example):
    page = visit(document := example("arm"), {"kinematics": "pick", "animation": "transfer"})
    page.tab.wait_for_function("document.getElementById('scrubber').valueAsNumber > 0.05")  # it plays at once
    page.slide("Time", 2)
    assert miss_mm(page, document, document.frame(None, "transfer", 2)) < 0.05
    assert page.tab.locator("#layering").is_visible()
    page.slide("grip", 0.5)
    assert miss_mm(page, document, document.frame({**document.poses["pick"], "grip": 0.5})) < 1e-6


def test_a_sweep_is_a_clip_and_a_slider_can_move_by_itself(visit, example):
    page = visit(document := example("slider-crank"), {"drive": "crank=0:360", "duration": 2})
    page.scrub("crank 0 to 360", 0.77)
    assert miss_mm(page, document, document.frame({"crank": 0.77 * 180})) < 0.02
    page.tab.get_by_label("Animate crank").click()
    page.tab.wait_for_function("document.querySelector('.slider').valueAsNumber > 145")
    page.tab.get_by_label("Animate crank").click()
    assert page.tab.get_by_label("Animate crank").get_attribute("aria-pressed") == "false"


def test_the_mouse_orbits_zooms_picks_and_hides_and_the_parts_come_apart(visit, example):
    page = visit(document := example("gearbox"), draws=True)
    whole, box = page.picture(), page.tab.locator("canvas").bounding_box()
    assert ((whole[..., 0] > 170) & (whole[..., 1] < 110)).mean() > 0.005  # the carrier is red
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.tab.mouse.click(x, y - 25)
    assert page.tab.locator("#picked-name").inner_text() == "carrier"
    page.tab.click("#hide-picked")
    hidden = page.picture()
    assert ((hidden[..., 0] > 170) & (hidden[..., 1] < 110)).mean() < 0.0005
    assert page.tab.get_by_label("Show or hide gearbox").get_attribute("aria-checked") == "mixed"
    page.tab.click("#show-all")
    assert share_changed(page.picture(), whole) == 0
    page.tab.click("#edges")
    assert 0.002 < share_changed(page.picture(), whole) < 0.1
    page.tab.mouse.move(x, y)
    for gesture in (
        lambda mouse: mouse.wheel(0, -400),
        lambda mouse: (mouse.down(), mouse.move(x + 40, y + 50), mouse.up()),
    ):
        before = page.picture()
        gesture(page.tab.mouse)
        assert share_changed(page.picture(), before) > 0.05
    page.slide("Explode", 0.7)
    assert miss_mm(page, document, Explosion(document.assembly).apply(document.frame(), 0.7)) < 0.02


def test_on_a_dark_phone_it_fits_follows_two_fingers_and_bends_a_tube(visit, example):
    page = visit(example("tendon"), **PHONE, color_scheme="dark")
    for control in page.tab.locator("header :is(button, select, input), footer :is(select, input), .dof input").all():
        if box := control.bounding_box():
            assert box["x"] >= 0 and box["x"] + box["width"] <= 390 and box["height"] >= 36
    assert page.picture("header").mean() < 70
    page.slide("Time", 0)
    straight = page.picture()
    page.slide("Time", 1.3)
    bent = page.picture()
    assert share_changed(bent, straight) > 0.004
    screen = page.tab.context.new_cdp_session(page.tab)
    for kind, apart in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90), ("touchEnd", 0)):
        fingers = [{"x": 195 + side * apart, "y": 230, "id": side + 1} for side in (-1, 1) if apart]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert share_changed(page.picture(), bent) > 0.1
    page.tab.tap("#theme")
    assert page.picture("header").mean() > 200


def test_names_stay_text_and_hidden_parts_are_not_in_the_file(visit, tmp_path):
    step, name = Step(), '</script><img src=x onerror="alert(1)"> $title 齿轮'
    root, box = step.product("root"), step.product("box", step.box())
    for number, label in enumerate(["base", name, "secret"]):
        step.place(box, root, label, at=(20 * number, 0, 0))
    mates = [mate("<b>hinge", "o1.1", "o1.2")]
    path = write_sidecar(step.write(tmp_path / "a&b $x.step"), kinematics={"mates": mates, "poses": {name: {}}})
    with open_document(path) as document:
        page = visit(document, {"hide": "#secret"})
    assert page.tab.title() == "a&b $x"
    assert page.tab.locator("#tree .name").all_text_contents() == ["root", "base", name]
    assert page.tab.locator("#presets option").last.text_content() == name
    page.type("<b>hinge", "−12,5°")
    assert page.field("<b>hinge").input_value() == "-12.5°"


def test_a_model_with_no_joints_has_no_pose_panel(visit):
    page = visit(linkages.parts("lone"))
    assert [page.tab.locator(one).is_visible() for one in ("#pose", "#playbar", "#tree")] == [False, False, True]


def test_the_export_names_the_sliders_and_clips_that_it_cannot_offer(tmp_path, monkeypatch):
    monkeypatch.setattr(mechanism, "MOST_SOLVED", 3)
    assert "no slider for crank" in export("html", linkages.four_bar().document, tmp_path / "a.html")[0]
    path = copy_of("hinge", tmp_path, script=clip_script("if (t > 1) throw new Error('boom'); /* marker */"))
    assert "The clip 'run' is left out" in run("html", "build", path, "--json").json["warnings"][0]
    assert "marker" not in (tmp_path / "hinge.html").read_text(encoding="utf-8")
    assert run("html", "build", path, "--animation", "run").code == 1
