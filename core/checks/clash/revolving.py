"""The gap that two parts keep at any angle, if all that they can do to each other is turn about one line.

Such a turn changes no point's distance from the line or its height along it. So the parts come no closer than their
footprints in those two coordinates. One such test settles a pin in a loose bore for the whole of a motion.
For a snug one, it sets the faces in contact aside, so that the rest of the two parts has a gap to prove.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...document import Document
from ...kinematics.joints import Joint, JointAxis, axes_across
from ...model.geometry import Bools, Floats, apply, box_around
from ...motion.readings import axes_at
from ...solver.tolerances import EXACT
from .placing import Pair, PlacedParts
from .skin import SkinFit
from .surface import CollisionSurface

_SAME_LINE_MM = 1e-5
_GRID_MM = 5e-4  # footprints are rounded outward to this, so that those around a ring become one
_MOST_COMPARED = 20_000_000  # pairs of footprints
_AT_ONCE = 500_000


class _Hinge(NamedTuple):
    axis: JointAxis
    play_mm: float


class Hinges:
    def __init__(self, document: Document, assembled: PlacedParts) -> None:
        graph, linkage = document.graph, document.linkage
        self._assembled, self._link_of = assembled, graph.link_of_body[graph.body_of_leaf]
        self._axes = axes_at(document.kinematics, document.kinematics.effective(linkage.home))
        self._size_mm = float(np.linalg.norm(np.ptp(box_around(assembled.world_boxes), axis=0)))
        self._at_link: dict[int, list[tuple[Joint, int]]] = defaultdict(list)  # each with the link at its other end
        for joint in (joint for joint in graph.joints if joint.kind == "revolute"):
            parent, child = graph.link_of(joint.parent), graph.link_of(joint.child)
            self._at_link[parent].append((joint, child))
            self._at_link[child].append((joint, parent))
        # The joint that closes a loop may be open by as much as the solver allows.
        misses_mm = [
            (EXACT if group.freedom.is_exact else one.tolerance.closure) * (one.length_mm + self._size_mm)
            for group in linkage.groups
            for one in group.equations.conditions
        ]
        self._play_mm = _SAME_LINE_MM + max(misses_mm, default=0.0)

    def keeps_apart(self, pair: Pair, gap_mm: float) -> bool:
        """Say whether the two parts surely keep this gap."""
        if (hinge := self._between(pair)) is None:
            return False
        ours, theirs = (self._footprints(leaf, hinge.axis, is_whole=True) for leaf in pair)
        return not _meeting(ours, theirs, gap_mm + hinge.play_mm)[0].any()

    def beyond_contact(self, pair: Pair) -> Callable[[Floats], float] | None:
        """Return the distance, for a relative placement, between the triangles that could do more than touch.

        The others only slide on each other or pass by. They can never overlap by more than meshing explains.
        """
        if (hinge := self._between(pair)) is None:
            return None
        ours, theirs = (self._footprints(leaf, hinge.axis, is_whole=False) for leaf in pair)
        flags = _meeting(ours, theirs, -hinge.play_mm - 2 * _GRID_MM)
        if not flags[0].any():
            return lambda _: math.inf
        skins, nothing = [self._assembled.colliders[leaf].skin for leaf in pair], np.zeros((0, 3), int)
        one, other = (
            CollisionSurface(skin.positions, skin.triangles[own], nothing, nothing[:, 0])
            for skin, own in zip(skins, flags, strict=True)
        )
        return partial(one.distance_mm, other)

    def _between(self, pair: Pair) -> _Hinge | None:
        """Several hinges in a row may share the line."""
        start, goal = self._link_of[list(pair)].tolist()
        for first, _ in self._at_link[start]:
            axis, reached, waiting = self._axes[first.dofs[0].name], {start: 0}, [start]
            while waiting:
                for joint, other in self._at_link[here := waiting.pop()]:
                    if other not in reached and self._is_along(axis, self._axes[joint.dofs[0].name]):
                        reached[other] = reached[here] + 1
                        waiting.append(other)
            if reached.get(goal):
                return _Hinge(axis, 2 * reached[goal] * self._play_mm)
        return None

    def _is_along(self, axis: JointAxis, other: JointAxis) -> bool:
        ends = other.origin - axis.origin + np.outer([-1, 1], self._size_mm * other.direction)
        return bool(np.linalg.norm(np.cross(ends, axis.direction), axis=1).max() < _SAME_LINE_MM)

    def _footprints(self, leaf: int, axis: JointAxis, *, is_whole: bool) -> Floats:
        """Return (t, 2, 2): a box in radius and height for each triangle, of the true surface or else drawn back."""
        skin, frame = self._assembled.colliders[leaf].skin, np.array([*axes_across(axis.direction), axis.direction])
        positions = skin.positions if is_whole else skin.drawn_back(SkinFit.PAST_MESHING)[0]
        corners = ((apply(self._assembled.placements[leaf], positions) - axis.origin) @ frame.T)[skin.triangles]
        starts, heights = corners[..., 0] + 1j * corners[..., 1], corners[..., 2]
        sides = np.roll(starts, -1, axis=1) - starts
        products = -starts * sides.conj()
        nearest = np.abs(starts + sides * (products.real / np.maximum(np.abs(sides) ** 2, 1e-300)).clip(0, 1))
        is_pierced = (products.imag > 0).all(axis=1) | (products.imag < 0).all(axis=1)
        lows = np.column_stack([np.where(is_pierced, 0, nearest.min(axis=1)), heights.min(axis=1)])
        highs = np.column_stack([np.abs(starts).max(axis=1), heights.max(axis=1)])
        outsets_mm = is_whole * skin.outsets_mm[:, None]
        return (
            np.stack([np.floor((lows - outsets_mm) / _GRID_MM), np.ceil((highs + outsets_mm) / _GRID_MM)], 1) * _GRID_MM
        )


def _meeting(ours: Floats, theirs: Floats, within_mm: float) -> tuple[Bools, Bools]:
    """Flag the boxes on each side that come this near to one on the other. Below zero, they must cross by that much."""
    (ours, our_index), (theirs, their_index) = (np.unique(one, axis=0, return_inverse=True) for one in (ours, theirs))
    near = np.broadcast_to(True, (len(ours), len(theirs)))  # if there are too many to compare
    if near.size <= _MOST_COMPARED:
        batches = np.array_split(ours[:, None], near.size // _AT_ONCE + 1)
        near = np.vstack([_are_near(some, theirs, within_mm) for some in batches])
    return near.max(axis=1)[our_index.ravel()], near.max(axis=0)[their_index.ravel()]


def _are_near(ours: Floats, theirs: Floats, within_mm: float) -> Bools:
    radial, axial = (np.maximum(ours[..., 0, k] - theirs[:, 1, k], theirs[:, 0, k] - ours[..., 1, k]) for k in (0, 1))
    if within_mm < 0:
        return (radial < within_mm) & (axial < within_mm)
    return radial.clip(0) ** 2 + axial.clip(0) ** 2 <= within_mm**2
