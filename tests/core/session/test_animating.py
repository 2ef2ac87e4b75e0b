"""Making a timeline, without the window."""

import numpy as np
import pytest
from pytest import approx

from stepmotion.core.session import Session
from stepmotion.core.session.posing import Controls
from stepmotion.core.session.state import ClipPosition, LoadedDocument
from stepmotion.core.timelines.sheet import CAMERA, KeyPlace, Track
from stepmotion.sidecar.mech.timelines import CameraKey
from support.linkages import entry, four_bar, from_file, slider_crank
from support.timelines import animated, arm, key

POSES = {"fold": {"elbow": 120}, "aside": {"shoulder": 45}}
ELBOW = Track("joint", "elbow")


def session_of(document):
    session = Session(lambda _: None)
    session.editing.opened(document)
    session.show(LoadedDocument(document, Controls(document), document.start, ClipPosition(), {}))
    return session


@pytest.fixture
def session():
    """An open timeline in which the elbow is at 0, 30 and 60 degrees after 0, 2 and 4 s."""
    session = session_of(arm(poses=POSES).document)
    session.animating.new()
    for angle in (0, 30, 60):
        session.drive("elbow", angle)
        session.animating.recorder.record()
    return session


def keyed(session, dof="elbow"):
    return {spot.time_s: cell.value for spot, cell in session.animating.sheet.items() if spot.track.name == dof}


def place(session):
    return session.playback.playhead_s, session.value_of("elbow"), session.playback.gives_way


def test_each_record_keys_every_slider_and_moves_on(session):
    assert (keyed(session), keyed(session, "shoulder")) == ({0: 0, 2: 30, 4: 60}, {0: 0, 2: 0, 4: 0})
    assert (place(session), session.is_unsaved) == ((6, 60, False), True)
    session.playback.seek(1)
    assert place(session) == (1, approx(15), False)


def test_a_move_sets_out_from_the_pose_at_the_playhead_and_is_recorded_there(session):
    session.playback.seek(3)
    session.drive("shoulder", 10)
    assert place(session) == (3, approx(45), True)
    session.animating.recorder.record()
    assert (keyed(session)[3], keyed(session, "shoulder")[3], place(session)) == (45, 10, (4, 60, False))


def test_a_joint_that_had_no_key_stays_where_it_was_in_the_other_poses():
    session = session_of(animated(arm(), key(0, elbow=0), key(2, elbow=80)))
    session.animating.open("run", 4)
    session.drive("shoulder", 20)
    session.animating.recorder.record()
    assert (keyed(session), keyed(session, "shoulder")) == ({0: 0, 2: 80, 4: 80}, {0: 0, 2: 0, 4: 20})


def test_a_timeline_that_is_closed_with_no_keys_leaves_nothing_to_save():
    session = session_of(arm().document)
    session.animating.new()
    session.drive("elbow", 20)
    session.animating.close()
    assert (session.is_unsaved, session.playback.edited, session.own_values) == (False, None, {"elbow": 20})


def test_undo_gives_back_the_pose_unrecorded_and_then_the_timelines_own(session):
    session.playback.seek(3)
    session.drive("elbow", -20)
    session.animating.recorder.record()
    states = []
    for travel in (session.history.undo,) * 2 + (session.history.redo,) * 2:
        travel()
        states.append((3 in keyed(session), *place(session)))
    assert states == [(False, 3, -20, True), (False, 3, approx(45), False), (False, 3, -20, True), (True, 4, 60, False)]


def test_a_pose_comes_along_past_the_end_and_undo_finds_one_that_scrubbing_dropped(session):
    session.drive("elbow", -20)
    session.playback.seek(9)
    session.animating.recorder.key_camera()
    assert place(session) == (9, -20, True)
    session.playback.seek(2)
    assert place(session) == (2, 30, False)
    session.history.undo()
    assert place(session) == (9, -20, True)


def test_undoing_everything_closes_the_timeline_and_leaves_nothing_to_save(session):
    while session.history.can_undo:
        session.history.undo()
    assert (session.animating.entry, session.clips, session.is_unsaved, session.own_values) == (None, {}, False, {})
    while session.history.can_redo:
        session.history.redo()
    assert keyed(session) == {0: 0, 2: 30, 4: 60}


def test_a_pose_that_is_a_preset_is_recorded_by_name_and_presets_chain_in_one_step(session):
    session.set_pose(POSES["fold"])
    session.animating.recorder.record()
    assert session.animating.entry.keys[-1].pose == "fold"
    session.animating.chain_presets()
    assert [(one.time, one.pose) for one in session.animating.entry.keys] == [(0, "fold"), (2, "aside")]
    session.history.undo()
    assert (list(session.clips), session.playback.edited) == (["animation"], "animation")


def test_one_joints_key_is_moved_copied_eased_and_retyped(session):
    animating, keys = session.animating, session.animating.keys
    animating.select([KeyPlace(2, ELBOW)])
    keys.move(1)
    keys.set_ease("linear")
    keys.set_value(90)
    keys.copy()
    keys.paste()
    assert (keyed(session), list(keyed(session, "shoulder"))) == ({0: 0, 3: 90, 4: 60, 6: 90}, [0, 2, 4])
    assert session.document.frame(None, "animation", 1).values["elbow"] == approx(30)
    keys.delete()
    assert session.playback.clip.duration == 4


def test_the_camera_is_keyed_the_short_way_round(session):
    recorder = session.animating.recorder
    for time, azimuth in ((0, 170), (2, -170), (4, -20)):
        session.playback.seek(time)
        recorder.view = lambda azimuth=azimuth: CameraKey(azimuth)
        recorder.key_camera()
    assert [session.animating.sheet[KeyPlace(time, CAMERA)].value.azimuth for time in (0, 2, 4)] == [170, 190, 340]


def test_parts_fade_and_hide_from_the_playhead_on(session):
    document, recorder = session.document, session.animating.recorder
    session.playback.seek(1)
    recorder.affect([document.find("fore")], "fade out")
    recorder.affect([document.find("base")], "hide")
    opacities = [session.document.frame(None, "animation", time).opacity.tolist() for time in (1, 1.5, 2)]
    assert opacities == [[1, 1, 1], [1, 1, approx(0.5)], [0, 1, 0]]


def test_the_id_follows_the_name_only_until_it_is_saved(session):
    session.animating.rename("Pick & place")
    assert (session.playback.clip.id, session.playback.clip.label) == ("pick_place", "Pick & place")
    session.editing.opened(session.document)
    session.animating.rename("Other")
    assert (session.playback.clip.id, session.playback.clip.label) == ("pick_place", "Other")


def test_an_edit_that_could_not_be_loaded_again_is_refused(session):
    told = []
    session.animating.refused.connect(told.append)
    session.animating.stretch(1e15)
    assert (len(told), session.playback.clip.duration) == (1, 4)


def test_a_pose_at_a_followers_limit_can_be_recorded():
    session = session_of(slider_crank(limits=(-3, 3)).document)
    session.animating.new()
    for angle in (-90, 90):
        session.drive("crank", angle)
        assert session.stop.status == "limit"
        session.animating.recorder.record()
    assert (session.issues, session.playback.clip.duration) == ((), 2)


def test_a_timeline_at_fault_opens_from_its_issue_and_plays_once_it_is_mended():
    session = session_of(animated(four_bar(), key(0, rocker=0), key(1, rocker=10), key(2, rocker=170)))
    session.reveal(*session.issues)
    assert (session.playback.edited, session.playback.playhead_s, session.playback.clip) == ("run", 2, None)
    session.animating.select([KeyPlace(2, Track("joint", "rocker"))])
    session.animating.keys.delete()
    assert (session.issues, session.value_of("rocker")) == ((), approx(10))


def test_a_closed_timeline_plays_on_under_a_slider_that_it_does_not_key():
    session = session_of(animated(arm(), key(0, elbow=0), key(2, elbow=80)))
    session.playback.choose(session.clips["run"], 1)
    session.drive("shoulder", 20)
    assert (session.frame.values, session.pose_options(session.playback.clip)) == (
        {"shoulder": 20, "elbow": approx(40)},
        {"kinematics": {"shoulder": 20}},
    )
    session.drive("elbow", 5)
    assert (session.playback.clip, session.frame.values) == (None, {"shoulder": 20, "elbow": 5})


@pytest.fixture
def reaching():
    """Three links of 100 mm in a plane, a little bent."""
    mates = [entry(name, f"l{n}", f"l{n + 1}", (100 * n, 0, 0)) for n, name in enumerate("abc")]
    session = session_of(from_file(mates, points={"tip": {"part": "#l3", "point": [300, 0, 0]}}).document)
    session.set_pose({"a": 10, "b": 20, "c": 30})
    return session


def test_a_point_goes_to_a_typed_place_and_a_locked_joint_keeps_still(reaching):
    reaching.aids.lock("b", True)
    assert reaching.aids.send("tip", np.array([150, 120, 0])) == ""
    assert (reaching.aids.points()["tip"], reaching.value_of("b")) == (approx([150, 120, 0], abs=1e-4), 20)


def test_a_point_that_cannot_get_there_says_by_how_much(reaching):
    assert "stops 100 mm short" in reaching.aids.send("tip", np.array([0, 400, 0]))
    for name in "abc":
        reaching.aids.lock(name, True)
    assert reaching.aids.send("tip", np.zeros(3)) == "Every joint that moves tip is locked."


def test_a_straight_arm_draws_its_point_in_along_itself(reaching):
    reaching.reset_pose()
    assert reaching.aids.send("tip", np.array([200, 0, 0])) == ""
