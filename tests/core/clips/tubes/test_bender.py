from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from stepmotion.base.issues import Place, UserError
from stepmotion.core.clips.tubes import bender, projection
from stepmotion.core.clips.tubes.bender import Bender
from stepmotion.core.clips.tubes.spec import TubeSpec
from stepmotion.core.model.geometry import apply, screws, unit
from support.made_assemblies import assembly_of, rod, volume
from support.tube_paths import along_x, arc, bezier, line, path, turning_left

REST = along_x()
PLACE = Place(clip="run", time_s=1.0)


def bent(to, rest=REST, mesh=None, placement=None, **options):
    assembly = assembly_of(["cord"], mesh, None if placement is None else [placement])
    return Bender(assembly).shapes({0: TubeSpec(rest, to, **options)}, PLACE)[0]


def refusal_of(*arguments, **options):
    with pytest.raises(UserError) as refusal:
        bent(*arguments, **options)
    return refusal.value.issue


def test_a_rod_bent_along_an_arc_is_part_of_a_torus():
    shape = bent(turning_left(10, 180))

    x, y, z = shape.rest.positions.T
    angles = x / 40 * np.pi
    outward = np.column_stack([np.sin(angles), -np.cos(angles), 0 * x])
    assert_allclose(shape.positions, [0, 10, 0] + (10 - y)[:, None] * outward + np.outer(z, [0, 0, 1]), atol=1e-5)
    nx, ny, nz = shape.rest.normals.T[:, :, None]
    assert_allclose(shape.normals, nx * np.cross([0, 0, 1], outward) - ny * outward + nz * [0, 0, 1], atol=1e-5)
    assert shape.positions.dtype == shape.normals.dtype == shape.rest.positions.dtype == np.float32


def test_cad_edges_are_split_and_follow():
    mesh = bent(turning_left(10, 180)).mesh

    assert len(mesh.edges) == 40
    assert np.linalg.norm(np.diff(mesh.positions[mesh.edges], axis=1), axis=2).sum() == pytest.approx(9 * np.pi, 1e-3)


def test_stretching_keeps_the_section_and_what_sticks_out_past_the_ends():
    shape = bent(path(line([10, 0, 0], [70, 0, 0])), rest=path(line([10, 0, 0], [30, 0, 0])))

    x = shape.rest.positions[:, 0]
    assert_allclose(shape.positions[:, 0], np.interp(x, [0, 10, 30, 40], [0, 10, 70, 80]), atol=1e-4)
    assert_allclose(shape.positions[:, 1:], shape.rest.positions[:, 1:], atol=1e-6)


def test_twist_turns_the_whole_tube_alike():
    shape = bent(REST, twist_deg=90)

    quarter_turn = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    assert_allclose(shape.positions, shape.rest.positions @ quarter_turn, atol=1e-5)
    assert_allclose(shape.normals, shape.rest.normals @ quarter_turn, atol=1e-6)


def test_a_tight_bend_pinches_and_never_inverts():
    shape = bent(turning_left(0.8, 300))

    from_axis = np.hypot(shape.positions[:, 0], shape.positions[:, 1] - 0.8)
    assert from_axis.min() == pytest.approx(0.05 * 0.8, abs=1e-5)
    assert from_axis.max() == pytest.approx(1.8, abs=1e-5)
    assert shape.carry([[0, 0.9, 0.5]])[0] == pytest.approx([0, 0.76, 0.5 * 0.76 / 0.9])


def test_a_slanting_normal_stays_at_right_angles_to_the_surface():
    shape = bent(turning_left(6, 200), rest=turning_left(30, 100), mesh=replace(rod(8), normals=unit([[1, 2, 3]] * 48)))

    for point, normal in zip(shape.rest.positions[40:-40:25], shape.normals[40:-40:25], strict=True):
        moved = shape.carry(point + 1e-4 * np.array([[0, 0, 0], [2, -1, 0], [3, 0, -1]]))
        assert_allclose(unit(moved[1:] - moved[0]) @ normal, 0, atol=0.02)


coordinates = st.floats(-8, 8)


@given(st.tuples(*[coordinates] * 5), st.floats(-400, 400), st.sampled_from([0.7, 3, 1e9]))
def test_vertices_land_where_probes_do(wiggles, twist_deg, step_mm):
    a, b, c, d, e = wiggles
    rest = path(line([0, 0, 0], [9, 0, 0]), bezier([9, 0, 0], [20, 0, 0], [30, a / 8, 0], [41, 0, b / 8]))
    to = path(arc([0, 0, 0], [0, 12, 0], 90), bezier([12, 12, 0], [12, 22, 0], [12 + c, 32, d], [12 + e, 42, 0]))

    shape = bent(to, rest=rest, twist_deg=twist_deg, max_segment_mm=step_mm)

    assert_allclose(shape.positions, shape.carry(shape.rest.positions), atol=5e-3)


@given(st.tuples(*[coordinates] * 3).filter(any), st.floats(-180, 180))
def test_moving_the_rest_path_rigidly_moves_the_part_rigidly(direction, degrees):
    motion = screws(unit([direction]), np.array([[3.0, 1, 2]]), np.array([degrees]), np.array([5.0]))[0]
    points = np.array([[1, 0, 0], [15, 3, 0], [25, 0, -3], [38, 1, 1]])
    to = path(bezier(*apply(motion, points)), normal=motion[:3, 2])

    shape = bent(to, rest=path(bezier(*points)))

    assert_allclose(shape.positions, apply(motion, shape.rest.positions), atol=1e-3)
    assert_allclose(shape.normals, shape.rest.normals @ motion[:3, :3].T, atol=5e-3)


def test_a_step_as_long_as_the_path_leaves_the_mesh_as_it_is():
    assert len(bent(turning_left(10, 90), max_segment_mm=40).rest.triangles) == len(rod().triangles)


def test_a_mirrored_placement_keeps_the_surface_facing_out():
    shape = bent(turning_left(20, 90), rest=path(line([0, 0, 0], [-40, 0, 0])), placement=np.diag([-1.0, 1, 1, 1]))

    assert volume(shape.rest) == pytest.approx(volume(rod()))
    assert volume(shape.mesh) == pytest.approx(volume(rod()) * 10 * np.pi / 40, rel=1e-3)
    assert shape.rest.normals[shape.rest.positions[:, 0] < -39.9, 0].min() == -1


def test_instances_of_one_mesh_bend_apart_and_leave_it_alone():
    raised = np.eye(4)
    raised[2, 3] = 5
    assembly = assembly_of(["low", "high"], placements=[np.eye(4), raised])
    upper = path(line([0, 0, 5], [40, 0, 5]))

    shapes = Bender(assembly).shapes({0: TubeSpec(REST, along_x(80)), 1: TubeSpec(upper, upper)}, PLACE)

    assert_allclose(shapes[0].mesh.box, [[0, -1, -1], [80, 1, 1]], atol=1e-5)
    assert_allclose(shapes[1].mesh.box, [[0, -1, 4], [40, 1, 6]], atol=1e-5)
    assert_array_equal(assembly.meshes[0].positions, rod().positions)


def test_the_rest_mesh_is_one_object_until_the_rest_path_or_the_step_changes():
    tubes = Bender(assembly_of(["cord", "other"]))

    def rest_mesh(*arguments, leaf=0, **options):
        return tubes.shapes({leaf: TubeSpec(*arguments, **options)}, PLACE)[leaf].rest

    first = rest_mesh(along_x(), turning_left(10, 90))
    assert rest_mesh(REST, REST, leaf=1) is not first
    assert rest_mesh(path(line([-0.0, 0, 0], [40, 0, 0])), along_x(50), twist_deg=5, braid=(6, 0.1, 8)) is first
    coarser = rest_mesh(REST, REST, max_segment_mm=2)
    assert coarser is not first
    assert rest_mesh(along_x(41), REST, max_segment_mm=2) is not coarser


def test_the_braid_is_fixed_to_the_rest_coordinates():
    shape = bent(turning_left(10, 90), twist_deg=30, braid=(6, 0.1, 8))

    x, y, z = shape.rest.positions.T
    assert (shape.braid.pitch_mm, shape.braid.depth_mm, shape.braid.strands) == (6, 0.1, 8)
    assert_allclose(shape.braid.coordinates, np.column_stack([x, z, -y]), atol=1e-5)
    assert bent(REST).braid is None


def test_a_part_with_no_geometry_has_no_shape():
    empty = replace(rod(), positions=np.zeros((0, 3)))

    assert Bender(assembly_of(["cord"], empty)).shapes({0: TubeSpec(REST, REST)}, PLACE) == {}


def test_a_refusal_names_the_part_whose_path_is_at_fault():
    tubes = Bender(assembly_of(["good", "bad"]))

    with pytest.raises(UserError) as refusal:
        tubes.shapes({0: TubeSpec(REST, REST), 1: TubeSpec(REST, along_x(0))}, PLACE)

    issue = refusal.value.issue
    assert issue.message == "deformTube() cannot bend 'the bad': path.segments[0] is a line with no length."
    assert (issue.code, issue.place) == ("clip.tube", replace(PLACE, parts=("o1.2",)))


def test_a_mesh_that_reaches_the_centre_of_a_rest_bend_is_refused():
    assert "reaches the centre of the bend" in refusal_of(REST, rest=turning_left(1, 90)).message


def test_too_fine_a_step_is_refused():
    issue = refusal_of(REST, rest=along_x(4000), mesh=rod(4000), max_segment_mm=0.05)

    assert ("700,000" in issue.message, issue.remedy) == (True, "Raise maxSegmentLength.")


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (bender, "MOST_TUBES", "0 tubes"),
        (bender, "MOST_SEGMENTS", "0 segments"),
        (bender, "MOST_TRIANGLES", "0 triangles"),
        (projection, "MOST_PAIRS", "winds"),
    ],
)
def test_the_work_of_one_frame_is_bounded(monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 0)

    assert cause in refusal_of(REST).message
