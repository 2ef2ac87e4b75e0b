import numpy as np
import pytest

from stepmotion.core import UserError
from stepmotion.export.pictures.framing import read_camera
from support.pictures import blues, extent, painted, reds


@pytest.mark.parametrize(
    ("request_", "direction", "up"),
    [
        ("front", (0, -1, 0), (0, 0, 1)),
        ("BACK", (0, 1, 0), (0, 0, 1)),
        ("right", (1, 0, 0), (0, 0, 1)),
        ("left", (-1, 0, 0), (0, 0, 1)),
        ("Top", (0, 0, 1), (0, 1, 0)),
        ("bottom", (0, 0, -1), (0, 1, 0)),
        (None, (1, -1, 0.8), (0, 0, 1)),
        ("0:0", (0, -1, 0), (0, 0, 1)),
        ("90:0", (1, 0, 0), (0, 0, 1)),
        ("-30:60", (-0.25, -(3**0.5) / 4, 3**0.5 / 2), (0, 0, 1)),
        ({"preset": "top", "up": [1, 0, 0]}, (0, 0, 1), (1, 0, 0)),
        ({"preset": "90:0", "direction": [0, 5, 0]}, (0, 1, 0), (0, 0, 1)),
    ],
)
def test_each_form_gives_its_direction_and_up(request_, direction, up):
    right, _, back = read_camera(request_).heading("z").axes
    assert back == pytest.approx(direction / np.linalg.norm(direction))
    assert right == pytest.approx(np.cross(up, back) / np.linalg.norm(np.cross(up, back)))


@pytest.mark.parametrize(
    ("request_", "name"),
    [("Top", "top"), ({}, "iso"), ({"direction": [1, 2, 3]}, "custom"), ({"preset": "top", "name": "Plan"}, "Plan")],
)
def test_view_names(request_, name):
    assert read_camera(request_).name == name


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        ("isometric", "Write 'iso'"),
        ("side", "Write 'right'"),
        ("frnot", "Did you mean 'front'"),
        ("1:2:3", "azimuth:elevation"),
        ("nan:0", "azimuth:elevation"),
        ({"projection": "perspective"}, "display.camera"),
        ({"focalLength": 30}, "display.camera"),
        ({"zom": 2}, "Did you mean 'zoom'"),
        ({"zoom": 0}, "camera.zoom"),
        ({"zoom": True}, "camera.zoom"),
        ({"direction": [0, 0, 0]}, "is zero"),
        ({"position": [1, 2, 3], "target": [1, 2, 3]}, "position is its target"),
    ],
)
def test_refusals_say_what_to_write(request_, said):
    with pytest.raises(UserError, match=said):
        read_camera(request_)


def test_the_orthographic_fit_leaves_the_padding(draw):
    """40 mm fill 92% of 200 px, so 10 mm are 46 px."""
    picture = draw()
    assert extent(reds(picture)) == (8, 27, 54, 73)
    assert extent(blues(picture)) == (146, 27, 192, 73)
    assert extent(painted(draw(output={"padding": 0.15}))) == pytest.approx((30, 32.5, 170, 67.5), abs=0.5)


def test_zoom_target_and_half_height_are_obeyed(draw):
    assert extent(painted(draw(camera={"preset": "front", "zoom": 0.5})))[::2] == (54, 146)
    fixed = {"preset": "front", "target": [5, 0, 10], "orthographicHalfHeight": 25}
    assert extent(reds(draw(camera=fixed))) == (90, 50, 110, 70)


def test_a_position_sets_the_eye_of_a_perspective_camera(draw):
    """A 48 mm lens sees 50 mm of height at 100 mm, where the front faces are."""
    lens = {"camera": {"projection": "perspective", "focalLength": 48}}
    picture = draw(lens, camera={"position": [5, -100, 5], "target": [5, 0, 5]})
    assert extent(reds(picture)) == (90, 40, 110, 60)


def test_the_perspective_fit_backs_away_until_all_is_inside(draw):
    left, top, right, bottom = extent(painted(draw({"camera": {"projection": "perspective"}}, camera="40:25")))
    assert min(left / 200, top / 100, 1 - right / 200, 1 - bottom / 100) == pytest.approx(0.04, abs=0.011)


def test_a_loose_frame_fits_the_corners_of_the_box(draw):
    options = {"kinematics": "up", "camera": {"direction": [-1, 0, 1], "up": [0, 1, 0]}}
    tight, loose = (painted(draw(**options, output={"tightFrame": flag})).sum() for flag in (True, False))
    assert tight == pytest.approx(loose, rel=0.05)  # the cubes are at the corners that this side shows
    options["camera"]["direction"] = [1, 0, 1]
    tight, loose = (painted(draw(**options, output={"tightFrame": flag})).sum() for flag in (True, False))
    assert tight > 2 * loose
