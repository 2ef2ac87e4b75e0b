"""The bounds on a loop's followers are never below what the solver's own path does."""

import numpy as np
import pytest

from stepmotion.base.progress import Progress
from stepmotion.core.checks.bounds.deviation import DeviationBounds
from stepmotion.core.checks.connections import run_checks
from stepmotion.core.model.geometry import apply, corners
from stepmotion.core.motion.playing import Motion, SweepClip
from stepmotion.core.motion.sweeps import run_sweep
from support import linkages
from support.contracts import continuous
from support.linkages import ORIGIN, X, Y, Z, entry, from_file, meet, xyz
from support.timelines import animated, key

HARMONIC = {"kind": "harmonic", "amplitude": 8, "lobes": 2}


def yoke():
    slot = entry("slot", "yoke", "crank", (20, 0, 0), Z, "slot") | {
        "curve": [{"arc": [[14, -30, 0], [20, 0, 0], [14, 30, 0]]}]
    }
    return from_file(
        [entry("crank", "frame", "crank", ORIGIN), entry("slide", "frame", "yoke", ORIGIN, X, "slider"), slot]
    )


def held_apart():
    """A four-bar whose coupler is only a constraint."""
    elbow = xyz(meet(15, 40, 45, 30))
    mechanism = linkages.hinged(("crank", "frame", "crank", 0), ("rocker", "frame", "rocker", 45))
    return mechanism.add_constraint("rod", "distance", "crank", "rocker", (15, 0, 0), child_axis=elbow, value=40)


def ball_and_cross():
    """A spatial four-bar, whose rod has a ball at one end and two crossed hinges at the other."""
    top = (40, 10, 25)
    mates = [entry("crank", "frame", "crank", ORIGIN), entry("rocker", "frame", "rocker", (40, 10, -5), Y)]
    mates += [entry("yaw", "crank", "cross", (8, 0, 0)), entry("pitch", "cross", "rod", (8, 0, 0), (-10, 32, 0))]
    return from_file([*mates, entry("ball", "rod", "rocker", top, Z, "spherical")])


def swept(mechanism, drive):
    sweep = run_sweep(mechanism.document, drive, frames=2)
    return Motion(sweep.document, sweep.pose_at(0), SweepClip(sweep, duration=1.0, keeps_pace=True)), sweep.reach


def timed(mechanism, *keys):
    document = animated(mechanism, *keys)
    return Motion(document, document.start, document.clip("run")), document.clip("run").duration


MOTIONS = {
    "four-bar": lambda: swept(linkages.four_bar(), "crank=0:360"),
    "up to a dead centre": lambda: swept(linkages.slider_crank(), "slide=0:30"),
    "jansen": lambda: swept(linkages.jansen(), "crank=100:220"),
    "bennett": lambda: swept(linkages.bennett(), "h1=20:140"),
    "a rounded third crank": lambda: swept(linkages.cranks(0, 50, 25 + 30j, error=0.004), "c0=0:200"),
    "a curved slot": lambda: swept(yoke(), "crank=0:200"),
    "a constraint": lambda: swept(held_apart(), "crank=0:200"),
    "a ball": lambda: swept(ball_and_cross(), "crank=0:200"),
    "a cam driven backwards": lambda: swept(linkages.cam({"kind": "linear", "rate": 0.1}), "lift=0:5"),
    "a timeline's loop": lambda: timed(
        linkages.four_bar(), key(0, crank=0), key(1, crank=150), key(1.5, "hold", crank=20), key(2, "linear", crank=60)
    ),
    "a timeline's cam": lambda: timed(linkages.cam(HARMONIC), key(0, cam=0), key(1, cam=300)),
}


@pytest.mark.parametrize("name", MOTIONS)
def test_no_point_strays_from_its_chord_by_more_than_the_bound(name):
    motion, end_s = MOTIONS[name]()
    deviation, assembly = DeviationBounds.of(motion, end_s, Progress()), motion.document.assembly
    pairs = np.argwhere(~np.eye(len(assembly.leaves), dtype=bool))
    points = np.array([corners(box) for box in assembly.boxes])[pairs[:, 1]]
    count, closest = len(deviation.pieces.starts_s), 0.0
    for piece in np.unique(np.linspace(0, count - 1, 16).astype(int)):
        start_s, stop_s = deviation.pieces.starts_s[piece], deviation.pieces.ends_s[piece]
        deltas = [motion.frame_at(time_s).delta for time_s in (start_s, (start_s + stop_s) / 2, stop_s)]
        relatives = [np.linalg.solve(delta[pairs[:, 0]], delta[pairs[:, 1]]) for delta in deltas]
        first, middle, last = (np.array(list(map(apply, relative, points))) for relative in relatives)
        strays_mm = np.linalg.norm(middle - (first + last) / 2, axis=2).max(axis=1)
        acceleration, slack = deviation.between(pairs, piece).T
        closest = max(closest, (strays_mm / (acceleration * (stop_s - start_s) ** 2 / 8 + 2 * slack + 1e-9)).max())
    assert (name != "a cam driven backwards") * 0.01 <= closest <= 1  # and the bound is of some use
    assert bool(deviation.dead_centres_s) == (name == "up to a dead centre")


def pin_of(mechanism, ends, point, drive):
    a, b = ({"path": f"#{part}", "point": list(map(float, point))} for part in ends)
    contract = continuous(a, b, drive=drive, segments=8, max_gap_mm=0.05)
    return run_checks(mechanism.document, contract).checks[0].finding.continuous


def test_a_connection_is_undecided_only_around_a_change_point(monkeypatch):
    monkeypatch.setattr("stepmotion.core.checks.connections.proving.SCANNED_TIMES", 64)
    parallelogram = linkages.cranks(0, 50, changePoints="straight")
    pin = xyz(50 + 20 * np.exp(1j * np.pi / 3))
    assert pin_of(parallelogram, ("crank1", "plate"), pin, {"c0": [0, 90]}).result == "proved"
    proof = pin_of(parallelogram, ("crank1", "plate"), pin, {"c0": [100, 140]})  # it lies flat at 120°
    assert (proof.result, proof.reason) == ("undecided", "closed_loop")
    assert np.ravel(proof.open_s) == pytest.approx([0.5, 0.5], abs=0.03)


def test_a_loop_with_an_idle_freedom_is_named(monkeypatch):
    monkeypatch.setattr("stepmotion.core.checks.connections.proving.SCANNED_TIMES", 4)
    proof = pin_of(linkages.stewart(), ("rod0", "top"), (30 * 2**0.5, -30 * 2**0.5, 100), {"leg0": [0, 2]})
    assert (proof.result, proof.reason, "idle freedom" in proof.why) == ("undecided", "unsupported", True)
