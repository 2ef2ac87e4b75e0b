"""What makes Render fit for a product page, and a cap unlike a face."""

from dataclasses import replace

import numpy as np
import pytest

from stepmotion.viewer.camera import Camera
from stepmotion.viewer.display import read_display
from stepmotion.viewer.offscreen import OffscreenView
from support.pictures import differs, extent

STEEL, PLASTIC = (0.2, 1, 0, 0), (0.5, 0, 0, 0)
CUT = {"clip": {"axis": "y", "invert": True}}


def unsmoothed(document, finish, camera, display="render"):
    """Draw grey blocks as the window does, with one sample of the light for each pixel."""
    colors, finishes = (np.tile(row, (len(document.appearance.colors), 1)) for row in ((0.75, 0.75, 0.75, 1), finish))
    grey = replace(document, appearance=replace(document.appearance, colors=colors, finishes=finishes.astype(float)))
    with OffscreenView(grey, grey.frame(), (240, 160), samples=0) as view:
        view.scene.display, view.scene.camera = read_display(display), camera
        picture = view.draw()[..., 1].astype(float)
        assert view.scene.issue is None
    return picture


def along(picture, camera, start, end):
    """Return the pixels on a line of the model."""
    x, y = camera.project(np.linspace(start, end, 20)).T
    return picture[(80 - 80 * y).astype(int), (120 + 80 * x).astype(int)]


def test_a_flat_metal_face_runs_from_light_to_dark_and_a_plastic_one_hardly(blocks_document):
    camera = Camera(np.array([20, 5, 5.0]), (0, -1, 0.5), half_height_mm=18, focal_length_mm=50)
    steel, plastic = (
        np.ptp(along(unsmoothed(blocks_document, finish, camera), camera, (1, 5, 10), (9, 5, 10)))
        for finish in (STEEL, PLASTIC)
    )
    assert steel > 25
    assert plastic < 12


def test_soft_shade_has_no_halftone(blocks_document):
    """Red hides part of the room from blue's inner wall."""
    camera = Camera(np.array([30, 5, 5.0]), (-1, -0.9, 0.2), half_height_mm=3, focal_length_mm=100)
    display = {"mode": "render", "lighting": {"size": 3, "rotation": -20}}
    wall = unsmoothed(blocks_document, PLASTIC, camera, display)[20:140, 70:170]
    assert np.abs(np.diff(wall, 2, axis=1)).mean() < 0.8


@pytest.mark.parametrize(("camera", "rotation"), [("iso", 0), ("20:15", 90), ("0:70", 180)])
def test_the_shadow_ends_inside_a_fitted_picture(draw, camera, rotation):
    display = {"mode": "render", "lighting": {"rotation": rotation}}
    picture = draw(display=display, camera=camera, kinematics="up", width=120, height=120)
    shadow = differs(picture, (255, 255, 255), by=3) & (np.ptp(picture[..., :3], axis=-1) < 12)
    left, top, right, bottom = extent(differs(picture, (255, 255, 255), by=1))
    assert shadow.sum() > 300
    assert (min(left, top) > 0, max(right, bottom) < 120) == (True, True)


def test_a_grey_part_is_orange_inside_and_neighbours_are_hatched_differently(draw):
    picture = draw(display={"surfaces": {"colorMode": "single", "color": "#aaa"}} | CUT)
    slants = []
    for cap in (picture[32:68, 13:49], picture[32:68, 151:187]):
        assert np.median(cap[..., 0] - cap[..., 2]) > 80
        assert 0.05 < (cap[..., 0] < 0.75 * cap[..., 0].max()).mean() < 0.4
        down, across = np.gradient(cap[..., 0])
        slants.append(np.sign((down * across).sum()))
    assert sorted(slants) == [-1, 1]


def test_a_hidden_line_drawing_hatches_its_caps_and_no_face(draw):
    whole, cut = (draw(display={"mode": "hidden-line"} | groups)[32:68, 13:49] for groups in ({}, CUT))
    assert not differs(whole, whole[0, 0]).any()
    assert 0.1 < differs(cut, whole).mean() < 0.5
