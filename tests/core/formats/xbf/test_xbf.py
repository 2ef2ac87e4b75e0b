import json
import shutil
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from stepmotion.core import UserError, info, open_document
from stepmotion.core.formats.xbf.stored import Extras, Label
from stepmotion.core.frames.frame import make_frame
from stepmotion.core.kinematics.forward import Kinematics
from stepmotion.core.model.geometry import screws
from stepmotion.core.opening import xbf_document
from stepmotion.core.resolving.sidecar import resolve_sidecar
from stepmotion.export.annotating.portable import SidecarConversion
from stepmotion.sidecar.findings import refusing
from support.commands import run
from support.models import DATA, codes

BENCH, LAMP = DATA / "xbf/bench.xbf", DATA / "xbf/lamp.xbf"
EXPECTED = {BENCH: "expected.json", LAMP: "lamp.json"}
FRAMES = [
    (path, one) for path, name in EXPECTED.items() for one in json.loads((path.parent / name).read_text())["frames"]
]
LINKS, PAIRS, AS_BUILT, STATES, SEQUENCES, COUPLINGS = range(1, 7)


@pytest.fixture(scope="module")
def bench():
    return open_document(BENCH)


@pytest.fixture(scope="module")
def lamp():
    return open_document(LAMP)


def edited(document, edit):
    """The document as it would be if `edit` had changed its mechanism's label, or with two arguments its header."""
    extras = msgspec.convert(document.assembly.extras, Extras, str_keys=True)
    edit(*(extras.kinematics.children[1], extras.kinematics)[: edit.__code__.co_argcount])
    return xbf_document(
        document.path, document.content_hash, replace(document.assembly, extras=msgspec.to_builtins(extras))
    )


def delta_of(document, part, *request):
    return document.frame(*request).delta[document.find(part).leaf_range.start]


@pytest.mark.parametrize(("path", "expected"), FRAMES)
def test_it_poses_as_cadgen_does(path, expected):
    document = open_document(path)
    assert codes(document) == []
    for part, delta in expected["delta"].items():
        found = delta_of(document, part, expected["kinematics"], expected["clip"], expected["time"])
        assert found.ravel() == pytest.approx(delta, abs=1e-6)


def test_values_and_limits_are_absolute(lamp):
    frame = lamp.frame()
    assert frame.values == pytest.approx({"lean": 30, "click": 2, "aim.roll": 15, "aim.pitch": -25, "aim.yaw": 40})
    assert frame.delta == pytest.approx(np.tile(np.eye(4), (5, 1, 1)), abs=1e-12)
    assert lamp.dofs["lean"].limits == (10, 120)
    assert delta_of(lamp, "switch", {"click": 0})[:3, 3] == pytest.approx([-2, 0, 0])


def test_a_coupling_goes_as_far_as_its_joints_allow(bench):
    limits = {name: bench.dofs[name].limits for name in ("train", "advance", "thread")}
    assert limits["train"] == pytest.approx((-360, 360))
    assert limits["advance"] == pytest.approx((-15 / 0.14, 15 / 0.14))
    assert limits["thread"] == pytest.approx((-720, 720))


@pytest.mark.parametrize(
    ("request_", "text"), [({"flag": 181}, "flag"), ({"advance": 110}, "limit"), ({"wheel": 5}, "train")]
)
def test_a_value_out_of_range_or_for_a_coupled_joint_is_refused(bench, request_, text):
    with pytest.raises(UserError, match=text):
        bench.frame(request_)


def test_a_sequence_repeats(bench):
    assert bench.frame(None, "steady", 5).values["screw.turn"] == pytest.approx(-100)


def test_materials_and_exact_faces_are_there(lamp):
    brass = lamp.appearance.materials[lamp.find("foot").leaf_range.start]
    assert (brass.name, brass.metalness, brass.roughness) == ("brass", 1, 0.25)
    assert sorted(lamp.selectors.feature(f"#foot.f{n}").size for n in range(1, 7)) == pytest.approx(
        [160] * 4 + [1600] * 2
    )


def test_a_pair_is_inverted_when_met_from_its_far_end(lamp):
    def stand_on_the_head(mechanism):
        mechanism.refs = [mechanism.under(LINKS)[2].entry]

    expected = np.linalg.inv(delta_of(lamp, "shade", "reading")) @ lamp.frame("reading").delta
    assert edited(lamp, stand_on_the_head).frame("reading").delta == pytest.approx(expected, abs=1e-9)


def test_a_leaf_rides_with_its_nearest_member(lamp):
    def regroup(mechanism):
        ground, post, head, _ = mechanism.under(LINKS)
        ground.children[2] = Label("", item=head.children[1].item + "/0:1:1:5:2")
        post.children[2] = Label("", item=head.children[1].item + "/0:1:1:5:1")

    document = edited(lamp, regroup)
    assert delta_of(document, "bulb", "reading") == pytest.approx(np.eye(4))
    assert delta_of(document, "shade", "reading") == pytest.approx(delta_of(lamp, "post", "reading"))
    # The same holds when it is put as a sidecar, which needs mates of its own for both.
    tree = Kinematics(
        resolve_sidecar(lamp.assembly, lamp.references, SidecarConversion(document).kinematics, refusing())
    )
    assert make_frame(tree, {"lean": 20}).delta == pytest.approx(document.frame({"lean": 50}).delta, abs=1e-9)


def test_a_link_without_parts_still_carries_the_next(lamp):
    def empty_the_post(mechanism):
        mechanism.under(LINKS)[1].children.clear()

    document = edited(lamp, empty_the_post)
    turn = screws(np.array([[1.0, 0, 0]]), np.array([[0.0, 5, 2]]), np.array([20.0]), np.zeros(1))[0]
    assert delta_of(document, "shade", {"lean": 50}) == pytest.approx(turn, abs=1e-9)
    assert delta_of(document, "post", {"lean": 50}) == pytest.approx(np.eye(4))


def test_a_pair_that_closes_a_loop_is_not_followed_and_a_repeated_name_is_numbered(lamp):
    def double_the_hinge(mechanism):
        mechanism.children[PAIRS].children[9] = msgspec.structs.replace(mechanism.under(PAIRS)[0], entry="again")

    document = edited(lamp, double_the_hinge)
    assert codes(document) == ["xbf.unfollowed"]
    assert "'lean_2' closes a loop" in document.issues[0].message
    assert document.frame("reading").delta == pytest.approx(lamp.frame("reading").delta)


def test_a_missing_limit_leaves_that_side_open(lamp):
    document = edited(lamp, lambda mechanism: mechanism.under(PAIRS)[0].values.pop("upper_limit_actual_rotation"))
    assert document.frame({"lean": 500}).values["lean"] == 500


@pytest.mark.parametrize(
    ("edit", "subject"),
    [
        (lambda one: one.under(PAIRS)[5].values.update(entity="PLANAR_PAIR"), "The joint 'flag'"),
        (lambda one: one.under(PAIRS)[5].values.update(transform_item_1=[0.0] * 9), "The joint 'flag'"),
        (lambda one: one.under(PAIRS)[5].values.pop("transform_item_1"), "The joint 'flag'"),
        (lambda one: one.under(PAIRS)[5].refs.pop(), "The joint 'flag'"),
        (lambda one: one.under(COUPLINGS)[0].children[1].refs.pop(), "The coupling 'advance'"),
        (lambda one: one.under(SEQUENCES)[1].children[2].values.update(t_parameter=0.0), "The sequence 'steady'"),
        (lambda one: one.under(SEQUENCES)[1].children[2].reals.pop(), "The sequence 'steady'"),
    ],
)
def test_a_faulty_entry_is_named_and_the_rest_works(bench, edit, subject):
    document = edited(bench, edit)
    assert [issue.message.startswith(f"{subject} is left out") for issue in document.issues] == [True]
    assert delta_of(document, "wheel", "worked") == pytest.approx(delta_of(bench, "wheel", "worked"))


def test_another_schema_leaves_the_shapes(bench):
    document = edited(bench, lambda _, header: header.values.update(schema="cadgen.kinematics/3"))
    assert (codes(document), len(document.leaves), document.dofs, document.clips) == (["xbf.version"], 7, {}, {})
    with pytest.raises(UserError, match="kinematics/3"):
        document.frame("worked")


@pytest.mark.parametrize("keep", [slice(9, None), slice(30_000)])
def test_a_damaged_file_is_refused(tmp_path, keep):
    (tmp_path / "a.xbf").write_bytes(BENCH.read_bytes()[keep])
    ran = run("info", tmp_path / "a.xbf")
    assert (ran.code, "a.xbf" in ran.err) == (2, True)


def test_a_mechanism_file_does_not_displace_its_joints(tmp_path):
    path = shutil.copy(BENCH, tmp_path)
    (tmp_path / "bench.xbf.mech.json").write_text('{"version": 1}')
    document = open_document(path)
    assert (codes(document), "flag" in document.dofs) == (["bad_file"], True)


def test_it_can_be_swept_and_exported(tmp_path):
    frames = run("sweep", BENCH, "--drive", "train=0:90", "--frames", 2, "--json").json["frames"]
    assert (frames[1]["values"]["wheel"], frames[1]["values"]["flag"]) == pytest.approx((-45, -90))
    ran = run("glb", "build", BENCH, tmp_path / "a.glb", "--animation", "steady", "--json")
    assert ran.json["files"][0]["animation"]["channels"] == 1


def test_the_sliders_and_the_playbar_work(open_in_window):
    session = open_in_window(BENCH).session
    assert (list(session.clips), session.value_of("flag")) == (["cycle", "steady"], -90)
    session.drive("wheel", 30)
    assert (session.value_of("pinion"), session.frame.values["train"]) == pytest.approx((-60, -60))
    session.playback.choose(clip := session.clips["cycle"], 2.0, clip.sample(2.0))
    assert session.value_of("flag") == -40
    session.reset_pose()
    assert session.frame.delta == pytest.approx(np.tile(np.eye(4), (7, 1, 1)), abs=1e-9)


def test_it_becomes_a_step_file_whose_zero_is_as_built(bench, tmp_path):
    ran = run("step", "build", BENCH, tmp_path / "a.step", "--inherit")
    copy = open_document(tmp_path / "a.step")
    assert ("'cycle', 'steady'" in ran.out, codes(copy), copy.dofs["flag"].limits) == (True, [], (-90, 270))
    for ours, its in [("worked", "worked"), ({"flag": 30, "train": -200}, {"flag": 120, "train": -200})]:
        assert copy.frame(its).delta == pytest.approx(bench.frame(ours).delta, abs=1e-6)


def test_a_document_in_metres_arrives_in_millimetres():
    with open_document(DATA / "xbf/metres.xbf") as document:
        report, side = info(document), document.selectors.feature("#o1.f1")

    assert (report["unit"], report["bounds"]["max"]) == ("m", pytest.approx([100, 200, 300]))
    assert side.size == pytest.approx(200 * 300)


def test_a_solid_that_is_inside_out_is_turned_and_named():
    """The file has one 10 mm cube called sock, whose shell is reversed."""
    document = open_document(DATA / "xbf/inside_out.xbf")

    (mesh,), (issue,) = document.assembly.meshes, document.issues
    assert np.linalg.det(mesh.positions[mesh.triangles]).sum() / 6 == pytest.approx(1000)
    assert (np.sum(mesh.normals * (mesh.positions - 5), axis=1) > 0).all()
    assert (issue.code, "sock" in issue.message) == ("step.inside_out", True)
