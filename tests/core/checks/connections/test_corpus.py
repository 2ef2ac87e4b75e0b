import json

import pytest

from support.commands import run
from support.contracts import CASES

RUNS = [
    pytest.param(path.parent, case, id=f"{path.parent.name}-{'-'.join(case['args'][1:3])}")
    for path in sorted(CASES.glob("*/expected.json"))
    for case in json.loads(path.read_bytes())["runs"]
]


@pytest.mark.parametrize(("folder", "case"), RUNS)
def test_reference_stages_give_their_known_answers(folder, case, monkeypatch):
    monkeypatch.chdir(folder)
    ran = run(*case["args"])
    assert ran.code == case["exit"]
    report = ran.json
    for wanted in case["expect"]:
        value = report
        for step in wanted["path"]:
            value = value[step]
        assert value == (pytest.approx(wanted["value"], abs=wanted["tol"]) if "tol" in wanted else wanted["value"])


def say(folder, model, contract):
    return run("check", CASES / folder / model, CASES / folder / f"{contract}.contract.json")


def test_text_says_whether_it_was_sampled_or_proved():
    assert "at most 0.00299886 mm at 481 sampled times" in say("crank-slider", "delivered.usda", "rod_ends").out
    proved = say("crank-slider", "delivered.usda", "continuous").out
    assert "at every instant, the gap is at most 0.0030" in proved
    assert proved.endswith("delivered.usda: ACCEPT_FOR_USE\n")
    assert "FAIL  speed (advisory): " in say("free-speed", "varied.usda", "brief").out


def test_a_bad_contract_is_an_evaluation_error_on_stderr():
    ran = say("missing-evidence", "complete.usda", "backwards")
    assert (ran.code, ran.out) == (2, "")
    assert "start that is before the end" in ran.err


def test_only_step_can_go_without_a_contract():
    ran = run("check", CASES / "two-turns" / "scene.usda", "--json")
    assert (ran.code, ran.json["verdict"], ran.json["error"]["code"]) == (2, "EVALUATION_ERROR", "contract.missing")
