"""The proofs know only this of a mechanism's insides: how the joints carry a leaf through a sweep or a keyed clip.

A keyed clip gives its DOFs as curves. In a sweep the drivers are linear in time. Whatever a gear train ties to either
is on a curve too. The follower of a steady cam is bounded by the cam's law, and any other by its equations.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ....base.progress import Progress
from ....base.wording import quote
from ...clips.curves import BoundedCurve, Curve, Hulls, Pieces
from ...clips.protocol import played_on
from ...clips.spreading import SpreadClip
from ...kinematics.chain import GROUND, Element
from ...kinematics.relations import CamRelation
from ...model.geometry import Floats
from ...motion.playing import Motion, SweepClip
from ...motion.sweeps import Sweep
from .cams import CamPath, smooth_curvature
from .transforms import BoundedTransform, Fixed, Play, Shift, TransformChain, Turn, Unprovable, shift_by

if TYPE_CHECKING:
    from ...solver.groups import CoupledGroup
    from .loops import FollowerPath


class JointPaths:
    def __init__(self, motion: Motion, end_s: float, progress: Progress | None = None) -> None:
        """Follow the motion from time 0 to `end_s`, or raise `Unprovable` if its clip is a program."""
        document, clip = motion.document, motion.clip
        while isinstance(clip, SpreadClip):
            clip = clip.clip
        assert clip
        self._linkage, self._end_s, self._progress = document.linkage, end_s, progress or Progress()
        self._laws = {one.name: getattr(one, "law", None) for one in getattr(document.mech, "couplings", ())}
        self._is_steady, self._pose, self._clip = isinstance(clip, SweepClip), motion.pose, played_on(clip, motion.pose)
        if isinstance(clip, SweepClip):
            self._values = Curve.linear(np.array([0, end_s]), np.array([self._values_at(0), self._values_at(end_s)]))
            self._driven, self._followers = clip.sweep.trajectory.driven, self._followers_in(clip.sweep)
        elif course := Motion(document, motion.pose, clip).course:
            self._values, self._driven, self._followers = course.curve, course.driven, set(course.followers)
        else:
            raise Unprovable(
                f"The clip {quote(clip.id)} is a program, which can do anything between two times. Bake it with "
                "`stepmotion glb build --animation` and check the GLB; that is then a proof about the GLB only."
            )
        self._motions = document.kinematics.motions(self._values_at(0))
        self._known_ops: dict[int, list[BoundedTransform]] = {}
        self._known_paths: dict[CoupledGroup, FollowerPath] = {}

    def chain(self, leaf: int, point_mm: Floats) -> TransformChain:
        return TransformChain(point_mm, self.ops(leaf))

    def ops(self, leaf: int) -> list[BoundedTransform]:
        """Return what carries a point of the leaf as written. Leaves that ride on one joint share its transforms."""
        kinematics, ops = self._linkage.kinematics, []
        index = int(kinematics.element_of_body[kinematics.graph.body_of_leaf[leaf]])
        while index != GROUND:
            if index not in self._known_ops:
                self._known_ops[index] = self._ops_of(index)
            ops += self._known_ops[index]
            index = kinematics.elements[index].carrier
        return ops

    def _values_at(self, time_s: float) -> Floats:
        return self._linkage.kinematics.effective({**self._pose, **self._clip.sample(time_s).values})

    def _followers_in(self, sweep: Sweep) -> set[int]:
        """Return the values that are not linear in time."""
        linkage, driven = self._linkage, set(sweep.trajectory.driven)
        linear = self._tied_to(driven | {linkage.kinematics.index[name] for name in sweep.undriven.held})
        moving = [group for group in linkage.groups if driven.intersection(group.values.tolist())]
        return {value for group in moving for value in group.values.tolist()}.difference(linear)

    def _ops_of(self, index: int) -> list[BoundedTransform]:
        element = self._linkage.kinematics.elements[index]
        follows = not self._followers.isdisjoint(element.values)
        coefficients = self._values.coefficients[..., element.values]
        if not (follows or coefficients[:, 1:].any() or np.ptp(coefficients[:, 0], axis=0).any()):
            return [Fixed(np.linalg.solve(self._motions[element.carrier], self._motions[index]))]
        # A ball's rotation vector obeys the bounds of three turns, since |R′| ≤ |φ′| and |R″| ≤ |φ″| + |φ′|².
        is_turn = element.kind in ("turn", "ball")
        factor, play = np.pi / 180 if is_turn else 1.0, []
        if not follows:
            path = replace(self._values, coefficients=coefficients * factor)
        elif lift := self._lifted(element):
            path = replace(lift, gain=lift.gain * factor, offset=lift.offset * factor)
        else:
            path = self._solved(element, factor)
            play = [Play(path.play, is_turn, path.open_s)]
        if is_turn:
            return [shift_by(-element.origin), Turn(path), *play, shift_by(element.origin)]
        if (guide := element.guide) and guide.carriage:
            raise Unprovable(f"{self._name(element)} rides on a track, where its rate of turn can jump.")
        curvature = float(np.linalg.norm(guide.path.arcs.bend, axis=1).max()) if guide else 0.0
        return [Shift(_AlongPath(path, curvature) if guide else path), *play]

    def _lifted(self, element: Element) -> CamPath | None:
        """Return the element's value as a multiple of a steady cam's lift, if that is what it is."""
        index, gains = self._linkage.kinematics.index, self._tied_to({element.first_value})
        for cam in self._linkage.graph.relations if self._is_steady and len(element.values) == 1 else ():
            if isinstance(cam, CamRelation) and index[cam.target] in gains and index[cam.source] not in self._followers:
                start_deg, end_deg = (float(self._values.at(at)[index[cam.source]]) for at in (0, self._end_s))
                pace, gain = (end_deg - start_deg) / self._end_s, 1 / gains[index[cam.target]]
                return CamPath.of(cam, self._laws[cam.name], (start_deg, end_deg), pace, gain)
        return None

    def _solved(self, element: Element, factor: float) -> "FollowerPath":
        from .bending import Bending
        from .loops import FollowerBounds

        group = next(group for group in self._linkage.groups if group.own([element.first_value]))
        if group not in self._known_paths:
            if group.roles(self._driven).idle:
                raise Unprovable(
                    f"{self._name(element)} is in a loop with an idle freedom, such as a rod that can spin between "
                    "two ball joints, so the drivers do not say where every part is. Make one a universal joint."
                )
            cams = {cam.name: smooth_curvature(cam, self._laws[cam.name]) for cam, *_ in group.equations.cams}
            bending = Bending(group.equations, cams)
            bounds = FollowerBounds(group.equations, bending, sorted(self._followers), self._values_at)
            self._known_paths[group] = bounds.along(self._values, self._end_s, self._progress)
        return self._known_paths[group].of(np.searchsorted(group.values, element.values).tolist(), factor)

    def _name(self, element: Element) -> str:
        return quote(self._linkage.kinematics.names[element.first_value])

    def _tied_to(self, values: set[int]) -> dict[int, float]:
        """Return the values that gear trains tie to these, each as a multiple of the one that it follows."""
        kinematics = self._linkage.kinematics
        gains = kinematics.graph.trains.spread({kinematics.names[value]: 1.0 for value in values})
        return {kinematics.index[name]: gain for name, gain in gains.items()}


@dataclass(frozen=True, eq=False)
class _AlongPath:
    """A point's distance along a bent path follows a curve. The point also accelerates inward, by κ v²."""

    distance: BoundedCurve
    curvature: float

    @property
    def keys_s(self) -> Floats:
        return self.distance.keys_s

    @property
    def jumps_s(self) -> Floats:
        return self.distance.jumps_s

    def hulls(self, pieces: Pieces) -> Hulls:
        size, speed, acceleration = (np.abs(hull).max(axis=1, keepdims=True) for hull in self.distance.hulls(pieces))
        return Hulls(size, speed, acceleration + self.curvature * speed**2)
