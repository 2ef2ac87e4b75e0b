"""The solids of one part can be named, hidden, coloured, jointed and tested, and cost nothing until they are."""

import json

import numpy as np
import pytest

from stepmotion.base.issues import UserError
from stepmotion.core import Mechanism, clash, info, open_document, pose
from stepmotion.core.attaching import with_bodies
from stepmotion.core.model.bodies import parts_with_bodies
from stepmotion.export import annotate, build_glb, build_swept, snapshot
from support.commands import run
from support.glb import Glb
from support.made_steps import Step, clamp, write_sidecar
from support.models import REAL, clip_script, codes, needs_real_files

LIFT = {"name": "lift", "kind": "slider", "parent": "#frame", "child": "#jaw"}
LIFT |= {"axis": {"origin": [0, 0, 0], "dir": [0, 0, 1]}}


@pytest.fixture
def path(tmp_path):
    return clamp().write(tmp_path / "bench.step")


@pytest.fixture
def jointed(path):
    path.with_name("bench.step.mech.json").write_text(json.dumps({"version": 1, "mates": [LIFT]}))
    return path


def pairs_of(report):
    return {(one["a"], one["b"]): one["ranges"][0]["volume"] for one in report["interference"]["pairs"]}


def with_every_body(document):
    return with_bodies(document, parts_with_bodies(document.assembly))


def test_info_lists_bodies_and_nothing_else_changes(path):
    before = info(path)
    assert before["bodies"] == [
        {"id": "o1.2.b1", "name": "frame", "part": "o1.2", "volume": 2000},
        {"id": "o1.2.b2", "name": "jaw", "part": "o1.2", "volume": 1200},
        {"id": "o1.2.b3", "name": "Body 3", "part": "o1.2", "volume": 400},
    ]
    with open_document(path) as document:
        assert [leaf.id for leaf in document.leaves] == list(pose(document)["delta"]) == ["o1.1", "o1.2"]
        split = with_every_body(document)
        assert (info(split), pose(split), clash(split)) == (before, pose(document), clash(document))
    assert "jaw  #o1.2.b2  1200 mm³" in run("info", path).out


def test_a_joint_moves_one_body_and_only_then_is_it_tested_against_the_others(jointed):
    report = pose(jointed, kinematics={"lift": 8}, probes=[("#jaw", (0, 0, 0)), ("#o1.2.b3", (0, 0, 0))])
    assert report["probes"] == [[0, 0, 8], [0, 0, 0]]
    assert [name for name, delta in report["delta"].items() if delta[11]] == ["o1.2.b2"]
    assert "o1.2" in report["delta"]
    assert pairs_of(clash(jointed, include_jointed=True)) == {}
    found = pairs_of(clash(jointed, kinematics={"lift": 8}, include_jointed=True, volumes=True))
    assert found == {("#post", "#jaw"): pytest.approx(4 * 10 * 3), ("#frame", "#jaw"): pytest.approx(2 * 10 * 2)}


def test_faces_keep_the_numbers_of_their_part(path, jointed):
    with open_document(jointed) as split:
        jointed.with_name("bench.step.mech.json").unlink()
        with open_document(path) as whole:
            for selector in [f"#clamp.f{number}" for number in (1, 8, 18)] + ["#clamp.e30"]:
                np.testing.assert_array_equal(split.selectors.point(selector), whole.selectors.point(selector))
            np.testing.assert_array_equal(split.selectors.point("#jaw.f8"), whole.selectors.point("#clamp.f8"))
        jaw = split.assembly.meshes[split.assembly.mesh_of[split.find("#jaw").leaf_range.start]]
    assert np.flatnonzero(np.diff(jaw.face_starts)).tolist() == [6, 7, 8, 9, 10, 11]
    assert (jaw.box.tolist(), sorted(set(jaw.edge_numbers))) == ([[18, 0, 0], [30, 10, 10]], list(range(13, 25)))


def test_python_joints_a_body_of_a_document_whose_clip_goes_on_playing(path):
    write_sidecar(
        path, animation={"language": "javascript", "source": clip_script("m.get('clamp').translate([t,0,0])")}
    )
    mechanism = Mechanism(open_document(path))
    mechanism.add_mate("lift", "slider", "#frame", "#jaw", axis=LIFT["axis"])
    document = mechanism.document
    shifts = document.frame({"lift": 3}, "run", 2).delta[:, :3, 3]
    assert shifts.tolist() == [[0, 0, 0], [2, 0, 0], [2, 0, 3], [2, 0, 0]]


def test_a_sidecar_colours_and_a_script_moves_a_body(path):
    script = clip_script(
        "m.get('jaw').translate([0,t,0]); m.get('#o1.2.b3').translate([t,0,0]); m.get('clamp').opacity(.5)"
    )
    materials = {name: {"name": name, "baseColor": color} for name, color in (("a", "#00FF00"), ("b", "#0000FF"))}
    appearance = {"materials": materials, "assignments": {"o1.2.b1": "b", "o1.2": "a"}}
    write_sidecar(path, animation={"language": "javascript", "source": script}, appearance=appearance)
    with open_document(path) as document:
        frame = document.frame(animation="run", time=2)
        assert (codes(document), document.appearance.material_ids) == ([], (None, "b", "a", "a"))
    assert frame.delta[:, :3, 3].tolist() == [[0, 0, 0], [0, 0, 0], [0, 2, 0], [2, 0, 0]]
    assert frame.opacity.tolist() == [1, 0.5, 0.5, 0.5]


def test_commands_hide_and_sweep_a_body(path, tmp_path):
    listed = snapshot(path, mode="list", hide="#frame,#post")["parts"]
    assert [(one["name"], one["bounds"]["min"][0]) for one in listed] == [("jaw", 18), ("Body 3", 40)]
    build_glb(path, tmp_path / "a.glb", hide=["#o1.2.b1", "#Body 3"])
    glb = Glb(tmp_path / "a.glb")
    assert [node["name"] for node in glb.json["nodes"] if "mesh" in node] == ["post", "jaw"]
    assert glb.materials("o1.2.b2")[0]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0, 0, 1]
    write_sidecar(
        path,
        animation={
            "language": "javascript",
            "source": clip_script("m.get('clamp').translate([t,0,0])", "duration: 4, loop: false"),
        },
    )
    assert build_swept(path, "#jaw", animation="run")["volume"] == pytest.approx(16 * 10 * 10)


def test_a_name_that_is_repeated_or_taken_does_not_mean_the_body(tmp_path):
    step = Step()
    root, pair = step.product("root"), step.product("pair", step.box(name="left"), step.box(at=(20, 0, 0), name="root"))
    for at in (0, 50):
        step.place(pair, root, at=(0, at, 0))
    with open_document(step.write(tmp_path / "twice.step")) as document:
        assert (document.find("#root").id, document.find("#o1.2.b2").name) == ("o1", "root")
        with pytest.raises(UserError, match=r"Use an id: #o1\.1\.b1, #o1\.2\.b1"):
            document.find("#left")
        with pytest.raises(UserError, match="Did you mean '#left'"):
            document.find("#lefft")


def test_an_annotated_step_names_the_joint_on_a_body_that_it_loses(jointed, tmp_path):
    result = annotate(jointed, tmp_path / "out.step", inherit=True)
    assert [warning.split(":")[0] for warning in result["warnings"]] == ["The mate 'lift' is left out"]
    assert codes(open_document(tmp_path / "out.step")) == []


@needs_real_files
def test_the_bodies_of_a_real_part_have_all_its_triangles_and_edges():
    with open_document(REAL.parent / "faults/multi-body/servo.step") as document:
        whole, split = document.assembly, with_every_body(document).assembly
        assert [leaf.name for leaf in split.leaves][:2] == ["output spline", "case"]
    for cells in ("triangles", "edges"):
        meshes = [split.meshes[index] for index in split.mesh_of]
        points = np.concatenate([mesh.positions[getattr(mesh, cells)] for mesh in meshes])
        np.testing.assert_array_equal(points, whole.meshes[0].positions[getattr(whole.meshes[0], cells)])
