"""Static GLB files: the tree, the geometry and the materials."""

from dataclasses import replace

import numpy as np
import pytest

from stepmotion.core import UserError
from stepmotion.core.model.geometry import apply
from support.glb_validator import complaints
from support.models import expected, model

MIRROR = np.array([[0, 2, 0, 7], [2, 0, 0, 0], [0, 0, 2, -3], [0, 0, 0, 1]])  # and twice the size
BLUE = (0, 0, 1, 1)


def linear(color):
    channels = [byte / 255 for byte in bytes.fromhex(color[1:])]
    return [one / 12.92 if one <= 0.04045 else ((one + 0.055) / 1.055) ** 2.4 for one in channels]


def base_colors(glb, part):
    return np.array([material["pbrMetallicRoughness"]["baseColorFactor"] for material in glb.materials(part)])


def test_a_point_becomes_metres_with_y_up_in_indexed_float32(handmade, cube, glb_of):
    placement = np.array([[1, 0, 0, 100], [0, 1, 0, 200], [0, 0, 1, 300], [0, 0, 0, 1]])
    glb = glb_of(handmade({"a": cube()}, placements={"a": placement}))

    (primitive,) = glb.primitives("o1.1")
    position, normal = (glb.json["accessors"][primitive["attributes"][name]] for name in ("POSITION", "NORMAL"))
    assert glb.node("o1.1")["translation"] == [0.1, 0.3, -0.2]
    assert position["min"] + position["max"] == pytest.approx([0, 0, -0.01, 0.01, 0.01, 0])
    assert position["componentType"] == normal["componentType"] == 5126
    assert len(glb.array(primitive["indices"])) == 36
    assert glb.json["asset"]["version"] == "2.0"
    assert not {"animations", "extensionsUsed", "extensionsRequired"} & glb.json.keys()


def test_the_nodes_are_the_assembly_tree(glb_of):
    glb = glb_of(model("nested"))

    occurrences = expected("nested")["occurrences"]
    assert [node["name"] for node in glb.nodes] == [one["label"] for one in occurrences]
    assert list(glb.parts) == [one["id"] for one in occurrences if one["leaf"]]
    lineage = [glb.nodes[index]["name"] for index in glb.lineage("o1.2.2.2.2")]
    assert lineage == ["cutter", "spindle", "head", "bridge", "nested"]
    assert glb.json["scenes"][glb.json["scene"]]["nodes"] == [0]
    assert glb.node("o1.1.1")["extras"] == {
        "cadOccurrenceId": "o1.1.1",
        "cadSourceKind": "step",
        "cadUnits": "m",
        "cadUpAxis": "y",
    }


def test_each_part_is_stored_once(glb_of, as_exported):
    glb = glb_of(model("nested"))

    positions = {one["attributes"]["POSITION"] for part in glb.parts for one in glb.primitives(part)}
    assert len({glb.node(f"o1.1.{foot}")["mesh"] for foot in range(4, 12)}) == 1
    assert len(positions) <= len(as_exported(model("nested")).assembly.meshes) < len(glb.parts)


def test_a_part_in_two_colours_shares_its_arrays(handmade, cube, glb_of):
    glb = glb_of(handmade({"a": cube(), "b": cube()}, colors={"b": BLUE}))

    assert len(glb.json["materials"]) == 2 and len(glb.json["accessors"]) == 3


@pytest.mark.parametrize("pose", [None, "tapping"])
def test_every_triangle_is_where_the_pose_puts_it(pose, glb_of, as_exported):
    document, reference = as_exported(model("nested")), expected("nested")
    frame = next(one for one in reference["frames"] if one["kinematics"] == pose and not one["clip"])

    glb = glb_of(model("nested"), kinematics=pose)

    for leaf, index in zip(document.leaves, document.assembly.mesh_of, strict=True):
        mesh = document.assembly.meshes[index]
        matrix = np.reshape(frame["delta"][leaf.id], (4, 4)) @ np.reshape(
            reference["parts"][leaf.id]["placement"], (4, 4)
        )
        assert np.abs(glb.corners(leaf.id) - apply(matrix, mesh.positions[mesh.triangles])).max() < 1e-4
        assert np.abs(glb.normals(leaf.id) - mesh.normals[mesh.triangles] @ matrix[:3, :3].T).max() < 1e-5


def test_hidden_parts_are_left_out_with_the_groups_that_they_empty(glb_of):
    glb = glb_of(model("nested"), hide=["#frame", "nested.step#barrel,#cutter"])

    assert len(glb.parts) == 25 - 11 - 2
    assert not {"frame", "bed", "spindle"} & {node["name"] for node in glb.nodes}


def test_a_mirrored_placement_is_a_negative_scale(handmade, cube, glb_of):
    mesh = cube()
    glb = glb_of(handmade({"a": mesh}, placements={"a": MIRROR}))

    assert np.prod(glb.node("o1.1")["scale"]) == -8  # which tells a player to turn the triangles over
    assert glb.corners("o1.1") == pytest.approx(apply(MIRROR, mesh.positions[mesh.triangles]), abs=1e-5)


@pytest.mark.parametrize("name", ["gearbox", "reveal"])
def test_colours_are_linear_and_blend_only_below_full_opacity(name, glb_of):
    glb = glb_of(model(name))

    for identifier, part in expected(name)["parts"].items():
        (material,), (color,) = glb.materials(identifier), base_colors(glb, identifier)
        assert color == pytest.approx([*linear(part["color"]), part["baseOpacity"]], abs=1e-6)
        assert material.get("alphaMode") == ("BLEND" if part["baseOpacity"] < 1 else None)
        assert material["doubleSided"]


def test_a_sidecar_material_sets_the_finish(glb_of):
    glb = glb_of(model("gearbox"))

    (brass,), (lacquer,) = glb.materials("o1.2.1"), glb.materials("o1.3")
    assert brass["name"] == "Brass" and "extensions" not in brass
    assert [brass["pbrMetallicRoughness"][key] for key in ("roughnessFactor", "metallicFactor")] == [0.28, 1]
    assert lacquer["extensions"]["KHR_materials_clearcoat"] == {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.08}
    assert glb.json["extensionsUsed"] == ["KHR_materials_clearcoat"]


def test_a_sidecar_colour_beats_a_faces_which_beats_the_parts_which_beats_grey(handmade, cube, glb_of):
    appearance = {"materials": {"m": {"name": "m", "baseColor": "#00FF00"}}, "assignments": {"o1.1": "m"}}
    meshes = {"assigned": cube(painted=1), "blue": cube(painted=1), "plain": cube()}

    glb = glb_of(handmade(meshes, colors={"assigned": BLUE, "blue": BLUE}, appearance=appearance))

    assert base_colors(glb, "o1.1").tolist() == [[0, 1, 0, 1]] * 2
    assert base_colors(glb, "o1.2").tolist() == [[0, 0, 1, 1], [1, 0, 0, 1]]
    assert [len(glb.array(primitive["indices"])) for primitive in glb.primitives("o1.2")] == [30, 6]
    assert glb.materials("o1.3")[0]["pbrMetallicRoughness"] == {
        "baseColorFactor": pytest.approx([*linear("#D4D4D8"), 1]),
        "roughnessFactor": 0.42,
        "metallicFactor": 0.03,
    }


def test_loose_curves_are_lines(handmade, cube, glb_of):
    glb = glb_of(handmade({"wire": cube(faces=0, curve=True)}))

    (lines,) = glb.primitives("o1.1")
    assert lines["mode"] == 1
    assert glb.array(lines["attributes"]["POSITION"]) == pytest.approx(np.array([[0, 0.02, 0], [0.005, 0.02, 0]]))


def test_a_part_without_geometry_is_left_out_and_alone_it_is_refused(handmade, cube, glb_of):
    path = handmade({"a": cube(), "empty": cube(faces=0)})

    assert list(glb_of(path).parts) == ["o1.1"]
    with pytest.raises(UserError, match="no geometry"):
        glb_of(path, hide="#a")


def test_static_and_posed_files_pass_the_validator(glb_of):
    plain = [glb_of(model(name), f"{name}.glb").path for name in ("gearbox", "reveal")]
    posed = glb_of(model("nested"), kinematics="tapping", hide="#guard")

    assert complaints(*plain, posed.path) == []


def test_awkward_meshes_pass_the_validator(handmade, cube, glb_of):
    one = cube()
    copies = 2731  # 65,544 vertices: just past what 16-bit indices reach
    big = replace(
        one,
        positions=np.tile(one.positions, (copies, 1)),
        normals=np.tile(one.normals, (copies, 1)),
        triangles=(24 * np.arange(copies)[:, None, None] + one.triangles).reshape(-1, 3),
        face_starts=np.array([0, 12 * copies]),
        face_slots=np.array([0]),
    )
    meshes = {
        'mirrored "é\n': cube(painted=2, palette=[(1, 0, 0, 0.5)], curve=True),
        "no normals": replace(one, normals=np.zeros_like(one.normals)),
        "big": big,
    }

    glb = glb_of(handmade(meshes, placements={'mirrored "é\n': MIRROR}))

    assert glb.node("o1.1")["name"] == 'mirrored "é\n'
    assert glb.normals("o1.2") == pytest.approx(one.normals[one.triangles])
    assert glb.array(glb.primitives("o1.3")[0]["indices"]).max() == 24 * copies - 1
    assert complaints(glb.path) == []


def test_the_validator_finds_a_spoilt_file(handmade, cube, glb_of):
    path = glb_of(handmade({"a": cube()})).path
    path.write_bytes(path.read_bytes().replace(b'"mesh":0', b'"mesh":7'))

    assert complaints(path) == ["out.glb: UNRESOLVED_REFERENCE at /nodes/1/mesh"]


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)])
def test_a_missing_validator_fails_in_ci_and_skips_elsewhere(ci, outcome, tmp_path, monkeypatch):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr("support.glb_validator._FOLDER", tmp_path)

    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        complaints(tmp_path / "a.glb")

    assert raised.type is outcome
