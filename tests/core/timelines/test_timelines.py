import random

import numpy as np
import pytest

from stepmotion.base.issues import UserError
from stepmotion.core.attaching import with_mech
from stepmotion.core.clips.protocol import Shot
from stepmotion.sidecar.mech.model import EMPTY
from support.gear_trains import differential
from support.linkages import cranks, four_bar, from_file, gears, hinged, jansen, meet, slider_crank
from support.timelines import animated, arm, course_of, key, values_at


def five_bar():
    left, right = 30j, 60 + 30j
    return hinged(
        *[("left", "frame", "a", 0), ("right", "frame", "b", 60), ("la", "a", "c", left), ("rb", "b", "d", right)],
        ("tip", "c", "d", meet(left, 60, right, 60)),
    ).set_drivers("left", "right")


def miss_mm(document, time_s, pose=None):
    values = document.kinematics.vector(values_at(document, time_s, pose))
    return max(group.miss_mm(values) for group in document.linkage.groups)


OUT_OF_STEP = key(0, left=0, right=0), key(1, "through", left=25), key(1.5, right=-30), key(2, left=40)
MOTIONS = {
    "tree": lambda: animated(
        arm(), key(0, shoulder=0, elbow=5), key(1, "through", elbow=40), key(2, shoulder=90, elbow=60)
    ),
    "loop": lambda: animated(four_bar(), key(0, crank=0), key(2, crank=500)),
    "two drivers": lambda: animated(five_bar(), *OUT_OF_STEP),
    "gears": lambda: animated(gears(), key(0, a=20), key(2, a=200)),
    "differential": lambda: animated(
        from_file(**differential()), key(0, left=0, right=9), key(1, left=90), key(2, right=-50)
    ),
}


@pytest.mark.parametrize("name", MOTIONS)
def test_rates_are_those_of_the_frames(name):
    document, step = MOTIONS[name](), 1e-4
    course = course_of(document)
    for time in (0.31, 0.77, 1.42, 1.9):
        before, now, after = (document.kinematics.vector(values_at(document, time + n * step)) for n in (-1, 0, 1))
        rates = course.rates_at(time)
        assert rates.values == pytest.approx(now, abs=1e-8)
        assert rates.velocities == pytest.approx((after - before) / (2 * step), rel=1e-5, abs=1e-4)
        assert rates.accelerations == pytest.approx((after - 2 * now + before) / step**2, rel=1e-3, abs=0.05)
    assert bool(course.followers) == (name in ("loop", "two drivers"))


def test_a_clip_ends_with_the_rates_that_it_arrives_with():
    course = course_of(
        animated(arm(), key(0, shoulder=0, elbow=0), key(1, "hold", elbow=9), key(2, "linear", shoulder=8))
    )
    assert course.rates_at(2).velocities.tolist() == [4, 0]


@pytest.mark.parametrize(
    "document",
    [
        lambda: animated(jansen(), key(0, crank=0), key(1, crank=400), key(1.5, "hold", crank=-90), key(2, crank=0)),
        MOTIONS["two drivers"],
    ],
)
def test_loops_are_closed_and_the_same_in_any_order(document):
    document, times = document(), np.linspace(0, 2, 41).tolist()
    forwards = {time: values_at(document, time) for time in times}
    random.Random(1).shuffle(times)
    assert {time: values_at(document, time) for time in times} == forwards
    assert max(miss_mm(document, time) for time in times) < 1e-8


def test_a_parallelogram_stays_one_through_its_change_points():
    document = animated(cranks(0, 50, changePoints="straight"), key(0, c0=0), key(1, c0=120), key(3, c0=700))
    for time in np.linspace(0, 3, 31):
        assert values_at(document, time)["c1"] == pytest.approx(values_at(document, time)["c0"], abs=1e-3)


def test_a_loop_is_closed_with_the_slider_of_a_driver_that_has_no_key():
    document = animated(five_bar(), key(0, left=0), key(1, left=30))
    assert values_at(document, 0.6, {"right": -20})["right"] == -20
    assert miss_mm(document, 0.6, {"right": -20}) < 1e-8
    assert course_of(document, {"right": -20}).rates_at(0.6).values == pytest.approx(
        list(values_at(document, 0.6, {"right": -20}).values())
    )


def test_keys_may_drive_one_loop_by_different_joints():
    document = animated(four_bar(), key(0, crank=60), key(1, rocker=20), key(2, crank=360))
    assert values_at(document, 1)["rocker"] == pytest.approx(20)
    assert values_at(document, 2)["crank"] == 360
    assert miss_mm(document, 0.5) < 1e-8


def test_a_preset_sets_every_slider_and_no_follower():
    keys = key(0, crank=90), {"time": 1, "pose": "rest"}, {"time": 2, "pose": "far", "values": {"rocker": 5}}
    document = animated(four_bar(), *keys, poses={"rest": {}, "far": {"crank": 170}})
    assert values_at(document, 1) == pytest.approx(dict.fromkeys(document.dofs, 0), abs=1e-8)
    assert values_at(document, 2)["rocker"] == pytest.approx(5)


def test_a_coupling_can_be_keyed():
    document = animated(
        arm(couplings=[{"name": "curl", "gears": {"shoulder": 30, "elbow": 60}}]), key(0, curl=0), key(1, curl=1)
    )
    assert values_at(document, 0.5, {"elbow": 5}) == pytest.approx({"shoulder": 15, "elbow": 35, "curl": 0.5})


GEARED = {"couplings": [{"name": "curl", "gears": {"elbow": 60}}], "limits": {"elbow": [-10, 45]}}
FAULTS = [
    (arm, key(2, elbwo=5), "timeline.unknown_dof", "Did you mean 'elbow'?"),
    (lambda: arm(poses={"fold": {}}), {"time": 2, "pose": "fodl"}, "timeline.unknown_pose", "Did you mean 'fold'?"),
    (arm, {"time": 2, "opacity": {"#fro": 0}}, "timeline.unknown_part", "fore"),
    (arm, key(0.5), "timeline.order", "in order of time"),
    (lambda: arm(limits={"elbow": [-10, 45]}), key(2, elbow=50), "timeline.unreachable", "-10 to 45"),
    (lambda: arm(**GEARED), key(2, curl=1), "timeline.unreachable", "-10 to 45"),
    (lambda: slider_crank(limits=(-3, 3)), key(2, crank=360), "timeline.unreachable", "-3 to 3"),
    (four_bar, key(2, rocker=170), "timeline.unreachable", "instead"),
]


@pytest.mark.parametrize(("mechanism", "bad", "code", "remedy"), FAULTS)
def test_a_bad_key_is_an_issue_with_its_clip_and_time_and_other_clips_work(mechanism, bad, code, remedy):
    first = key(1, **dict.fromkeys(bad.get("values", {}).keys() - {"elbwo"}, 0))
    other = {"id": "other", "keys": [{"time": 0, "explode": 0}, {"time": 1, "explode": 1}]}
    document = animated(mechanism(), first, bad, clips=[other])
    (issue,) = document.issues
    assert (issue.code, issue.place.clip, issue.place.time_s) == (code, "run", bad["time"])
    assert remedy in issue.remedy
    assert document.frame(None, "other", 0.5).explode == 0.5
    with pytest.raises(UserError, match=f"{bad['time']:g} s"):
        document.clip("run")
    plain = with_mech(document, EMPTY)
    assert not (plain.issues or plain.clips or plain.lost)


def test_the_second_timeline_of_an_id_is_skipped():
    document = animated(arm(), key(1, elbow=1), clips=[{"id": "run", "keys": [key(2, elbow=2)]}])
    assert [issue.code for issue in document.issues] == ["timeline.id"]
    assert document.clip("run").duration == 1


def test_a_timeline_with_no_length_is_no_issue_until_it_is_asked_for():
    document = animated(arm(), key(0, elbow=1))
    assert not document.issues
    with pytest.raises(UserError, match="no length"):
        document.clip("run")


def test_the_camera_and_the_parts_have_tracks_of_their_own():
    document = animated(
        arm(),
        {"time": 0, "camera": {"azimuth": 0, "halfHeight": 10}, "opacity": {"#fore": 1}},
        {"time": 1, "opacity": {"#fore": 0}, "ease": "linear"},
        {"time": 2, "camera": {"azimuth": 360, "halfHeight": 1000}},
    )
    assert document.frame(None, "run", 0.25).opacity.tolist() == [1, 1, 0.75]
    frame = document.frame(None, "run", 1)
    assert frame.visible.tolist() == [True, True, False]
    assert frame.shot == Shot(180, None, None, pytest.approx(100))
