import io

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from stepmotion.core import info
from support.glb_builder import TRIANGLE
from support.models import codes


def material(glb, color=(1, 1, 1, 1), pbr=(), **keys):
    return glb.add("materials", pbrMetallicRoughness={"baseColorFactor": list(color), **dict(pbr)}, **keys)


def texture(glb, **image):
    return {"index": glb.add("textures", source=glb.add("images", **image))}


def png(glb, pixels):
    content = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(content, "PNG")
    return glb.view(content.getvalue())


@pytest.mark.parametrize(("mode", "opacity"), [("OPAQUE", 1), ("MASK", 1), ("BLEND", 0.25)])
def test_a_linear_colour_becomes_srgb_and_its_alpha_counts_only_when_blended(glb, mode, opacity):
    glb.part(glb.primitive(material=material(glb, [0.2158605, 0, 1, 0.25], name="paint", alphaMode=mode)))
    part = info(glb.open())["parts"]["o1"]
    assert (part["color"], part["baseOpacity"], part["material"]) == ("#8000FF", opacity, "paint")


def test_a_part_without_a_material_has_no_colour(glb):
    glb.part()
    assert info(glb.open())["parts"]["o1"]["color"] is None


def test_each_primitive_keeps_its_own_colour_and_finish(glb):
    coat = {"KHR_materials_clearcoat": {"clearcoatFactor": 0.7, "clearcoatRoughnessFactor": 0.1}}
    red = material(glb, [1, 0, 0, 1], {"metallicFactor": 0, "roughnessFactor": 0.5}, extensions=coat)
    blue = material(glb, [0, 0, 1, 1], {"roughnessFactor": 0.2})
    two = [*np.add(TRIANGLE, [0, 0, 1]), *np.add(TRIANGLE, [0, 0, 2])]
    glb.part(glb.primitive(material=red), glb.primitive(two, material=blue))
    document = glb.open()
    assert_allclose(document.appearance.colors, [[0, 0, 1, 1], [1, 0, 0, 1]])  # the commoner is the part's own
    assert_allclose(document.appearance.finishes, [[0.2, 1, 0, 0], [0.5, 0, 0.7, 0.1]])
    (mesh,) = document.assembly.meshes
    assert_allclose(mesh.positions[mesh.vertex_slots == 1, 1], [0, 0, 0])


def test_vertex_colours_tint_the_material_triangle_by_triangle(glb):
    tints = glb.array([[255, 0, 0, 255]] * 3 + [[0, 255, 255, 255]] * 3, "uint8", normalized=True)
    positions = [*TRIANGLE, *np.add(TRIANGLE, 2)]
    glb.part(glb.primitive(positions, attributes={"COLOR_0": tints}, material=material(glb, [1, 1, 0, 1])))
    document = glb.open()
    assert info(document)["colors"] == ["#00ff00", "#ff0000"]
    assert codes(document) == ["glb.vertex_colors"]


def test_textures_count_as_their_mean_with_a_note(glb):
    pbr = {
        "baseColorTexture": texture(glb, bufferView=png(glb, [[[255, 0, 0], [255, 255, 0]]])),
        "metallicRoughnessTexture": texture(glb, bufferView=png(glb, [[[0, 51, 0], [0, 153, 0]]])),
    }
    glb.part(glb.primitive(material=material(glb, pbr=pbr)))
    document = glb.open()
    assert info(document)["colors"] == ["#ffbc00"]  # half the light, not half the number
    assert_allclose(document.appearance.finishes[0, :2], [0.4, 0])
    assert codes(document) == ["glb.textures"]


@pytest.mark.parametrize("fault", ["beside", "garbage", "huge"])
def test_a_texture_that_cannot_be_used_leaves_the_plain_colour(glb, fault):
    Image.new("RGB", (1, 1), "black").save(glb.path.with_name("beside.png"))
    image = {
        "beside": {"uri": "beside.png"},
        "garbage": {"bufferView": glb.view(b"not a picture")},
        "huge": {"bufferView": png(glb, np.zeros((1, 8193, 3)))},
    }[fault]
    glb.part(glb.primitive(material=material(glb, [0, 1, 0, 1], {"baseColorTexture": texture(glb, **image)})))
    document = glb.open()
    assert info(document)["colors"] == ["#00ff00"]
    assert codes(document) == ["glb.texture"]
