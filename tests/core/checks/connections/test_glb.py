import numpy as np
import pytest

from stepmotion.core import UserError, check
from stepmotion.core.checks.connections import make_contract, run_checks
from support.contracts import CHORD_M, SAG_MM, continuous, distance, first, full, outcome, spot
from support.glb_builder import GlbBuilder, as_gltf, turn

Z = (0, 0, 1)
TIP, FOLLOWER = spot("arm", 0.035), spot("follower")


@pytest.fixture
def glb(tmp_path):
    """Node 0 is the arm and node 1 the follower."""
    builder = GlbBuilder(tmp_path / "arm.glb")
    builder.part(name="arm")
    builder.part(name="follower")
    return builder


def swing(glb, end_deg=365, name="run"):
    glb.animate(0, "rotation", [0, 1], [turn(Z, 355), turn(Z, end_deg)], name=name)
    glb.animate(1, "translation", [0, 1], CHORD_M, name=name)
    return glb.save()


@pytest.mark.parametrize("end_deg", [365, 5])
def test_the_arm_is_proved_whether_or_not_its_angle_wraps(glb, end_deg):
    result = first(swing(glb, end_deg), continuous(TIP, FOLLOWER))
    assert (result["status"], result["worst"]) == ("PASS", {"time_s": 0.5, "gap_mm": pytest.approx(SAG_MM, abs=1e-3)})
    proof = result["continuous"]
    assert (proof["result"], proof["evaluations"]) == ("proved", 2)
    assert SAG_MM < proof["bound_mm"] < SAG_MM + 1e-3
    assert proof["margin_mm"] == pytest.approx(1e-6 + 3e-7 * 35 * (1 + np.pi), rel=1e-3)


@pytest.mark.parametrize("jump_s", [0.7, 1])
def test_both_sides_of_a_jump_are_tested(glb, jump_s):
    """The follower drifts off until the arm leaps after it, so the gap is zero at every key."""
    glb.animate(0, "translation", [0, jump_s, 2], [[0, 0, 0], [0.0006, 0, 0], [0.0006, 0, 0]], "STEP")
    glb.animate(1, "translation", [0, jump_s], [[0, 0, 0], [0.0006, 0, 0]])
    path, ends = glb.save(), (spot("arm"), FOLLOWER)
    assert outcome(path, distance(*ends)) == ("PASS", None)
    witness = first(path, continuous(*ends))["continuous"]["witness"]
    assert witness == pytest.approx({"time_s": jump_s, "gap_mm": 0.6}, abs=1e-6)
    assert first(path, continuous(*ends, max_gap_mm=0.61))["continuous"]["bound_mm"] == pytest.approx(0.6, abs=1e-5)


def test_a_cubic_overshoot_between_equal_keys_is_found(glb):
    glb.animate(
        1,
        "translation",
        [0, 1],
        [[0, 0, 0], [0, 0, 0], [0.01, 0, 0], [0.01, 0, 0], [0, 0, 0], [0, 0, 0]],
        "CUBICSPLINE",
    )
    result = first(glb.save(), continuous(spot("arm"), FOLLOWER))
    assert (result["worst"]["gap_mm"], result["continuous"]["result"]) == (0, "violated")


def test_single_precision_keys_fall_on_their_decimals(glb):
    glb.animate(0, "scale", [0, 0.1, 0.7], np.ones((3, 3)))
    result = first(glb.save(), distance(spot("arm"), FOLLOWER, interval_s=[0, 0.7]))
    assert [sample["time_s"] for sample in result["samples"]] == pytest.approx([0, 0.05, 0.1, 0.4, 0.7], abs=1e-15)


def test_animations_are_chosen_by_name_or_number(glb):
    swing(glb)
    path = swing(glb, 400, "wide")
    for choice, status in (("run", "PASS"), (0, "PASS"), ("wide", "FAIL"), (1, "FAIL")):
        assert first(path, distance(TIP, FOLLOWER, animation=choice))["status"] == status
    for choice, cause in ((None, "names none"), (2, "no animation 2"), ("wid", "Did you mean 'wide'")):
        with pytest.raises(UserError, match=cause):
            check(path, distance(TIP, FOLLOWER, animation=choice))


def test_nodes_need_no_mesh_and_are_found_by_path_or_number(tmp_path):
    glb = GlbBuilder(tmp_path / "empties.glb")
    for name, x in (("left", 1), ("right", 2)):
        glb.add("nodes", name=name, children=[glb.add("nodes", name="pin")], translation=[x, 0, 0])
    glb.animate(0, "scale", [0, 1], np.ones((2, 3)))
    assert first(glb.save(), distance(spot("/left/pin"), spot("#2")))["worst"]["gap_mm"] == 1000
    assert outcome(glb.path, distance(spot("/pin"), spot("left"))) == ("FAIL", "missing_target")
    with pytest.raises(UserError, match="/left/pin, /right/pin"):
        check(glb.path, distance(spot("pin"), spot("left")))


def test_missing_evidence_is_never_a_pass(glb):
    contract = distance(TIP, FOLLOWER)
    assert outcome(swing(glb), contract | {"interval_s": [0, 2]}) == ("UNKNOWN", "interval_not_covered")
    assert outcome(glb.path, full("clock", duration_s=1, tolerance_s=0, time_codes_per_second=1))[1] == "no_clock"
    glb.json["nodes"][0]["skin"] = glb.add("skins", joints=[1])
    assert outcome(glb.save(), contract) == ("UNKNOWN", "unsupported_motion")
    glb.add("images", uri="my%20paint.png")
    assert outcome(glb.save(), contract) == ("UNKNOWN", "missing_dependency")
    glb.path.with_name("my paint.png").touch()
    assert list(check(glb.path, contract)["sha256"]) == ["arm.glb", "my paint.png"]


def test_picked_points_make_a_contract_that_is_drawn_where_it_was_measured(glb):
    glb.json["nodes"][0] |= {"name": "", "translation": [0, 0.5, 0], "rotation": turn((1, 0, 0), 30)}
    swing(glb)
    document = glb.open()
    picks = [(document.leaves[0], (10, 20, 530)), (document.leaves[1], (1, 2, 3))]
    result = run_checks(document, make_contract(document, *picks, document.clip("run"), 0.5)).checks[0]
    assert result.points_in(document.frame()) == pytest.approx(np.array([point for _, point in picks]))
    worst = result.finding.evidence
    drawn = result.points_in(document.frame(None, "run", min(worst.time_s, 1 - 1e-12)))
    assert as_gltf(drawn) * 1000 == pytest.approx(np.array([worst.a_mm, worst.b_mm]))
    assert result.parts == tuple(leaf.id for leaf in document.leaves)
