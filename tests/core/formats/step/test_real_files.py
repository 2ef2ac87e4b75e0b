"""Other people's files, against facts that plain Open CASCADE measured."""

import json
import math
import shutil

import numpy as np
import pytest

from stepmotion.core import info, open_document
from stepmotion.core.model.creases import area_vectors
from support.models import REAL, codes, needs_real_files

pytestmark = [needs_real_files, pytest.mark.usefixtures("kernel_reads")]

FACTS = json.loads((REAL / "facts.json").read_bytes()) if REAL.is_dir() else {}
# Open CASCADE takes one face of HEAD_BACK.stp for the rest of its sphere, which then covers HEAD_FRONT.
MISREAD = {"s1-c5-214/s1-c5-214.stp": ["step.faces_turned"]}


def shown_names(name):
    return [one.name for one in open_document(REAL / name).occurrences if one.part is one]


@pytest.mark.parametrize("name", FACTS)
def test_a_sound_file_opens_whole_and_without_a_false_alarm(name):
    facts = FACTS[name]
    with open_document(REAL / name) as document:
        report, assembly = info(document), document.assembly

    assert codes(document) == MISREAD.get(name, [])
    assert (report["unit"], len(assembly.leaves)) == (facts["unit"], facts["leaf_occurrences"])
    assert sum(len(assembly.meshes[index].face_slots) for index in assembly.mesh_of) == facts["faces"]
    box = facts["bbox_mm"]
    ours = report["bounds"]["min"] + report["bounds"]["max"]
    assert ours == pytest.approx(box, abs=0.005 * math.dist(box[:3], box[3:]))
    assert set(report["colors"]) <= set(facts["colours"])
    assert 2 * len(report["colors"]) >= len(facts["colours"])
    for occurrence in assembly.occurrences:
        assert not occurrence.name.startswith(
            ("NAUO", "=>", "*", "Open CASCADE", "SOLID", "SHELL", "COMPOUND", "Unnamed")
        )


@pytest.mark.parametrize("name", ["as1_pe_203.stp", "nx_part.stp", "fusion_robot_arm.step", "pcb_board.step"])
def test_the_tree_shows_as_many_parts_as_the_file_has(name):
    assert len({leaf.part for leaf in open_document(REAL / name).leaves}) == FACTS[name]["product_leaves"]


def test_the_useful_name_is_taken_from_the_instance_or_from_the_product():
    assert shown_names("solidworks_box_sides.STEP")[:3] == ["box_sides", "box_base", "side_long"]
    assert shown_names("s1-c5-214/s1-c5-214.stp")[:3] == ["s1-c5-214", "TAIL", "TAIL_TURBINE"]
    assert shown_names("连接2.STEP") == ["连接2"]
    with open_document(REAL / "cadgen" / "annotation_fixture.step") as document:
        assert [leaf.name for leaf in document.leaves[3:5]] == ["pin_0_-18", "pin_0_18"]


@pytest.mark.parametrize("name", ["io1-cm-214.stp", "dm1-id-214.stp", "as1-oc-214.stp"])
def test_colours_on_faces_and_other_sub_shapes_are_all_drawn(name):
    assert info(REAL / name)["colors"] == FACTS[name]["colours"]


def test_transparency_is_kept():
    nist = open_document(REAL / "nist_ctc_02_asme1_ap242-e2.stp").assembly
    with open_document(REAL / "cadgen" / "annotation_fixture.step") as fixture:
        arm = fixture.assembly.colors[fixture.find("arm").leaf_range.start]

    assert np.concatenate([mesh.palette[:, 3] for mesh in nist.meshes]).min() == pytest.approx(127 / 255)
    assert arm == pytest.approx([0x37 / 255, 0x96 / 255, 0x6F / 255, 0.6], abs=0.004)


def test_a_face_that_comes_out_empty_is_meshed_at_a_second_try():
    (mesh,) = open_document(REAL / "fusion_cone_inch.step").assembly.meshes
    a, b, c = mesh.positions[mesh.triangles[mesh.face_starts[4] :]].transpose(1, 0, 2)

    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == pytest.approx(448.5, rel=0.005)


def test_faces_that_have_triangles_and_no_surface_are_drawn_with_their_outlines():
    for mesh in open_document(REAL / "nist_ftc_08_asme1_ap242-e1-tg.stp").assembly.meshes:
        assert (np.diff(mesh.face_starts) > 0).all()
        assert len(mesh.edges) >= 3 * len(mesh.face_slots)
        facing = np.sum(area_vectors(mesh.positions, mesh.triangles) * mesh.normals[mesh.triangles[:, 0]], axis=1)
        assert (np.add.reduceat(facing, mesh.face_starts[:-1]) > 0).all()


@pytest.mark.parametrize(
    ("path", "index", "face", "exact_mm2"),
    [
        (REAL.parent / "faults/slot-skinned/Stamp-S3.step", 31, 9, 183.27),
        (REAL / "fusion_robot_arm.step", 29, 16, 12.42),
    ],
    ids=["a skin over a slot", "half of a cone"],
)
def test_a_face_that_comes_out_wrong_is_meshed_again(path, index, face, exact_mm2):
    document = open_document(path)
    mesh = document.assembly.meshes[index]
    vectors = area_vectors(mesh.positions, mesh.triangles[mesh.face_starts[face - 1] : mesh.face_starts[face]])

    assert np.linalg.norm(vectors, axis=1).sum() / 2 == pytest.approx(exact_mm2, abs=0.25)
    assert "step.wrong_mesh" not in codes(document)


def test_a_missing_file_of_a_real_assembly_is_reported_by_name(tmp_path):
    folder = shutil.copytree(REAL / "s1-c5-214", tmp_path / "s1", ignore=shutil.ignore_patterns("HEAD_BACK.stp"))

    document = open_document(folder / "s1-c5-214.stp")

    assert codes(document) == ["step.external_missing", "step.empty_parts"]
    assert "HEAD_BACK.stp" in document.issues[0].message
