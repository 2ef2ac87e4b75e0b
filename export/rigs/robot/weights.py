"""This module says what each link weighs, in a form that simulators take, and what acts on its joints."""

from typing import NamedTuple

import numpy as np

from ....base.progress import Progress
from ....core.mass.inertia import M_PER_MM, spread_of
from ....core.mass.weighing import weigh
from ....core.model.geometry import Floats
from ....sidecar.mech.loads import Damper, Friction, Spring
from .links import Link, Robot, RobotDof

_LEAST_SPREAD = 1e-9  # of a link's largest second moment, which its others must pass
_LEAST_MOMENT = 1e-14  # kg m²


class Weight(NamedTuple):
    kg: float
    center: Floats  # in the link's frame
    tensor: Floats


# For a link with no mass: MuJoCo refuses one that moves, and PyBullet would make it 1 kg.
TOKEN = Weight(1e-6, np.zeros(3), 1e-12 * np.eye(3))


class Resistance(NamedTuple):
    stiffness: float
    rest: float
    damping: float
    friction: float


def link_weights(robot: Robot, warnings: list[str], progress: Progress) -> dict[Link, Weight]:
    """Hidden parts count too, so that the masses are those that `stepmotion parts` gives."""
    masses = weigh(robot.document, progress)
    warnings.extend(issue.with_remedy for issue in masses.doubts())
    mass_moments = masses.mass_moments.moved(robot.leaves_at_zero).gathered(robot.link_of_leaf, len(robot.links))
    rows = zip(
        robot.links,
        mass_moments.amounts.tolist(),
        M_PER_MM * mass_moments.centers_mm,
        mass_moments.tensors,
        strict=True,
    )
    return {link: Weight(kg, at - link.origin, _solid(tensor)) if kg else TOKEN for link, kg, at, tensor in rows}


def resistance_of(freedom: RobotDof, robot: Robot) -> Resistance:
    """Return the sum of the springs, dampers and friction on a freedom."""
    loads = [load for load in robot.document.graph.load_case.on_dofs if freedom.is_plain and load.dof == freedom.dof]
    springs = [load for load in loads if isinstance(load, Spring)]
    rate, zero = sum(one.rate for one in springs), robot.zero[robot.document.kinematics.index[freedom.dof]]
    return Resistance(
        stiffness=rate / freedom.scale,
        rest=sum(one.rate * (one.rest - zero) for one in springs) / (rate or 1) * freedom.scale,
        damping=sum(load.rate for load in loads if isinstance(load, Damper)) / freedom.scale,
        friction=sum(load.effort for load in loads if isinstance(load, Friction)),
    )


def _solid(tensor: Floats) -> Floats:
    """Give a point, a rod or a plate a trace of thickness, without which rounding makes its inertia impossible."""
    moments, axes = np.linalg.eigh(spread_of(tensor, 1.0))
    if moments[0] >= (least := max(_LEAST_SPREAD * moments[-1], _LEAST_MOMENT)):
        return tensor
    spread = axes * moments.clip(min=least) @ axes.T
    return np.trace(spread) * np.eye(3) - spread
