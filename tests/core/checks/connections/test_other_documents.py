"""What is checked goes by what the model has, and not by its suffix."""

import json

import numpy as np
import pytest

from stepmotion.core import UserError, check, open_document
from stepmotion.core.checks.connections import make_contract
from stepmotion.core.clips.curves import Curve
from stepmotion.core.model.geometry import apply
from stepmotion.core.motion.playing import drive_clip
from support.contracts import at, continuous, distance, first, joint, outcome, spot
from support.glb_builder import GlbBuilder
from support.models import DATA


@pytest.fixture(scope="module")
def bench():
    with open_document(DATA / "xbf/bench.xbf") as document:
        yield document


@pytest.fixture
def hinged_glb(tmp_path):
    """Its animation lifts the arm 2 mm off its hinge."""
    builder = GlbBuilder(tmp_path / "arm.glb")
    builder.part(name="base")
    builder.part(name="arm")
    builder.animate(1, "translation", [0, 1], [[0, 0, 0], [0, 0.002, 0]])
    (tmp_path / "arm.glb.mech.json").write_text(json.dumps({"version": 1, "mates": [joint("pin", "base", "arm")]}))
    return builder.save()


def test_an_xbf_is_held_to_its_own_joints(bench):
    report = check(bench.path)
    assert (report["verdict"], len(report["checks"]) > 1) == ("ACCEPT_FOR_USE", True)


@pytest.mark.parametrize("part", ["pinion", "wheel", "rack", "screw", "flag"])
def test_a_sequence_of_an_xbf_is_proved_just_above_its_widest_gap_and_refuted_just_below(bench, part):
    clip, leaf, point = bench.clip("cycle"), bench.find(part).leaf_range.start, (7, 3, 5)
    deltas = (bench.frame(None, clip.id, time_s).delta[leaf] for time_s in np.linspace(0, clip.duration, 1201))
    widest_mm = max(float(np.linalg.norm(apply(delta, point) - point)) for delta in deltas)
    claim = continuous(at(part, *point), at("world", *point), clip=clip.id, interval_s=[0, clip.duration])
    proof = first(bench, claim | {"max_gap_mm": widest_mm + 0.05})["continuous"]
    assert (proof["result"], proof["bound_mm"] >= widest_mm) == ("proved", True)
    if widest_mm > 0.05:
        assert first(bench, claim | {"max_gap_mm": widest_mm - 0.05})["continuous"]["result"] == "violated"


def test_an_eased_curve_has_the_shape_of_each_span_and_jumps_where_it_holds():
    eases = np.array([[0, 1, 0, 0], [0, 0, 3, -2], [0, 0, 0, 0]], float)
    curve = Curve.eased(np.array([1.0, 3, 7, 8]), np.array([[10.0], [20], [52], [0]]), eases)
    assert [curve.at(time_s)[0] for time_s in (0, 2, 4, 7.9, 8, 9)] == pytest.approx([10, 15, 25, 52, 0, 0])
    assert curve.jumps_s.tolist() == [8]


def test_a_glb_is_held_to_the_mates_of_its_mechanism_file(hinged_glb):
    _, pin = check(hinged_glb)["checks"]
    assert (pin["id"], pin["status"], pin["worst"]["gap_mm"]) == ("run/pin", "FAIL", pytest.approx(2, abs=1e-4))


def test_a_contract_on_such_a_glb_names_nodes_unless_it_moves_joints(hinged_glb):
    assert first(hinged_glb, distance(spot("base"), spot("arm")))["worst"]["gap_mm"] == pytest.approx(2, abs=1e-4)
    with open_document(hinged_glb) as document:
        picks = [(document.find(part), (10, 0, 0)) for part in ("base", "arm")]
        contract = make_contract(document, *picks, drive_clip(document, "pin=0:60"), 10.1, continuous=True)
    assert outcome(hinged_glb, contract) == ("PASS", None)
    assert first(hinged_glb, contract)["worst"]["gap_mm"] == pytest.approx(10)


def test_a_file_of_another_kind_is_refused_with_every_kind_that_can_be_checked(tmp_path):
    (tmp_path / "notes.txt").write_text("")
    with pytest.raises(UserError, match=r"\.xbf.*\.usda") as refusal:
        check(tmp_path / "notes.txt")
    assert refusal.value.issue.code == "file.kind"
