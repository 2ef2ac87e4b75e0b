import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from stepmotion.base.issues import UserError
from stepmotion.core.attaching import with_mech
from stepmotion.core.rigging.draft import Draft
from stepmotion.core.timelines.retiming import backwards, returning, shifted, stretched, without
from stepmotion.core.timelines.sheet import (
    CAMERA,
    Cell,
    KeyPlace,
    Track,
    keys_of,
    length_of,
    sheet_of,
    track_curve,
    tracks_of,
)
from stepmotion.core.timelines.tracks import preset_values
from stepmotion.sidecar.mech.timelines import CameraKey, Eases, Key
from stepmotion.sidecar.mech.writing import mech_content
from support.timelines import animated, arm, key, values_at

SHOULDER, ELBOW = Track("joint", "shoulder"), Track("joint", "elbow")
EASES = st.sampled_from(["smooth", "through", "linear", "hold"])
SPOTS = st.builds(KeyPlace, st.integers(0, 8).map(lambda n: n / 2), st.sampled_from([SHOULDER, ELBOW]))
SHEETS = st.dictionaries(SPOTS, st.builds(Cell, st.integers(-90, 90), EASES, st.none()), min_size=1, max_size=9)
PRESETS = {"fold": {"shoulder": 0, "elbow": 120}}


def presets(name):
    return PRESETS.get(name, {})


def value_at(sheet, track, time_s):
    return track_curve(tracks_of(sheet)[track]).at(time_s)[0]


@given(SHEETS)
def test_a_sheet_comes_back_from_its_keys_with_each_ease_its_own(sheet):
    assert sheet_of(keys_of(sheet, presets), presets) == sheet


def test_things_keyed_at_one_time_play_with_their_own_eases():
    sheet = {KeyPlace(0, track): Cell(0) for track in (SHOULDER, ELBOW)} | {KeyPlace(0, CAMERA): Cell(CameraKey(0))}
    sheet |= {
        KeyPlace(2, SHOULDER): Cell(80, "hold"),
        KeyPlace(2, ELBOW): Cell(80),
        KeyPlace(2, CAMERA): Cell(CameraKey(80), "linear"),
    }
    document = animated(arm(), key(1, elbow=1))
    entry = replace(document.mech.clips[0], keys=keys_of(sheet, presets))
    frame = with_mech(document, replace(document.mech, clips=(entry,))).frame(None, "run", 0.5)
    assert (frame.values, frame.shot.azimuth_deg) == ({"shoulder": 0, "elbow": pytest.approx(8.28125)}, 20)


def test_a_key_names_its_preset_until_one_of_its_joints_leaves():
    keys = (Key(1, "fold", {"shoulder": 5}), Key(2), Key(3, "lost", explode=1))
    sheet = sheet_of(keys, presets)
    assert keys_of(sheet, presets) == keys
    assert keys_of(without(sheet, [KeyPlace(1, SHOULDER)]), presets)[0] == Key(1, values={"elbow": 120})
    assert [one.time for one in keys_of(shifted(sheet, -5), presets)] == [0, 1, 2]


@given(SHEETS)
def test_backwards_plays_the_same_values_from_the_end(sheet):
    turned, length = backwards(sheet), length_of(sheet)
    assert length_of(turned) == length
    for track, cells in tracks_of(sheet).items():
        eases = [cell.ease for cell in cells.values()]
        if "through" in eases and {"linear", "hold"} & {*eases}:
            continue  # one key cannot both be passed through and end a steady stretch
        for time in np.arange(0.13, length, 0.25):
            assert value_at(turned, track, length - time) == pytest.approx(value_at(sheet, track, time), abs=1e-6)


@given(SHEETS)
def test_returning_leaves_what_there_was_and_ends_at_the_start(sheet):
    longer = returning(sheet, 2)
    for track in tracks_of(sheet):
        assert value_at(longer, track, length_of(longer)) == value_at(sheet, track, -1)
        assert value_at(longer, track, length_of(sheet)) == value_at(sheet, track, length_of(sheet))
    assert returning(longer, 2) == longer


def test_a_camera_that_has_gone_right_round_has_no_way_to_return():
    sheet = {KeyPlace(0, CAMERA): Cell(CameraKey(30)), KeyPlace(4, CAMERA): Cell(CameraKey(390))}
    assert returning(sheet, 2) == sheet


def test_stretching_scales_every_time_and_never_merges_keys():
    sheet = {KeyPlace(time, ELBOW): Cell(time) for time in (0, 1, 4)}
    assert [spot.time_s for spot in stretched(sheet, 6)] == [0, 1.5, 6]
    for length in (0.001, 0, -3):
        with pytest.raises(UserError, match="do not fit"):
            stretched(sheet, length)


@pytest.fixture
def draft():
    eased = key(3, shoulder=9, elbow=7) | {"eases": {"values": {"elbow": "hold"}}}
    return Draft(
        animated(arm(), key(0, shoulder=40), {"time": 2, "pose": "fold"}, eased, poses={"fold": {"elbow": 120}})
    )


def test_keys_follow_a_joint_that_is_renamed(draft):
    draft.put_mate(replace(draft.mech.mates[1], name="knee"), "elbow")
    after = draft.finish()
    assert (values_at(after, 2.9)["knee"], values_at(after, 3)["knee"], after.issues) == (120, 7, ())


def test_keys_lose_a_joint_that_is_deleted_and_the_preset_that_went_with_it(draft):
    draft.remove("mates", "elbow")
    after = draft.finish()
    assert after.mech.clips[0].keys[1:] == (
        Key(2, values={"shoulder": 0}),
        Key(3, values={"shoulder": 9}, eases=Eases()),
    )
    assert "eases" not in mech_content(after.mech)["clips"][0]["keys"][2]
    assert not after.issues


def test_keys_follow_a_preset_that_is_renamed(draft):
    draft.put_pose("tuck", {"elbow": 100}, "fold")
    after = draft.finish()
    assert (after.mech.clips[0].keys[1].pose, values_at(after, 2)["elbow"]) == ("tuck", 100)


def test_keys_keep_the_values_of_a_preset_that_is_deleted(draft):
    expected = preset_values(draft.document, "fold")
    draft.remove("poses", "fold")
    assert values_at(draft.finish(), 2) == expected == PRESETS["fold"]
