import numpy as np
import pytest

from stepmotion.core.checks.connections import make_contract, run_checks
from stepmotion.core.motion.playing import drive_clip
from support.contracts import at, continuous, distance, first, joint, outcome
from support.gear_trains import mesh
from support.made_steps import mate

ELBOW = (41.666666666667, 29.814239699997, 0)
FOUR_BAR = [
    joint("crank", "base", "arm"),
    joint("knee", "arm", "follower", origin=(15, 0, 0)),
    joint("elbow", "follower", "tool", origin=ELBOW),
    joint("rocker", "base", "tool", origin=(45, 0, 0)),
]
CAM = [joint("shaft", "base", "arm"), joint("lift", "base", "follower", "slider", towards=(1, 0, 0))]
LAWS = [
    {"kind": "harmonic", "amplitude": 6, "lobes": 5},
    {"kind": "table", "lifts": [0, 0, 5, 0, 1, -3, 0, 0]},
    {"kind": "profile", "circle": {"center": [3, 0, 0], "radius": 8}, "samples": 36},
    {
        "kind": "segments",
        "segments": [
            {"kind": "linear", "rate": 2, "span": 3},
            {"kind": "linear", "rate": -2, "span": 3},
            {"kind": "dwell", "span": 50},
        ],
    },
    *(
        {"kind": "segments", "segments": [{"kind": kind, "rise": rise, "span": 20} for rise in (5, -5)]}
        for kind in ("cycloidal", "harmonicRise", "modifiedTrapezoid")
    ),
]


def cam(law):
    follower = {"point": [13, 0, 0], "radius": 2}
    return {"name": "lobe", "kind": "cam", "from": "shaft", "to": "lift", "law": law, "follower": follower}


def assert_sound(document, a, b, drive):
    """Just under the peak there is a witness, and just over it a proof that is no lower than the peak."""
    peak_mm = first(document, distance(a, b, drive=drive, segments=150))["worst"]["gap_mm"]
    blind = {"drive": drive, "schedule": "explicit", "times_s": [0]}
    under, over = (
        first(document, continuous(a, b, max_gap_mm=share * peak_mm, **blind))["continuous"] for share in (0.98, 1.15)
    )
    assert (under["result"], over["result"]) == ("violated", "proved")
    assert under["evaluations"] and over["bound_mm"] >= peak_mm


def test_two_turns_of_a_hinge_fool_the_samples_but_not_the_proof(rig):
    document = rig(mates=[mate("hinge", "o1.1", "o1.2", limits=(0, 720))])
    ends, drive = (at("arm", 35), at("follower", 35)), {"hinge": [0, 720]}
    assert outcome(document, distance(*ends, drive=drive)) == ("PASS", None)
    witness = first(document, continuous(*ends, drive=drive))["continuous"]["witness"]
    assert witness == pytest.approx({"time_s": 0.25, "gap_mm": 70})
    on_axis = first(document, continuous(at("arm"), at("base"), drive=drive))["continuous"]
    assert (on_axis["result"], on_axis["evaluations"]) == ("proved", 2)


def test_a_sweep_that_stops_covers_only_what_it_reached(rig):
    document = rig(mates=[mate("hinge", "o1.1", "o1.2", limits=(0, 90))])
    contract = continuous(at("arm", 1), at("base"), drive={"hinge": [0, 180]}, duration_s=4, length_mm=1)
    assert outcome(document, contract | {"interval_s": [0, 2.1]}) == ("UNKNOWN", "interval_not_covered")
    result = first(document, contract | {"interval_s": [0, 2]})
    assert (result["status"], result["samples"][-1]["a_mm"]) == ("PASS", pytest.approx([0, 1, 0]))
    assert "cannot reach its start" in first(document, contract | {"drive": {"hinge": [100, 0]}})["message"]


def test_a_pin_of_a_four_bar_is_proved_to_hold(rig):
    document, drive = rig(mech={"mates": FOUR_BAR}), {"crank": [0, 360]}
    result = first(document, continuous(at("follower", *ELBOW), at("tool", *ELBOW), drive=drive, segments=16))
    assert result["worst"]["gap_mm"] < 1e-6
    assert (result["status"], result["continuous"]["result"]) == ("PASS", "proved")
    assert outcome(document, continuous(at("arm", 15), at("base"), drive=drive, length_mm=15)) == ("PASS", None)


def test_gears_racks_and_screws_stay_linear(rig):
    mates = [
        joint("pinion", "base", "arm"),
        joint("wheel", "arm", "follower", origin=(30, 0, 0), towards=(0, 1, 1)),
        joint("rack", "base", "tool", "slider", towards=(1, 0, 0)),
        joint("lead", "tool", "hand", "screw", origin=(0, 9, 0), towards=(1, 0, 0), pitch=-4),
    ]
    couplings = [
        {"name": "mesh", "kind": "gear", "from": "wheel", "to": "pinion", "teeth": [10, 30]},
        {"name": "feed", "kind": "rack", "from": "pinion", "to": "rack", "radius": 2},
        {"name": "belt", "kind": "belt", "from": "wheel", "to": "lead.turn", "radii": [1, 2]},
    ]
    document = rig(mech={"mates": mates, "couplings": couplings})
    assert_sound(document, at("follower", 50, 5), at("hand", 50, 5), {"pinion": [0, 360]})


def test_a_carriage_on_a_bend_is_never_proved_as_if_it_slid_straight(rig, short_scan):
    bend = {"curve": [{"arc": [[0, 0, 0], [20, 20, 0], [0, 40, 0]]}]}
    document = rig(mech={"mates": [joint("car", "base", "arm", "track") | bend]})
    result = first(document, continuous(at("arm"), at("base", 0, 20), drive={"car": [0, 60]}, length_mm=20))
    assert (result["status"], result["worst"]["gap_mm"]) == ("NEEDS_REVIEW", pytest.approx(0, abs=1e-9))


def test_an_epicyclic_train_stays_linear(rig):
    mates = [joint("sun", "base", "hand"), joint("carrier", "base", "arm"), joint("ring", "base", "tool")]
    mates.append(joint("planet", "arm", "follower", origin=(30, 0, 0)))
    meshes = [mesh("hand", "follower", 15, 12), mesh("follower", "tool", 12, 39, True)]
    document = rig(mech={"mates": mates, "couplings": meshes})
    for drive in ({"sun": [0, 360]}, {"sun": [0, 360], "ring": [0, -90]}):
        assert_sound(document, at("follower", 50, 5), at("base", 50, 5), drive)


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.get("segments", [law])[0]["kind"])
def test_a_cam_on_a_driven_shaft_is_bounded(rig, law):
    document = rig(mech={"mates": CAM, "couplings": [cam(law)]})
    assert_sound(document, at("follower"), at("base"), {"shaft": [360, 0]})


def test_a_wheel_that_a_cam_turns_is_bounded(rig):
    rack = {"name": "feed", "kind": "rack", "from": "dial", "to": "lift", "radius": 3}
    document = rig(mech={"mates": [*CAM, joint("dial", "base", "tool")], "couplings": [cam(LAWS[0]), rack]})
    assert_sound(document, at("tool", 20), at("base", 20), {"shaft": [0, 72]})


@pytest.mark.parametrize(
    ("law", "drive", "cause"),
    [
        ({"kind": "opaque", "id": "mine"}, {"shaft": [0, 9]}, "opaque law"),
        (
            {
                "kind": "segments",
                "segments": [
                    {"kind": "linear", "rate": 0.1, "span": 180},
                    {"kind": "linear", "rate": -0.1, "span": 180},
                ],
            },
            {"lift": [1, 2]},
            "corner in its law",
        ),
    ],
)
def test_what_has_no_bound_is_named(rig, law, drive, cause, short_scan):
    mech = {"mates": [*CAM, joint("ball", "arm", "tool", "spherical")], "couplings": [cam(law)]}
    document = rig(mech=mech, laws={"mine": lambda degrees: degrees / 100})
    result = first(document, continuous(at("tool"), at("follower"), drive=drive, max_gap_mm=9))
    assert (result["status"], result["continuous"]["reason"]) == ("NEEDS_REVIEW", "unsupported")
    assert cause in result["message"]


@pytest.mark.parametrize("seed", range(6))
def test_random_trees_of_mates_are_bounded_soundly(rig, seed):
    rng, bodies, mates, drive = np.random.default_rng(seed), ["base"], [], {}
    for child in ("arm", "follower", "tool", "hand"):
        kind = str(rng.choice(["revolute", "cylindrical", "planar"]))
        axis = {"origin": rng.normal(0, 30, 3).tolist(), "towards": rng.normal(size=3).tolist()}
        mates.append(joint(child, str(rng.choice(bodies[-2:])), child, kind, **axis))
        drive[child if kind == "revolute" else f"{child}.turn"] = [0, rng.uniform(-500, 500)]
        if kind != "revolute":
            drive[f"{child}.{'x' if kind == 'planar' else 'travel'}"] = [0, rng.uniform(-30, 30)]
        bodies.append(child)
    point = rng.normal(0, 30, 3).tolist()
    assert_sound(rig(mech={"mates": mates}), at("hand", *point), at("arm", *point), drive)


def test_the_sweep_on_screen_is_checked_and_saved_as_a_drive(rig):
    document = rig(mech={"mates": FOUR_BAR})
    clip = drive_clip(document, "crank=0:360")
    report = run_checks(document, clip=clip)
    assert [one.id for one in report.checks] == ["model", *(f"sweep/{one['name']}" for one in FOUR_BAR)]
    assert report.verdict == "ACCEPT_FOR_USE"
    picks = (document.find("arm"), (15, 0, 0)), (document.find("base"), (15, 0, 0))
    contract = make_contract(document, *picks, clip, 31, continuous=True)
    assert (contract["drive"], contract["duration_s"]) == ({"crank": [0, 360]}, clip.duration)
    unnamed = {key: value for key, value in contract.items() if key not in ("drive", "duration_s")}
    for report in (run_checks(document, contract), run_checks(document, unnamed, clip=clip)):
        finding = report.checks[0].finding
        assert (finding.continuous.result, finding.evidence.gap_mm) == ("proved", pytest.approx(30))
