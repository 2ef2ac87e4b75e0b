"""These numbers make MuJoCo run a robot well. They go by its inertia, so they suit a watch and a crane alike."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ....base.progress import Progress
from ....core.kinematics.rotations import cross
from ....core.model.geometry import Floats
from .links import Link, RobotDof
from .plan import RobotPlan
from .weights import Weight

STEP_S = 0.0005
# MuJoCo's own constraints are so soft that loops open by millimetres, and gears slip by degrees.
STIFF = {"solref": (2 * STEP_S, 1), "solimp": (0.9999, 0.9999, 0.001)}

_BANDWIDTH = 200.0  # rad/s
_ARMATURE = 1e-3
_NUDGE = 1e-3  # degrees or mm
# MuJoCo damps implicitly only along the tree. So a servo that works through equalities is damped lightly, suits what
# it moves with the other drivers free, and follows its control with a lag, since a jump would wrench them open.
_TIED_DAMPING_RATIO, _MOST_OF_FREE_INERTIA, _TIED_LAG_S = 0.3, 2.0, 0.15


class Servo(NamedTuple):
    stiffness: float
    damping: float
    lag_s: float | None = None


def servos(plan: RobotPlan, weights: Mapping[Link, Weight], progress: Progress) -> dict[RobotDof, Servo]:
    drivers, rates, found = plan.gearing.drivers, [], {}
    for done, driver in enumerate(drivers):
        progress.report("Sizing actuators", done, len(drivers))
        rates.append(_rates(driver, plan))
    matrix = _mass_matrix(rates, plan.robot.links, weights)
    inertias = matrix.diagonal()
    free_inertias = inertias / np.linalg.pinv(matrix / np.sqrt(np.outer(inertias, inertias))).diagonal()
    for driver, own, inertia, free in zip(drivers, rates, inertias, free_inertias, strict=True):
        if len(own) > 1:
            stiffness = min(inertia, _MOST_OF_FREE_INERTIA * free) * _BANDWIDTH**2
            found[driver] = Servo(stiffness, 2 * _TIED_DAMPING_RATIO * stiffness / _BANDWIDTH, _TIED_LAG_S)
        else:
            found[driver] = Servo(inertia * _BANDWIDTH**2, 2 * inertia * _BANDWIDTH)
    return found


def armatures(
    plan: RobotPlan, weights: Mapping[Link, Weight], gains: Mapping[RobotDof, Servo]
) -> dict[RobotDof, float]:
    """Return the inertia that some joints need besides their links', for equalities to hold."""
    found = {}
    for closing, child in ([site.link for site in weld.sites] for weld in plan.robot.welds):
        moving = child if child.parent else closing.parent or child
        kg, center, tensor = weights[moving]
        for freedom in closing.freedoms if closing.closes else ():  # a weld is as soft as its links are light
            reach = moving.origin + center - freedom.origin
            inertia = kg if freedom.kind == "shift" else np.trace(tensor) / 2 + kg * reach @ reach
            found[freedom] = _ARMATURE * inertia
    for link in plan.robot.links:
        for driver in (one for one in link.freedoms if one in gains and gains[one].lag_s):
            # A light horn that pushes a heavy load would shake, if one step of damping outweighed its own inertia.
            shortfall = STEP_S * gains[driver].damping - _mass_matrix([{driver: 1.0}], [link], weights).item()
            if shortfall > found.get(driver, 0.0):
                found[driver] = shortfall
    return found


def _rates(driver: RobotDof, plan: RobotPlan) -> dict[RobotDof, float]:
    """Return how fast the freedoms go when the driver has a rate of 1, and the other drivers stand still."""
    robot, linkage, rates = plan.robot, plan.robot.document.linkage, {}
    home = linkage.kinematics.effective(linkage.home)
    for nudge in (_NUDGE, -_NUDGE) if linkage.is_grouped(driver.dof) and not driver.is_off_curve else ():
        move = linkage.move(linkage.home, {driver.dof: linkage.home.get(driver.dof, 0.0) + nudge})
        if not move.stop:
            changes = robot.zero + (linkage.kinematics.effective(move.pose) - home) / (nudge * driver.scale)
            others = (one for link in robot.links for one in link.freedoms if one not in plan.gearing.drivers)
            rates = {one: rate for one in others if not one.is_off_curve and (rate := robot.value_of(one, changes))}
            break
    geared = {follower: leads[driver] for follower, leads in plan.gearing.followers.items() if driver in leads}
    return rates | geared | {driver: 1.0}


def _mass_matrix(rates: list[dict[RobotDof, float]], links: list[Link], weights: Mapping[Link, Weight]) -> Floats:
    """Return it at zero, with a row and a column for each set of rates."""
    twists, matrix = {}, np.zeros((len(rates), len(rates)))
    for link in links:
        spins, velocities = twists.get(link.parent, np.zeros((2, len(rates), 3)))
        for freedom in link.freedoms:
            along = np.outer([one.get(freedom, 0.0) for one in rates], freedom.axis)
            spins = spins + along * (freedom.kind == "turn")
            velocities = velocities + (cross(freedom.origin, along) if freedom.kind == "turn" else along)
        twists[link], (kg, center, tensor) = (spins, velocities), weights[link]
        at_center = velocities + cross(spins, link.origin + center)
        matrix += kg * at_center @ at_center.T + spins @ tensor @ spins.T
    return matrix
