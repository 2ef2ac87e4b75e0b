"""Instancing and Draco compression."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from stepmotion.base import limits
from stepmotion.core import UserError
from support.glb_builder import TRIANGLE, corners, turn
from support.models import codes
from support.solids import box

DRACO = "KHR_draco_mesh_compression"


def instanced(glb, *primitives, node=(), **attributes):
    glb.json["extensionsUsed"] = glb.json["extensionsRequired"] = ["EXT_mesh_gpu_instancing"]
    return glb.part(*primitives, extensions={"EXT_mesh_gpu_instancing": {"attributes": attributes}}, **dict(node))


def compressed(glb, content, attributes):
    """`attributes` has each one's id in the content, and its accessor."""
    glb.json["extensionsUsed"] = glb.json["extensionsRequired"] = [DRACO]
    packed = {"bufferView": glb.view(content), "attributes": {name: one for name, (one, _) in attributes.items()}}
    accessors = {name: glb.add("accessors", count=8, **entry) for name, (_, entry) in attributes.items()}
    indices = glb.add("accessors", componentType=5123, count=36, type="SCALAR")
    glb.part({"attributes": accessors, "indices": indices, "extensions": {DRACO: packed}})


def refusal(glb):
    with pytest.raises(UserError) as caught:
        glb.open()
    return caught.value.issue


def test_each_instance_is_a_part_placed_inside_its_node_and_moves_with_it(glb):
    quarter = np.rint(32767 * np.array([turn((0, 0, 1), 0), turn((0, 0, 1), 90)]))
    node = instanced(
        glb,
        node={"name": "bolt", "translation": [0, 0, 5], "scale": [10, 10, 10]},
        TRANSLATION=glb.array([[0, 0, 0], [3, 0, 0]]),
        ROTATION=glb.array(quarter, "int16", normalized=True),
        SCALE=glb.array([[1, 1, 1], [2, 1, 1]]),
        _FEATURE_ID=glb.array([7, 8]),
    )
    glb.animate(node, "translation", [0, 2], [[0, 0, 5], [0, 0, 7]])

    document = glb.open()

    assert [one.label for one in document.occurrences] == ["bolt", "bolt:1", "bolt:2"]
    assert (len(document.assembly.meshes), codes(document)) == (1, [])
    assert_allclose(corners(document, 0)[0], [[0, 0, 5], [10, 0, 5], [0, 10, 5]], atol=1e-5)
    assert_allclose(corners(document, 1, "run", 1)[0], [[30, 0, 6], [30, 20, 6], [20, 0, 6]], atol=1e-5)


def test_instances_morph_with_their_node(glb):
    primitive = glb.primitive(targets=[{"POSITION": glb.array([[0, 0, 1]] * 3)}])
    glb.animate(instanced(glb, primitive, TRANSLATION=glb.array([[0, 0, 0], [3, 0, 0]])), "weights", [0, 2], [0, 1])

    assert_allclose(corners(glb.open(), 1, "run", 1)[0], np.add(TRIANGLE, [3, 0, 0.5]), atol=1e-6)


def test_instances_whose_arrays_differ_in_length_are_damage(glb):
    instanced(glb, TRANSLATION=glb.array(np.ones((2, 3))), SCALE=glb.array(np.ones((3, 3))))

    assert "differ in length" in refusal(glb).message


def test_too_many_instances_are_refused_before_they_are_made(glb):
    instanced(glb, TRANSLATION=glb.add("accessors", componentType=5126, count=40_000 * limits.OCCURRENCES, type="VEC3"))

    assert refusal(glb).code == "limit.occurrences"


@pytest.fixture
def cube():
    positions, triangles = box([0, 0, 0], [1, 2, 3])
    tints = np.tile(np.array([255, 0, 0, 255], np.uint8), (8, 1))
    options = {"quantization_bits": 20, "generic_attributes": {5: tints}}
    library = pytest.importorskip("DracoPy")
    content = library.encode(positions, triangles, **options)
    identifier = library.decode(content).get_attribute_by_type(library.AttributeType.POSITION)["unique_id"]
    return content, {
        "POSITION": (identifier, {"componentType": 5126, "type": "VEC3"}),
        "COLOR_0": (5, {"componentType": 5121, "type": "VEC4", "normalized": True}),
    }


def test_a_draco_mesh_is_read_with_its_other_attributes(glb, cube):
    compressed(glb, *cube)

    document = glb.open()

    assert np.linalg.det(corners(document)).sum() / 6 == pytest.approx(6, rel=1e-4)
    assert_allclose(document.assembly.colors, [[1, 0, 0, 1]], atol=1e-6)
    assert codes(document) == ["glb.vertex_colors"]


def test_a_draco_mesh_that_is_cut_short_or_lacks_an_attribute_is_damage(glb, cube):
    content, attributes = cube
    compressed(glb, content[:20], attributes)
    assert "cannot be decoded" in refusal(glb).message

    glb.json["nodes"].clear()
    compressed(glb, content, attributes | {"NORMAL": (9, attributes["POSITION"][1])})
    assert "lacks its NORMAL" in refusal(glb).message


def test_without_the_library_draco_says_what_to_install_unless_the_file_can_do_without(glb, monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    compressed(glb, b"DRACO", {"POSITION": (0, {"componentType": 5126, "type": "VEC3"})})
    issue = refusal(glb)
    assert (issue.code, DRACO in issue.message, "pip install DracoPy" in issue.remedy) == ("glb.extension", True, True)

    glb.json["meshes"][0]["primitives"][0] |= glb.primitive(indices=[0, 1, 2])
    assert_allclose(corners(glb.open())[0], TRIANGLE)
