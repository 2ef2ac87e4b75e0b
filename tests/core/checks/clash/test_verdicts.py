"""Models that once got the wrong verdict, and the reference cases for proofs and ranges."""

import json
import shutil

import pytest

from stepmotion.base.worker import Worker, WorkerDied
from stepmotion.core import open_document, sweep
from stepmotion.core import range as ranges
from stepmotion.core.checks.clash.live import LiveChecker
from support.clashes import move, moved, round_body
from support.commands import run
from support.made_steps import Step, mate, write_sidecar
from support.models import DATA, REAL, needs_real_files

CASES = DATA / "clashes"
RUNS = [
    pytest.param(path.parent, case, id=f"{path.parent.name}-{number}")
    for path in sorted(CASES.glob("*/expected.json"))
    for number, case in enumerate(json.loads(path.read_bytes())["runs"])
]

pytestmark = pytest.mark.usefixtures("kernel_reads")


@pytest.mark.parametrize(("folder", "case"), RUNS)
def test_known_answers(folder, case, monkeypatch):
    monkeypatch.chdir(folder)
    ran = run(*case["args"])
    assert ran.code == case["exit"]
    for wanted in case["expect"]:
        value = ran.json
        for step in wanted["path"]:
            value = value[step]
        assert value == (pytest.approx(wanted["value"], abs=wanted["tol"]) if "tol" in wanted else wanted["value"])


def test_the_least_gap_is_the_same_under_a_wider_limit():
    found = sweep(CASES / "clearance-wrong-frame/drum.step", drive="spin=300:360", frames=11, clearance=2)
    (gap,) = found["interference"]["clearance"]["pairs"]
    assert (gap["distance"], gap["distanceGrade"], gap["at"]) == (pytest.approx(0.5002, abs=2e-4), "exact", 342)


def test_live_checks_pass_thin_ducts_that_are_apart_and_see_them_cross():
    with open_document(CASES / "thin-tubes-false-clash/ducts.step") as ducts:
        live = LiveChecker(ducts)
        assert (live(ducts.frame()), live(moved(ducts, inner=move((700, 0, 5))))) == ([], [(0, 1)])


def test_a_lid_stops_at_its_own_box():
    with open_document(CASES / "lid-through-box/casket.step") as casket:
        live = LiveChecker(casket)
        assert (live(casket.frame()), live(casket.frame({"hinge": -5}))) == ([], [(0, 1)])
        contact = live.first_contact(lambda share: casket.frame({"hinge": 60 - 90 * share}))
        assert 60 - 90 * contact.share == pytest.approx(0, abs=0.01)


def test_a_graze_that_the_facets_hide_is_never_proved_and_a_miss_as_narrow_is(tmp_path):
    step = Step()
    root, roller = step.product("rollers"), step.product("roller", round_body(step, 20, 10))
    step.place(roller, root, "roller", x=(0.99, 0.13, 0))
    step.place(roller, root, "grazed", at=(60, 39.99, 0), x=(0.99, 0.05, 0))
    step.place(roller, root, "missed", at=(-60, 40.01, 0), x=(0.99, 0.05, 0))
    slide = mate("x", "o1.2", "o1.1", "slider", towards=(1, 0, 0), limits=(-99, 99))
    with open_document(write_sidecar(step.write(tmp_path / "rollers.step"), kinematics={"mates": [slide]})) as document:
        grazed, missed = (sweep(document, drive=f"x=0:{end}", frames=2, prove=True) for end in (99, -99))
        assert missed["interference"]["continuous"]["result"] == "proved"
        assert grazed["interference"]["continuous"]["open"] == [pytest.approx([60 - 0.894, 60 + 0.894], abs=0.1)]
        assert "roller and grazed may touch around x = " in ranges(document)["warnings"][0]["message"]


def test_a_gap_that_the_facets_hide_gets_its_witness():
    found = sweep(CASES / "clearance-wrong-frame/drum.step", drive="spin=320:380", frames=2, clearance=0.51, prove=True)
    assert found["interference"]["continuous"]["witness"]["at"] == pytest.approx(342, abs=15)


def losing(monkeypatch, count):
    """The first so many booleans end as if their worker had been killed."""
    call, lost = Worker.call, []

    def call_or_die(worker, function, *arguments, **options):
        if function == "common" and len(lost) < count:
            lost.append(function)
            raise WorkerDied(-9)
        return call(worker, function, *arguments, **options)

    monkeypatch.setattr(Worker, "call", call_or_die)
    return lost


def test_a_lost_boolean_is_tried_again_and_is_never_clear(monkeypatch):
    press = CASES / "press-fit/press.step"
    losing(monkeypatch, 1)
    assert run("clash", press).code == 1
    losing(monkeypatch, 2)
    ran = run("clash", press, "--json")
    found = ran.json["interference"]
    assert (ran.code, found["clear"], len(found["evidence"]["unsettled"])) == (4, False, 1)
    assert [warning["code"] for warning in ran.json["warnings"]] == ["clash.unsettled"]


def test_a_pin_in_its_bore_is_clear_without_a_boolean(tmp_path, monkeypatch):
    step = Step()
    root = step.product("hinge")
    step.place(step.product("bush", round_body(step, 8, 10, bore=5)), root, "bush")
    step.place(step.product("pin", round_body(step, 5, 14)), root, "pin", at=(0, 0, -2))
    path = write_sidecar(step.write(tmp_path / "pin.step"), kinematics={"mates": [mate("spin", "o1.1", "o1.2")]})
    lost = losing(monkeypatch, 99)
    found = sweep(path, drive="spin=0:80", frames=9, interference=True)["interference"]
    assert (found["clear"], found["evidence"]["jointedSkipped"], found["evidence"]["undecided"], lost) == (
        True,
        0,
        [],
        [],
    )


@needs_real_files
def test_a_real_arm_that_folds_into_itself_gives_a_short_list(tmp_path):
    path = shutil.copy(REAL / "fusion_robot_arm.step", tmp_path)
    shutil.copy(REAL.parent / "faults/real-arm/fusion_robot_arm.step.mech.json", tmp_path)
    drives = [f"--drive={one}" for one in ("gripper=0:-20", "shoulder=0:-30", "elbow=0:-85", "wrist_pitch=0:-60")]
    lines = run("sweep", path, *drives, "--frames", 7, "--moving-only").out.splitlines()
    rows = [line for line in lines if " overlap " in line and line.startswith("  ")]
    assert 7 <= len(rows) <= 10
    assert rows[0].startswith("  moving side:1 and static side:1 overlap")
    assert not [row for row in rows if "DUMMY" in row]
