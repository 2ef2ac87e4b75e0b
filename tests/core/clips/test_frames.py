"""Clips on a real model: their time, and how they combine with the pose."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from stepmotion.base.issues import UserError
from stepmotion.core import open_document, pose
from stepmotion.core.model.geometry import apply
from support.models import codes, copy_of, model

SCRIPT = """
const along = (x, y) => ({ normal: [0, 0, 1], segments: [{ kind: "line", start: [0, 0, 10], end: [x, y, 10] }] });
const slide = (t, m) => m.get("stand").translate([t, 0, 0]);
export const clips = {
  looping: { duration: 2, update: slide },
  once: { duration: 2, loop: false, update: slide },
  tip: { update(t, m) { m.get("pulley").rotate([1, 0, 0], 90); } },
  bend: { update(t, m) {
    m.get("cord").rotate([1, 0, 0], 90).deformTube({ rest: along(40, 0), path: along(0, 80), maxSegmentLength: 99 });
  } },
  late: { update(t, m) { if (t > 0.5) m.get("nothing"); } },
  broken: { update() { throw new Error("no"); } },
};"""


@pytest.fixture(scope="module")
def tendon(tmp_path_factory):
    """The slider `lift` raises the group `rig`, which holds the pulley and the cord, above the stand."""
    with open_document(copy_of("tendon", tmp_path_factory.mktemp("tendon"), script=SCRIPT)) as document:
        yield document


@pytest.mark.parametrize(
    ("clip", "time", "received"),
    [("looping", 1.5, 1.5), ("looping", 2, 0), ("looping", 5, 1), ("once", 2, 2), ("once", 5, 2), ("once", None, 0)],
)
def test_a_looping_clip_wraps_and_another_holds_its_end(tendon, clip, time, received):
    assert tendon.frame(None, clip, time).delta[0, 0, 3] == received


@pytest.mark.parametrize(("clip", "time"), [("once", -1), ("once", np.nan), ("once", np.inf), ("twice", 0)])
def test_a_bad_time_or_an_unknown_clip_is_refused(tendon, clip, time):
    with pytest.raises(UserError) as refusal:
        tendon.frame(None, clip, time)

    assert refusal.value.issue.code == ("clip.time" if clip == "once" else "clip.unknown")


def test_the_clip_acts_on_top_of_the_pose_about_fixed_pivots(tendon):
    delta = tendon.frame({"lift": 12}, "tip").delta

    assert_allclose(apply(delta[2], [0, 0, 0]), [0, -12, 0], atol=1e-12)


def test_moving_a_mate_s_parent_does_not_carry_its_child(tendon):
    assert tendon.frame({"lift": 12}, "once", 1).delta[:, :3, 3].tolist() == [[1, 0, 0]] + [[0, 0, 12]] * 3


def test_a_probe_is_bent_first_then_posed_then_moved(tendon):
    probes = pose(tendon, kinematics={"lift": 12}, animation="bend", probes=[("cord", [10, 0, 11])])["probes"]

    assert_allclose(probes, [[0, -23, 20]], atol=1e-9)


def test_a_group_cannot_be_probed_while_one_of_its_parts_bends():
    with pytest.raises(UserError, match="do not move as one"):
        pose(model("tendon"), animation="straighten", time=1, probes=[("rig", [10, 0, 11])])


def test_a_broken_clip_is_refused_with_its_cause_and_the_sliders_work(tendon):
    assert codes(tendon) == ["clip.threw"]
    with pytest.raises(UserError, match="in the clip 'broken', Error: no"):
        tendon.frame(None, "broken")

    assert tendon.frame({"lift": 5}).delta[3, 2, 3] == 5


def test_a_bad_target_that_is_reached_later_fails_only_that_frame(tendon):
    with pytest.raises(UserError, match="no part matches 'nothing'"):
        tendon.frame(None, "late", 0.75)

    assert_allclose(tendon.frame(None, "late", 0.25).delta, tendon.frame().delta)
