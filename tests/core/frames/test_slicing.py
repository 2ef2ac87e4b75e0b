import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from stepmotion.core.formats.meshfiles.parts import Coloring, make_part
from stepmotion.core.frames.slicing import Plane, cut_mesh, signed_area
from stepmotion.core.model.geometry import rotation
from support.solids import box, lathe

CUBE = box([-1, -1, -1], [1, 1, 1])
OCTAHEDRON = lathe([(0, -1), (1, 0), (0, 1)], 4)


def mesh_of(*solids):
    firsts = np.cumsum([0, *(len(positions) for positions, _ in solids)])
    triangles = [triangles + first for (_, triangles), first in zip(solids, firsts, strict=False)]
    return make_part(np.vstack([positions for positions, _ in solids]), np.vstack(triangles)).mesh


def at_height(z, linear=None):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[2, 3] = np.eye(3) if linear is None else linear, -z
    return matrix


def ngon_area(radius, sides):
    return sides / 2 * radius**2 * np.sin(2 * np.pi / sides)


def test_a_box_gives_one_rectangle_of_four_corners():
    cut = cut_mesh(mesh_of(box([1, 2, 0], [4, 7, 1])), at_height(0.3))
    (loop,) = cut.loops
    assert_allclose(sorted(loop.round(9).tolist()), [[1, 2], [1, 7], [4, 2], [4, 7]])
    assert (cut.area_mm2, cut.length_mm, cut.lines) == (pytest.approx(15), pytest.approx(16), ())


@pytest.mark.parametrize("linear", [np.eye(3), np.diag([-1.0, 1, 1])], ids=["as written", "mirrored"])
def test_material_runs_anticlockwise_and_a_hole_clockwise(linear):
    tube = mesh_of(lathe([(2, 0), (5, 0), (5, 4), (2, 4), (2, 0)], 24))
    areas = sorted(map(signed_area, cut_mesh(tube, at_height(1, linear)).loops))
    assert_allclose(areas, [-ngon_area(2, 24), ngon_area(5, 24)], rtol=1e-6)


@given(st.floats(-0.999, 0.999))
def test_any_cut_of_an_octahedron_is_a_square(z):
    cut = cut_mesh(mesh_of(OCTAHEDRON), at_height(z))
    assert (len(cut.loops), cut.lines) == (1, ())
    assert cut.area_mm2 == pytest.approx(2 * (1 - abs(z)) ** 2, abs=1e-5)


@pytest.mark.parametrize(
    ("solid", "linear", "area"),
    [
        (OCTAHEDRON, np.eye(3), 2),
        (CUBE, rotation([1, 0, 0], 45), 4 * 2**0.5),
        (CUBE, rotation([1, -1, 0], np.degrees(np.arccos(3**-0.5))), 3 * 3**0.5),
    ],
    ids=["through four vertices", "along two edges", "across the diagonal"],
)
def test_a_cut_through_vertices_and_edges_is_closed(solid, linear, area):
    cut = cut_mesh(mesh_of(solid), at_height(0, linear))
    assert (len(cut.loops), cut.lines, cut.area_mm2) == (1, (), pytest.approx(area))


@pytest.mark.parametrize(("z", "radius", "in_front"), [(0, 2, True), (1, 5, True), (2, 5, False), (3, 1, False)])
def test_a_face_in_the_plane_counts_with_the_side_that_has_more_material(z, radius, in_front):
    steps = mesh_of(lathe([(0, 0), (2, 0), (2, 1), (5, 1), (5, 2), (1, 2), (1, 3), (0, 3)], 12))
    cut = cut_mesh(steps, at_height(z))
    assert (cut.area_mm2, cut.in_front) == (pytest.approx(ngon_area(radius, 12)), in_front)


@pytest.mark.parametrize("matrix", [at_height(5), at_height(1), at_height(-1)], ids=["clear", "top tip", "bottom tip"])
def test_a_plane_that_misses_or_only_touches_a_tip_cuts_nothing(matrix):
    assert not cut_mesh(mesh_of(OCTAHEDRON), matrix)


def test_solids_that_touch_keep_their_material():
    cut = cut_mesh(
        mesh_of(box([0, 0, -1], [1, 1, 1]), box([1, 0, -1], [2, 1, 1]), box([2, 1, -1], [3, 2, 1])), np.eye(4)
    )
    assert (cut.area_mm2, cut.lines) == (pytest.approx(3), ())


def test_cracks_between_faces_and_a_face_wound_backwards_are_bridged():
    positions, triangles = CUBE
    triangles = np.vstack([triangles[:2, ::-1], triangles[2:]])
    loose = positions[triangles].reshape(-1, 3) + np.random.default_rng(0).uniform(-1e-4, 1e-4, (36, 3))
    cut = cut_mesh(mesh_of((loose, np.arange(36).reshape(-1, 3))), at_height(0.3))
    assert (cut.area_mm2, cut.lines) == (pytest.approx(4, abs=0.01), ())


def test_an_open_surface_gives_a_line_and_no_material():
    positions, triangles = CUBE
    cut = cut_mesh(mesh_of((positions, triangles[2:])), np.eye(4))
    assert (cut.loops, len(cut.lines), cut.length_mm) == ((), 1, pytest.approx(6))


def test_a_sheet_in_the_plane_gives_its_rim_and_curves_in_the_plane_are_kept():
    positions, triangles = CUBE
    sheet = cut_mesh(mesh_of((positions, triangles[-2:])), at_height(1))
    assert (sheet.loops, sheet.length_mm) == ((), pytest.approx(8))
    wires = make_part(positions, triangles[:0], curves=np.array([[1, 3], [0, 1]])).mesh
    assert cut_mesh(wires, at_height(1)).length_mm == pytest.approx(2)


def test_a_cut_has_the_colour_of_most_of_its_outline():
    coloring = Coloring(np.eye(4)[:2], np.array([1] * 4 + [0] * 8))  # the two long sides are the rarer colour
    assert cut_mesh(make_part(*box([0, 0, -1], [1, 9, 1]), coloring).mesh, np.eye(4)).slot == 1


def test_a_plane_takes_points_of_the_world_to_its_own():
    plane = Plane(np.array([0, 5.0, 0]), np.array([1.0, 0, 0]), np.array([0, 0, 1.0]))
    assert_allclose(plane.from_world @ [2, 4, 3, 1], [2, 3, 1, 1])
