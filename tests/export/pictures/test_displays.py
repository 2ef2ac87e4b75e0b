import json

import numpy as np
import pytest

from stepmotion.core import UserError
from stepmotion.viewer.display import read_display
from support.pictures import blues, differs, extent, painted, reds

LIGHT, DARK = (0xF0, 0xF4, 0xF9), (0x33, 0x33, 0x33)
IN_RED, IN_BLUE = (50, 30), (50, 170)  # from the front, as row and column
END_ON = {"direction": [1, -0.15, 0.15]}  # blue hides much of red


def ink(picture):
    return picture[..., :3].max(axis=-1) < 150


def test_presets_and_the_merging_of_groups():
    render, grid = read_display("Render"), read_display({"mode": "grid", "grid": {"opacity": 1}, "_note": 1})
    assert (render.focal_length_mm, render.edges.enabled, render.floor.placement) == (50, False, "lowest")
    assert (grid.grid.density, grid.grid.opacity, grid.axes.enabled, grid.edges.enabled) == (2, 1, True, True)
    assert read_display({"mode": "xray", "surfaces": {"enabled": False}}).surfaces.opacity == 1
    assert read_display({"floor": {}}).floor.enabled


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        ("x-ray", "Did you mean 'xray'"),
        ({"edge": {}}, "Did you mean 'edges'"),
        ({"surfaces": {"style": "shiny"}}, "flat, hidden, off, shaded"),
        ({"edges": {"color": "red"}}, "a colour such as"),
        ({"surfaces": {"colors": []}}, "surfaces.colors"),
        ({"camera": {"focalLength": 19}}, "camera.focalLength"),
        ({"lighting": {"exposure": 6}}, "lighting.exposure"),
        ({"grid": {"density": True}}, "grid.density"),
        ({"clip": {"offset": float("nan")}}, "clip.offset"),
    ],
)
def test_a_wrong_key_or_value_is_refused_with_its_place(request_, said):
    with pytest.raises(UserError, match=said):
        read_display(request_)


def test_solid_is_shaded_in_the_models_colours_with_only_visible_edges(draw):
    solid, bare = draw(display="solid", camera=END_ON), draw(display={"edges": {"enabled": False}}, camera=END_ON)
    assert tuple(solid[0, 0]) == (*LIGHT, 255)
    assert reds(solid).any()
    assert len(np.unique(bare[blues(bare)][:, 2] // 16)) > 1
    all_edges = draw(display={"edges": {"visibility": "all"}}, camera=END_ON)
    assert 100 < differs(solid, bare).sum() < 0.8 * differs(all_edges, bare).sum()


def test_xray_shows_what_is_behind(draw):
    picture = draw(display={"mode": "xray", "surfaces": {"style": "flat"}})
    through_two_faces = 0.78**2
    assert picture[IN_RED][1] == pytest.approx(LIGHT[1] * through_two_faces, abs=3)


def test_hidden_line_occludes_and_wireframe_does_not(draw):
    hidden, wire = (draw(display=mode, camera=END_ON) for mode in ("hidden-line", "wireframe"))
    for picture in (hidden, wire):
        assert not (reds(picture) | blues(picture)).any()
    assert 100 < ink(hidden).sum() < 0.8 * ink(wire).sum()
    assert ink(draw(display={"mode": "wireframe", "appearance": "dark"}))[IN_RED]
    assert reds(draw(display={"mode": "wireframe", "edges": {"color": "#f00"}})).any()


def test_colour_modes(draw):
    def colors(**surfaces):
        picture = draw({"surfaces": {"style": "flat", **surfaces}})
        return [bytes(picture[at][:3].tolist()).hex() for at in (IN_RED, IN_BLUE)]

    assert colors() == ["ff0000", "0000ff"]
    assert colors(colorMode="single") == ["b6c4ce", "b6c4ce"]
    assert colors(colorMode="single", color="#0a0") == ["00aa00", "00aa00"]
    assert colors(colorMode="by-part", colors=["#123456", "#fed"]) == ["123456", "ffeedd"]


@pytest.mark.parametrize(
    ("groups", "corner"),
    [
        ({"appearance": "dark"}, (*DARK, 255)),
        ({"background": {}}, (255, 255, 255, 255)),
        ({"background": {}, "appearance": "dark"}, (0x12, 0x13, 0x15, 255)),
        ({"background": {"color": "#080", "opacity": 0.4}}, (0, 0x88, 0, 102)),
    ],
)
def test_backdrops(draw, groups, corner):
    assert tuple(draw(groups)[0, 0]) == corner


def test_a_transparent_picture_keeps_the_colour_of_a_translucent_part(draw):
    picture = draw({"surfaces": {"style": "flat", "opacity": 0.5}}, output={"transparent": True})
    assert picture[0, 0, 3] == 0
    assert picture[IN_RED] == pytest.approx((255, 0, 0, 191), abs=2)


def test_a_clip_keeps_the_side_below_its_offset(draw):
    """x = 35 is 7/8 across the model, and falls at 169 px."""
    assert extent(painted(draw({"clip": {"offset": 0.875}})))[::2] == (8, 169)
    assert extent(painted(draw({"clip": {"offset": 0.875, "invert": True}})))[::2] == (169, 192)
    assert extent(painted(draw({"clip": {"axis": "z", "offsets": {"x": 0.1, "z": 0.5}}})))[1::2] == (50, 73)


def test_a_cut_is_capped_so_that_it_looks_solid(draw):
    """The cap is one colour, paler than its part. Without one, the cube's inside walls would show."""
    cut = draw({"clip": {"axis": "y", "invert": True}}, camera="35:25", hide="#blue")
    assert np.abs(cut[38:64, 82:122] - (255, 64, 64, 255)).max() < 2


def test_exploding_moves_parts_apart_and_the_fit_follows(draw):
    picture = draw({"exploded": {"amount": 1}})
    assert extent(painted(picture))[::2] == (8, 192)
    assert reds(picture).sum() < 0.5 * reds(draw()).sum()


def test_the_grid_lies_under_the_model_and_the_axes_start_at_the_origin(draw):
    top = {"camera": {"preset": "top", "target": [0, 0, 0], "orthographicHalfHeight": 20}}
    plain = draw(**top)
    sparse, dense = (
        differs(draw({"grid": {"density": density, "color": "#000", "opacity": 1}}, **top), plain) for density in (1, 2)
    )
    assert 0 < sparse.sum() < 0.7 * dense.sum()
    assert not dense[27:48, 102:123].any()
    left, top_row, right, bottom = extent(differs(draw({"axes": {"color": "#0f0"}}, **top), plain))
    assert (left, bottom) == pytest.approx((99, 51), abs=1)
    assert (top_row, right) > (-1, 150)


def test_render_casts_a_shadow_that_turns_with_the_light(draw):
    def render(**lighting):
        return draw(display={"mode": "render", "lighting": lighting}, camera={"preset": "0:60", "zoom": 0.6})

    def rightness_of_shadow(picture):
        shade = 255 - np.where(np.ptp(picture[..., :3], axis=-1) < 12, picture[..., 1], 255)
        return shade[:, 65:100].sum() / shade[:, 100:135].sum()  # between the cubes: red's, over blue's

    plain = render()
    assert tuple(plain[0, 0]) == (255, 255, 255, 255)
    assert rightness_of_shadow(render(rotation=180)) < 1 < rightness_of_shadow(plain)
    red_faces = reds(plain) & (plain[..., 1] < 90)
    assert render(exposure=-1)[red_faces][:, 0].mean() < 0.85 * plain[red_faces][:, 0].mean()
    assert render(fill=0)[red_faces][:, 0].mean() < plain[red_faces][:, 0].mean()
    for lighting in ({"size": 3}, {"quality": "preview"}):
        assert differs(render(**lighting), plain, by=4).mean() > 0.01


def test_the_floors_colour_place_and_finish(draw):
    def floor(**keys):
        view = {"camera": {"preset": "0:20", "target": [20, 5, 10], "orthographicHalfHeight": 25}}
        return draw({"floor": keys}, kinematics="up", hide="#red", **view)

    lowest, origin = (floor(color="#0f0", opacity=1, placement=place) for place in ("lowest", "origin"))
    green_rows = [np.average(np.arange(100), weights=255 - one[:, 130, 2]) for one in (lowest, origin)]
    assert green_rows[1] > green_rows[0] + 10
    assert differs(floor(finish="glossy"), floor()).sum() > 100


def test_a_display_file_and_view_labels(draw, tmp_path):
    (tmp_path / "look.json").write_text(json.dumps({"appearance": "dark"}), encoding="utf-16")
    plain, labelled = (draw(display=str(tmp_path / "look.json"), view_labels=flag) for flag in (False, True))
    assert tuple(plain[0, 0, :3]) == DARK
    left, top, right, bottom = extent(differs(plain, labelled))
    assert (left < 20, top < 20, right < 100, bottom < 50) == (True,) * 4


def test_supersampling_keeps_the_size_and_the_picture(draw):
    plain, fine = (draw(camera="iso", output={"renderScale": scale}) for scale in (1, 3))
    assert 0 < differs(plain, fine, by=2).mean() < 0.06
