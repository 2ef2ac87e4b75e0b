"""This bounds how fast the Jacobian of a group's equations changes near a pose, in the solver's scaled units.

In a loop each column is a joint's twist (ω, v). Another joint's motion changes it by their bracket, which is no longer
than |ω′| |(ω, v)| + |ω| |v′|. Seen from the link halfway round the loop, only the joints between the two count.
"""

from collections.abc import Callable, Mapping

import numpy as np

from ...model.geometry import Floats
from ...solver.equations import Equations
from .transforms import Unprovable

_DRIFT = 0.1  # how far a pivot may move within the reach of one bound

Bends = Callable[[Floats, float], Floats | None]


class Bending:
    def __init__(self, equations: Equations, cam_curvatures: Mapping[str, float]) -> None:
        """The curvatures are by the cam's name, in the follower's unit per degree²."""
        self._equations, chain, conditions = equations, equations.chain, equations.conditions
        loops = self._loop_count = len(equations.loops.ends) if equations.loops else 0
        paths = loops + (equations.constraints.count if equations.constraints else 0)
        counts = np.array([len(one.columns) for one in conditions[:paths]], int)
        self._path_of = np.repeat(np.arange(paths), counts)  # by column of the chain, as all below
        self._is_constraint = self._path_of >= loops
        self._on_path = self._path_of[:, None] == self._path_of
        self._turns = chain.is_angle.astype(float)
        self._slides = np.linalg.norm(chain.directions[chain.element_of], axis=1) * ~chain.is_angle
        self._own_bends = np.zeros(len(chain.values))  # of a slot's direction, as its pin moves along it
        for guide, _, column, *_ in chain.guided:
            if guide.carriage:
                raise Unprovable("A carriage on a track is part of a closed loop.")
            self._slides[column] = abs(guide.pace)
            self._own_bends[column] = guide.pace**2 * np.linalg.norm(guide.path.arcs.bend, axis=1).max()

        own, other = chain.element_of[:, None], chain.element_of
        middle = chain.element_of[(np.cumsum(counts) - counts + counts // 2)[self._path_of]][:, None]
        is_between = ((own < other) & (other < middle)) | ((middle <= other) & (other < own))
        is_ball = np.isin(np.arange(len(other)), chain.ball_columns)[:, None]
        self._moved_by = self._on_path & (is_between | ((own == other) & is_ball) | self._is_constraint)

        self._cam_bends = np.zeros((len(conditions), len(equations.values)))
        for row, (cam, source, target) in enumerate(equations.cams, len(conditions) - len(equations.cams)):
            self._cam_bends[row, source] = (
                cam_curvatures[cam.name] * equations.units[source] ** 2 / equations.units[target]
            )

    def at(self, x: Floats) -> Bends:
        """Return a function of bounds on the rates, and of a time, within which the bounds hold either side of `x`.

        That gives (conditions, columns): how fast each column can change. It gives None if the pivots may go too far.
        """
        chain, turns, constraints = self._equations.chain, self._turns, self._equations.constraints
        if not len(chain.values):
            return lambda speeds, _: self._cam_bends * speeds
        q = x[chain.values]
        motions = chain.motions(q)
        shifts = self._slides + turns * (np.linalg.norm(chain.axes(q, motions)[:, :3, 1], axis=1) + _DRIFT)
        reach, weights, inverse_distances = np.zeros((3, len(q)))
        if constraints:
            sizes = np.vstack([np.zeros((self._loop_count, 3)), constraints.sizes(motions)])
            reach, weights, inverse_distances = sizes[self._path_of].T
        reach = np.maximum(reach + _DRIFT, (self._on_path * shifts).max(axis=1))
        paces = turns * reach + shifts  # of any pivot or constrained point, for a unit rate
        brackets = np.outer(np.hypot(turns, shifts), turns) + np.outer(turns, shifts)
        # A constraint measures one point or direction b, and ∂²b is at most one joint's turn times the other's pace.
        seconds = np.outer(turns, paces) + np.outer(paces, turns) + np.outer(paces * inverse_distances, paces)
        changes = np.where(self._is_constraint[:, None], seconds, brackets) * self._moved_by + np.diag(self._own_bends)
        changes *= np.where(self._is_constraint, weights, 1.0)[:, None]

        def bends(speeds: Floats, time_s: float) -> Floats | None:
            rates = speeds[chain.values]
            if time_s * (self._on_path @ (paces * rates)).max() > _DRIFT:
                return None
            by_condition = self._cam_bends * speeds
            np.add.at(by_condition, (self._path_of, chain.values), changes @ rates)
            return by_condition

        return bends
