"""What the window is built on."""

import json
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import msgspec
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from stepmotion.base.progress import Cancelled, Progress
from stepmotion.core import UserError
from stepmotion.core.frames.frame import make_frame
from stepmotion.core.motion.playing import with_drive
from stepmotion.core.session import Session, Start
from support.models import model

STROKE = 25 - 375**0.5


@pytest.fixture
def opened(kernel_reads):
    posted = SimpleQueue()
    session = Session(posted.put)

    def finish(path=None, start=None):
        session.open(path, start) if path else session.reload()
        while session.loader.path:
            posted.get(timeout=60)()
        return session

    yield finish
    session.close()


def sliders(session):
    return [name for name in session.document.dofs if session.has_slider(name)]


def exported(session):
    """The frame that an export would make of the session's options."""
    clip = session.playback.clip
    options = session.pose_options(clip) | (session.clip_options(clip) if clip else {})
    kinematics = json.loads(json.dumps(options.get("kinematics")))
    document = with_drive(session.document, options.get("drive"), kinematics, options.get("duration"))
    return document.frame(kinematics, *(("sweep", session.playback.time_s) if clip else ()))


def show(session, time_s):
    clip = session.playback.clip
    session.playback.choose(clip, time_s, clip.sample(time_s))


def test_drivers_have_sliders_and_followers_follow(opened, copy):
    session = opened(copy("slider_crank"))
    session.drive("crank", 90)
    assert (sliders(session), session.own_values, session.stop) == (["crank"], {"crank": 90}, None)
    assert (session.value_of("slide"), session.frame.values["slide"]) == approx((STROKE - 10, STROKE - 10))
    assert session.points()["pin"] == approx([15, 0, 0])
    origin, direction = session.joint_axes()["knee"]
    assert (origin, direction) == (approx([-5, 0, 0]), approx([0, 0, 1]))


def test_driving_another_joint_stops_at_its_dead_centre_and_says_why(opened, copy):
    session, heard = opened(copy("slider_crank")), []
    session.drivers_changed.connect(lambda: heard.append(sliders(session)))
    session.drive_instead("slide")
    session.drive("slide", 9)
    assert (heard, session.mobility().drivers) == ([["slide"]], ("slide",))
    assert (session.stopped, session.stop.status, session.value_of("slide")) == (
        "slide",
        "dead_centre",
        approx(STROKE, abs=0.002),
    )
    session.drive("slide", 0)
    assert (session.stop, session.stopped, session.value_of("crank")) == (None, None, approx(0, abs=1e-6))
    session.set_pose({"slide": 9})
    assert (session.stop.status, session.value_of("slide")) == ("dead_centre", 0)


def test_a_value_too_far_to_wait_for_is_refused(opened, copy):
    session = opened(copy("four_bar"))
    session.drive("crank", 1e6)
    assert (session.stop.status, session.value_of("crank")) == ("unreachable", 0)


def test_it_starts_at_the_state_and_resets_to_zero(opened, copy):
    session = opened(copy("four_bar_saved"))
    assert (session.value_of("crank"), session.range_of("crank"), session.pose_options()) == (720, (-360, 720), {})
    session.reset_pose()
    assert (session.own_values, session.range_of("crank")) == ({}, (-360, 360))
    assert session.pose_options() == {"kinematics": {"crank": 0}}


def test_a_length_without_limits_ranges_over_the_size_of_the_model(opened, copy):
    low, high = opened(copy("cam_roller")).range_of("lift")
    assert 20 < high == -low <= 100


def test_an_export_gets_the_branch_that_is_on_screen(opened, copy):
    session = opened(copy("slider_crank"))
    session.drive("crank", -150)
    assert session.pose_options() == {"kinematics": {"crank": -150}}
    session.drive_instead("slide")
    session.drive("slide", 1)
    assert session.value_of("crank") < -90
    assert_allclose(exported(session).delta, session.frame.delta, atol=1e-9)


def test_a_reload_keeps_the_pose_the_drivers_and_the_sweeps(opened, copy):
    path = copy("slider_crank")
    session = opened(path)
    session.drive("crank", -150)
    session.drive_instead("slide")
    clip = session.sweeping.add(session.sweeping.work("slide=0:2")(Progress()))
    show(session, 1)
    before, pose = session.frame.delta, session.pose
    opened()
    assert (session.pose, sliders(session), list(session.clips)) == (pose, ["slide"], [clip.id])
    assert session.playback.clip.sweep.document is session.document
    assert_allclose(session.frame.delta, before, atol=1e-9)

    good = session.document
    path.with_name(path.name + ".mech.json").write_text('{"version": 1,')
    assert (opened().document, session.issues[0].code) == (good, "bad_file")


def test_an_edit_takes_effect_at_once_and_writes_nothing(opened, copy):
    path = copy("slider_crank")
    session, on_disk = opened(path), {file: file.read_bytes() for file in path.parent.iterdir()}
    session.drive("crank", 90)
    whole = session.document.mech
    session.set_mech(msgspec.structs.replace(whole, mates=(), drivers=("wrist",)))
    assert (sliders(session), [issue.code for issue in session.issues]) == (["crank", "knee", "slide"], ["missing_dof"])
    session.drive("slide", 3)
    session.set_mech(whole)
    assert (sliders(session), session.issues, session.value_of("slide")) == (["crank"], (), approx(STROKE - 10))
    with pytest.raises(UserError, match="used twice"):
        session.set_mech(msgspec.structs.replace(whole, mates=whole.mates * 2))
    assert on_disk == {file: file.read_bytes() for file in path.parent.iterdir()}


def test_a_sweep_has_arrays_to_plot_reports_progress_and_can_be_cancelled(opened, copy):
    session, stages = opened(copy("cam_roller")), []
    sweep = session.sweeping.work("cam=0:360", 25, rate=60)(Progress(stages.append))
    arrays = (sweep.values["lift"], sweep.rates.velocities["lift"], sweep.pressure_angles["lobe"])
    assert [array[6] for array in arrays] == approx([91**0.5 - 13, -np.pi, -17.457603])
    assert (sweep.points["roller"].shape, sweep.rates.points["roller"].acceleration.shape) == ((25, 3), (25, 3))
    assert [frame.values["cam"] for frame in sweep.frames()] == approx(sweep.drive_values[:, 0])
    assert (str(stages[3]), session.own_values) == ("Sweeping 3/25", {})
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        session.sweeping.work("cam=0:360")(progress)


def test_a_sweep_plays_as_a_clip_from_any_thread_in_any_order(opened, copy):
    session = opened(copy("slider_crank"))
    clip = session.sweeping.add(session.sweeping.work("crank=0:720", 2)(Progress()))
    times = np.random.default_rng(1).uniform(0, 4, 40)
    with ThreadPoolExecutor(4) as pool:
        frames = [make_frame(session.document.kinematics, {}, sample) for sample in pool.map(clip.sample, times)]
    angles = np.radians(90 + 180 * times)
    right = 5 * np.cos(angles) + np.sqrt(400 - 25 * np.sin(angles) ** 2) - 375**0.5
    assert ([frame.values["slide"] for frame in frames], clip.loop) == (approx(right, abs=1e-9), True)


def test_readouts_follow_the_clip_until_a_slider_takes_over(opened, copy):
    session, heard = opened(copy("slider_crank"), Start(drive="crank=0:360", time_s=1)), []
    assert (session.value_of("crank"), session.playback.clip.label) == (90, "crank 0 to 360")
    session.pose_changed.connect(lambda: heard.append(session.value_of("crank")))
    show(session, 2)
    assert heard == [180]
    assert_allclose(exported(session).delta, session.frame.delta, atol=1e-9)
    session.drive("crank", 190)
    assert (session.playback.clip, session.frame.values["crank"], len(session.clips)) == (None, 190, 1)


def test_a_stopped_sweep_plays_and_exports_as_far_as_it_got(opened, copy):
    session = opened(copy("slider_crank"), Start(drive="slide=0:8", duration_s=2, time_s=2))
    assert (session.issues[0].code, session.playback.clip.loop) == ("dead_centre", False)
    assert session.value_of("slide") == approx(STROKE, abs=0.002)
    assert_allclose(exported(session).delta, session.frame.delta, atol=1e-6)


def test_one_joint_of_a_plain_model_is_animated_while_the_others_stay_live(opened):
    session = opened(model("arm"))
    assert sliders(session) == list(session.document.dofs)
    clip = session.sweeping.add(session.sweeping.work({"yaw": session.range_of("yaw")}, 2)(Progress()))
    session.drive("wrist", 10)
    assert (session.playback.clip, list(session.clips)) == (clip, [*session.document.clips, clip.id])
    assert (session.frame.values["yaw"], session.frame.values["wrist"]) == (session.range_of("yaw")[0], 10)
