"""What a file hides stays out of every result, and exports stand on the axis that is up."""

import json

import numpy as np
import pytest

from stepmotion.core import clash, info
from stepmotion.core.model.upright import UP_AXES, upright_turn
from stepmotion.export import build_glb, build_stl, snapshot
from support.commands import run
from support.glb import Glb
from support.made_steps import Step, clamp
from support.pictures import differs, pixels


def device(tmp_path, hide=lambda step, bracket, keepout: step.hide(keepout.item)):
    step = Step()
    root, bracket, keepout = step.product("device"), step.box((20, 20, 5)), step.box((80, 80, 80), (-30, -30, -30))
    hide(step, bracket, keepout)
    for name, body in (("bracket", bracket), ("keepout", keepout)):
        step.place(step.product(name, body), root, name)
    return step.write(tmp_path / "device.step")


def listed(path, **options):
    return [one["name"] for one in snapshot(path, mode="list", **options)["parts"]]


@pytest.mark.parametrize("on_layer", [False, True])
def test_a_hidden_part_is_left_out_until_it_is_shown(tmp_path, on_layer):
    path = device(tmp_path, lambda step, _, keepout: step.hide(keepout.item, on_layer))
    assert (info(path)["hidden"], info(path)["issues"]) == (["o1.2"], [])
    assert (listed(path), listed(path, show="#keepout")) == (["bracket"], ["bracket", "keepout"])
    assert clash(path)["interference"]["clear"]
    assert "Not tested, since the file hides it: keepout." in run("clash", path).out
    for show, facets in (([], 12), (["#keepout"], 24)):
        build_stl(path, tmp_path / "a.stl", show=show)
        assert (tmp_path / "a.stl").stat().st_size == 84 + 50 * facets


def test_one_body_of_a_part_can_be_hidden(tmp_path):
    path = clamp(hidden=["frame"]).write(tmp_path / "bench.step")
    assert (info(path)["hidden"], listed(path)) == (["o1.2.b1"], ["post", "jaw", "Body 3"])


def test_a_file_that_hides_everything_hides_nothing(tmp_path):
    assert info(device(tmp_path, lambda step, *bodies: [step.hide(body.item) for body in bodies]))["hidden"] == []


@pytest.mark.parametrize(("count", "opacities"), [(1, [0.3, 1]), (2, [1, 1])])
def test_a_fully_transparent_part_can_be_seen_and_gets_a_note(tmp_path, count, opacities):
    report = info(
        device(tmp_path, lambda step, *bodies: [step.paint(one.item, "#0000FF", 1) for one in bodies[:count]])
    )
    assert [part["baseOpacity"] for part in report["parts"].values()] == opacities
    assert [(issue["severity"], "bracket" in issue["message"]) for issue in report["issues"]] == [("note", True)]


def table(tmp_path, up):
    """The same table as a system with that axis up would draw it."""
    step, back = Step(), upright_turn(up).T
    root = step.product("table")
    for name, size, at in (("top", (60, 30, 4), (0, 0, 40)), ("leg", (6, 6, 40), (4, 2, 0))):
        part = step.product(name, step.box(size))
        step.place(part, root, name, at=back @ at, z=back[:, 2], x=back[:, 0])
    return step.write(tmp_path / f"table{up}.step")


def test_every_turn_is_a_rotation_that_takes_its_axis_to_z():
    for up in UP_AXES:
        axis = np.eye(3)["xyz".index(up[-1])] * (-1 if up[0] == "-" else 1)
        assert ((upright_turn(up) @ axis).tolist(), np.linalg.det(upright_turn(up))) == ([0, 0, 1], pytest.approx(1))


@pytest.mark.parametrize(("up", "camera", "display"), [("y", "iso", "render"), ("-x", "30:20", {"grid": {}})])
def test_a_picture_with_its_floor_is_that_of_the_same_model_drawn_with_z_up(tmp_path, up, camera, display):
    options = {"camera": camera, "display": display, "width": 160, "height": 120}
    snapshot(table(tmp_path, "z"), tmp_path / "z.png", **options)
    snapshot(table(tmp_path, up), tmp_path / "turned.png", up=up, **options)
    assert differs(pixels(tmp_path / "z.png"), pixels(tmp_path / "turned.png")).mean() < 0.002


def test_a_cut_stays_in_the_model_s_own_coordinates(tmp_path):
    for up, normal in (("z", [0, -1, 0]), ("y", [0, 0, 1])):
        display = {"clip": {"normal": normal, "offset": 0.85}}
        snapshot(table(tmp_path, up), tmp_path / f"{up}.png", up=up, display=display, width=160, height=120)
    assert differs(pixels(tmp_path / "z.png"), pixels(tmp_path / "y.png")).mean() < 0.002


def test_a_glb_stands_on_the_axis_of_the_flag_or_else_of_the_mechanism_file(tmp_path):
    def leg(path, *flags):
        assert run("glb", "build", path, tmp_path / "a.glb", *flags).code == 0
        return Glb(tmp_path / "a.glb").corners("o1.2")

    build_glb(table(tmp_path, "z"), tmp_path / "z.glb")
    upright, path = Glb(tmp_path / "z.glb").corners("o1.2"), table(tmp_path, "-y")
    np.testing.assert_allclose(leg(path, "--up", "-Y"), upright, atol=1e-6)
    path.with_name(f"{path.name}.mech.json").write_text(json.dumps({"version": 1, "up": "-y"}))
    np.testing.assert_allclose(leg(path), upright, atol=1e-6)
    assert not np.allclose(leg(path, "--up", "z"), upright, atol=1e-3)
    assert "Give x, y, z, -x, -y or -z." in run("glb", "build", path, "--up", "w").err
