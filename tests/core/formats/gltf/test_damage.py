import copy
import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stepmotion.core import UserError, info, open_document, pose
from support.commands import run
from support.glb_builder import GlbBuilder, turn
from support.models import codes


def refusal(path):
    with pytest.raises(UserError) as caught:
        open_document(path)
    issue = caught.value.issue
    assert issue.remedy
    assert issue.place.file == path.name
    return issue


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda content: b"", "does not begin"),
        (lambda content: b'{"asset": {"version": "2.0"}}', "does not begin"),
        (lambda content: content[:-10], "ends after"),
        (lambda content: content[:4] + struct.pack("<I", 1) + content[8:], "glTF 1"),
        (lambda content: content[:12] + struct.pack("<I", 2**32 - 1) + content[16:], "chunk reaches past"),
        (lambda content: content.replace(b"JSON", b"XSON"), "no JSON"),
        (lambda content: content.replace(b'{"asset"', b'["asset"'), "Not valid JSON"),
    ],
)
def test_a_broken_container(glb, spoil, words):
    glb.part()
    glb.path.write_bytes(spoil(glb.content()))
    assert words in refusal(glb.path).message


@pytest.mark.parametrize(
    ("kind", "index", "change", "words"),
    [
        ("accessors", 1, {"byteOffset": 4}, "past the end of its view"),
        ("accessors", 1, {"byteOffset": -4}, "accessors[1].byteOffset"),
        ("accessors", 1, {"count": 4_000_000_000}, "past the end of its view"),
        ("accessors", 1, {"count": 2}, "points past the last"),
        ("accessors", 1, {"type": "VEC2"}, "VEC3 is needed"),
        ("accessors", 0, {"count": 4_000_000_000}, "2 GB"),
        ("accessors", 0, {"count": 5_000_000, "bufferView": None}, "has no data"),
        ("accessors", 0, {"componentType": 5122}, "unsigned"),
        ("accessors", 0, {"bufferView": 9}, "bufferViews[9]"),
        ("bufferViews", 1, {"byteOffset": 12}, "past the end of its buffer"),
        ("bufferViews", 1, {"byteStride": 4}, "overlap"),
        ("buffers", 0, {"uri": "data:;base64,???"}, "not base64"),
        ("nodes", 0, {"children": [1]}, "its own ancestor"),
        ("nodes", 1, {"children": [0, 0]}, "two parents"),
        ("nodes", 1, {"children": [7]}, "nodes[7]"),
        ("nodes", 0, {"mesh": 3}, "meshes[3]"),
        ("nodes", 0, {"mesh": None}, "no triangles"),
        ("nodes", 0, {"scale": [1e90, 1, 1]}, "from the origin"),
        ("nodes", 0, {"translation": [float("nan"), 0, 0]}, "finite"),
    ],
)
def test_a_broken_entry(glb, kind, index, change, words):
    glb.add("nodes", children=[glb.part(glb.primitive(indices=[0, 1, 2]))])
    glb.json[kind][index] |= change
    assert words in str(refusal(glb.save()))


def test_a_position_that_is_not_a_number(glb):
    glb.part(glb.primitive([[0, 0, 0], [1, 0, 0], [0, np.nan, 0]]))
    assert "NaN" in refusal(glb.save()).message


def test_a_buffer_outside_the_file_is_not_read_even_when_it_is_there(glb):
    glb.part()
    glb.path.with_name("model.bin").write_bytes(glb.binary)
    glb.json["buffers"] = [{"uri": "model.bin"}]
    assert refusal(glb.save()).code == "glb.outside"


def test_a_small_file_that_would_unpack_past_the_limit(glb):
    glb.part(*[glb.primitive(np.zeros((30_000, 3)))] * 2000)
    assert refusal(glb.save()).code == "limit.file_size"


def test_the_limits_of_the_tree(glb, monkeypatch):
    node = glb.part()
    for _ in range(201):
        node = glb.add("nodes", children=[node])
    assert refusal(glb.save()).code == "limit.depth"
    monkeypatch.setattr("stepmotion.base.limits.OCCURRENCES", 100)
    assert refusal(glb.path).code == "limit.occurrences"


def test_extensions_that_we_lack_are_named(glb):
    glb.part()
    glb.json |= {"extensionsRequired": ["ACME_glow"], "extensionsUsed": ["ACME_glow", "KHR_materials_sheen"]}
    ran = run("info", glb.save(), "--json")
    required, optional = ran.json["issues"]
    assert (ran.code, ran.json["triangles"]) == (1, 1)
    assert "ACME_glow" in required["message"]
    assert (optional["severity"], "KHR_materials_sheen" in optional["message"]) == ("note", True)


def test_compressed_geometry_is_refused_by_the_name_of_its_extension(glb):
    glb.part()
    del glb.json["accessors"][0]["bufferView"]
    glb.json["extensionsRequired"] = ["EXT_meshopt_compression"]
    assert "EXT_meshopt_compression" in refusal(glb.save()).message


@pytest.mark.parametrize(("times", "words"), [([1, 0], "backwards"), ([0, 1, 2], "do not match")])
def test_a_damaged_animation_costs_only_itself(glb, times, words):
    node = glb.part()
    glb.animate(node, "translation", times, [[0, 0, 0], [1, 0, 0]], name="bad")
    glb.animate(node, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]], name="good")
    document = glb.open()
    assert (list(document.clips), codes(document)) == (["good"], ["glb.damaged"])
    with pytest.raises(UserError, match=words):
        document.clip("bad")


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    glb = GlbBuilder(tmp_path_factory.mktemp("everything") / "model.glb")
    attributes = {
        "NORMAL": glb.array([[0, 0, 1]] * 3),
        "COLOR_0": glb.array([[1, 0, 1]] * 3),
        "JOINTS_0": glb.array([[0] * 4] * 3, "uint8"),
        "WEIGHTS_0": glb.array([[1, 0, 0, 0]] * 3),
    }
    paint = glb.add("materials", pbrMetallicRoughness={"baseColorFactor": [1, 0, 0, 1]})
    targets = [{"POSITION": glb.array(np.eye(3))}]
    faces = glb.primitive(indices=[0, 1, 2], attributes=attributes, targets=targets, material=paint, mode=4)
    joint = glb.add("nodes", scale=[1, 1, 1], rotation=[0, 0, 0, 1])
    skin = glb.add("skins", joints=[joint], inverseBindMatrices=glb.array([np.eye(4)]))
    node = glb.part(faces, glb.primitive(mode=2), skin=skin, weights=[0.5], children=[joint], scale=[1, 1, 1])
    glb.add("scenes", nodes=[node])
    glb.animate(node, "weights", [0, 1], [0, 1])
    glb.animate(joint, "rotation", [0, 1], [turn([0, 0, 1], 0), turn([0, 0, 1], 90)])
    return glb


def slots(value):
    """Yield every (container, key) in a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@settings(max_examples=300)
@given(st.data())
def test_any_changed_value_gives_finite_results_or_a_user_error(everything, data):
    glb = copy.deepcopy(everything)
    container, key = data.draw(st.sampled_from(list(slots(glb.json))))
    container[key] = data.draw(st.sampled_from([0, 1, 2, 3, 5, -1, 2**31, 1e90, 1e-300, None, [], {}, "VEC4", 5121]))
    with suppress(UserError):
        document = glb.open()
        assert np.isfinite(list(info(document)["bounds"].values())).all()
        for clip in document.clips:
            assert np.isfinite(list(pose(document, animation=clip, time=0.5)["delta"].values())).all()
