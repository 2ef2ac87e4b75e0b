import json

import pytest
from jsonschema import Draft202012Validator

from stepmotion.core import UserError, check
from stepmotion.core.checks.connections.schema import PUBLISHED, contract_schema
from support.contracts import CASES, SAG_MM, distance, first, full, outcome, spot

ARM = CASES / "unwrapped-angle" / "scene.usda"
TIP, FOLLOWER = spot("/World/Parent/Arm", 0.035), spot("/World/Parent/Follower")
SOUND = distance(TIP, FOLLOWER)
AXIS = {"origin": [0, 0, 0], "dir": [0, 0, 1], "zero": [1, 0, 0]}
ENTRY = full("distance", **SOUND)["checks"][0]
VALIDATOR = Draft202012Validator(json.loads(PUBLISHED.read_bytes()))

# What the schema refuses too, and then what only the reader can see.
MISSHAPEN = [
    (SOUND | {"segmnts": 3}, "Did you mean 'segments'"),
    (SOUND | {"segments": 0}, "segments"),
    (SOUND | {"segments": True}, "segments"),
    (SOUND | {"max_gap_m": 0.001}, "Both 'max_gap_m' and 'max_gap_mm'"),
    (SOUND | {"max_gap_mm": None}, "Missing key 'max_gap_m' or 'max_gap_mm'"),
    (SOUND | {"length_m": 1, "length_mm": 1}, "Both 'length_m'"),
    (SOUND | {"max_gap_mm": float("inf")}, "finite"),
    (SOUND | {"interval_s": [-1, 1]}, "interval_s"),
    (SOUND | {"schedule": "uniformly"}, "Did you mean 'uniform'"),
    (SOUND | {"a": {"path": "/World"}}, "Missing key 'local_point' or 'point'"),
    (SOUND | {"a": TIP | {"local_point": [0, 0]}}, "a.local_point"),
    (full("distanse", **SOUND), "Did you mean 'distance'"),
    (full("clock", tolerance_s=0), "duration_s"),
    (full("positions", path="/World", tolerance_m=0, samples=[{"elapsed_s": 0}]), r"samples\[0\]"),
    ({"version": 2, "checks": [ENTRY]}, "version is 2"),
    ({"checks": [ENTRY]}, "no version"),
    ({"version": 1, "checks": []}, "No check is required"),
    ({"version": 1, "checks": [ENTRY | {"required": False}]}, "No check is required"),
]
SENSELESS = [
    (SOUND | {"max_gap_mm": float("nan")}, "max_gap_mm"),
    ({"version": 1, "checks": [ENTRY, ENTRY]}, "used twice"),
    (SOUND | {"times_s": [0]}, "go together"),
    (SOUND | {"schedule": "explicit"}, "go together"),
    (SOUND | {"schedule": "explicit", "times_s": [0.5, 0.5]}, "do not increase"),
    (SOUND | {"schedule": "explicit", "times_s": [0.5, 2]}, "inside the interval"),
    (SOUND | {"duration_s": 2}, "length of a 'drive'"),
    (SOUND | {"clip": "run"}, "means nothing on a USD stage"),
    (SOUND | {"a": {"path": "/World", "point": [0, 0, 0]}}, "only for STEP"),
    (full("phase", point=TIP, axis=AXIS | {"zero": [0, 0, 2]}, time_s=0, degrees=0, tolerance_deg=1), "'zero'"),
]


@pytest.mark.parametrize(("contract", "cause"), MISSHAPEN + SENSELESS)
def test_a_faulty_contract_is_refused_with_its_cause(contract, cause):
    with pytest.raises(UserError, match=cause) as raised:
        check(ARM, contract)
    assert raised.value.issue.code == "contract.invalid"


def test_the_published_schema_is_that_of_the_code():
    """`python -m stepmotion.core.checks.connections.schema` brings it up to date."""
    assert VALIDATOR.schema == json.loads(json.dumps(contract_schema()))
    Draft202012Validator.check_schema(VALIDATOR.schema)


def test_the_schema_agrees_with_the_reader():
    for path in CASES.glob("*/*.contract.json"):
        VALIDATOR.validate(json.loads(path.read_bytes()) | {"$schema": PUBLISHED.name})
    assert [cause for contract, cause in MISSHAPEN if VALIDATOR.is_valid(contract)] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_contract_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "contract.json"
    path.write_text(json.dumps(SOUND | {"$schema": "x"}, indent=2), encoding, newline="\r\n")
    assert check(ARM, path) == check(ARM, SOUND)


def test_whole_numbers_may_have_a_point():
    assert first(ARM, full("distance", **SOUND | {"segments": 2.0}) | {"version": 1.0})["sample_count"] == 5


def test_swapped_arguments_are_named():
    with pytest.raises(UserError, match="Give the model first"):
        check(ARM.with_name("midpoints.contract.json"), ARM)


def test_a_repeated_key_is_refused(tmp_path):
    (tmp_path / "contract.json").write_text('{"segments": 2, ' + json.dumps(SOUND)[1:])
    with pytest.raises(UserError, match="given twice"):
        check(ARM, tmp_path / "contract.json")


def test_a_scene_acceptance_contract_is_read_for_its_checks():
    unscheduled = {key: SOUND[key] for key in ("a", "b", "interval_s", "max_gap_mm")} | {"numeric_margin_m": 1e-5}
    origin = {"path": TIP["path"], "tolerance_m": 1e-6, "samples": [{"elapsed_s": 1, "world_origin_m": [0, 0, 0]}]}
    entries = [
        ("motion.connection", "distance", SOUND),
        ("motion.continuous", "connection", unscheduled),
        ("motion.timing", "clock", {"duration_s": 1, "tolerance_s": 0}),
        ("motion.timing", "positions", origin),
        ("materials", "bound", {"anything": 1}),
    ]
    checks = [
        {"id": name, "pack": pack, "check": name, "parameters": parameters, "required": True, "after": []}
        for pack, name, parameters in entries
    ]
    report = check(ARM, {"packs": {}, "profile": {"id": "x"}, "checks": checks})
    assert [one["status"] for one in report["checks"]] == ["PASS"] * 4 + ["UNKNOWN"]
    assert report["checks"][1]["continuous"]["margin_mm"] == 0.01
    assert (report["verdict"], report["checks"][4]["reason"]) == ("INSUFFICIENT_EVIDENCE", "unsupported_check")


def test_the_gravest_required_status_decides():
    statuses = {
        "REJECT": SOUND | {"max_gap_mm": 0.1},
        "INSUFFICIENT_EVIDENCE": SOUND | {"interval_s": [0, 2]},
        "NEEDS_REVIEW": SOUND | {"claim": "continuous", "prove": False},
        "ACCEPT_FOR_USE": SOUND,
    }
    for advisory, verdict in enumerate(statuses):
        checks = [
            {"id": name, "check": "distance", "required": index >= advisory, "parameters": parameters}
            for index, (name, parameters) in enumerate(statuses.items())
        ]
        assert check(ARM, {"version": 1, "checks": checks[::-1]})["verdict"] == verdict


def test_schedules_list_the_times_that_were_sampled():
    def times(**schedule):
        return [sample["time_s"] for sample in first(ARM, SOUND | schedule)["samples"]]

    assert times(schedule="explicit", times_s=[0.1, 0.1 + 1e-13, 0.7]) == [0.1, 0.7]
    assert times(interval_s=[0.5, 1 + 1e-13]) == pytest.approx([0.5, 0.75, 1])
    assert len(first(ARM, {key: value for key, value in SOUND.items() if key != "segments"})["samples"]) == 129
    assert outcome(ARM, SOUND | {"segments": 10**15}) == ("UNKNOWN", "too_many_samples")
    assert outcome(ARM, SOUND | {"segments": 50_000}) == ("UNKNOWN", "too_many_samples")
    assert outcome(ARM, SOUND | {"interval_s": [0, 1 + 1e-11]}) == ("UNKNOWN", "interval_not_covered")


def test_positions_clock_and_loop_closure_can_fail():
    stated = [{"elapsed_s": 0.5, "world_origin_mm": [35, 0, 0]}]
    off = first(ARM, full("positions", path=FOLLOWER["path"], samples=stated, tolerance_mm=0.1))
    assert (off["status"], off["worst"]) == ("FAIL", {"time_s": 0.5, "gap_mm": pytest.approx(SAG_MM)})
    assert first(ARM, full("clock", duration_s=1.1, tolerance_s=0.05))["status"] == "FAIL"
    assert first(ARM, full("clock", duration_s=1, tolerance_s=0, time_codes_per_second=24))["status"] == "FAIL"
    unclosed = first(ARM, full("loop_closure", points=[spot("/World"), TIP], interval_s=[0, 1], max_gap_mm=1))
    assert (unclosed["status"], unclosed["worst"]["gap_mm"]) == ("FAIL", pytest.approx(6.100902))
    assert TIP["path"] in unclosed["message"]


def test_angles_are_counted_about_the_given_axis():
    def phase(axis, degrees):
        result = first(ARM, full("phase", point=TIP, axis=axis, time_s=0, degrees=degrees, tolerance_deg=1e-6))
        return result["status"], result.get("degrees")

    assert phase(AXIS, -5 + 720) == ("PASS", pytest.approx(355))
    assert phase(AXIS | {"dir": [0, 0, -3], "zero": [0, 1, 9]}, 5) == ("FAIL", pytest.approx(95))
    assert phase(AXIS | {"origin": [0.034866814433, 0, 0]}, 270) == ("PASS", pytest.approx(270))
    assert phase(AXIS | {"origin": [0.034866814433, -0.003050450996, 0]}, 0) == ("UNKNOWN", None)


def test_direction_needs_fine_steps_and_forbids_going_back():
    def direction(folder, turns, segments):
        grid = {"interval_s": [0, 1], "segments": segments}
        return outcome(
            CASES / folder / "scene.usda", full("direction", point=TIP, axis=AXIS, turns=turns, tolerance_deg=1, **grid)
        )

    assert direction("two-turns", 2, 2) == ("UNKNOWN", "too_coarse")
    assert direction("two-turns", 2, 3) == ("PASS", None)
    assert direction("two-turns", 1, 3) == ("FAIL", None)
    assert direction("short-excursion", 0.001, 1) == ("FAIL", None)
