from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from stepmotion.core.clips.tubes.refinement import refine
from stepmotion.core.clips.tubes.spec import TubeFault
from support.made_assemblies import rod, volume


def face_areas(mesh):
    """Vector areas, so a triangle that is turned over shows."""
    a, b, c = mesh.positions[mesh.triangles].transpose(1, 0, 2).astype(float)
    areas = np.cross(b - a, c - a) / 2
    return np.add.reduceat(np.column_stack([areas, np.linalg.norm(areas, axis=1)]), mesh.face_starts[:-1])


def line_length(mesh, lines):
    return np.linalg.norm(np.diff(mesh.positions[lines], axis=1), axis=2).sum()


@given(st.tuples(*[st.floats(-1, 1) | st.sampled_from([0, 0.5, 1])] * 3), st.floats(0, 1))
def test_slicing_at_any_slant_keeps_the_solid_and_leaves_no_triangle_across_a_slice(slope, offset):
    mesh = replace(rod(radius=4), curves=np.array([[3, 20], [14, 1]]))

    fine = refine(mesh, mesh.positions @ np.array(slope) + offset)

    levels = fine.positions @ np.array(slope) + offset
    for cells in (fine.triangles, fine.edges, fine.curves):
        assert (np.ceil(levels[cells].max(axis=1) - 0.002) - np.floor(levels[cells].min(axis=1) + 0.002) <= 1).all()
    assert volume(fine) == pytest.approx(volume(mesh))
    assert_allclose(face_areas(fine), face_areas(mesh), atol=1e-6)
    assert line_length(fine, fine.edges) == pytest.approx(40)
    assert line_length(fine, fine.curves) == pytest.approx(line_length(mesh, mesh.curves))
    assert_allclose(np.linalg.norm(fine.normals, axis=1), 1)


def test_the_sliced_solid_has_no_cracks_even_between_faces():
    mesh = rod(radius=4)
    fine = refine(mesh, mesh.positions @ np.array([0.31, 0.73, -0.4]))

    _, welded = np.unique(fine.positions, axis=0, return_inverse=True)
    corners = welded[fine.triangles]
    sides = Counter(zip(corners.ravel().tolist(), np.roll(corners, -1, axis=1).ravel().tolist(), strict=True))
    assert set(sides.values()) == {1}
    assert all((end, start) in sides for start, end in sides)


def test_too_many_triangles_are_refused_before_they_are_made():
    mesh = rod(length=1e9)

    with pytest.raises(TubeFault, match="the limit is 700,000"):
        refine(mesh, mesh.positions[:, 0].astype(float))
