from math import pi

import numpy as np
import pytest

from stepmotion.base.issues import UserError
from stepmotion.core import open_document
from stepmotion.core.checks.clash.frames import CheckedFrames
from stepmotion.core.checks.clash.swept import sweep_volume
from stepmotion.core.model.creases import area_vectors
from stepmotion.core.model.welding import weld
from stepmotion.export.meshes.swept import save_swept
from support.clashes import move, moved, scene, sheet
from support.glb_validator import complaints
from support.made_assemblies import volume
from support.solids import box

DISC = pi * 101 * 2


@pytest.fixture(scope="module")
def bar(tmp_path_factory):
    label = sheet((0, 0, 9), (1, 0, 9), (1, 1, 9), (0, 1, 9))
    return scene(tmp_path_factory.mktemp("bar"), bar=box((-10, -1, 0), (10, 1, 2)), label=label)


def spin(document, frames):
    step = 360 / (frames - 1)
    marks = [step * number for number in range(frames)]
    return CheckedFrames(lambda number: moved(document, bar=move(degrees=step * number)), marks, "deg", "spin")


@pytest.fixture(scope="module")
def star(bar):
    return sweep_volume(bar, spin(bar, 9), "#bar")


def test_the_recorded_frames_make_a_star(star):
    assert (star.placements, star.volume_mm3) == (9, pytest.approx(281.37, rel=1e-4))
    assert volume(star.mesh) == pytest.approx(star.volume_mm3, rel=1e-6)
    assert weld(star.mesh, 1e-6).is_closed
    facing = area_vectors(star.mesh.positions, star.mesh.triangles)
    assert (np.einsum("tki,ti->tk", star.mesh.normals[star.mesh.triangles], facing) >= 0).all()


def test_it_is_the_same_bit_for_bit(bar, star):
    again = sweep_volume(bar, spin(bar, 9), "#bar").mesh
    assert (again.positions.tobytes(), again.triangles.tobytes()) == (
        star.mesh.positions.tobytes(),
        star.mesh.triangles.tobytes(),
    )


@pytest.mark.parametrize("frames", [9, 2])
def test_refining_fills_the_disc_even_between_frames_that_look_alike(bar, frames):
    swept = sweep_volume(bar, spin(bar, frames), "#bar", 0.5)
    assert 0.97 * DISC < swept.volume_mm3 <= DISC
    assert 2 * pi * 101**0.5 / 0.5 < swept.placements < 140


def test_a_jump_is_not_filled_in(bar):
    motion = CheckedFrames(lambda number: moved(bar, bar=move((0, 50 * (number > 0.3), 0))), [0, 1])
    assert sweep_volume(bar, motion, "#bar", 1).volume_mm3 == pytest.approx(160)


def test_a_group_leaves_out_its_open_surfaces_and_says_so(bar):
    swept = sweep_volume(bar, spin(bar, 5), "#o1")
    assert swept.volume_mm3 == pytest.approx(152)
    assert [issue.message for issue in swept.issues] == [
        "The swept volume leaves out surfaces that are not closed: label."
    ]


@pytest.mark.parametrize(
    ("part", "travel", "code"),
    [("label", None, "swept.no_solid"), ("bar", 1e-300, "bad_argument"), ("bar", 0, "bad_argument")],
)
def test_refusals(bar, part, travel, code):
    with pytest.raises(UserError) as raised:
        sweep_volume(bar, spin(bar, 3), part, travel)
    assert raised.value.issue.code == code


@pytest.mark.parametrize("name", ["star.stl", "star.GLB"])
def test_a_saved_volume_opens_where_it_was(star, tmp_path, name):
    save_swept(star, tmp_path / name)
    (mesh,) = open_document(tmp_path / name).assembly.meshes
    assert volume(mesh) == pytest.approx(star.volume_mm3, rel=1e-5)
    assert mesh.box == pytest.approx(star.mesh.box, abs=1e-5)


def test_the_glb_is_valid(star, tmp_path):
    save_swept(star, tmp_path / "star.glb")
    assert complaints(tmp_path / "star.glb") == []
