import base64

import numpy as np
import pytest
from numpy.testing import assert_allclose

from stepmotion.core import info
from support.glb_builder import TRIANGLE, corners, corners_mm, turn
from support.models import codes

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]


def tree(document):
    return [(one.id, one.name) for one in document.occurrences]


def test_metres_with_y_up_become_millimetres_with_z_up(glb):
    glb.part(glb.primitive(attributes={"NORMAL": glb.array([[0, 0, 1]] * 3)}), translation=[1, 2, 3])
    document = glb.open()
    assert_allclose(corners_mm(document), [[[1000, -3000, 2000], [2000, -3000, 2000], [1000, -3000, 3000]]])
    assert_allclose(document.assembly.meshes[0].normals, [[0, -1, 0]] * 3)
    assert info(document)["unit"] == "m"
    assert not document.issues


def test_a_node_is_scaled_turned_and_moved_and_then_carried_by_its_parent(glb):
    child = glb.part(translation=[5, 0, 0], rotation=turn([0, 0, 1], 90), scale=[2, 3, 1])
    by_columns = [0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 7, 0, 1]  # a quarter turn about Y, then 7 up
    glb.add("nodes", children=[child], matrix=by_columns)
    assert_allclose(corners(glb.open()), [[[0, 7, -5], [0, 9, -5], [0, 7, -2]]], atol=1e-12)


def test_the_tree_has_what_is_drawn_and_a_node_with_both_mesh_and_children_gets_a_body(glb):
    hand = glb.part(name="hand")
    arm = glb.part(name="arm", children=[hand, glb.add("nodes", name="camera")])
    glb.add("nodes", name="lamp")
    glb.add("nodes", mesh=glb.add("meshes", name="plinth", primitives=[glb.primitive()]))
    document = glb.open()
    assert tree(document) == [
        ("o1", "model"),
        ("o1.1", "arm"),
        ("o1.1.1", "arm (body)"),
        ("o1.1.2", "hand"),
        ("o1.2", "plinth"),
    ]
    assert len(document.find(f"#{glb.json['nodes'][arm]['name']}").leaves) == 2


def test_a_mesh_placed_twice_is_kept_once(glb):
    glb.part()
    glb.add("nodes", mesh=0, translation=[0, 0, 4])
    document = glb.open()
    assert len(document.assembly.meshes) == 1
    assert_allclose(corners(document, 1), corners(document, 0) + np.array([0, 0, 4]))


def test_the_default_scene_is_shown_and_a_note_tells_of_the_others(glb):
    glb.add("scenes", nodes=[glb.part(name="draft")])
    glb.json["scene"] = glb.add("scenes", name="Final", nodes=[glb.part(name="final")])
    document = glb.open()
    assert tree(document) == [("o1", "final")]
    assert codes(document) == ["glb.scenes"]
    assert "'Final'" in document.issues[0].message


def test_interleaved_arrays(glb):
    rows = np.hstack([np.tile([0, 1, 0], (3, 1)), TRIANGLE]).astype("<f4")
    shared = {"bufferView": glb.view(rows.tobytes(), byteStride=24), "componentType": 5126, "count": 3, "type": "VEC3"}
    attributes = {"NORMAL": glb.add("accessors", **shared), "POSITION": glb.add("accessors", byteOffset=12, **shared)}
    glb.part({"attributes": attributes})
    document = glb.open()
    assert_allclose(corners(document), [TRIANGLE])
    assert_allclose(document.assembly.meshes[0].normals, [[0, 0, 1]] * 3)


@pytest.mark.parametrize(
    ("dtype", "stored", "normalized", "meant"),
    [("int8", -128, True, -1), ("uint8", 51, True, 0.2), ("int16", 32767, True, 1), ("uint16", 300, False, 300)],
)
def test_positions_stored_as_integers(glb, dtype, stored, normalized, meant):
    glb.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    glb.part({"attributes": {"POSITION": glb.array(np.multiply(TRIANGLE, stored), dtype, normalized=normalized)}})
    document = glb.open()
    assert_allclose(corners(document), [np.multiply(TRIANGLE, meant)], rtol=1e-6)
    assert not document.issues


@pytest.mark.parametrize(("has_base", "expected"), [(True, [1, 0, 0]), (False, [0, 0, 0])])
def test_a_sparse_array_overrides_its_base_or_zeros(glb, has_base, expected):
    indices = {"bufferView": glb.view(bytes([2])), "componentType": 5121}
    values = {"bufferView": glb.view(np.float32([4, 5, 6]).tobytes())}
    positions = glb.array(TRIANGLE, sparse={"count": 1, "indices": indices, "values": values})
    if not has_base:
        del glb.json["accessors"][positions]["bufferView"]
    glb.part({"attributes": {"POSITION": positions}})
    assert_allclose(corners(glb.open()), [[[0, 0, 0], expected, [4, 5, 6]]])


def test_a_buffer_in_a_data_uri(glb):
    glb.part()
    glb.json["buffers"] = [{"uri": "data:application/octet-stream;base64," + base64.b64encode(glb.binary).decode()}]
    glb.binary = b""
    assert_allclose(corners(glb.open()), [TRIANGLE])


@pytest.mark.parametrize(("mode", "indices"), [(4, [0, 1, 2, 0, 2, 3]), (5, [0, 1, 3, 2, 2]), (6, None)])
def test_lists_strips_and_fans_give_a_square_that_faces_one_way(glb, mode, indices):
    glb.part(glb.primitive(SQUARE, indices, mode=mode))
    document = glb.open()
    first, second, third = corners(document).swapaxes(0, 1)
    assert_allclose(np.cross(second - first, third - first), [[0, 0, 1]] * 2)
    (mesh,) = document.assembly.meshes
    assert_allclose(mesh.normals, [[0, -1, 0]] * 4)  # the file has none
    assert len(mesh.edges) == 4  # the rim, without the diagonal


@pytest.mark.parametrize(
    ("mode", "expected"), [(1, [[0, 1], [2, 3]]), (2, [[0, 1], [1, 2], [2, 3], [3, 0]]), (3, [[0, 1], [1, 2], [2, 3]])]
)
def test_lines_loops_and_line_strips_are_curves(glb, mode, expected):
    glb.part(glb.primitive(SQUARE, mode=mode))
    (mesh,) = glb.open().assembly.meshes
    assert_allclose(mesh.positions[mesh.curves][..., [0, 2]], 1000 * np.array(SQUARE)[expected][..., :2])
    assert not len(mesh.triangles)


def test_points_are_left_out_with_a_note(glb):
    glb.part(glb.primitive(), glb.primitive(SQUARE, mode=0))
    document = glb.open()
    assert len(document.assembly.meshes[0].positions) == 3
    assert codes(document) == ["glb.points"]


@pytest.mark.parametrize(("normals", "edges"), [([[0, 0.6, 0.8]] * 6, 4), ([[0, 0, 1]] * 3 + [[0, 1, 0]] * 3, 5)])
def test_a_fold_is_an_edge_unless_the_files_normals_smooth_it_over(glb, normals, edges):
    folded = [*TRIANGLE, [1, 0, 0], [0, 0, 0], [0, 0, 1]]
    glb.part(glb.primitive(folded, attributes={"NORMAL": glb.array(normals)}))
    assert len(glb.open().assembly.meshes[0].edges) == edges
