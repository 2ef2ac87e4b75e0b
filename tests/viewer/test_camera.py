import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepmotion.core.model.geometry import corners
from stepmotion.viewer.camera import STANDARD_VIEWS, Camera

angles = st.floats(-400, 400)
screens = st.tuples(st.floats(-1, 1), st.floats(-1, 1))
cameras = st.builds(
    lambda yaw, pitch, lens: Camera(np.array([5.0, -3, 8]), focal_length_mm=lens).orbited(yaw, pitch, np.zeros(3)),
    angles,
    angles,
    st.sampled_from([None, 20, 50, 200]),
)


@given(cameras, screens)
def test_a_point_on_a_ray_projects_to_its_screen_position(camera, screen):
    origin, direction = camera.ray(screen)
    assert camera.project(origin + 77 * direction) == pytest.approx(screen, abs=1e-9)


@given(cameras, screens, st.floats(0.1, 10))
def test_zoom_keeps_still_what_is_under_the_cursor(camera, screen, factor):
    point = camera.target + camera.half_height_mm * np.array(screen) @ camera.axes[:2]
    assert camera.zoomed(factor, screen).project(point) == pytest.approx(screen, abs=1e-9)


@given(cameras, angles, angles)
def test_orbiting_keeps_z_up_and_the_pivot_in_place(camera, yaw, pitch):
    pivot = np.array([10.0, 20, -5])
    turned = camera.orbited(yaw, pitch, pivot)
    assert turned.axes[0, 2] == pytest.approx(0, abs=1e-9)
    assert turned.axes[1, 2] >= -1e-9
    assert turned.project(pivot) == pytest.approx(camera.project(pivot), abs=1e-9)


@given(cameras, st.floats(0.3, 3), st.booleans())
def test_a_fit_far_from_the_origin_just_fills_the_padded_picture(camera, aspect, keep_target):
    points = corners(np.array([[1e5, 2e5, 0], [1e5 + 30, 2e5 + 10, 70]]))
    camera = Camera(points.mean(axis=0), camera.direction, camera.up, 1, camera.focal_length_mm)
    screen = camera.fitted(lambda: [points], aspect, 0.1, keep_target).project(points)
    assert np.abs(screen / (aspect, 1)).max() == pytest.approx(0.8)


@pytest.mark.parametrize("name", STANDARD_VIEWS)
def test_a_glide_ends_where_it_should_even_half_way_round(name):
    start, end = Camera(direction=(0, -1, 0)), Camera().looking(*STANDARD_VIEWS[name])
    np.testing.assert_allclose(start.towards(end, 1 - 1e-9).axes, end.axes, atol=1e-6)
