"""Animated GLB files, played back and compared with the clips that they came from."""

import numpy as np
import pytest

from stepmotion.core import UserError
from stepmotion.core.model.geometry import apply, corners
from support.glb_validator import complaints
from support.models import clip_script, copy_of, expected, model

LEVER, PIN = "o1.2", "o1.3"
EXACT_MM = 2e-3  # float32 keys, a metre from their pivot


def error_mm(glb, document, clip, times, start=0, pose=None):
    """How far any corner of any part's box is, in the file at these times, from where the clip has it."""
    errors = []
    for time in times:
        matrices = document.frame(pose, clip, start + time).delta @ document.assembly.placements
        for leaf, matrix, box in zip(document.leaves, matrices, document.assembly.local_boxes, strict=True):
            offsets = apply(glb.matrix(leaf.id, time), corners(box)) - apply(matrix, corners(box))
            errors.append(np.linalg.norm(offsets, axis=1).max())
    return max(errors)


def key_times(glb):
    (times,) = {tuple(times) for times, _ in glb.channels.values()}
    return list(times)


def travel(glb, part, time):
    return glb.matrix(part, time)[:3, 3] - glb.matrix(part)[:3, 3]


@pytest.mark.parametrize(
    ("name", "clip", "pose"),
    [("arm", "transfer", None), ("arm", "nod", "pick"), ("gearbox", "explode", None), ("nested", "peck", "load")],
)
def test_at_each_key_every_part_is_where_the_clip_has_it(name, clip, pose, glb_of, as_exported):
    glb = glb_of(model(name), animation={"clip": clip, "fps": 5}, kinematics=pose)

    assert [animation["name"] for animation in glb.json["animations"]] == [clip]
    assert error_mm(glb, as_exported(model(name)), clip, key_times(glb), pose=pose) < EXACT_MM
    assert glb.warnings == []
    assert complaints(glb.path) == []


def test_the_motion_is_what_cadgen_computes(glb_of):
    reference = expected("gearbox")
    frames = [one for one in reference["frames"] if one["clip"] == "mesh" and not one["kinematics"]]

    glb = glb_of(model("gearbox"), animation={"clip": "mesh", "fps": 2})

    assert frames
    for frame in frames:
        for part, delta in frame["delta"].items():
            matrix = np.reshape(delta, (4, 4)) @ np.reshape(reference["parts"][part]["placement"], (4, 4))
            assert glb.matrix(part, frame["time"] % 12) == pytest.approx(matrix, abs=1e-3)


@pytest.mark.parametrize(
    "body",
    [
        pytest.param("m.get('lever').rotate([0, 0, 1], 300 * t, [1000, -400, 0]);", id="far pivot"),
        pytest.param(
            "m.get('lever').rotate([1, 2, 2], 300 * t, [500, 0, 90]).translate([t, 2 * t, 2 * t]);", id="screw"
        ),
        pytest.param(
            "m.get('knob').rotate([1, 0, 0], -99 * t, [0, 70, 9]);"
            "m.get('o1.2,o1.5').rotate([0, 1, 0], 200 * t, [300, 0, 0]);"
            "m.get('o1.2,o1.3,o1.5').rotate([0, 0, 1], 150 * t, [0, 9, 0]);",
            id="chain of three",
        ),
        pytest.param("m.get('lever').rotate([0, 0, 1], 300 * t, [200, 0, 0]).translate([90 * t, 0, 0]);", id="wheel"),
    ],
)
def test_parts_stay_on_their_axes_between_keys(body, scripted, glb_of, as_exported):
    path = scripted(body)

    glb = glb_of(path, animation={"clip": "run", "fps": 3})

    assert error_mm(glb, as_exported(path), "run", np.arange(0, 1, 0.07)) < EXACT_MM
    assert glb.warnings == []


def test_an_arm_whose_joints_change_speed_stays_in_one_piece_between_keys(glb_of, as_exported):
    placements = as_exported(model("arm")).assembly.placements
    glb = glb_of(model("arm"), animation={"clip": "transfer", "fps": 1})

    for time in np.arange(0.5, 6):
        delta = [glb.matrix(f"o1.{leaf + 1}", time) @ np.linalg.inv(placements[leaf]) for leaf in range(5)]
        for leaf, joint in {2: (0, 0, 40), 3: (0, 0, 130), 4: (75, 0, 130)}.items():
            assert apply(delta[leaf], joint) == pytest.approx(apply(delta[leaf - 1], joint), abs=EXACT_MM)


def test_a_tumbling_part_is_right_at_its_keys(scripted, glb_of, as_exported):
    path = scripted("m.get('pin').rotate([1, t, t * t], 170 * t, [40 * t, 0, 5]).translate([0, Math.sin(9 * t), 0]);")

    glb = glb_of(path, animation={"clip": "run", "fps": 20})

    assert error_mm(glb, as_exported(path), "run", key_times(glb)[:-1]) < EXACT_MM
    assert error_mm(glb, as_exported(path), "run", np.arange(0.025, 1, 0.05)) < 0.2


def test_only_what_changes_has_a_channel(scripted, glb_of, as_exported):
    path = scripted(
        "m.get('lever').rotate([0, 0, 1], 90 * t, [50, 0, 0]); m.get('pin').translate([t, 0, 0]);"
        "m.get('latch').rotate([1, 0, 0], 30).translate([0, 0, 7]);"
    )

    glb = glb_of(path, animation="run")

    assert [glb.animated(part) for part in glb.parts] == [[], ["rotation"], ["translation"], [], []]
    assert glb.summary["channels"] == 2
    assert error_mm(glb, as_exported(path), "run", [0.5]) < EXACT_MM  # so the latch has its offset


def test_a_group_that_moves_as_one_has_one_channel(glb_of):
    glb = glb_of(model("nested"), animation={"clip": "peck", "fps": 5})

    assert [glb.animated(part) for part in ("o1.2.1", "o1.2.2.3")] == [["translation"]] * 2
    assert (glb.summary["channels"], len(glb.channels)) == (5, 3)


def test_the_file_starts_at_zero_and_its_static_pose_is_the_first_sample(scripted, glb_of, as_exported):
    path = scripted("m.get('lever').rotate([0, 1, 0], 100 * t * t, [9, 9, 9]);", "duration: 2, loop: false")

    glb = glb_of(path, animation={"clip": "run", "fps": 4, "start": 1})

    assert key_times(glb) == [0, 0.25, 0.5, 0.75, 1]
    assert glb.summary == {"clip": "run", "fps": 4, "samples": 4, "seconds": 1, "start": 1, "channels": 1}
    assert error_mm(glb, as_exported(path), "run", key_times(glb), start=1) < EXACT_MM
    assert glb.matrix(LEVER) == pytest.approx(glb.matrix(LEVER, 0))


@pytest.mark.parametrize(
    ("loop", "keys", "samples", "times", "travels"),
    [
        pytest.param(True, {}, 4, [0, 0.5, 1, 1.5, 2], [0, 0.5, 1, 1.5, 2], id="the closing key does not wrap"),
        pytest.param(True, {"start": 1}, 4, [0, 0.5, 1, 1.5, 2], [0, 0.5, -1, -0.5, 0], id="a loop lasts one lap"),
        pytest.param(True, {"seconds": 1.25}, 3, [0, 0.5, 1, 1.25], [0, 0.5, 1, 1.25], id="halves round up"),
        pytest.param(True, {"seconds": 1.2}, 2, [0, 0.5, 1.2], [0, 0.5, 1.2], id="less rounds down"),
        pytest.param(True, {"seconds": 0.1}, 1, [0, 0.1], [0, 0.1], id="one sample at least"),
        pytest.param(False, {"start": 1, "seconds": 2}, 4, [0, 0.5, 1, 1.5, 2], [0, 0.5, 1, 1, 1], id="the end holds"),
    ],
)
def test_the_span(loop, keys, samples, times, travels, scripted, glb_of):
    path = scripted("m.get('pin').translate([t, 0, 0]);", f"duration: 2, loop: {str(loop).lower()}")

    glb = glb_of(path, animation={"clip": "run", "fps": 2, **keys})

    assert glb.summary["samples"] == samples
    assert key_times(glb) == pytest.approx(times)
    assert [travel(glb, PIN, time)[0] for time in times] == pytest.approx(travels, abs=1e-4)
    assert ["last pose is held" in warning for warning in glb.warnings] == ([] if loop else [True])


def test_each_quaternion_takes_the_sign_nearest_the_one_before(scripted, glb_of):
    glb = glb_of(scripted("m.get('lever').rotate([1, 1, 0], 1790 * t);"), animation={"clip": "run", "fps": 10})

    ((_, turns),) = glb.channels.values()
    assert (np.einsum("ki,ki->k", turns[1:], turns[:-1]) > 0).all()
    assert glb.warnings == []  # 179° a key


@pytest.mark.parametrize("angle", ["180 * 40 * t", "360 * 40 * t", "725 * 40 * t", "270 * Math.min(1, 40 * t)"])
def test_half_a_turn_or_more_between_keys_warns(angle, scripted, glb_of):
    path = scripted(f"m.get('lever').rotate([0, 0, 1], {angle}); m.get('pin').rotate([0, 0, 1], t);")

    (warning,) = glb_of(path, animation={"clip": "run", "fps": 40}).warnings

    assert "180° or more" in warning and "lever (#o1.2)" in warning and "pin" not in warning


def test_a_span_in_which_nothing_moves_gives_a_static_file_and_says_so(scripted, glb_of):
    glb = glb_of(scripted("m.get('pin').translate([5, 0, 0]);"), animation="run")

    assert "animations" not in glb.json and glb.summary["channels"] == 0
    assert "Nothing moves" in glb.warnings[0]
    assert complaints(glb.path) == []


def test_a_mirrored_part_moves_as_the_clip_says(handmade, cube, glb_of, as_exported):
    script = {"language": "javascript", "source": clip_script("m.get('a').rotate([0, 1, 1], 40 * t, [80, 0, 0]);")}
    path = handmade({"a": cube()}, placements={"a": np.diag([1, -1, 1, 1])}, animation=script)

    glb = glb_of(path, animation={"clip": "run", "fps": 1})

    assert error_mm(glb, as_exported(path), "run", [0, 0.4, 3.5]) < EXACT_MM


def test_a_moving_part_without_geometry_warns(handmade, cube, glb_of):
    script = {"language": "javascript", "source": clip_script("m.get('o1').translate([t, 0, 0]);")}

    glb = glb_of(handmade({"a": cube(), "datum": cube(faces=0)}, animation=script), animation={"clip": "run", "fps": 1})

    assert glb.warnings == ["The clip moves datum (#o1.2), but there is no geometry there to export."]
    assert glb.summary["channels"] == 1


def test_fading_and_hiding_are_refused_by_name_with_the_ways_out(glb_of):
    with pytest.raises(UserError) as both:
        glb_of(model("reveal"), animation="blink")
    with pytest.raises(UserError) as one:
        glb_of(model("reveal"), animation={"clip": "blink", "drop": ["opacity"]})

    assert "`opacity` on window (#o1.2.2)" in str(both.value) and "`visible` on led (#o1.5)" in str(both.value)
    assert "`opacity`" not in str(one.value) and "`visible` on led (#o1.5)" in str(one.value)
    assert '"drop": ["opacity", "visible"]' in one.value.issue.remedy and "video" in one.value.issue.remedy


def test_a_refusal_names_six_parts_and_counts_the_rest(tmp_path, glb_of):
    with pytest.raises(UserError, match=r"\(#o1\.5\) and 4 more"):
        glb_of(copy_of("reveal", tmp_path, script=clip_script("m.get('o1').opacity(0.5);")), animation="run")


def test_a_flash_between_two_keys_is_refused_too(scripted, glb_of):
    with pytest.raises(UserError, match="`visible` on pin"):
        glb_of(scripted("m.get('pin').visible(t < 0.1 || t > 0.3);"), animation={"clip": "run", "fps": 2})


def test_effects_outside_the_span_or_on_hidden_parts_lose_nothing(glb_of):
    early = glb_of(model("reveal"), animation={"clip": "open", "seconds": 1, "fps": 4})
    without = glb_of(model("reveal"), animation={"clip": "open", "fps": 4}, hide="#tub,#cover,#o1.6,#o1.7,#o1.8,#o1.9")

    assert (early.summary["channels"], early.warnings) == (4, [])
    assert (without.summary["channels"], without.warnings) == (1, [])


def test_dropped_effects_keep_their_state_at_the_start(glb_of):
    glb = glb_of(model("reveal"), animation={"clip": "open", "start": 3, "fps": 4, "drop": ["opacity", "visible"]})

    (lid,), (window,), (tub,) = (glb.materials(part) for part in ("o1.2.1", "o1.2.2", "o1.1"))
    alphas = [material["pbrMetallicRoughness"]["baseColorFactor"][3] for material in (lid, window, tub)]
    assert alphas == pytest.approx([0.6, 0.6 * expected("reveal")["parts"]["o1.2.2"]["baseOpacity"], 1])
    assert lid["alphaMode"] == "BLEND" and "alphaMode" not in tub
    assert list(glb.parts) == ["o1.1", "o1.2.1", "o1.2.2", "o1.3", "o1.4", "o1.5"]
    faded, hidden = glb.warnings
    assert "`opacity` is dropped" in faded and "tub (#o1.1), lid (#o1.2.1), window (#o1.2.2)" in faded
    assert "leaves out screw (#o1.6)" in hidden
    assert complaints(glb.path) == []


def test_dropping_visible_warns_of_parts_that_stay_and_of_motion_that_is_lost(scripted, glb_of):
    path = scripted(
        "m.get('pin').visible(t > 0.5).translate([t, 0, 0]); m.get('knob').visible(t < 0.5).translate([t]);"
    )

    stays, left_out, lost = glb_of(path, animation={"clip": "run", "drop": ["visible"]}).warnings

    assert "knob (#o1.5) will be shown throughout" in stays
    assert "leaves out pin (#o1.3)" in left_out and "motion of pin (#o1.3) is lost" in lost


def test_a_clip_that_hides_everything_at_the_start_is_refused(scripted, glb_of):
    with pytest.raises(UserError, match="hides every part at the start"):
        glb_of(scripted("m.get('o1').visible(t > 0.5);"), animation={"clip": "run", "drop": ["visible"]})


def test_a_crowd_of_parts_that_spin_alike_shares_its_keys(handmade, cube, glb_of):
    mesh, count = cube(), 200
    placements = {f"p{i}": [[1, 0, 0, 40 * i], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]] for i in range(count)}
    body = f"for (let i = 0; i < {count}; i++) m.get('p' + i).rotate([0, 0, 1], 90 * t, [40 * i, 0, 0]);"
    script = {"language": "javascript", "source": clip_script(body)}

    glb = glb_of(handmade(dict.fromkeys(placements, mesh), placements, animation=script), animation="run")

    assert (len(glb.channels), len(glb.json["animations"][0]["samplers"]), len(glb.json["accessors"])) == (count, 1, 5)
    assert apply(glb.matrix(f"o1.{count}", 1), (10, 0, 0)) == pytest.approx([40 * (count - 1), 10, 0], abs=EXACT_MM)


def test_too_many_separate_motions_are_refused_before_they_are_held(scripted, glb_of, monkeypatch):
    monkeypatch.setattr("stepmotion.export.meshes.glb.recording._MOST_MATRICES", 100)

    with pytest.raises(UserError, match="fewer seconds, or a lower fps"):
        glb_of(scripted("m.get('pin').translate([t, 0, 0]);"), animation="run")
