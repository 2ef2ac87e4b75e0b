"""A mechanism file beside a real model: on top of a sidecar, saved, loaded, and left behind by the model."""

import json

import pytest
from numpy.testing import assert_allclose
from pytest import approx

from stepmotion.core import Mechanism, UserError, mobility, open_document, pose
from support.commands import run
from support.linkages import ORIGIN, X, Z
from support.models import copy_of


def mech_of(path):
    return path.with_name(path.name + ".mech.json")


def warned(path):
    return [(warning["code"], warning["subject"]) for warning in mobility(path)["warnings"]]


def saved_again(path, **options):
    with open_document(path, **options) as document:
        return Mechanism(document).save().read_bytes()


@pytest.fixture
def bare(copy):
    """The parts frame, crank, coupler and rocker, with no mechanism."""
    path = copy("four_bar")
    mech_of(path).unlink()
    return path


def two_shafts(document, kind):
    mechanism = Mechanism(document).ground("#frame").add_mate("a", "revolute", "#frame", "#crank", (ORIGIN, Z))
    return mechanism.add_mate("b", kind, "#frame", "#rocker", ((45, 0, 0), Z if kind == "revolute" else X))


def test_gears_are_saved_unwrapped_and_count_on(bare):
    mechanism = two_shafts(open_document(bare), "revolute").add_coupling("mesh", "gear", "a", "b", teeth=(20, 40))
    mechanism.sweep("a=0:720")
    first = mechanism.save().read_bytes()
    assert (saved_again(bare), warned(bare)) == (first, [])
    assert pose(bare)["values"] == approx({"a": 720, "b": -360}, abs=1e-9)
    assert pose(bare, kinematics={"a": 750})["values"]["b"] == approx(-375)


@pytest.mark.parametrize("name", ["four_bar", "four_bar_rough", "slider_crank", "cam_offset"])
def test_save_load_save_gives_the_same_bytes_and_keeps_what_was_declared(copy, name):
    path = copy(name)
    declared, driver = json.loads(mech_of(path).read_bytes()), mobility(path)["drivers"][0]
    reached = run("pose", path, "--kinematics", {driver: 412.3}, "--save-state", "--json").json
    first = mech_of(path).read_bytes()
    assert run("pose", path, "--save-state", "--json").json["values"] == reached["values"]
    assert (mech_of(path).read_bytes(), saved_again(path)) == (first, first)
    assert {key: json.loads(first)[key] for key in declared} == declared


def test_a_refused_pose_is_not_saved(copy):
    path = copy("slider_crank")
    before = mech_of(path).read_bytes()
    assert (run("pose", path, "--kinematics", {"slide": 8}, "--save-state").code, mech_of(path).read_bytes()) == (
        1,
        before,
    )


def test_a_model_with_only_a_sidecar_can_save_its_state(tmp_path):
    path = copy_of("arm", tmp_path, lambda sidecar: sidecar.pop("animation"))
    reached = pose(path, kinematics="pick", save_state=True)
    assert_allclose(list(pose(path)["delta"].values()), list(reached["delta"].values()), atol=1e-9)
    assert pose(path, kinematics={"yaw": 1e4})["warnings"][0]["code"] == "dof.clamped"


def test_a_free_body_is_saved_where_it_is(bare):
    mechanism = Mechanism(open_document(bare)).add_mate("a", "revolute", "#frame", "#crank", (ORIGIN, Z))
    mechanism.add_constraint(
        "on", "concentric", "#crank", "#rocker", ((15, 0, 0), Z), child_axis=((45, 0, 0), (0, 1, 1))
    )
    reached = mechanism.pose({"a": 100})
    first = mechanism.save().read_bytes()
    (place,) = json.loads(first)["state"]["free"].items()
    assert (place[0], place[1][:3], saved_again(bare)) == ("#rocker", approx(reached["delta"]["o1.4"][3:12:4]), first)
    assert_allclose(pose(bare)["delta"]["o1.4"], reached["delta"]["o1.4"], atol=1e-9)


def test_an_opaque_law_saves_only_its_id(bare):
    mechanism = two_shafts(open_document(bare), "slider").add_coupling("lobe", "cam", "a", "b", law=lambda at: at / 9)
    mechanism.pose({"a": 90})
    first = mechanism.save().read_bytes()
    assert json.loads(first)["couplings"][0]["law"] == {"kind": "opaque", "id": "lobe"}
    assert (warned(bare), saved_again(bare)) == ([("opaque_law", "lobe")], first)
    with open_document(bare, laws={"lobe": lambda at: at / 9}) as document:
        assert (document.issues, document.frame({"a": 180}).values["b"]) == ((), approx(20))


def test_a_state_of_only_the_driver_is_walked_to(copy):
    path = copy("four_bar", lambda mech: mech.update(state={"values": {"crank": 540}}))
    assert (warned(path), pose(path)["values"]["rocker"]) == ([], approx(47.284572))


def test_a_state_that_no_longer_assembles_starts_from_zero(copy):
    state = {"values": {"crank": 0, "knee": 0, "wrist": 0, "slide": 9}}
    path = copy("slider_crank", lambda mech: mech.update(drivers=["slide"], state=state))
    assert (warned(path), pose(path)["values"]["slide"]) == ([("stale_state", "state")], 0)


def test_a_preset_counts_from_zero_and_joint_values_from_the_state(copy):
    path = copy("four_bar_saved", lambda mech: mech.update(poses={"up": {"rocker": 8}}))
    assert pose(path, kinematics="up")["values"]["crank"] + 720 == approx(
        pose(path, kinematics={"rocker": 8})["values"]["crank"]
    )


def test_what_a_changed_model_has_no_place_for_is_skipped_in_file_order_and_kept(copy):
    def edit(mech):
        turned = mech["mates"][0] | {"name": "self", "parent": "#arm"}
        mech["mates"] += [turned, turned | {"name": "face", "parent": "#base", "child": "#post", "axis": "#base"}]
        mech["couplings"].append({"name": "both", "gears": {"pin": 1, "idler": 1}})
        mech |= {"limits": {"idler": [0, 1]}, "drivers": ["idler", "pin"], "poses": {"p": {"idler": 1}}}
        mech |= {"points": {"hub": {"part": "#wheel", "point": [0, 0, 0]}}, "state": {"values": {"pin": 5, "idler": 7}}}

    path = copy("arm_stale", edit)
    declared = json.loads(mech_of(path).read_bytes())
    assert warned(path) == [
        *[("unknown_part", "idler"), ("dof_mismatch", "self"), ("bad_selector", "face")],
        *[("missing_dof", "mesh"), ("missing_dof", "both"), ("missing_dof", "idler"), ("missing_dof", "idler")],
        *[("unknown_part", "hub"), ("missing_dof", "p"), ("missing_dof", "state")],
    ]
    assert pose(path, kinematics={"pin": 10}, save_state=True)["values"] == {"pin": 10}
    saved = json.loads(mech_of(path).read_bytes())
    assert {key: saved[key] for key in declared} == declared | {"state": {"values": {"pin": 10, "idler": 7}}}
    with pytest.raises(UserError, match=r"'idler' is skipped.*#wheel") as caught:
        pose(path, kinematics={"idler": 1})
    assert caught.value.issue.code == "unknown_dof"


def test_a_changed_model_names_the_entries_that_rest_on_positions(copy):
    def edit(mech):
        mech["mates"][1]["child"] = "#o1.3"
        mech["documentHash"] = "0" * 64

    path = copy("four_bar", edit)
    (warning,) = mobility(path)["warnings"]
    assert (warning["code"], warning["message"].endswith("shifted: 'knee'.")) == ("model_changed", True)
    saved_again(path)
    assert warned(path) == []


def test_a_changed_model_names_the_accepted_overlaps_and_the_fades_that_rest_on_positions(copy):
    def edit(mech):
        mech["accepted"] = [{"a": "#crank", "b": "#o1.3"}, {"a": "#crank", "b": "#frame"}]
        fades = {"by_id": "#o1.2", "by_name": "#crank"}
        mech["clips"] = [{"id": name, "keys": [{"time": 1, "opacity": {part: 0}}]} for name, part in fades.items()]
        mech["documentHash"] = "0" * 64

    (warning,) = mobility(copy("four_bar", edit))["warnings"]
    assert warning["message"].endswith("shifted: '#crank and #o1.3', 'by_id'.")


def test_a_suppressed_mate_gives_up_its_name(copy):
    def edit(mech):
        axis = {"origin": [0, 5, 0], "dir": [0, 0, -1]}
        mech["mates"].append({"name": "knee", "kind": "revolute", "parent": "#crank", "child": "#rod", "axis": axis})
        mech["suppress"] = ["knee", "nothing"]

    before = pose(copy("slider_crank"), kinematics={"crank": 40})["values"]
    path = copy("slider_crank", edit)
    assert pose(path, kinematics={"crank": 40})["values"] == approx(before | {"knee": -before["knee"]})
    assert warned(path) == [("missing_dof", "nothing")]


def test_a_sidecar_joint_in_a_loop_stops_at_its_limit_and_a_coupling_drives_it(copy):
    def edit(mech):
        mech["limits"] = {"knee": None}
        mech["couplings"] = [{"name": "stroke", "gears": {"crank": 90}, "limits": [0, 8]}]

    path = copy("slider_crank", edit)
    assert pose(path, kinematics={"stroke": 1})["values"]["slide"] == approx(15 - 375**0.5)
    stop = pose(path, kinematics={"stroke": 5})["solver"]["stop"]
    assert (stop["dof"], stop["at"], stop["values"]["crank"]) == ("crank", approx(4), approx(360))
    assert pose(path, kinematics={"crank": -1})["solver"]["status"] == "limit"
