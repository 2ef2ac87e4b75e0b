import gzip
import json

import numpy as np
import pytest

from stepmotion import export
from stepmotion.core import UserError, info, open_document
from stepmotion.export.request import Request
from stepmotion.sidecar import couple, cylindrical, fastened, revolute, slider
from support.commands import run
from support.made_steps import Step, inch, write_sidecar
from support.models import DATA, clip_script, codes, copy_of, model, sidecar_of

Z = {"origin": [0, 0, 0], "direction": [0, 0, 1]}
HINGE = {"name": "a", "kind": "revolute", "parent": "#base", "child": "#hand", **Z, "limits": [-90, 90]}
PIN = {"name": "b", "kind": "fastened", "parent": "#hand", "child": "#tool"}
STEEL = {"definitions": {"steel": {"metalness": 1}}, "assignments": [{"targets": ["#hand"], "material": "steel"}]}


def written(out):
    return json.loads(sidecar_of(out).read_bytes())


def one(**changes):
    return {"mates": [{key: value for key, value in (HINGE | changes).items() if value is not None}]}


def on_axis(axis):
    return one(axis=axis, origin=None, direction=None)


def with_coupling(**changes):
    return one() | {"couplings": [{"name": "c", "gears": {"a": 1}} | changes]}


def assigned(**changes):
    return STEEL | {"assignments": [STEEL["assignments"][0] | changes]}


def test_the_hinge_resolves_as_in_cadgen_and_its_bytes_are_copied(out):
    ran = run("step", "build", model("hinge"), out, "--kinematics", DATA / "hinge/authored.json", "--verbose")
    assert (ran.code, ran.out, "[step build] Writing" in ran.err) == (0, f"built {out}\n", True)
    assert out.read_bytes() == model("hinge").read_bytes()
    ours, theirs = written(out), written(model("hinge"))
    for mate, expected in zip(ours["kinematics"]["mates"], theirs["kinematics"]["mates"], strict=True):
        axis, expected_axis = mate.pop("axis"), expected.pop("axis")
        assert [*axis["origin"], *axis["dir"]] == pytest.approx(
            [*expected_axis["origin"], *expected_axis["dir"]], abs=1e-9
        )
    assert ours == theirs


@pytest.mark.parametrize("name", ["nested", "hinge"])
def test_a_resolved_sidecar_is_valid_input(out, name):
    export.annotate(model(name), out, kinematics=sidecar_of(model(name)))
    assert written(out)["kinematics"] == written(model(name))["kinematics"]


def test_only_what_changed_is_written(rig, out):
    def build(*flags):
        result = run("step", "build", rig, out, *flags, "--json").json
        assert (result["ok"], result["document"], result["warnings"]) == (True, str(out), [])
        return result["skipped"], result["sidecar_only"], out.stat().st_ino

    *first, inode = build("--kinematics", one())
    assert first == [False, False]
    assert build("--kinematics", one()) == (True, False, inode)
    assert build("--materials", STEEL) == (False, True, inode)
    assert written(out).keys() == {"schemaVersion", "documentHash", "appearance"}
    assert run("step", "build", rig, out).out == f"annotated {out} (bytes unchanged)\n"
    assert list(out.parent.iterdir()) == [out]
    assert run("step", "build", rig, out).out == f"current {out}\n"
    assert build("--force")[:2] == (False, False)
    out.write_text("spoilt")
    assert build()[:2] == (False, False)


def test_python_builds_a_declaration_with_every_way_to_name_a_part(rig, out):
    mates = [
        revolute("lift", parent="#base", child="#arm", origin=np.zeros(3), direction=(0, 0, 2), limits=(-90, "90")),
        slider("reach", parent="#arm", child="#o1.3", axis="#pin_2.f2", limits=(0, 30)),
        cylindrical("drill", parent="#o1.3", child="#tool", **Z, limits={"turn": (0, 360)}),
        fastened("rivet", parent="#tool", child="#pin_1"),
    ]
    kinematics = {"mates": mates, "couplings": [couple("go", {"lift": 90, "reach": 5})], "poses": {"up": {"go": "1"}}}
    assert export.annotate(rig, out, kinematics=json.dumps(kinematics))["warnings"] == []
    section = written(out)["kinematics"]
    assert [mate["childId"] for mate in section["mates"]] == ["o1.2", "o1.3", "o1.4", "o1.5"]
    assert section["mates"][0]["axis"]["dir"] == [0, 0, 2]
    assert section["mates"][1]["axis"] == {"origin": [110, 0, 0], "dir": [1, 0, 0]}  # the plane's corner, and outward
    assert (section["mates"][3]["axis"], section["mates"][3]["limits"], section["couplings"][0]["limits"]) == (
        {},
        {},
        [0, 1],
    )
    document = open_document(out)
    assert codes(document) == []
    assert document.frame("up").delta[document.find("pin_1").leaf_range.start, :3, 3] == pytest.approx([0, 5, 0])


def test_a_python_mistake_is_reported_at_its_own_call():
    with pytest.raises(UserError, match="no axis"):
        revolute("a", parent="#base", child="#hand", limits=(0, 1))


@pytest.mark.parametrize(
    ("kinematics", "text"),
    [
        ("[]", "an object"),
        ("folded", "neither JSON nor a file"),
        ("absent.json", "no file"),
        ('{"mates": [', "JSON"),
        ({"joints": []}, "Unknown key 'joints'"),
        ({"mates": {}}, "a list"),
        ({"mates": []}, "no mates"),
        (one() | {"couplings": {}}, "a list"),
        (one() | {"poses": []}, "an object"),
        ({"mates": [3]}, "an object"),
        (one(default=0), "Unknown key 'default'"),
        (one(kind="revolve"), "Did you mean 'revolute'"),
        (one(name=" "), "blank"),
        (one(name="a.b"), "dot"),
        (one(name=None), "no name"),
        (one(child="hand"), "Write '#hand'"),
        (one(parent="#"), "not a reference"),
        (one(origin=None, direction=None), "no axis"),
        (one(axis="#hand.f1"), "both"),
        (one(origin=None), "one origin and one direction"),
        (one(origin=[0, 0]), "length 3"),
        (one(origin=[0, True, 0]), "a number"),
        (one(direction=[0, 1e-13, 0]), "no direction"),
        (on_axis("hand.f1"), "Write '#hand.f1'"),
        (on_axis(7), "not an axis"),
        (on_axis("#hand"), "not a face or an edge"),
        (on_axis("#hand.v1"), "not a face or an edge"),
        (on_axis("#hand.s1"), "not a face or an edge"),
        (on_axis("#hand.f7"), "6 faces"),
        (on_axis("#hand.e0"), "12 edges"),
        (on_axis("#arm.f1"), "group"),
        (on_axis("#pin.f1"), "fits 6 parts"),
        (one(kind="fastened", limits=None), "takes no origin"),
        ({"mates": [PIN | {"limits": [0, 1]}]}, "takes no limits"),
        (one(limits=None), "no limits"),
        (one(limits=[1]), "length 2"),
        (one(limits=[1, 1]), "no room"),
        (one(limits=[0, "inf"]), "finite"),
        (one(limits=[0, "wide"]), "a number"),
        (one(kind="cylindrical"), '"turn"'),
        (one(kind="cylindrical", limits={"spin": [0, 1]}), "Unknown key 'spin'"),
        ({"mates": [HINGE, PIN | {"name": "a"}]}, "used twice"),
        (one(child="#o1.1"), "one part"),
        ({"mates": [HINGE, PIN | {"parent": "#arm", "child": "#o1.3"}]}, "already the child"),
        ({"mates": [HINGE, PIN | {"child": "#o1.1"}]}, "is refused: it closes the cycle"),
        (one(child="#hnad"), "Did you mean '#hand'"),
        (one(child="#pin"), "fits 6 parts"),
        (one(childId="o1.4"), "its childId is o1.4"),
        (with_coupling(ratio=2), "Unknown key 'ratio'"),
        (with_coupling(name="c.d"), "dot"),
        (with_coupling(name="a"), "used twice"),
        (with_coupling(gears={}), "gears nothing"),
        (with_coupling(gears={"a": "fast"}), "a number"),
        (with_coupling(gears={"c": 1}), "not a joint"),
        (with_coupling(limits=[1, 0]), "no room"),
        ({"mates": [HINGE, PIN], "poses": {"p": {"b": 1}}}, "not a joint"),
        (one() | {"poses": {"p": {"a": None}}}, "a number"),
    ],
)
def test_faulty_kinematics_are_refused(rig, out, kinematics, text):
    ran = run("step", "build", rig, out, "--kinematics", kinematics, "--json")
    assert (ran.code, ran.json["ok"], ran.err.startswith("[step build] FAILED: ")) == (1, False, True)
    assert text in ran.json["error"]
    assert "left out" not in ran.json["error"]
    assert not out.parent.exists()


@pytest.mark.parametrize(
    ("flag", "value", "text"),
    [
        ("--materials", {"definitions": {"a": {}}}, "Missing key 'assignments'"),
        ("--materials", STEEL | {"extra": 1}, "Unknown key 'extra'"),
        ("--materials", STEEL | {"definitions": {}}, "No material"),
        ("--materials", STEEL | {"definitions": {"steel": {"baseColor": "red"}}}, "a colour"),
        ("--materials", STEEL | {"definitions": {"steel": {"opacity": "1"}}}, "a number"),
        ("--materials", STEEL | {"definitions": {"steel": {"name": " "}}}, "blank"),
        ("--materials", assigned(faces=[]), "Unknown key 'faces'"),
        ("--materials", assigned(targets=[]), "no targets"),
        ("--materials", assigned(targets=["hand"]), "Write '#hand'"),
        ("--materials", assigned(targets=["#foot"]), "no part '#foot'"),
        ("--materials", assigned(targets=["#pin"]), "fits 6 parts"),
        ("--materials", assigned(material="steal"), "Did you mean 'steel'"),
        ("--animation", " ", "no source"),
        ("--animation", "absent.js", "no file"),
        ("--animation", "export default {}", "'default'"),
        ("--animation", clip_script("") + "export const x = 1;", "'x'"),
        ("--animation", clip_script("m.get('hnad')"), "hand"),
    ],
)
def test_faulty_materials_and_clips_are_refused_and_the_old_files_stay(rig, out, flag, value, text):
    export.annotate(rig, out, kinematics=one())
    before = written(out)
    ran = run("step", "build", rig, out, flag, value)
    assert (ran.code, text in ran.err, written(out)) == (1, True, before)


@pytest.mark.parametrize(("name", "text"), [("rig.step", "itself"), ("a.stl", "does not end in"), (".", "folder")])
def test_a_wrong_out_is_refused(rig, name, text):
    ran = run("step", "build", rig, rig.parent / name)
    assert (ran.code, text in ran.err) == (1, True)


def test_materials_lie_over_those_of_the_model_and_a_script_comes_from_a_file(rig, out):
    old = {"steel": {"name": "steel", "roughness": 0.1}}
    write_sidecar(rig, appearance={"materials": old, "assignments": {"o1.1": "steel", "o1.3": "steel"}})
    definitions = {"steel": {"baseColor": "#aabbcc", "opacity": 1}, "paint": {"name": " Paint "}}
    targets = [(["#arm", "#hand"], "steel"), (["#lower"], "paint")]
    script = rig.with_name("run.js")
    script.write_text(clip_script("m.get('hand').translate([t, 0, 0])"), encoding="utf-8-sig")
    materials = {"definitions": definitions, "assignments": [{"targets": a, "material": b} for a, b in targets]}
    export.annotate(rig, out, materials=materials, animation=script)
    new = {"local/steel": {"name": "steel", "baseColor": "#AABBCC", "opacity": 1}, "paint": {"name": "Paint"}}
    assignments = {"o1.1": "steel", "o1.2.1": "local/steel", "o1.2.2": "paint", "o1.3": "local/steel"}
    assert written(out)["appearance"] == {"materials": old | new, "assignments": assignments}
    assert written(out)["animation"] == {"language": "javascript", "source": script.read_text("utf-8-sig")}


def test_a_stale_sidecar_is_refused(tmp_path, out):
    with pytest.raises(UserError, match="written for another"):
        export.annotate(copy_of("hinge", tmp_path, lambda sidecar: sidecar.update(documentHash="0" * 64)), out)


def test_what_cadgen_would_pose_otherwise_is_warned_of(rig, out):
    mates = [HINGE | {"child": "#arm", "limits": [5, 90]}, PIN | {"parent": "#lower"}]
    first, second = export.annotate(rig, out, kinematics={"mates": mates})["warnings"]
    assert ('Write "parent": "#arm"' in first, "exclude 0" in second) == (True, True)


def test_a_packed_file_is_unpacked(rig, out):
    packed = rig.with_suffix(".stpZ")
    packed.write_bytes(gzip.compress(rig.read_bytes(), mtime=0))
    export.annotate(packed, out, kinematics=one())
    assert (out.read_bytes(), list(open_document(out).dofs)) == (rig.read_bytes(), ["a"])


def test_canonical_makes_one_steady_file_in_millimetres(tmp_path, out):
    part, top = Step(), Step(inch)
    part.product("hand", part.box())
    part.write(tmp_path / "hand.stp")
    root = top.product("top")
    top.place(top.external("hand", "hand.stp"), root, "hand")
    for index, color in enumerate(["#FF0000", "#0000FF", "#336699", "#996633", "#FF0000"]):
        top.paint((box := top.box((1, 1, 1))).item, color)
        top.place(top.product(f"box{index}", box), root, f"box{index}" if index else "base", at=(index + 1, 0, 0))
    path = top.write(tmp_path / "top.step")
    with pytest.raises(UserError, match=r"hand\.stp.*--canonical"):
        export.annotate(path, out)

    first = export.annotate(path, out, kinematics=one(), canonical=True)
    before, after = info(path), info(out)
    assert (after["unit"], after["issues"], len(after["dofs"])) == ("mm", [], 1)
    assert (after["occurrences"], after["colors"]) == (before["occurrences"], before["colors"])
    assert after["bounds"]["max"] == pytest.approx(before["bounds"]["max"])
    assert export.annotate(path, out, canonical=True)["sidecar_only"]
    assert export.annotate(path, out.with_stem("again"), canonical=True)["tree"] == first["tree"]


def test_the_dialog_can_copy_it_as_a_command(out):
    request = Request("step build", model("hinge"), out, {"inherit": True})
    assert run(*request.words).code == 0
    assert open_document(out).frame("folded").delta == pytest.approx(
        open_document(model("hinge")).frame("folded").delta
    )
