import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from stepmotion.base.issues import UserError
from stepmotion.core.model.geometry import apply, identities, screws, unit
from support.models import clip_script


def test_rotate_is_right_handed_about_a_normalised_axis_through_its_origin(play):
    motion = play("m.get('base').rotate([0, 0, 7], 90, [10, 0, 0]); m.get('lid').rotate([1, 1, 1], 120)").motion

    assert_allclose(apply(motion[0], [11, 0, 3]), [10, 1, 3], atol=1e-12)
    assert_allclose(apply(motion[1], [1, 0, 0]), [0, 1, 0], atol=1e-12)
    assert_allclose(motion[2:], identities(4))


def test_a_later_call_acts_in_the_world_on_the_result_of_the_earlier(play):
    motion = play("""m.get('base').translate([5, 0, 0]).rotate([0, 0, 1], 90);
                     m.get('lid').rotate([0, 0, 1], 90).translate([5, 0, 0])""").motion

    assert_allclose(motion[:2, :3, 3], [[0, 5, 0], [5, 0, 0]], atol=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_calls_on_overlapping_handles_accumulate_in_their_order(play, seed):
    random = np.random.default_rng(seed)
    targets = {"o1": range(6), "o1.2": range(1, 5), "bolt": [2, 3], "lid": [1], "o1.1,o1.2.3": [0, 3, 4]}
    right, calls = identities(6), []
    for target in random.choice(list(targets), 150).tolist():
        axis, origin, degrees = random.normal(size=3), random.normal(size=3), random.uniform(-800, 800)
        if random.random() < 0.5:
            calls.append(f"m.get('{target}').rotate({axis.tolist()}, {degrees}, {origin.tolist()})")
            motion = screws(unit([axis]), origin[None], np.array([degrees]), np.zeros(1))
        else:
            calls.append(f"m.get('{target}').translate({axis.tolist()})")
            motion = screws(unit([axis]), origin[None], np.zeros(1), np.linalg.norm([axis], axis=1))
        right[targets[target]] = motion @ right[targets[target]]

    assert_allclose(play(";".join(calls)).motion, right, atol=1e-10)


def test_numbers_are_coerced_and_nan_reads_as_zero(play):
    motion = play("""
        m.get('base').translate(['2', NaN]).translate(new Float32Array([0, 3, 0])).translate({ 2: 4n });
        m.get('lid').rotate([0, 0, 1], NaN).rotate([0, 0, 1]).rotate([0, 0, 1], 'wide');
        m.get('o1.3').rotate([NaN, 0, 1e-200], '180', [NaN, 1, undefined]);""").motion

    assert motion[0, :3, 3].tolist() == [2, 3, 4]
    assert_allclose(motion[1], np.eye(4))
    assert_allclose(apply(motion[5], [1, 0, 0]), [-1, 2, 0], atol=1e-12)


def test_opacity_is_clamped_and_the_last_call_wins(play):
    sample = play("""m.get('o1.2').opacity(0.5); m.get('lid').opacity(-1); m.get('bolt').opacity(0.1).opacity('0.25');
                     m.get('o1.2.3.1').opacity(NaN); m.get('base').opacity(0).opacity(Infinity)""")

    assert sample.opacity.tolist() == [1, 0, 0.25, 1, 0.5, 1]
    assert sample.motion is sample.visible is None


def test_visible_goes_by_truthiness_and_the_last_call_wins(play):
    sample = play("m.get('o1.2').visible(); m.get('bolt').visible('false'); m.get('base').visible(true).visible(0)")

    assert sample.visible.tolist() == [False, False, True, True, False, True]


def test_each_frame_starts_clean_even_with_a_kept_handle(load):
    body = (
        "kept ??= m.get('lid'); if (t === 1) kept.translate([1]).opacity(0).visible(0); if (t > 2) kept.translate([5])"
    )
    clip = load("let kept;" + clip_script(body)).clips["run"]

    first, second, third = (clip.sample(time) for time in (1, 2, 3))

    assert (first.motion[1, 0, 3], first.opacity[1], first.visible[1]) == (1, 0, False)
    assert second.motion is second.opacity is second.visible is None
    assert third.motion[1, 0, 3] == 5


def test_a_frame_that_throws_leaves_nothing_behind(load):
    body = "if (t) m.get('lid').translate([t]); if (t === 1) throw new Error('no'); m.get('o1.3').translate([t])"
    clip = load(clip_script(body)).clips["run"]

    with pytest.raises(UserError, match="The clip 'run' failed: Error: no") as thrown:
        clip.sample(1)

    assert (thrown.value.issue.place.clip, thrown.value.issue.place.time_s) == ("run", 1)
    assert clip.sample(2).motion[:, 0, 3].tolist() == [0, 2, 0, 0, 0, 2]


def test_careless_arguments_throw_inside_the_script_and_say_why(evaluate):
    causes = {
        "rotate()": "TypeError: rotate() takes an axis",
        "rotate(null, 1)": "TypeError: rotate() takes an axis",
        "rotate([0, 0, 1], 1, null)": "TypeError: rotate() takes an axis",
        "rotate([0, 0, 0], 1)": "RangeError: rotate() needs an axis",
        "rotate({ x: 0, y: 0, z: 1 }, 1)": "RangeError: rotate() needs an axis",
        "rotate([0, 0, 1], Infinity)": "RangeError: rotate() got an infinite",
        "rotate([Infinity, 0, 1], 1)": "RangeError: rotate() got an infinite",
        "rotate([0, 0, 1], 1, [0, -Infinity, 0])": "RangeError: rotate() got an infinite",
        "translate()": "TypeError: translate() takes one vector",
        "translate(null)": "TypeError: translate() takes one vector",
        "translate(1, 2, 3)": "TypeError: translate() takes one vector",
        "translate([Infinity, -Infinity, 0])": "RangeError: translate() got an infinite",
    }

    thrown = evaluate(*(f"m.get('lid').{call}" for call in causes))

    assert [text[: len(cause)] for text, cause in zip(thrown.values(), causes.values(), strict=True)] == [
        *causes.values()
    ]


def test_a_method_that_does_not_exist_is_answered_with_those_that_do(play):
    with pytest.raises(UserError, match="rotate, translate, opacity, visible and deformTube"):
        play("m.get('lid').scale(2)")


def test_every_bit_of_a_number_crosses_from_the_script(play):
    # Together their bytes take every value, so none can be mistaken for a sign of the encoding.
    values = np.frombuffer(b"".join(bytes([byte] * 6) + b"\x10\x40" for byte in range(256)))
    parts = [f"p{index}" for index in range(len(values))]

    sample = play(f"{json.dumps(values.tolist())}.forEach((x, i) => m.get('p' + i).translate([x]))", parts)

    assert sample.motion[:, 0, 3].tolist() == values.tolist()
