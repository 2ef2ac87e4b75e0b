"""A solid's mesh is right, or an issue names the part."""

import math
from dataclasses import replace

import numpy as np
import pytest

from stepmotion.core import info, open_document
from stepmotion.core.formats.step.kernel.inspecting import Inspection
from stepmotion.core.model.mesh import Mesh
from support.made_steps import Step
from support.models import codes
from support.solids import box

pytestmark = pytest.mark.usefixtures("kernel_reads")

RISE = math.sqrt(75)
HALF_LEMON_MM3 = math.pi * (75 * RISE - 500 * math.pi / 3)
HALF_APPLE_MM3 = math.pi * (75 * RISE + 1000 * math.pi / 3)


def volume_mm3(mesh):
    return np.linalg.det(mesh.positions[mesh.triangles].astype(float)).sum() / 6


@pytest.mark.parametrize("is_apple", [False, True], ids=["lemon", "apple"])
@pytest.mark.parametrize(
    "options",
    [{}, {"side": 1}, {"side": 1, "has_seam": True}, {"side": -1, "has_seam": True}]
    + [{"side": side, "is_torus": True} for side in (0, 1, -1)],
    ids=str,
)
def test_an_arc_revolved_about_its_chord_closes_in_a_point(tmp_path, is_apple, options):
    step, side = Step(), options.get("side", 0)
    step.product("nose", step.spindle(is_apple, **options))

    document = open_document(step.write(tmp_path / "a.step"))

    (mesh,), reach, height = document.assembly.meshes, 15 if is_apple else 5, 10 if is_apple else RISE
    half_mm3 = HALF_APPLE_MM3 if is_apple else HALF_LEMON_MM3
    assert volume_mm3(mesh) == pytest.approx(half_mm3 * (1 if side else 2), rel=0.01)
    expected = [(-reach, -reach, -height * (side <= 0)), (reach, reach, height * (side >= 0))]
    np.testing.assert_allclose(mesh.box, expected, atol=0.05)
    assert set(codes(document)) <= {"step.faces_turned"}


def test_a_pointed_torus_is_right_in_a_file_of_degrees(tmp_path):
    step = Step()
    radian = step.add(step.entities[4])
    degree = step.add(f"PLANE_ANGLE_MEASURE_WITH_UNIT(PLANE_ANGLE_MEASURE(0.0174532925199433),{radian})")
    none = step.add("DIMENSIONAL_EXPONENTS(0.,0.,0.,0.,0.,0.,0.)")
    step.entities[4] = f"(CONVERSION_BASED_UNIT('DEGREE',{degree}) NAMED_UNIT({none}) PLANE_ANGLE_UNIT())"
    step.product("lemon", step.spindle(is_apple=False, is_torus=True))

    (mesh,) = open_document(step.write(tmp_path / "a.step")).assembly.meshes

    assert volume_mm3(mesh) == pytest.approx(2 * HALF_LEMON_MM3, rel=0.01)


@pytest.mark.parametrize(("width", "expected"), [(0.001, []), (5, ["step.unmeshed_faces"])])
def test_a_face_that_will_not_mesh_is_a_hole_only_if_it_could_be_seen(tmp_path, width, expected):
    step = Step()
    plate = step.box((100, 100, width))
    plane = int(step.entities[int(plate.faces[0][1:]) - 1].split(",")[-2][1:]) - 1
    step.entities[plane] = f"PLANE('',{step.axes(z=(0, 0, 1))})"  # edge-on to the face's own outline
    step.product("plate", plate)

    document = open_document(step.write(tmp_path / "a.step"))

    assert (codes(document), info(document)["triangles"]) == (expected, 10)


def test_a_face_that_stays_far_from_its_exact_area_is_reported_with_its_part(tmp_path):
    step = Step()
    step.product("bent", step.box())
    plane = next(index for index, entity in enumerate(step.entities) if entity.startswith("PLANE("))
    step.entities[plane] = f"PLANE('',{step.axes(z=(-1, 0.9, 0), x=(0, 0, 1))})"  # askew to the face's own outline

    (issue,) = open_document(step.write(tmp_path / "a.step")).issues

    assert (issue.severity, issue.code, issue.place.parts) == ("warning", "step.wrong_mesh", ("o1",))
    assert "for bent: the triangles of #o1.f1" in issue.message


def cube(*gone, size=(10, 10, 10)):
    """Six faces of two triangles each, less some of those."""
    positions, triangles = box((0, 0, 0), size)
    corners = positions[np.delete(triangles, gone, axis=0)].astype(np.float32)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).repeat(3, axis=0)
    starts = np.searchsorted(np.delete(np.arange(12), gone), np.arange(0, 13, 2))
    indices = np.arange(len(normals)).reshape(-1, 3)
    return Mesh(corners.reshape(-1, 3), normals / np.abs(normals).max(1)[:, None], indices, starts, np.zeros(6, int))


def inspected(mesh, solid=0):
    return Inspection(mesh, np.full(6, solid), chord=0.01)


def test_a_gap_counts_if_it_is_in_a_solid_and_wide_enough_to_see():
    assert not inspected(cube()).open_lengths.any()
    assert inspected(cube(0)).open_lengths.sum() == pytest.approx(20 + math.sqrt(200))
    assert inspected(cube(0, 1, 2, 3)).open_lengths.sum() == pytest.approx(80)  # their areas cancel
    assert not inspected(cube(0), solid=-1).open_lengths.any()
    assert not inspected(cube(0, size=(10, 10, 0.02))).open_lengths.any()


def test_a_face_that_is_wound_the_wrong_way_is_open_and_a_whole_solid_is_inside_out():
    mesh = cube()
    one = inspected(replace(mesh, triangles=np.vstack([mesh.triangles[:2, ::-1], mesh.triangles[2:]])))
    whole = inspected(replace(mesh, triangles=mesh.triangles[:, ::-1], normals=-mesh.normals))

    assert (one.is_folded.tolist(), one.open_lengths[0]) == ([True, *[False] * 5], pytest.approx(40))
    assert (whole.is_inside_out.all(), whole.is_folded.any(), whole.open_lengths.any()) == (True, False, False)
    assert not inspected(mesh).is_inside_out.any()
