"""How the joints carry a leaf through a sweep or a keyed clip: all that the proofs know of a mechanism's insides.

A keyed clip gives its DOFs as curves. In a sweep the drivers are linear in time, and so is whatever a gear train ties
to them. A cam's follower is bounded by the cam's law, and a loop's follower has no bound.
"""

from dataclasses import replace

import numpy as np

from ....base.wording import quote
from ...clips.curves import Curve
from ...clips.protocol import KeyedClip, played_on
from ...kinematics.chain import GROUND
from ...kinematics.relations import CamRelation
from ...model.geometry import Floats
from ...motion.playing import Motion, SweepClip
from ...motion.sweeps import Sweep
from .cams import CamPath
from .transforms import BoundedTransform, Fixed, Shift, TransformChain, Turn, Unprovable, shift_by


class JointPaths:
    def __init__(self, motion: Motion, end_s: float) -> None:
        """Follow the motion from time 0 to `end_s`, or raise `Unprovable` if its clip is a program."""
        document, clip = motion.document, motion.clip
        self._linkage, kinematics = document.linkage, document.kinematics
        self._laws = {one.name: getattr(one, "law", None) for one in getattr(document.mech, "couplings", ())}
        self._end_s = end_s
        assert clip
        if not isinstance(clip, SweepClip | KeyedClip):
            raise Unprovable(
                f"The clip {quote(clip.id)} is a program, which can do anything between two times. Bake it with "
                "`stepmotion glb build --animation` and check the GLB; that is then a proof about the GLB only."
            )
        samples = map(played_on(clip, motion.pose).sample, (0, end_s))
        self._ends = np.array([kinematics.effective({**motion.pose, **sample.values}) for sample in samples])
        self._motions = kinematics.motions(self._ends[0])
        self._is_steady = isinstance(clip, SweepClip)
        if course := motion.course:
            self._values = course.curve
            self._followers = self._with_loops(course.followers)
        elif isinstance(clip, SweepClip):
            self._values = Curve.linear(np.array([0, end_s]), self._ends)
            self._followers = self._followers_in(clip.sweep)

    def chain(self, leaf: int, point_mm: Floats) -> TransformChain:
        kinematics, ops = self._linkage.kinematics, []
        index = int(kinematics.element_of_body[kinematics.graph.body_of_leaf[leaf]])
        while index != GROUND:
            ops += self._ops(index)
            index = kinematics.elements[index].carrier
        return TransformChain(point_mm, ops)

    def _with_loops(self, values: list[int]) -> dict[int, bool]:
        """Say of each value whether its group has a loop."""
        looped = [one for one in self._linkage.groups if one.equations.loops or one.equations.constraints]
        return {value: any(value in group.values for group in looped) for value in values}

    def _followers_in(self, sweep: Sweep) -> dict[int, bool]:
        """Return the values that are not linear in time, each with whether its group has a loop."""
        linkage = self._linkage
        driven = set(sweep.trajectory.driven)
        given = driven | {linkage.kinematics.index[name] for name in sweep.undriven.held}
        linear = self._tied_to(given)
        moving = [group for group in linkage.groups if driven.intersection(group.values.tolist())]
        return self._with_loops([value for group in moving for value in group.values.tolist() if value not in linear])

    def _ops(self, index: int) -> list[BoundedTransform]:
        element = self._linkage.kinematics.elements[index]
        follows = any(value in self._followers for value in element.values)
        coefficients = self._values.coefficients[..., element.values]
        if not (follows or coefficients[:, 1:].any() or np.ptp(coefficients[:, 0], axis=0).any()):
            return [Fixed(np.linalg.solve(self._motions[element.carrier], self._motions[index]))]
        if element.kind == "ball":
            raise self._obstacle(element.first_value, "is a ball joint that turns")
        if element.kind == "guided":
            raise self._obstacle(element.first_value, "moves along a curve")
        factor = np.pi / 180 if element.kind == "turn" else 1.0
        if follows:
            path = self._lifted(element.first_value)
            path = replace(path, gain=path.gain * factor, offset=path.offset * factor)
        else:
            path = replace(self._values, coefficients=coefficients * factor)
        if element.kind == "turn":
            return [shift_by(-element.origin), Turn(path), shift_by(element.origin)]
        return [Shift(path)]

    def _lifted(self, value: int) -> CamPath:
        """Return the value as a multiple of a cam's lift, if that is what it is."""
        index, gains = self._linkage.kinematics.index, self._tied_to({value})
        for cam in self._linkage.graph.relations if self._is_steady else ():
            if isinstance(cam, CamRelation) and index[cam.target] in gains and index[cam.source] not in self._followers:
                start_deg, end_deg = self._ends[:, index[cam.source]].tolist()
                pace, gain = (end_deg - start_deg) / self._end_s, 1 / gains[index[cam.target]]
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
