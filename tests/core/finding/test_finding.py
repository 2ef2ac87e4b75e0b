"""The machines are drawn in `support/machine_designs.py`, whose numbers are the answers here."""

import json
import lzma
import re
import shutil

import numpy as np
import pytest

from stepmotion import core
from stepmotion.base.lengths import INCH
from stepmotion.base.progress import Progress
from stepmotion.core.finding.freeing import locks_in
from stepmotion.core.finding.loops import flattened
from stepmotion.core.finding.proposal import propose
from stepmotion.core.finding.verdicts import Guess
from stepmotion.core.kinematics.joints import JointAxis
from stepmotion.core.solver.counting import count_mobility
from stepmotion.resources import EXAMPLES
from support.commands import run
from support.machines import joint_named, links_by_name
from support.made_steps import one_box
from support.models import REAL, model, needs_real_files, sidecar_of
from support.solids import binary_stl

X, Y, Z = np.eye(3)
JOINTS = {
    "bolted_arm": [("revolute", (130, 25, 0), Z), ("revolute", (200, 60, 0), Z)],
    "stage": [("slider", None, X), ("slider", None, Y)],
    "ram": [*(("revolute", (x, y, 0), Z) for x, y in ((40, 0), (40, 120), (-40, 120))), ("slider", None, Y)],
    "lamp": [("spherical", (0, 0, 30), None)],
    "cart": [("revolute", (30, 0, 10), Y), ("revolute", (30, 0, 10), Y), ("revolute", (100, 0, 0), Z)],
    "gear_train": [("revolute", (x, 0, 0), Z) for x in (0, 42, 84)],
    "bevels": [("revolute", (0, 0, 0), Z), ("revolute", (0, 0, 0), X)],
    "bearing_block": [("revolute", (0, 0, 0), Z)],
    "tie_rod": [
        ("revolute", (0, -40, 0), Z),
        ("revolute", (100, -50, 0), Z),
        ("spherical", (0, 0, 20), None),
        ("spherical", (100, 0, 20), None),
    ],
    "printed_hinge": [("revolute", (0, 0, 0), Y)],
    "truss": [],
    "flanged_pipes": [],
    "one_bolt": [],
}


def is_at(joint, kind, point, direction):
    offset = np.subtract(joint.axis.origin, joint.axis.origin if point is None else point)
    misses = [offset] if direction is None else np.cross([offset, joint.axis.direction], direction)
    return joint.kind == kind and np.abs(misses).max() < 1e-3


def mobility_of(document):
    return count_mobility(document.linkage, document.start)


def driven(document, name, value):
    move = document.linkage.drag(document.start, name, value)
    assert move.status == "ok"
    return move.pose


def bare(name, folder):
    return shutil.copy(model(name), folder)


@pytest.mark.parametrize("name", JOINTS)
def test_each_joint_is_found_and_no_other(found, name):
    document = found(name).document
    left = [joint for joint in document.graph.joints if joint.dofs]
    for expected in JOINTS[name]:
        left.remove(next(joint for joint in left if is_at(joint, *expected)))
    assert not left
    assert not document.issues


def test_fasteners_and_loose_parts_ride_on_the_right_link(found):
    ground, moving = links_by_name(found("bolted_arm").document)
    fixings = {f"{bolt} {piece}" for bolt in ("first", "second") for piece in ("screw", "washer", "nut")}
    assert ground == {"plate", "bracket"} | fixings
    assert moving == {frozenset({"lever", "label", "pivot screw", "pivot washer", "pivot nut"}), frozenset({"tip"})}


@pytest.mark.parametrize(
    ("name", "together"),
    [
        ("cart", {"shaft", "knob", "pointer"}),
        ("gear_train", {"layshaft", "wheel", "second pinion"}),
        ("bearing_block", {"inner race", "crank"}),
        ("tie_rod", {"tube", "near end", "far end"}),
        ("stage", {"carriage", *(f"bushing {x} {y}" for x in (100, 136) for y in (20, 80))}),
    ],
)
def test_keyed_and_pressed_parts_make_one_link(found, name, together):
    assert together in links_by_name(found(name).document)[1]


def test_a_leaning_four_bar_with_spline_faces_turns_right_round(found):
    document = found("four_bar").document
    assert (mobility_of(document).measured, mobility_of(document).drivers) == (1, ("crank",))
    assert driven(document, "crank", 360).get("rocker", 0) == pytest.approx(0, abs=1e-6)
    assert not document.issues


def test_a_ram_drives_its_loop(found):
    document = found("ram").document
    assert mobility_of(document).drivers == ("piston",)
    sense = joint_named(document, "piston").axis.direction[1]
    angle = np.radians(driven(document, "piston", 10 * sense)["boom"])
    assert np.hypot(80 * np.cos(angle) - 80, 120 + 80 * np.sin(angle)) == pytest.approx(130)


@pytest.mark.parametrize(
    ("name", "last", "ratio"), [("gear_train", "output", 12 / 30 * 14 / 28), ("bevels", "crown", -16 / 24)]
)
def test_gears_turn_by_their_tooth_counts(found, name, last, ratio):
    document = found(name).document
    assert mobility_of(document).drivers == ("pinion",)
    assert driven(document, "pinion", 90)[last] == pytest.approx(90 * ratio)


def test_a_locked_loop_is_kept_and_said_to_be_locked(found):
    proposal = found("locked_loop")
    (note,) = locks_in(proposal.document, proposal.guesses)
    assert len(proposal.guesses) == 4
    assert "cannot move" in note
    assert all(name in note for name in proposal.guesses)


def test_the_examples_get_their_rigs_back(tmp_path, kernel_reads):
    def rigged(name):
        report = core.rig(path := bare(name, tmp_path), save=True)
        document = core.open_document(path)
        assert not document.issues
        assert report["mobility"] == core.mobility(document)["measured"]
        return document, sorted(joint["kind"] for joint in report["joints"])

    gearbox = rigged("gearbox")[0]
    assert driven(gearbox, "sun", 54)["carrier"] == pytest.approx(15)
    walker = rigged("walker")[0]
    assert mobility_of(walker).measured == 1
    driven(walker, "crankshaft", 360)
    engine, kinds = rigged("slider-crank")
    assert (kinds, mobility_of(engine).measured) == (["revolute"] * 3 + ["slider"], 1)
    assert rigged("arm")[1] == ["revolute"] * 4 + ["slider"] * 2
    assert rigged("cam")[1] == ["revolute", "slider"]


@pytest.mark.parametrize("name", ["arm", "gearbox", "walker", "slider-crank", "cam"])
def test_nothing_is_added_to_a_model_that_is_rigged(name, kernel_reads):
    with core.open_document(model(name)) as document:
        proposal = propose(document, core.Progress())
        assert proposal.document.mech == document.mech
        assert "no more joints" in proposal.notes[0]


def test_joints_that_the_model_has_are_kept_and_the_rest_proposed(tmp_path, kernel_reads):
    path, sidecar = tmp_path / "arm.step", json.loads(sidecar_of(model("arm")).read_bytes())
    (elbow,) = (mate for mate in sidecar["kinematics"]["mates"] if mate["name"] == "elbow")
    sidecar = {
        "schemaVersion": sidecar["schemaVersion"],
        "documentHash": sidecar["documentHash"],
        "kinematics": {"mates": [elbow]},
    }
    shutil.copy(model("arm"), path)
    sidecar_of(path).write_text(json.dumps(sidecar))
    report = core.rig(path, save=True)
    assert [(joint["name"], joint["parent"], joint["child"]) for joint in report["joints"] if not joint["new"]] == [
        ("elbow", "boom", "jib")
    ]
    assert (len(report["joints"]), report["mobility"], report["ground"]) == (6, 6, "pedestal")
    document = core.open_document(path)
    assert document.dofs["elbow"].limits == tuple(elbow["limits"]["value"])
    assert not document.mech.suppress
    assert core.rig(path, save=True, force=True)["saved"] is None


def test_the_command_writes_only_when_told_and_replaces_only_when_forced(machines, tmp_path, kernel_reads):
    path, mech = shutil.copy(machines / "gear_train.step", tmp_path), tmp_path / "gear_train.step.mech.json"
    report = run("rig", path, "--json").json
    assert sorted(part for link in report["links"] for part in link["parts"]) == [
        f"o1.{number}" for number in range(1, 7)
    ]
    assert [(one["teeth"], one["internal"]) for one in report["gears"]] == [([12, 30], False), ([14, 28], False)]
    assert "Add --save" in run("rig", path).out
    assert not mech.exists()
    mech.write_text('{"version": 1, "up": "y"}')
    refused = run("rig", path, "--save", "--json")
    assert (refused.code, refused.json["error"]["code"]) == (2, "rig.exists")
    assert run("rig", path, "--save", "--force").code == 0
    assert (core.mobility(path)["measured"], core.open_document(path).up) == (1, "y")


def test_what_cannot_move_gets_a_plain_sentence(machines, tmp_path, kernel_reads):
    (mesh := tmp_path / "flake.stl").write_bytes(binary_stl(np.eye(3)[None]))
    one_box().write(single := tmp_path / "block.step")
    for path, words in (
        (mesh, "only triangles"),
        (single, "a single part"),
        (machines / "truss.step", "Found no joint"),
    ):
        ran = run("rig", path, "--save")
        assert (ran.code, words in ran.out, len(ran.out.splitlines())) == (0, True, 1)
        assert not path.with_name(f"{path.name}.mech.json").exists()


def test_a_search_can_be_cancelled(machines, kernel_reads):
    progress = core.Progress(lambda stage: "links" in stage.title and progress.cancel())
    with pytest.raises(core.Cancelled):
        propose(core.open_document(machines / "stage.step"), progress)


@needs_real_files
def test_the_real_arm_has_six_hinges_in_a_chain():
    report = core.rig(REAL / "fusion_robot_arm.step")
    joints = report["joints"]
    assert [joint["parent"] for joint in joints] == [report["ground"], *(joint["child"] for joint in joints[:-1])]
    np.testing.assert_allclose([joint["direction"] for joint in joints], [Z, X, X, X, Z, Y], atol=1e-5)


@needs_real_files
def test_a_slider_comes_back_from_where_many_loops_go_flat_at_once(tmp_path):
    (path := tmp_path / "origami.step").write_bytes(
        lzma.decompress((REAL.parent / "rigs/origami.step.xz").read_bytes())
    )
    document = propose(core.open_document(path), core.Progress()).document
    (name,) = mobility_of(document).drivers
    for far in (-180, 180):
        flat = document.linkage.drag(document.start, name, far)
        back = document.linkage.drag(flat.pose, name, 3)
        assert (flat.status, back.status) == ("dead_centre", "ok")
        assert dict(back.pose) == pytest.approx(dict(driven(document, name, 3)), abs=1e-3)


def test_the_evidence_for_a_joint_can_be_said_in_inches():
    with core.open_document(EXAMPLES["desk-arm"].path) as document:
        said = [guess.evidence for guess in propose(document, Progress()).guesses.values()]

    sized = [text for text in said if " mm" in text]
    assert sized
    assert [text for text in map(INCH.say, sized) if " mm" in text or not re.search(r"\d in\b", text)] == []


def test_one_skew_hinge_of_a_flat_loop_is_made_parallel_to_the_others_and_tilts_none():
    skew = np.array([0.02, 0, 1]) / np.hypot(0.02, 1)
    corners = [((0, 0, 0), skew), ((10, 20, 0), Z), ((60, 30, 0), -Z), ((50, 0, 0), Z)]
    hinges = [
        Guess("revolute", (link, (link + 1) % 4), JointAxis(np.array(at, float), way), 0.9, "")
        for link, (at, way) in enumerate(corners)
    ]

    directions = [one.axis.direction for one in flattened(hinges, (), lambda leaf: leaf)]

    assert np.abs(np.cross(directions, Z)).max() < 1e-12
