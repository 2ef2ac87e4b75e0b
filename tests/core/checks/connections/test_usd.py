import hashlib
import subprocess
import sys

import pytest
from pxr import Sdf, UsdUtils

from stepmotion.core import UserError, check
from stepmotion.core.checks.connections import proving
from support.contracts import CASES, HEAD, continuous, distance, first, full, outcome, spot, stage, xform

A, STILL = spot("/A"), spot("/Still")
SLIDE = "double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 1: (0.3, 0, 0)}"
SPIN = "double xformOp:rotateZ.timeSamples = {0: 0, 1: 720}"
ROWS = "((1, 0, 0, 0.001), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"


def test_time_counts_from_the_start_code_and_through_layer_offsets(tmp_path):
    stage(tmp_path, xform("A", SLIDE), name="part.usda", head="timeCodesPerSecond = 10")
    head = "metersPerUnit = 0.01\ntimeCodesPerSecond = 10\nstartTimeCode = 100\nendTimeCode = 110\n"
    path = stage(tmp_path, head=head + "subLayers = [@part.usda@ (offset = 102; scale = 4)]")
    report = check(path, continuous(A, STILL, max_gap_mm=3.1))
    result = report["checks"][0]
    assert [one["time_s"] for one in result["samples"]] == pytest.approx([0, 0.1, 0.2, 0.4, 0.6, 0.8, 1])
    assert [one["gap_mm"] for one in result["samples"]] == pytest.approx([0, 0, 0, 1.5, 3, 3, 3])
    assert result["continuous"]["bound_mm"] == pytest.approx(3.000001, abs=1e-9)
    assert report["sha256"] == {one.name: hashlib.sha256(one.read_bytes()).hexdigest() for one in tmp_path.iterdir()}


def test_a_reset_cuts_off_the_ancestors_and_their_keys(tmp_path):
    child = xform("B", SLIDE, order=["!resetXformStack!", "xformOp:translate"])
    leap = "double3 xformOp:translate.timeSamples = {0: (9, 0, 0), 0.2: (99, 0, 0)}"
    result = first(stage(tmp_path, xform("A", leap, inside=child)), continuous(spot("/A/B"), STILL))
    assert (result["status"], result["sample_count"], result["worst"]["gap_mm"]) == ("PASS", 3, pytest.approx(0.3))


@pytest.mark.parametrize(
    ("op", "order", "cause"),
    [
        ("double xformOp:translateX.spline = {0: 0; post linear, 0.25: 0.2; post linear, 1: 0}", None, "a spline"),
        ("double xformOp:translateX.timeSamples = {0: 0.2, 0.25: None, 1: 0}", None, "blocked"),
        ("double3 xformOp:scale.timeSamples = {0: (1, 1, 1), 0.25: (2, 2, 2)}", ["!invert!xformOp:scale"], "inverted"),
        (f"matrix4d xformOp:transform.timeSamples = {{0.25: {ROWS}}}", None, "projective"),
        ("quatd xformOp:orient.timeSamples = {0: (1, 0, 0, 1), 0.25: (1, 0, 0, 0)}", None, "unit length"),
    ],
)
def test_an_op_without_a_bound_is_named_and_never_proved(tmp_path, op, order, cause):
    result = first(stage(tmp_path, xform("A", op, order=order)), continuous(A, STILL))
    assert (result["status"], result["continuous"]["reason"]) == ("NEEDS_REVIEW", "unsupported")
    assert result["continuous"]["open_s"] == [[0, 1]]
    assert "/A.xformOp:" in result["message"] and cause in result["message"]
    assert 0.25 in [sample["time_s"] for sample in result["samples"]]


def test_value_clips_are_scanned_for_a_witness(tmp_path):
    stage(tmp_path, xform("A", SPIN), name="clip.usda")
    clips = 'asset[] assetPaths = [@clip.usda@]\nstring primPath = "/A"\ndouble2[] active = [(0, 0)]'
    prim = xform("A", "double xformOp:rotateZ").replace('"A"', f'"A" (clips = {{dictionary default = {{{clips}}}}})')
    path = stage(tmp_path, prim)
    proof = first(path, continuous(spot("/A", 35), spot("/Still", 35)))["continuous"]
    assert (proof["result"], proof["witness"]["gap_mm"]) == ("violated", pytest.approx(70, abs=1e-3))
    assert "value clips" in first(path, continuous(A, STILL))["message"]


def test_a_length_is_bounded_from_below_too(tmp_path):
    passing = xform("A", "double3 xformOp:translate.timeSamples = {0: (-3, 4, 0), 1: (3, 4, 0)}")
    path, ends = stage(tmp_path, passing), {"schedule": "uniform", "length_mm": 5}
    assert outcome(path, distance(A, STILL, **ends)) == ("PASS", None)
    assert first(path, continuous(A, STILL, **ends))["continuous"]["witness"] == {"time_s": 0.5, "gap_mm": 1}
    assert first(path, continuous(A, STILL, **ends, max_gap_mm=1.1))["continuous"]["bound_mm"] == pytest.approx(
        1.000001
    )


def test_a_gap_at_the_allowance_is_left_to_review(tmp_path):
    path = stage(tmp_path, xform("A", SLIDE))
    assert outcome(path, continuous(A, STILL, max_gap_mm=0.3)) == ("NEEDS_REVIEW", "margin")
    assert outcome(path, continuous(A, STILL, numeric_margin_mm=0.25)) == ("NEEDS_REVIEW", "margin")
    assert outcome(path, continuous(A, STILL, numeric_margin_mm=0.15)) == ("PASS", None)


def test_the_search_stops_at_its_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(proving, "MOST_EVALUATIONS", 100)
    path = stage(tmp_path, xform("A", SPIN), xform("B", SPIN))
    proof = first(path, continuous(spot("/A", 35), spot("/B", 35), max_gap_mm=1e-4))["continuous"]
    assert (proof["reason"], proof["evaluations"], proof["open_s"]) == ("budget", 100, [[0, 1]])


def test_the_bound_covers_what_usd_makes_of_a_tiny_quaternion_turn(tmp_path):
    """Between close keys USD does not normalise, and near no turn that is an error as large as the turn itself."""
    keys = "{0: (0.999998, 0, 0, -0.002), 1: (0.999998, 0, 0, 0.002)}"
    steady = "double xformOp:rotateZ.timeSamples = {0: -0.229183, 1: 0.229183}"
    path = stage(tmp_path, xform("A", f"quatd xformOp:orient.timeSamples = {keys}"), xform("B", steady))
    ends = spot("/A", 1000), spot("/B", 1000)
    assert first(path, distance(*ends, segments=100))["worst"]["gap_mm"] > 3
    assert first(path, continuous(*ends, schedule="uniform"))["continuous"]["result"] == "violated"


@pytest.mark.parametrize(
    ("prim", "expected"),
    [
        ('def Mesh "A" {\nint[] primvars:skel:jointIndices = [0]\n}', ("UNKNOWN", "unsupported_motion")),
        ('def Mesh "A" {\npoint3f[] points.timeSamples = {0: [], 1: []}\n}', ("UNKNOWN", "unsupported_motion")),
        ('def Xform "A" (active = false) {}', ("FAIL", "missing_target")),
        ('over "A" {}', ("FAIL", "missing_target")),
        ('def Xform "A" (payload = @gone.usda@) {}', ("UNKNOWN", "missing_dependency")),
        (xform("A", "double3 xformOp:translate = (nan, 0, 0)"), ("UNKNOWN", "evaluation_failed")),
    ],
)
def test_missing_evidence_is_never_a_pass(tmp_path, prim, expected, capfd):
    assert outcome(stage(tmp_path, prim), distance(A, STILL)) == expected
    assert capfd.readouterr().err == ""


def test_a_frame_rate_is_no_clock_and_a_clock_needs_no_units(tmp_path):
    timed = full("clock", duration_s=1, tolerance_s=0)
    assert outcome(stage(tmp_path, head=HEAD.replace("timeCodes", "frames")), timed) == ("UNKNOWN", "no_clock")
    assert outcome(stage(tmp_path, head=HEAD.partition("\n")[2]), timed) == ("PASS", None)


def test_binary_and_packed_stages_give_the_same_answer(tmp_path):
    text, contract = (CASES / "moving-parent" / name for name in ("scene.usda", "continuous.contract.json"))
    Sdf.Layer.FindOrOpen(str(text)).Export(str(tmp_path / "scène.usdc"))
    UsdUtils.CreateNewUsdzPackage(str(text), str(tmp_path / "scene.usdz"))
    for path in tmp_path.iterdir():
        report = check(path, contract)
        assert (report["checks"], list(report["sha256"])) == (check(text, contract)["checks"], [path.name])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.usda", b""),
        ("a.usda", b"#usda 1.0\ndef Xform \xff {"),
        ("a.usdc", b"PXR-USDC" + bytes(99)),
        ("a.usdz", b"PK"),
    ],
)
def test_a_damaged_stage_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match="The stage cannot be read"):
        check(tmp_path / name, distance(A, STILL))


def test_without_usd_core_the_error_says_how_to_install_it():
    code = "import sys; sys.modules['pxr'] = None; from stepmotion.app.cli import main; sys.exit(main())"
    command = [sys.executable, "-P", "-c", code, "check", "scene.usda", "midpoints.contract.json"]
    done = subprocess.run(command, cwd=CASES / "two-turns", capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install usd-core" in done.stderr
