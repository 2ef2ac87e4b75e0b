"""Laws that any right answer obeys, checked from the positions alone: energy for efforts, momentum for reactions."""

import cmath

import numpy as np
import pytest
from pytest import approx

from stepmotion.core import Mechanism, loads
from stepmotion.core.kinematics.rotations import cross
from stepmotion.core.motion.sweeps import run_sweep
from support import linkages
from support.gear_trains import differential, planetary
from support.linkages import FOUR_BAR, ORIGIN, X, Y, Z, column, entry, from_file, meet, xyz
from support.loaded import loaded, random_masses
from support.random_linkages import Drawing

STEP = 1e-4  # of the sweep


class Bodies:
    """Each body's momentum and energy in SI, from differences of where a sweep puts it."""

    def __init__(self, document, drive, duration_s):
        self._sweep, self._step_s = run_sweep(document, drive, frames=2), STEP * duration_s
        self._gravity, self._masses = np.array(document.mech.gravity), document.graph.load_case.masses

    def states(self, at):
        before, now, after = (self._sweep.frame_at(at + STEP * side).delta for side in (-1, 0, 1))
        for mass, part, center in self._masses:
            own, change = now[leaf := part.leaf_range.start], (after - before)[leaf] / (2 * self._step_s)
            spin = (change[:3, :3] @ own[:3, :3].T)[[2, 0, 1], [1, 2, 0]]
            position, velocity = (matrix[:3] @ [*center, 1] / 1000 for matrix in (own, change))
            yield mass.kg, position, velocity, spin, own[:3, :3] @ mass.inertia @ own[:3, :3].T @ spin

    def energy(self, at):
        return sum(kg * (v @ v / 2 - self._gravity @ p) + spin @ own / 2 for kg, p, v, spin, own in self.states(at))

    def power(self, at):
        return (self.energy(at + STEP) - self.energy(at - STEP)) / (2 * self._step_s)

    def needs(self, at):
        """The change of each body's momentum, less its weight: a moment about the origin, and a force."""

        def momenta(at):
            return np.array([[cross(p, kg * v) + own, kg * v] for kg, p, v, _, own in self.states(at)])

        weights = [[cross(p, kg * self._gravity), kg * self._gravity] for kg, p, *_ in self.states(at)]
        return (momenta(at + STEP) - momenta(at - STEP)) / (2 * self._step_s) - weights


def with_any_masses(mechanism, random):
    gravity = (random.normal(size=3) * 6).tolist()
    return loaded(mechanism, masses=random_masses(mechanism.document, random), gravity=gravity)


def powers(report):
    return sum(
        column(report, "effort", dof) * column(report, "rates", dof) * (np.pi / 180 if one["unit"] == "N m" else 1e-3)
        for dof, one in report["motors"].items()
    )


def random_six_bar(seed):
    """A crank-rocker, with a second pair of links from its rod to the frame. It is turned, scaled and rounded."""
    drawing = Drawing(seed)
    random, drawing.decimals = drawing.random, 6
    knee = cmath.rect(random.uniform(0.1, 0.25), random.uniform(0, 6.28))
    elbow = meet(knee, random.uniform(0.8, 1.1), 1, random.uniform(0.6, 0.9))
    hip, foot = (knee + elbow) / 2 + 0.1j, complex(random.uniform(-1.2, -0.8), random.uniform(0.5, 1))
    reach = abs(foot - hip) * random.uniform(0.75, 0.9)
    more = ("hip", "rod", "thigh"), ("shin", "thigh", "shank"), ("foot", "frame", "shank")
    hinges = [one if random.random() < 0.7 else (one[0], one[2], one[1]) for one in (*FOUR_BAR[1:], *more)]
    points = 0, knee, elbow, 1, hip, meet(foot, reach, hip, reach), foot
    return with_any_masses(drawing.mechanism([FOUR_BAR[0], *hinges], points), random)


@pytest.mark.parametrize("seed", range(12))
def test_torque_is_the_slope_of_energy_and_its_mean_over_a_cycle_is_zero(seed):
    document, drive = random_six_bar(seed), "crank=0:360"
    report, bodies = loads(document, drive=drive, duration=0.5, frames=61), Bodies(document, drive, 0.5)
    torques, found = column(report, "effort", "crank"), powers(report)
    slopes = [bodies.power(frame / 60) for frame in range(5, 60, 10)]
    assert found[5::10] == approx(slopes, abs=2e-4 * np.abs(found).max())
    assert torques[:-1].mean() == approx(0, abs=1e-5 * np.abs(torques).max())
    assert report["joints"]["knee"]["undetermined"] == ["axial", "moment"]


def on_a_turntable():
    points = 0, 15, meet(15, 40, 45, 30), 45
    table = entry("table", "base", "frame", (-20, 5, 10), (1, 2, 0.5))
    return from_file([table, *(entry(*hinge, xyz(at)) for hinge, at in zip(FOUR_BAR, points, strict=True))])


def slotted_lever():
    slot = entry("slot", "lever", "crank", (20, 0, 0), Z, "slot") | {"curve": [{"line": [[5, -45, 0], [40, 60, 0]]}]}
    return from_file([entry("crank", "frame", "crank", ORIGIN), entry("lever", "frame", "lever", (0, -60, 0)), slot])


def on_a_track(**keys):
    arc = {"arc": [[0, 0, 0], [30, 20, 10], [80, 0, 30]]}
    track = entry("run", "arm", "car", ORIGIN, Z, "track") | {"curve": [arc]} | keys
    return from_file([entry("swing", "base", "arm", (5, 5, 5), Y), track])


def rod_by_a_constraint():
    ends = {
        "parent": "#crank",
        "child": "#rocker",
        "axis": {"origin": [15, 0, 0]},
        "childAxis": {"origin": [40, 30, 8]},
    }
    mates = [entry("crank", "frame", "crank", ORIGIN), entry("rocker", "frame", "rocker", (45, 0, 0), (0.2, 0, 1))]
    length = float(np.linalg.norm([25, 30, 8]))
    return from_file(mates, constraints=[{"name": "rod", "kind": "distance", "value": length} | ends])


def screw_on_a_ball():
    screw = entry("lead", "post", "nut", (10, 0, 0), X, "screw") | {"pitch": 40}
    return from_file([entry("ball", "base", "post", (0, 0, 5), Z, "spherical"), screw])


def snapped_into_place():
    rough = {"childAxis": {"origin": [44, 3, 1], "dir": [0.1, 0.1, 1]}}
    return from_file([entry("a", "base", "one", ORIGIN, X), entry("b", "one", "two", (40, 0, 0)) | rough])


CASES = {
    "a loop on a turntable": (on_a_turntable, ["crank=0:200", "table=0:130"]),
    "Jansen": (linkages.jansen, "crank=0:360"),
    "three cranks": (lambda: linkages.cranks(0, 50, 25 + 40j), "c0=0:100"),
    "Bennett": (linkages.bennett, "h1=0:100"),
    "Cardan": (linkages.cardan, "h1=0:300"),
    "Sarrus": (linkages.sarrus, "a_0=0:20"),
    "scissor": (lambda: linkages.scissor(3), "slide=0:-30"),
    "slot": (slotted_lever, "crank=0:300"),
    "track": (on_a_track, ["run=0:60", "swing=0:90"]),
    "track on the child": (lambda: on_a_track(curveOn="child"), ["run=0:60", "swing=0:90"]),
    "constraint": (rod_by_a_constraint, "crank=0:100"),
    "screw and ball": (screw_on_a_ball, ["lead.turn=0:400", "ball.rx=0:70", "ball.rz=0:-50"]),
    "snapped": (snapped_into_place, ["a=0:100", "b=0:-150"]),
}
COUPLED = {
    "planetary": (lambda: from_file(**planetary()), "sun=0:900"),
    "differential": (lambda: from_file(**differential()), ["left=0:400", "right=0:-100"]),
    "gears": (linkages.gears, "a=0:500"),
    "cam": (lambda: linkages.cam({"kind": "harmonic", "amplitude": 8}, {"point": [30, 4, 6]}), "cam=0:340"),
    "bare cam": (lambda: linkages.cam({"kind": "harmonic", "amplitude": 8}, travel=Z), "cam=0:340"),
}


@pytest.mark.parametrize("name", CASES | COUPLED)
def test_the_motors_give_the_power_and_the_joints_give_each_body_its_momentum(name):
    build, drive = (CASES | COUPLED)[name]
    document = with_any_masses(Mechanism(build().document), np.random.default_rng(len(name)))
    report, bodies = loads(document, drive=drive, duration=0.4, frames=8), Bodies(document, drive, 0.4)
    found, graph = powers(report), document.graph
    assert found[1:-1] == approx([bodies.power(frame / 7) for frame in range(1, 7)], abs=1e-4 * np.abs(found).max())

    given = np.zeros((len(graph.bodies.moving) + 1, 2, 3))
    for mate in (*graph.joints, *graph.constraints):
        reaction, (parent, child) = report["frames"][3]["reactions"][mate.name], graph.ends_of(mate)
        force = np.array(reaction["force"])
        wrench = np.array([reaction["moment"] + cross(np.array(reaction["origin"]) / 1000, force), force])
        given[child] += wrench
        given[parent] -= wrench
    needs, given = bodies.needs(3 / 7), given[:-1]
    if name == "gears":
        return  # a ratio takes its torque from nowhere
    if name in COUPLED:  # contact forces cancel only over the whole
        needs, given = needs.sum(axis=0, keepdims=True), given.sum(axis=0, keepdims=True)
    for half in (0, 1):
        assert given[:, half] == approx(needs[:, half], abs=1e-4 * np.abs(needs[:, half]).max())
