import numpy as np
import pytest
from numpy.testing import assert_allclose

from stepmotion.core.formats.meshfiles.parts import MOST_COLORS, NO_COLOR, gather_colors, make_part
from stepmotion.core.model.geometry import unit
from support.solids import box, lathe


def edge_length(mesh):
    return np.linalg.norm(np.diff(mesh.positions[mesh.edges], axis=1), axis=2).sum()


def test_a_box_has_flat_faces_and_twelve_edges():
    mesh = make_part(*box([0, 0, 0], [1, 2, 3])).mesh
    assert (len(mesh.positions), len(mesh.edges), edge_length(mesh)) == (24, 12, 24)
    assert_allclose(
        np.sum(mesh.normals * (mesh.positions - [0.5, 1, 1.5]), axis=1), np.abs(mesh.normals) @ [0.5, 1, 1.5]
    )


def test_a_cylinder_is_smooth_around_and_sharp_at_its_rims():
    mesh = make_part(*lathe([(0, 0), (5, 0), (5, 9), (0, 9)], 16)).mesh
    on_wall = np.abs(mesh.normals[:, 2]) < 0.5
    assert on_wall.sum() == 32
    assert_allclose(mesh.normals[on_wall], mesh.positions[on_wall] * [0.2, 0.2, 0], atol=1e-6)
    assert edge_length(mesh) == pytest.approx(2 * 16 * 10 * np.sin(np.pi / 16))


def test_a_large_face_stays_flat_up_to_its_fillet():
    fillet = [(20 + np.cos(angle), np.sin(angle)) for angle in np.radians([0, 30, 60, 90])]
    mesh = make_part(*lathe([(0, -1), (21, -1), *fillet, (0, 1)], 48)).mesh
    assert mesh.normals[mesh.positions[:, 2] == 1, 2].min() > np.cos(np.radians(0.1))
    assert (mesh.positions[mesh.edges, 2] == -1).all()


def test_the_tip_of_a_cone_is_shaded_like_its_sides():
    mesh = make_part(*lathe([(0, 0), (1, 0), (0, 4)], 24)).mesh
    assert_allclose(mesh.normals[mesh.normals[:, 2] > 0, 2], unit([4, 1])[1], atol=0.005)


def test_a_triangle_that_is_wound_the_wrong_way_draws_no_false_edge():
    positions, triangles = box([0, 0, 0], [1, 1, 1])
    triangles[0] = triangles[0, ::-1]
    assert len(make_part(positions, triangles).mesh.edges) == 12


def test_a_box_with_every_triangle_twice_still_has_twelve_edges():
    positions, triangles = box([0, 0, 0], [1, 1, 1])
    assert len(make_part(positions, np.vstack([triangles, triangles[:, ::-1]])).mesh.edges) == 12


def test_triangles_without_area_do_no_harm():
    positions, triangles = box([0, 0, 0], [1, 1, 1])
    mesh = make_part(positions, np.vstack([triangles, [[0, 0, 1], [2, 2, 2]]])).mesh
    assert len(mesh.edges) == 12
    assert np.isfinite(mesh.normals).all()


def test_triangles_without_a_colour_make_the_part_uncoloured_and_the_rest_a_palette():
    coloring = gather_colors(np.array([NO_COLOR] + [(1, 0, 0, 1)] * 11))
    part = make_part(*box([0, 0, 0], [1, 1, 1]), coloring)
    assert np.isnan(part.color).all()
    assert (part.mesh.palette.tolist(), part.mesh.triangle_slots.tolist()) == ([[1, 0, 0, 1]], [0] + [1] * 11)
    assert (part.mesh.triangle_slots == part.mesh.vertex_slots[part.mesh.triangles].T).all()


def test_too_many_colours_are_merged_with_their_like():
    colors = np.column_stack([np.random.default_rng(1).random((5000, 3)), np.ones(5000)])
    coloring = gather_colors(colors)
    assert len(coloring.colors) <= MOST_COLORS
    assert np.abs(coloring.colors[coloring.of_triangle] - colors).max() < 0.15
