"""Random linkages as people draw them: turned, moved, scaled and rounded. Each check takes a seed.

`PYTHONPATH=tests python -m support.random_linkages COUNT` runs far more of them than the tests do.
"""

import cmath
import sys
import traceback
from math import acos, degrees, pi, radians, sqrt

import numpy as np
from pytest import approx

from stepmotion.core.model.geometry import rotation, unit
from support.linkages import FOUR_BAR, column, entry, from_file, meet, xyz


class Drawing:
    """It puts points of a plane, for a linkage of size 1, somewhere in space and rounds them."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.size, self.decimals = 10 ** random.uniform(-1, 4), int(random.integers(3, 7))
        self._turn = rotation((0, 0, 1) if random.random() < 0.3 else random.normal(size=3), random.uniform(0, 360))
        self._shift = random.normal(size=3) * (100 + 3 * self.size)
        self.x, _, self.axis = self._turn.T.round(self.decimals)
        self.error = 10.0**-self.decimals / self.size  # of a coordinate, as a share of the size

    def place(self, point):
        return (self._turn @ xyz(self.size * complex(point)) + self._shift).round(self.decimals)

    def seen(self, point):
        """Return where the rounded point is in the plane of the rounded axis."""
        normal = unit(self.axis)
        y = unit(np.cross(normal, self._turn[:, 0]))
        return complex(*np.array([np.cross(y, normal), y]) @ (self.place(point) - self._shift)) / self.size

    def mechanism(self, hinges, points, **keys):
        mates = [entry(*hinge, self.place(at), self.axis) for hinge, at in zip(hinges, points, strict=True)]
        return from_file(mates, **keys)


def check_four_bar(seed):
    """It turns right round or stops at its toggle, and the rocker is where two circles meet."""
    drawing = Drawing(seed)
    random, way = drawing.random, drawing.random.choice([-1, 1])
    while True:
        points = [0, cmath.rect(random.uniform(0.2, 1), random.uniform(-pi, pi)), complex(*random.uniform(-1, 1, 2)), 1]
        pivot, knee, elbow, other = map(drawing.seen, points)
        a, b, c, d = abs(knee - pivot), abs(elbow - knee), abs(other - elbow), abs(other - pivot)
        area = ((other - knee).conjugate() * (elbow - knee)).imag
        clear = max(min(0.02 / drawing.size, 0.011), min(12 * drawing.error, 0.16))  # of any change point
        if min(abs(a + d - b - c), abs(abs(a - d) - abs(b - c))) > clear and abs(area) > 0.1 and min(b, c) > 0.2:
            break
    drawn = cmath.phase((knee - pivot) / (other - pivot))
    cosines = [(a * a + d * d - reach**2) / (2 * a * d) for reach in (b + c, b - c)]
    toggles = [degrees(way * (side * acos(one) - drawn)) % 360 for one in cosines if abs(one) < 1 for side in (1, -1)]
    mechanism = drawing.mechanism(FOUR_BAR, points)
    report = mechanism.sweep({"crank": (0, way * 360)}, frames=int(random.integers(2, 20)))
    assert report["status"] == ("dead_centre" if toggles else "ok")
    if toggles:
        assert report["stop"]["at"] == approx(way * min(toggles), abs=0.002)
        assert "change point" not in report["stop"]["message"]
    for frame in report["frames"]:
        pin = pivot + (knee - pivot) * cmath.rect(1, radians(frame["values"]["crank"]))
        tip = meet(pin, b, other, c) if area > 0 else meet(other, c, pin, b)
        assert other + (elbow - other) * cmath.rect(1, radians(frame["values"]["rocker"])) == approx(tip, abs=1e-6)


def _parallelogram(seed, **keys):
    """Return it, with the crank's angle as drawn, and by how many degrees rounding may turn the rocker."""
    drawing = Drawing(seed)
    length, drawn_deg = drawing.random.uniform(0.3, 0.7), drawing.random.uniform(40, 140)
    crank = cmath.rect(length, radians(drawn_deg))
    blur_deg = degrees(4 * sqrt(drawing.error / (length * (1 - length)))) + 0.01
    return drawing.mechanism(FOUR_BAR, [0, crank, 1 + crank, 1], **keys), drawn_deg, blur_deg, drawing.random


def check_parallelogram_stops(seed):
    """It stops where it goes flat, however often it is pushed, and comes back as a parallelogram."""
    mechanism, drawn_deg, blur_deg, random = _parallelogram(seed)
    way, flat_deg = ((1, 180 - drawn_deg), (-1, -drawn_deg))[random.integers(2)]
    report = mechanism.sweep({"crank": (0, way * 360)}, frames=int(random.integers(2, 40)))
    assert (report["status"], report["stop"]["at"]) == ("dead_centre", approx(flat_deg, abs=blur_deg))
    assert "change point" in report["stop"]["message"]
    assert column(report, "values", "rocker") == approx(column(report, "values", "crank"), abs=blur_deg)
    for _ in range(2):
        report = mechanism.sweep({"crank": (report["stop"]["at"], way * 360)}, frames=2)
        assert (report["status"], report["stop"]["at"]) == ("dead_centre", approx(flat_deg, abs=blur_deg))
    assert mechanism.pose({"crank": 0})["values"] == approx(
        dict.fromkeys(report["stop"]["values"], 0), abs=blur_deg / 4
    )


def check_parallelogram_carries_on(seed):
    """It stays a parallelogram through whole turns, and through moves that end at or about its flat poses."""
    mechanism, drawn_deg, blur_deg, random = _parallelogram(seed, changePoints="straight")
    report = mechanism.sweep({"crank": (0, 400)}, frames=int(random.integers(2, 40)))
    assert report["status"] == "ok"
    assert column(report, "values", "rocker") == approx(column(report, "values", "crank"), abs=blur_deg)
    for flat_deg in (360 - drawn_deg, 180 - drawn_deg):
        near = random.normal(size=3) * blur_deg * 10 ** random.uniform(-3, 0, 3)
        for target in (*(flat_deg + random.permutation([0, *near])), flat_deg - 90):
            report = mechanism.pose({"crank": float(target)})
            assert (report["solver"]["status"], report["values"]["rocker"]) == ("ok", approx(target, abs=blur_deg))


def check_three_cranks(seed):
    """The third crank carries the plate through every flat pose, with equations to spare that rounding spoils."""
    drawing = Drawing(seed)
    random = drawing.random
    crank = cmath.rect(random.uniform(0.3, 0.7), random.uniform(-pi, pi))
    pivots = [0, 1, complex(random.uniform(0, 1), random.uniform(0.5, 1))]
    hinges = [(f"c{n}", "frame", f"k{n}") for n in range(3)] + [(f"p{n}", f"k{n}", "plate") for n in range(3)]
    mechanism = drawing.mechanism(hinges, [*pivots, *(pivot + crank for pivot in pivots)])
    report = mechanism.sweep("c0=0:360", frames=int(random.integers(2, 20)))
    assert (report["status"], mechanism.mobility()["measured"]) == ("ok", 1)
    assert column(report, "values", "c2") == approx(column(report, "values", "c0"), abs=degrees(20 * drawing.error))


CHECKS = (check_four_bar, check_parallelogram_stops, check_parallelogram_carries_on, check_three_cranks)

if __name__ == "__main__":
    failures = 0
    for check in CHECKS:
        for seed in range(int(sys.argv[1])):
            try:
                check(seed)
            except AssertionError as error:
                failures, drawing = failures + 1, Drawing(seed)
                print(
                    f"{check.__name__}({seed}), {drawing.size:.3g} mm to {drawing.decimals} decimals:",
                    traceback.extract_tb(error.__traceback__)[-1].line,
                )
    print(f"{failures} of {len(CHECKS) * int(sys.argv[1]):,} failed")
    sys.exit(int(failures > 0))
