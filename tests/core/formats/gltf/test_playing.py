import numpy as np
import pytest
from numpy.testing import assert_allclose

from stepmotion.core import UserError, info
from stepmotion.core.formats.gltf.accessors import Accessors
from stepmotion.core.formats.gltf.container import Glb
from stepmotion.core.formats.gltf.hierarchy import read_hierarchy
from stepmotion.core.formats.gltf.keyframes import read_animation
from stepmotion.core.formats.gltf.posing import Poser
from support.glb_builder import TRIANGLE, as_gltf, corners, turn

Z = [0, 0, 1]


def tip(document, time, leaf=0):
    """Where the triangle's corner (1, 0, 0) is."""
    return corners(document, leaf, "run", time)[0, 1]


def on_circle(degrees):
    return [np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0]


def test_linear_keys_hold_before_the_first_and_after_the_last_of_each_channel(glb):
    glb.animate(glb.part(), "translation", [1, 2], [[0, 2, 0], [0, 6, 0]])
    glb.animate(glb.part(), "translation", [0, 3, 4], [[0, 0, 0], [0, 0, 3], [0, 0, 0]])
    document = glb.open()
    assert document.clips["run"].duration == 4
    for time, height, depth in [(0.5, 2, 0.5), (1.25, 3, 1.25), (3.5, 6, 1.5), (5.25, 3, 1.25)]:
        assert_allclose([tip(document, time), tip(document, time, 1)], [[1, height, 0], [1, 0, depth]], atol=1e-12)


def test_step_keys_jump_at_the_time_that_was_written(glb):
    glb.animate(glb.part(), "scale", [0, 0.1, 1], [[1, 1, 1], [3, 1, 1], [5, 1, 1]], "STEP")
    document = glb.open()
    assert_allclose([tip(document, time)[0] for time in (0.0999, 0.1, 0.9)], [1, 3, 3])


@pytest.mark.parametrize(("end", "reached"), [(160, 160), (200, -160), (1e-7, 0)])
def test_a_rotation_is_steady_and_takes_the_short_way(glb, end, reached):
    glb.animate(glb.part(), "rotation", [0, 2], [turn(Z, 0), turn(Z, end)])
    assert_allclose(tip(glb.open(), 0.5), on_circle(reached / 4), atol=1e-6)


def test_rotations_stored_as_integers(glb):
    keys = np.rint(32767 * np.array([turn(Z, 0), turn(Z, -90)]))
    glb.animate(glb.part(), "rotation", [0, 1], keys, dtype="int16")
    assert_allclose(tip(glb.open(), 0.5), on_circle(-45), atol=1e-4)


def test_a_cubic_spline_through_a_cubic_with_its_slopes_is_that_cubic(glb):
    times = [0, 0.5, 3]
    # The tangents that lead nowhere, into the first key and out of the last, must not count.
    keys = [[[0, 3 * t**2 if t else 99, 0], [0, t**3, 0], [0, 3 * t**2 if t < 3 else 99, 0]] for t in times]
    glb.animate(glb.part(), "translation", times, np.reshape(keys, (-1, 3)), "CUBICSPLINE")
    document = glb.open()
    for time in (0.2, 0.5, 1.7, 2.9):
        assert_allclose(tip(document, time), [1, time**3, 0], atol=1e-6)


def test_a_cubic_rotation_stays_rigid(glb):
    still = [0, 0, 0, 0]
    glb.animate(glb.part(), "rotation", [0, 1], [still, turn(Z, 0), still, still, turn(Z, 120), still], "CUBICSPLINE")
    assert_allclose(tip(glb.open(), 0.5), on_circle(60), atol=1e-6)


def test_a_long_chain_carries_its_end_and_leaves_others_exactly_still(glb):
    node = glb.part()
    for _ in range(11):
        node = glb.add("nodes", children=[node], translation=[1, 0, 0])
        glb.animate(node, "rotation", [0, 2], [turn(Z, 0), turn(Z, 20)])
    glb.part(rotation=turn(Z, 33), translation=[0.1, 0.2, 0.3])
    document = glb.open()
    still, carried = sorted(range(2), key=lambda leaf: len(document.leaves[leaf].id))
    assert_allclose(tip(document, 1, carried), np.sum([on_circle(10 * link) for link in range(12)], axis=0), atol=1e-5)
    assert (document.frame(None, "run", 1).delta[still] == np.eye(4)).all()


def test_a_part_that_starts_scaled_to_nothing_can_grow(glb):
    glb.animate(glb.part(scale=[0, 0, 0], translation=[0, 2, 0]), "scale", [0, 2], [[0, 0, 0], [4, 4, 4]])
    document = glb.open()
    assert np.ptp(corners(document), axis=1).max() < 1e-3
    assert_allclose(tip(document, 1), [2, 2, 0], atol=1e-9)


def morphing_part(glb, **node):
    up, out = ({"POSITION": glb.array([[0, 0, 0], shift, [0, 0, 0]])} for shift in ([0, 1, 0], [0, 0, -1]))
    return glb.part(glb.primitive(targets=[up, out]), **node)


def test_morph_targets_blend_inside_a_node_that_moves(glb):
    node = morphing_part(glb, scale=[2, 2, 2], weights=[0.5, 0])
    glb.animate(node, "weights", [0, 2], [[0, 0], [0.5, 2]])
    glb.animate(node, "translation", [0, 2], [[0, 0, 0], [10, 0, 0]])
    document = glb.open()
    assert_allclose(corners(document)[0, 1], [2, 1, 0])
    assert_allclose(tip(document, 1), [7, 0.5, -2])
    early, late = (document.frame(None, "run", time).shapes[0] for time in (0, 1))
    assert early.rest is late.rest
    assert_allclose(as_gltf(late.carry(np.array([[2000.0, 0, 1000]]))), [[2, 0.5, -2]])
    assert_allclose(1000 * as_gltf(late.normals), [[0.5**0.5, 0, 0.5**0.5]] * 3, atol=1e-6)  # the file has none


def test_cubic_weights_and_normal_targets(glb):
    target = {"POSITION": glb.array([[0, 0, 8]] * 3), "NORMAL": glb.array([[0, 1, -1]] * 3)}
    node = glb.part(glb.primitive(attributes={"NORMAL": glb.array([Z] * 3)}, targets=[target, {}]))
    glb.animate(node, "weights", [0, 1], [[0, 0], [0, 5], [0, 0], [0, 0], [1, 5], [0, 0]], "CUBICSPLINE")
    document = glb.open()
    assert_allclose(tip(document, 0.25), [1, 0, 1.25])
    normals = document.frame(None, "run", 0.5).shapes[0].normals
    assert_allclose(1000 * as_gltf(normals), [[0, 0.5**0.5, 0.5**0.5]] * 3, atol=1e-6)


def test_a_mirrored_morph_still_faces_the_way_of_its_normals(glb):
    glb.animate(morphing_part(glb, scale=[-1, 1, 1]), "weights", [0, 1], [[0, 0], [1, 0]])
    mesh = glb.open().frame(None, "run", 0.5).shapes[0].mesh
    first, second, third = mesh.positions[mesh.triangles[0]]
    assert np.cross(second - first, third - first) @ mesh.normals[0] > 0


def test_a_skin_blends_its_joints_after_the_morph_and_ignores_its_own_node(glb):
    elbow = glb.add("nodes", translation=[0, 1, 0])
    shoulder = glb.add("nodes", children=[elbow], translation=[0, 0, 3])
    unbind = np.tile(np.eye(4), (2, 1, 1))
    unbind[1, 3, 1] = -1  # by columns
    attributes = {
        "NORMAL": glb.array([[1, 0, 0]] * 3),
        "JOINTS_0": glb.array([[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]], "uint8"),
        "WEIGHTS_0": glb.array([[1, 0, 0, 0], [0.5, 0, 0, 0], [1, 0, 0, 0]]),
        "JOINTS_1": glb.array([[0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]], "uint8"),
        "WEIGHTS_1": glb.array([[0, 0, 0, 0], [0, 0, 0.5, 0], [0, 0, 0, 0]]),
    }
    target = {"POSITION": glb.array([[0, 0, 0], [0, 0, 0], [0, 1, 0]])}
    skin = glb.add("skins", joints=[shoulder, elbow], inverseBindMatrices=glb.array(unbind))
    node = glb.part(glb.primitive(attributes=attributes, targets=[target]), skin=skin, translation=[50, 0, 0])
    glb.animate(elbow, "rotation", [0, 2], [turn(Z, 45), turn(Z, 135)])
    glb.animate(node, "weights", [0], [[1]])
    glb.animate(node, "translation", [0], [[70, 0, 0]])
    document = glb.open()
    assert_allclose(corners(document), [np.add(TRIANGLE, [0, 0, 3])])
    assert_allclose(corners(document, 0, "run", 1), [[[0, 0, 3], [1, 1, 3], [-1, 1, 3]]], atol=1e-6)
    normals = 1000 * as_gltf(document.frame(None, "run", 1).shapes[0].normals)
    assert_allclose(normals, [on_circle(0), on_circle(45), on_circle(90)], atol=1e-6)


def test_only_what_a_clip_bends_gets_a_shape(glb):
    glb.animate(morphing_part(glb), "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    assert not glb.open().frame(None, "run", 0.5).shapes


def test_every_animation_is_a_clip_with_a_name_of_its_own(glb):
    node = glb.part()
    for name, end in [("walk", 0.1), ("", 2), ("walk", 0)]:
        glb.animate(node, "translation", [end], [[1, 0, 0]], name=name)
    glb.json["animations"][1]["extras"] = {"loop": False}
    clips = [(clip["id"], clip["duration"], clip["loop"]) for clip in info(glb.open())["clips"]]
    assert clips == [("walk", 0.1, True), ("animation_1", 2, False), ("walk_2", 1, True)]


def test_keys_that_overflow_are_an_error_at_their_time(glb):
    glb.animate(glb.part(), "translation", [0, 1], [[0, 0, 0], [3e38, 0, 0]])
    with pytest.raises(UserError, match="from the origin"):
        glb.open().frame(None, "run", 0.5)


def test_nodes_and_keys_can_be_read_and_posed_without_any_mesh(glb):
    pin = glb.add("nodes", name="pin", translation=[1, 0, 0])
    glb.animate(glb.add("nodes", name="crank", children=[pin]), "rotation", [0, 2], [turn(Z, 0), turn(Z, 90)])
    file = Glb(glb.save())
    hierarchy, animation = read_hierarchy(file), read_animation(Accessors(file), 0)
    (channel,) = animation.channels
    assert (hierarchy.names[channel.node], channel.property, channel.keys.times_s.tolist()) == (
        "crank",
        "rotation",
        [0, 2],
    )
    assert_allclose(Poser(hierarchy, animation).at(1).world[pin, :3, 3], on_circle(45), atol=1e-6)
