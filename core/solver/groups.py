"""A group is a set of values that loops, constraints and couplings tie together. Each is solved apart."""

import math
from collections.abc import Sequence

import numpy as np

from ..kinematics.forward import Kinematics
from ..kinematics.graph import JointGraph
from ..model.geometry import Floats
from .assembling import assemble
from .equations import Equations
from .formulating import formulate
from .freedom import Freedom, Roles, assemble_freely, motions_of
from .misses import Miss, find_miss
from .system import DrivenSystem

_ALREADY_CLOSED = 1e-9
_ILL_CONDITIONED = 50


class CoupledGroup:
    """Its methods take the whole model's effective values, and name a value by its index among them."""

    def __init__(
        self,
        equations: Equations,
        joints: Sequence[str],
        drivers: Sequence[int],
        rest: Floats,
        passes_change_points: bool,
    ) -> None:
        """`joints` names the joint of each of the model's DOFs, and `drivers` are the ones to hold first."""
        self.equations, self.values = equations, equations.values
        members: set[int] = set(self.values.tolist())
        self._members = members
        self._joints = [joints[value] if value < len(joints) else "" for value in sorted(members)]
        balls = set(self.values[equations.ball_columns].ravel().tolist())
        self._holdable = [value for value in sorted(members - balls) if value < len(joints)]
        self._drivers, self._passes_change_points = self.own(drivers), passes_change_points
        self._known_roles: dict[tuple, Roles] = {}
        self._known_misses: dict[int, Miss | None] = {}

        # The default drivers are known only at a closed pose, so one is first found with everything free.
        x = equations.unknowns(rest)
        if np.abs(equations.evaluate(x)[0]).max() > _ALREADY_CLOSED:
            x = assemble_freely(equations, x)
        self.freedom = Freedom(equations, x)
        self.failure = None if equations.is_closed(x) else equations.worst_miss(x)  # what keeps it from assembling
        home = None if self.failure else self.closed(rest)
        self.home: Floats = x * equations.units if home is None else home  # its own values, as near to `rest` as can be

    def own(self, values: Sequence[int]) -> tuple[int, ...]:
        return tuple(value for value in values if value in self._members)

    def roles(self, driven: Sequence[int] = (), preferred: Sequence[int] = ()) -> Roles:
        key = self.own(driven), self.own(preferred)
        if key not in self._known_roles:
            self._known_roles[key] = self.freedom.roles(key[0], (*key[1], *self._drivers), self._holdable)
        return self._known_roles[key]

    def system(self, driven: Sequence[int], roles: Roles, start: Floats, end: Floats) -> DrivenSystem:
        """Return its equations along the line on which the driven go from one pose to another."""
        x = self.equations.unknowns(start)
        return self._system(driven, roles, x, self.equations.unknowns(end) - x)

    def rank(self, values: Floats) -> int:
        jacobian = self.equations.evaluate(self.equations.unknowns(values))[1]
        return len(self.values) - motions_of(self.equations, jacobian)[0].shape[1]

    def miss_mm(self, values: Floats) -> float:
        return self.equations.worst_miss(self.equations.unknowns(values))[1]

    def is_closed(self, values: Floats) -> bool:
        return self.equations.is_closed(self.equations.unknowns(values), exactly=self.freedom.is_exact)

    def closed(self, values: Floats, was_reached: bool = False) -> Floats | None:
        """Return its own values, mended with its default drivers held; None if that cannot be done.

        A pose that was reached may be on the way over a change point, where mending could change its branch. That
        shows in a correction far larger than the miss.
        """
        equations, own = self.equations, values[self.values]
        start = equations.unknowns(values)
        if (miss := np.abs(equations.evaluate(start)[0]).max()) <= _ALREADY_CLOSED:
            return own
        free = ~np.isin(self.values, self.roles().held)
        if not equations.is_closed(x := assemble(equations, start, free)):
            return None
        moved = np.abs(x - start).max()
        is_worthwhile = 1 / _ILL_CONDITIONED < moved / miss < _ILL_CONDITIONED
        if moved <= _ALREADY_CLOSED or (was_reached and not is_worthwhile and equations.is_closed(start)):
            return own
        return np.where(free, x * equations.units, own)

    def usual_miss(self, bounds: Floats) -> Miss | None:
        """Return what it misses by as its first driver moves, unless it is known to be exact."""
        is_exact = self.freedom.is_exact and self.freedom.usual and not self._passes_change_points
        drivers = (*self.roles().held, *self._drivers, *self._holdable)
        return self.miss(drivers[0], bounds) if drivers and self.equations.is_curved.any() and not is_exact else None

    def miss(self, driver: int, bounds: Floats) -> Miss | None:
        """Return the most that it misses by as this value makes a turn from home, or slides as far."""
        if driver not in self._known_misses:
            home, velocity = self.home / self.equations.units, math.tau * (self.values == driver)
            system = self._system([driver], self.roles([driver]), home, velocity)
            self._known_misses[driver] = find_miss(system, bounds[:, self.values] / self.equations.units, self._joints)
        return self._known_misses[driver]

    def _system(self, driven: Sequence[int], roles: Roles, start: Floats, velocity: Floats) -> DrivenSystem:
        fixed = {*driven, *roles.held}
        follows = np.array([value not in fixed for value in self.values.tolist()])
        return DrivenSystem(
            equations=self.equations,
            solver=self.freedom.solver(follows, roles.idle > 0),
            followers=follows.nonzero()[0],
            start=start,
            velocity=np.where(follows, 0, velocity),
            home=self.home / self.equations.units,
            # An exact linkage has no rounding to forgive, so drivers beyond its freedoms must truly agree.
            closure="exact" if self.freedom.is_exact and len(driven) > len(roles.leading) else "tolerant",
            passes_change_points=self._passes_change_points,
        )


def find_groups(graph: JointGraph, kinematics: Kinematics, drivers: Sequence[int]) -> list[CoupledGroup]:
    joints = [joint.name if (joint := graph.joint_of.get(name)) else "" for name in graph.dofs]
    rest = kinematics.vector(graph.rest)
    return [
        CoupledGroup(one, joints, drivers, rest, graph.passes_change_points) for one in formulate(graph, kinematics)
    ]
