import json
import re
from math import cos, radians
from pathlib import Path

import numpy as np
import pytest

from stepmotion.base.progress import Cancelled, Progress
from stepmotion.core import UserError, check, open_document
from stepmotion.core.checks.connections import make_contract, run_checks, save_contract
from stepmotion.core.model.geometry import apply
from stepmotion.core.model.mesh import DEFAULT_TOLERANCE
from support.commands import run
from support.contracts import SAG_MM, at, continuous, distance, first, full, joint, outcome, spot
from support.made_steps import Step, mate
from support.models import clip_script, model

TIP, FOLLOWER = at("arm", 35), at("follower")
SWING = """
m.get("arm").rotate([0, 0, 1], 355 + 10 * t);
m.get("follower").translate([35 * Math.cos(Math.PI / 36), 35 * Math.sin(Math.PI / 36) * (2 * t - 1), 0]);
"""


def one_second(body):
    return clip_script(body, "duration: 1")


@pytest.fixture(scope="module")
def engine():
    with open_document(model("slider-crank")) as document:
        yield document


def test_a_clip_is_sampled_to_its_unwrapped_end_but_never_proved(rig, short_scan):
    document = rig(one_second(SWING))
    result = first(document, continuous(TIP, FOLLOWER))
    assert result["worst"] == {"time_s": 0.5, "gap_mm": pytest.approx(SAG_MM)}
    assert result["samples"][-1]["a_mm"][1] > 3
    assert (result["status"], result["continuous"]["reason"]) == ("NEEDS_REVIEW", "unsupported")
    assert "'run'" in result["message"] and "glb build" in result["message"]
    assert outcome(document, distance(TIP, FOLLOWER, interval_s=[0, 1.5])) == ("UNKNOWN", "interval_not_covered")


def test_the_baked_clip_is_proved(rig, tmp_path):
    baked, as_cached = tmp_path / "baked.glb", ("--mesh-tolerance", DEFAULT_TOLERANCE.chord)
    assert run("glb", "build", rig(one_second(SWING)).path, baked, "--animation", "run", *as_cached).code == 0
    result = first(baked, continuous(spot("arm", 0.035), spot("follower")))
    assert (result["status"], result["continuous"]["bound_mm"]) == ("PASS", pytest.approx(SAG_MM, abs=1e-3))


@pytest.mark.parametrize(("until_s", "result"), [(0.3000001, "undecided"), (0.301, "violated")])
def test_a_brief_gap_hides_from_samples_yet_is_never_accepted(rig, until_s, result):
    document = rig(one_second(f'if (t > 0.3 && t < {until_s}) m.get("follower").translate([2, 0, 0]);'))
    assert check(document, distance(at("arm"), FOLLOWER, segments=64))["verdict"] == "ACCEPT_FOR_USE"
    proof = first(document, continuous(at("arm"), FOLLOWER))["continuous"]
    assert proof["result"] == result
    if result == "violated":
        assert document.frame(None, "run", proof["witness"]["time_s"]).delta[2, 0, 3] == proof["witness"]["gap_mm"] == 2


def test_points_are_given_in_the_world_in_the_part_or_by_a_face(rig):
    document = rig(one_second('m.get("thumb").translate([t, 0, 0]);'), [mate("lift", "o1.1", "o1.4", "slider")])

    def place(point, **others):
        return first(document, distance(point, at("world"), **others))["samples"][0]["a_mm"]

    assert place(spot("#tool", 1, 2, 3)) == pytest.approx([43, 1, 3])
    assert place(at("o1.4", 1, 2, 3), kinematics={"lift": 7}) == pytest.approx([1, 2, 10])
    centres = {tuple(np.round(place({"path": "#tool", "point": f"#tool.f{face}"}), 6)) for face in range(1, 7)}
    assert centres == {(35, 5, 5), (45, 5, 5), (40, 0, 5), (40, 10, 5), (40, 5, 0), (40, 5, 10)}
    assert outcome(document, distance(at("hand"), FOLLOWER)) == ("UNKNOWN", "unsupported_motion")
    assert outcome(document, distance(at("foot"), FOLLOWER)) == ("FAIL", "missing_target")
    for point, cause in ((spot("#hand"), "subassembly"), ({"path": "#tool", "point": "#tool.f7"}, "has 6 faces")):
        with pytest.raises(UserError, match=cause):
            place(point)


def test_a_clip_that_throws_is_unknown_at_that_time(rig):
    report = run_checks(rig(one_second('if (t > 0.6) throw new Error("oops");')), distance(TIP, TIP, segments=2))
    (issue,) = (check.issue for check in report.checks)
    assert (report.verdict, issue.code, issue.place.time_s) == (
        "INSUFFICIENT_EVIDENCE",
        "check.evaluation_failed",
        0.75,
    )
    assert "oops" in issue.message


def test_a_bent_tube_is_not_measured():
    with open_document(model("tendon")) as document:
        clip = next(iter(document.clips))
        cord = at(document.leaves[next(iter(document.frame(None, clip).shapes))].id)
        assert outcome(document, distance(cord, at("world"), clip=clip)) == ("UNKNOWN", "unsupported_motion")


def test_a_missing_part_file_leaves_every_check_unknown(tmp_path):
    step = Step()
    root = step.product("top")
    step.place(step.product("box", step.box()), root, "base")
    step.place(step.external("gone", "gone.step"), root, "gone")
    path = step.write(tmp_path / "top.step")
    assert outcome(path, full("clock", duration_s=1, tolerance_s=0)) == ("UNKNOWN", "missing_dependency")
    assert outcome(path, None) == ("UNKNOWN", "missing_dependency")


@pytest.mark.parametrize(("clip", "cause"), [(None, "good, broken"), ("god", "Did you mean 'good'")])
def test_an_unclear_clip_is_an_error(engine, clip, cause):
    with pytest.raises(UserError, match=cause):
        check(engine, distance(at("rod"), at("crank"), clip=clip))


def test_the_example_has_a_good_clip_and_a_broken_one(engine):
    report = check(engine)
    failed = {one["id"]: one["worst"] for one in report["checks"] if one["status"] != "PASS"}
    assert (report["verdict"], list(failed)) == ("REJECT", ["broken/big_end", "broken/small_end"])
    assert failed["broken/big_end"] == {"time_s": 0.5, "gap_mm": pytest.approx(26 * (1 - cos(radians(45))))}
    assert [one["sample_count"] for one in report["checks"]] == [0] + [257] * 8
    assert report["not_covered"] == ["stroke"]
    assert list(report["sha256"]) == [f"slider-crank.step{end}" for end in ("", ".json", ".mech.json")]
    assert run_checks(engine, clip=engine.clip("good")).verdict == "ACCEPT_FOR_USE"


def test_a_failure_is_an_issue_with_bands_and_points_to_draw(engine):
    report = run_checks(engine, clip=engine.clip("broken"))
    issue, ranges_s = next((check.issue, check.finding.ranges_s) for check in report.checks if check.issue)
    assert (issue.severity, issue.code) == ("error", "check.distance")
    assert (issue.place.clip, issue.place.time_s, issue.place.parts) == ("broken", 0.5, ("o1.2", "o1.4"))
    assert ranges_s == [(second + 1 / 32, second + 31 / 32) for second in range(4)]
    result = next(one for one in report.checks if one.id == "broken/big_end")
    worst = result.finding.evidence
    drawn = result.points_in(engine.frame(None, "broken", worst.time_s))
    assert np.linalg.norm(drawn[0] - drawn[1]) == pytest.approx(worst.gap_mm)
    assert drawn[:, ::2] == pytest.approx(np.array([worst.a_mm, worst.b_mm])[:, ::2])


def test_each_kind_of_mate_allows_its_own_motion_and_no_other(rig):
    spin = 'for (const part of ["arm", "follower", "tool"]) m.get(part).rotate([%s], 90 * t);'
    script = "export const clips = {"
    for name, axis in (("z", "0, 0, 1"), ("x", "1, 0, 0")):
        script += f"{name}: {{ duration: 1, update(t, m) {{ {spin % axis} }} }},"
    mates = [joint("ball", "world", "follower", "spherical"), joint("weld", "base", "tool", "fastened")]
    mates.append(joint("slot", "base", "hand", "slider"))
    report = check(rig(script + "};", [mate("hinge", "o1.1", "o1.2")], {"mates": mates}))
    gaps = {one["id"]: one["worst"]["gap_mm"] for one in report["checks"][1:] if one["status"] == "FAIL"}
    assert gaps == pytest.approx({"z/weld": 45 * 2**0.5, "x/hinge": 10 * 2**0.5, "x/weld": 10 * 2**0.5})
    assert report["not_covered"] == ["slot"]


def test_a_snapped_part_and_a_busy_subassembly_raise_no_alarm(rig):
    rough = joint("pin", "base", "tool", childAxis={"origin": [45, 0, 0], "dir": [0, 0, 1]})
    wrist = joint("wrist", "base", "hand", origin=(100, 0, 0))
    script = one_second('m.get("tool").rotate([0, 0, 1], 90 * t); m.get("thumb").translate([0, 9 * t, 0]);')
    report = check(rig(script, mech={"mates": [rough, wrist]}))
    assert [one["status"] for one in report["checks"]] == ["PASS"] * 3


def test_a_load_warning_fails_the_model(rig):
    ran = run("check", rig(mates=[mate("hinge", "o1.1", "o1.9")]).path)
    assert ran.code == 1
    assert ran.out.startswith("FAIL  model: ") and "No connection was measured" in ran.out


def test_picked_points_are_saved_as_a_contract_that_the_command_runs(engine, tmp_path):
    picks = (engine.find("crank"), np.array([0.0, -14, 0])), (engine.find("rod"), [13, -25, 26 * 0.75**0.5])
    for clip, code in (("good", 0), ("broken", 1)):
        contract = make_contract(engine, *picks, engine.clip(clip), 0.01, pose=engine.start, keep_distance=True)
        save_contract(contract, tmp_path / "pin.json")
        assert run("check", engine.path, tmp_path / "pin.json").code == code
    assert contract["length_mm"] == pytest.approx(np.hypot(26, 11))
    assert contract["a"] == {"path": "#crank", "point": [0, -14, 0]}
    with pytest.raises(UserError, match="max_gap_mm"):
        save_contract(contract | {"max_gap_mm": -1}, tmp_path / "pin.json")
    assert json.loads((tmp_path / "pin.json").read_bytes()) == contract


def test_a_saved_contract_keeps_the_pose(engine):
    pose, _ = engine.resolve_pose({"crank": 200})
    picks = (engine.find("piston"), (0, 0, 0)), (engine.find("frame"), (0, 0, 0))
    samples = first(engine, make_contract(engine, *picks, engine.clip("good"), 1, pose=pose))["samples"]
    assert samples[0]["a_mm"] == pytest.approx(apply(engine.frame(pose).delta[4], (0, 0, 0)), abs=1e-9)
    assert samples[0]["gap_mm"] > 10


def test_a_run_can_be_cancelled(engine):
    progress = Progress(lambda stage: stage.done == 5 and progress.cancel())
    with pytest.raises(Cancelled):
        run_checks(engine, progress=progress)


def test_the_contracts_in_the_manual_hold(engine):
    manual = (Path(__file__).parents[4] / "docs" / "connections.md").read_text(encoding="utf-8")
    contracts = [json.loads(text) for text in re.findall(r"```json\n(.*?)```", manual, re.DOTALL)]
    assert [one["status"] for contract in contracts for one in check(engine, contract)["checks"]] == ["PASS"] * 3
