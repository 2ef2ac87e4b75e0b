"""How a sweep carries a leaf: all that the checks know of the mechanism's insides.

Drivers are linear in time, and so is whatever gears, belts, racks and screws tie to them.
"""

from dataclasses import replace

import numpy as np

from .....base.wording import quote
from ....kinematics.chain import GROUND
from ....kinematics.relations import Cam
from ....model.geometry import Floats
from ....motion.sweeps import Sweep
from ..bounds import Chain, Fixed, Op, Shift, Turn, Unprovable, shift_by
from ..curves import Curve
from .cams import CamPath


class SweptJoints:
    def __init__(self, sweep: Sweep, first: dict[str, float], last: dict[str, float], end_s: float) -> None:
        """`first` and `last` are the own values at time 0 and at `end_s`."""
        self._linkage = linkage = sweep.document.linkage
        self._laws = {one.name: getattr(one, "law", None) for one in getattr(sweep.document.mech, "couplings", ())}
        self._times_s = np.array([0, end_s])
        self._ends = np.array([linkage.kinematics.effective(own) for own in (first, last)])
        self._motions = linkage.kinematics.motions(self._ends[0])
        driven = set(sweep.trajectory.driven)
        given = driven | {linkage.kinematics.index[name] for name in sweep.undriven.held}
        moving = [group for group in linkage.groups if driven.intersection(group.values.tolist())]
        # Each follower, with whether its group has a loop. Those that turn out to be linear are then taken out.
        self._followers = {
            value: group.loops is not None or group.constraints is not None
            for group in moving
            for value in set(group.values.tolist()) - given
        }
        for value in self._tied_to(given):
            self._followers.pop(value, None)

    def chain(self, leaf: int, point_mm: Floats) -> Chain:
        kinematics, ops = self._linkage.kinematics, []
        index = int(kinematics.element_of_body[kinematics.graph.body_of_leaf[leaf]])
        while index != GROUND:
            ops += self._ops(index)
            index = kinematics.elements[index].carrier
        return Chain(point_mm, ops)

    def _ops(self, index: int) -> list[Op]:
        element = self._linkage.kinematics.elements[index]
        follows = any(value in self._followers for value in element.values)
        if not follows and not np.ptp(self._ends[:, element.values], axis=0).any():
            return [Fixed(np.linalg.solve(self._motions[element.carrier], self._motions[index]))]
        if element.kind == "ball":
            raise self._obstacle(element.first_value, "is a ball joint that turns")
        factor = np.pi / 180 if element.kind == "turn" else 1.0
        if follows:
            path = self._lifted(element.first_value)
            path = replace(path, gain=path.gain * factor, offset=path.offset * factor)
        else:
            path = Curve.linear(self._times_s, self._ends[:, element.values] * factor)
        if element.kind == "turn":
            return [shift_by(-element.origin), Turn(path), shift_by(element.origin)]
        return [Shift(path)]

    def _lifted(self, value: int) -> CamPath:
        """Return the value as a multiple of a cam's lift, if that is what it is."""
        index, gains = self._linkage.kinematics.index, self._tied_to({value})
        for cam in self._linkage.graph.relations:
            if isinstance(cam, Cam) and index[cam.target] in gains and index[cam.source] not in self._followers:
                start_deg, end_deg = self._ends[:, index[cam.source]].tolist()
                pace, gain = (end_deg - start_deg) / self._times_s[1], 1 / gains[index[cam.target]]
                return CamPath.of(cam, self._laws[cam.name], (start_deg, end_deg), pace, gain)
        raise self._obstacle(value, "drives a cam backwards, or follows one that is not driven steadily")

    def _obstacle(self, value: int, otherwise: str) -> Unprovable:
        name = quote(self._linkage.kinematics.names[value])
        if self._followers.get(value):
            message = f"{name} follows a closed loop, and the solver's path between its steps has no bound."
            return Unprovable(message, "closed_loop")
        return Unprovable(f"{name} {otherwise}.")

    def _tied_to(self, values: set[int]) -> dict[int, float]:
        """Return the values that gear trains tie to these, each as a multiple of the one that it follows."""
        kinematics = self._linkage.kinematics
        gains = kinematics.graph.trains.spread({kinematics.names[value]: 1.0 for value in values})
        return {kinematics.index[name]: gain for name, gain in gains.items()}
