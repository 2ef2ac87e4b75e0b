"""The controls say which joints have the sliders that change the pose on screen."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np

from ...base.issues import UserError
from ..document import Document, allowed_value
from ..kinematics.dofs import Pose
from ..model.geometry import box_around
from ..solver.linkage import Move

_SAME = 1e-6  # degrees or mm


class Controls:
    """The controls are the sliders of one document. They hold no pose: each method takes one."""

    def __init__(self, document: Document, preferred: tuple[str, ...] = ()) -> None:
        """`preferred` are the DOFs that the user chose to drive, the latest first."""
        self._document, self._linkage = document, document.linkage
        self.preferred = tuple(name for name in preferred if name in document.dofs)

    @cached_property
    def followers(self) -> frozenset[str]:
        """Followers are the DOFs that have a readout and no slider."""
        linkage = self._linkage
        held = linkage.undriven((), self.preferred).held
        return frozenset(filter(linkage.is_grouped, linkage.dofs)).difference(held)

    @property
    def zero(self) -> Pose:
        return self._linkage.home

    @property
    def start(self) -> Pose:
        return self._document.start

    def value_of(self, pose: Pose, name: str) -> float:
        if name in self.followers:
            gears = self._document.dofs[name].gears
            return pose.get(name, 0.0) + sum(ratio * pose.get(coupling, 0.0) for coupling, ratio in gears.items())
        return self._document.kinematics.shown_value(name, pose)

    def range_of(self, pose: Pose, name: str) -> tuple[float, float]:
        """Return a DOF's limits; without any, a turn, lap or model's size each way, or enough for its value."""
        dof = self._document.dofs[name]
        if dof.is_limited:
            return dof.limits
        stretch = self._size_mm if dof.unit == "mm" else 180.0 if name.endswith((".rx", ".ry", ".rz")) else 360.0
        joint = self._document.graph.joint_of.get(name)
        if joint and joint.guide and dof.unit == "mm":
            stretch = joint.guide.path.length
        stretches = round(self.value_of(pose, name) / stretch, 9) if dof.unit else pose.get(name, 0.0) / stretch
        return stretch * min(-1, math.floor(stretches)), stretch * max(1, math.ceil(stretches))

    def drag(self, pose: Pose, name: str, value: float) -> Move:
        return self._linkage.drag(pose, name, value, self.preferred)

    def from_zero(self, values: Mapping[str, float]) -> Move:
        """Go to some own values, with every other slider at zero. Names that the model lacks are ignored."""
        document, linkage = self._document, self._linkage
        targets = {name: allowed_value(document, name, one) for name, one in values.items() if name in document.dofs}
        return linkage.move(linkage.home, targets, self.preferred) if targets else Move(linkage.home)

    def slider_values(self, pose: Pose) -> dict[str, float]:
        dofs, followers = self._document.dofs, self.followers
        return {name: value for name, value in pose.items() if value and name in dofs and name not in followers}

    def request_for(self, pose: Pose) -> Mapping[str, float]:
        """Return `--kinematics` values that give the pose: its sliders' if they are enough, or else every DOF's.

        If no values lead to its branch from the document's start, the result is a `Pose`, which only Python takes.
        """
        document = self._document
        whole = {name: pose.get(name, 0.0) for name in document.dofs}
        changed = {name: value for name, value in whole.items() if value != document.start.get(name, 0.0)}
        sliders = {name: value for name, value in changed.items() if name not in self.followers}
        for request in (sliders, whole):
            with suppress(UserError):
                found = document.resolve_pose(request)[0]
                if all(abs(found.get(name, 0.0) - value) < _SAME for name, value in whole.items()):
                    return request
        return Pose(whole)

    @cached_property
    def _size_mm(self) -> float:
        """The size is the model's longest side, rounded up to one figure."""
        assembly = self._document.assembly
        side = float(np.ptp(box_around(assembly.boxes), axis=0).max()) or 1.0
        figure = 10.0 ** math.floor(math.log10(side))
        return math.ceil(side / figure) * figure
