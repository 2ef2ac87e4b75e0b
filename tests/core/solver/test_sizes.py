"""The number of loops or gears changes no verdict, and adds only its own share of work."""

from math import atan, degrees, radians, sin

import pytest
from pytest import approx

from stepmotion.core.solver.trajectory import Trajectory
from support import linkages
from support.linkages import column, cranks, gear_train, scissor

ARM_MM, ARM_DEG = abs(100 + 40j), degrees(atan(0.4))


@pytest.mark.parametrize("stages", [1, 30, 120])
def test_a_long_scissor_rises_as_a_short_one_does(stages):
    mechanism = scissor(stages)
    report = mechanism.sweep("pivot=0:40", frames=3, rate=1)
    heights = [stages * ARM_MM * sin(radians(ARM_DEG + at)) for at in (0, 20, 40)]
    assert column(report, "points", "top", "position")[:, 1] == approx(heights, abs=1e-6)
    assert report["frames"][2]["points"]["top"]["acceleration"][1] == approx(-heights[2] * radians(1) ** 2)
    assert mechanism.mobility()["measured"] == 1


@pytest.mark.parametrize(("driver", "value"), [("slide", -60), ("middle39", None), ("left20", None)])
def test_a_scissor_is_driven_from_anywhere(driver, value):
    values = scissor(40).pose({"slide": -60})["values"]
    assert scissor(40).pose({driver: value or values[driver]})["values"] == approx(values, abs=1e-7)


@pytest.mark.parametrize("stages", [2, 30])
def test_a_scissor_stops_when_it_is_flat(stages):
    stop = scissor(stages).sweep("slide=0:20", frames=2)["stop"]
    assert stop["at"] == approx(ARM_MM - 100, abs=0.002)


def test_an_actuator_across_all_stages_drives_them_as_one_block():
    mechanism = scissor(30)
    mechanism.add_mate("ram", "planar", "base", "down29", ((0, 1200, 0), (0, 0, 1)))
    assert mechanism.pose({"ram.y": 30 * ARM_MM * sin(radians(60)) - 1200})["values"]["pivot"] == approx(60 - ARM_DEG)


@pytest.mark.parametrize("driver", ["g0", "g150", "g298"])
def test_a_long_train(driver):
    values = list(gear_train(300).pose({driver: 90})["values"].values())
    assert values == approx([90, -60] * 150)


def test_many_rounded_cranks_carry_one_plate():
    pivots = [complex(n * 37 % 200, n * 53 % 170) for n in range(40)]
    values = cranks(*pivots, error=0.004).pose({"c0": 360})["values"]
    assert [values[f"c{n}"] for n in range(40)] == approx([360] * 40, abs=1e-6)


@pytest.mark.parametrize(("build", "driver"), [(scissor, "pivot"), (linkages.four_bars, "crank"), (gear_train, "g0")])
def test_the_work_of_a_step_and_the_number_of_steps_grow_no_faster_than_the_size(build, driver):
    def work(size):
        linkage = build(size).document.linkage
        trajectory = Trajectory(linkage, linkage.home, {driver: 40})
        assert trajectory.advance(1)
        (path,) = trajectory.paths.values()
        factors = path.system.solution(0, path.system.start).factors
        return len(path.history) * (
            len(factors.jacobian) + sum(one.size for one in factors.blocks) + len(factors.gains)
        )

    assert work(100) < 15 * work(10)
