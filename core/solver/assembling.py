"""Levenberg-Marquardt iteration closes a group's equations from a rough start, on the nearest branch."""

from collections.abc import Callable

import numpy as np

from ..model.geometry import Bools, Floats
from .equations import CLOSED, Equations, rank_of

_ROUNDS = 200
_EXACT = 1e-13
_LARGEST_TURN_RAD = 0.25
_DAMPING_RANGE = (1e-14, 1e6)
_NUDGES = (0.0, 0.01, 0.1)  # a start can be a saddle, as when two faces that must oppose point the same way

Evaluate = Callable[[Floats], tuple[Floats, Floats]]


def assemble(equations: Equations, start: Floats, free: Bools) -> Floats:
    """Return the best that can be done by changing the free unknowns. It may not be closed."""
    random, attempts = np.random.default_rng(0), []
    for nudge in _NUDGES:
        x = least_squares(equations, equations.evaluate, start + nudge * free * random.normal(size=len(start)), free)
        if equations.is_closed(x):
            return x
        attempts.append(x)
    return attempts[0]


def least_squares(equations: Equations, evaluate: Evaluate, x: Floats, free: Bools) -> Floats:
    turning = np.flatnonzero(equations.chain.is_angle)
    residuals, jacobian = evaluate(x)
    damping = 1e-6
    for _ in range(_ROUNDS):
        if np.abs(residuals).max() < _EXACT or not free.any():
            break
        left, singular_values, right = np.linalg.svd(jacobian[:, free], full_matrices=False)
        rank = rank_of(singular_values)
        kept, wanted = singular_values[:rank], left[:, :rank].T @ residuals
        while damping < _DAMPING_RANGE[1]:
            step = np.zeros_like(x)
            step[free] = -right[:rank].T @ (wanted * kept / (kept**2 + damping))
            step /= max(1, np.abs(step[turning]).max(initial=0) / _LARGEST_TURN_RAD)
            trial = evaluate(x + step)
            if trial[0] @ trial[0] < residuals @ residuals:
                break
            if np.abs(step).max() < CLOSED**2:
                return x
            damping *= 10
        else:
            break
        x, (residuals, jacobian), damping = x + step, trial, max(damping / 10, _DAMPING_RANGE[0])
    return x
