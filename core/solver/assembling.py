"""Levenberg-Marquardt iteration closes a group's equations from a rough start, on the nearest branch."""

import numpy as np

from ..model.geometry import Bools, Floats
from .equations import Equations
from .factoring import BlockSolver
from .partition import DENSE_COLUMNS, Block, partition
from .tolerances import EXACT

_ROUNDS = 200
_CONVERGED = 1e-13
_LARGEST_TURN_RAD = 0.25
_DAMPING_RANGE = (1e-12, 1e6)
_NUDGES = (0.0, 0.01, 0.1)  # a start can be a saddle, as when two faces that must oppose point the same way


def assemble(equations: Equations, start: Floats, free: Bools) -> Floats:
    """Return the best that can be done by changing the free unknowns. It may not be closed."""
    random, attempts = np.random.default_rng(0), []
    for nudge in _NUDGES:
        x = least_squares(equations, start + nudge * free * random.normal(size=len(start)), free)
        if equations.is_closed(x):
            return x
        attempts.append(x)
    return attempts[0]


def least_squares(equations: Equations, start: Floats, free: Bools) -> Floats:
    """Return the nearest least ‖r‖. A large group is first tried block by block, which is quick but less sure."""
    columns = np.flatnonzero(free).tolist()
    if len(columns) > DENSE_COLUMNS:
        blocks = partition(equations, equations.evaluate(start)[1], free, EXACT)
        if equations.is_closed(x := _descend(equations, BlockSolver(equations, blocks), start)) or len(blocks) == 1:
            return x
    whole = Block(list(range(len(equations.conditions))), columns, 0)
    return _descend(equations, BlockSolver(equations, [whole]), start) if columns else start


def _descend(equations: Equations, solver: BlockSolver, x: Floats) -> Floats:
    turning = equations.chain.values[equations.chain.is_angle]
    residuals, jacobian = equations.evaluate(x)
    damping = 1e-6
    for _ in range(_ROUNDS):
        if np.abs(residuals).max() < _CONVERGED or damping >= _DAMPING_RANGE[1]:
            break
        step = solver.correction(solver.factor(jacobian, damping), residuals)
        step /= max(1, np.abs(step[turning]).max(initial=0) / _LARGEST_TURN_RAD)
        trial = equations.evaluate(x + step)
        if trial[0] @ trial[0] < residuals @ residuals:
            x, (residuals, jacobian), damping = x + step, trial, max(damping / 10, _DAMPING_RANGE[0])
        elif np.abs(step).max() < EXACT * np.abs(residuals).max() + EXACT**2:
            break
        else:
            damping = max(10 * damping, min(EXACT, 1e3 * damping))
    return x
