"""If two parts can only turn against each other about one line, they keep a certain gap at any angle.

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
from ...model.geometry import Bools, Floats, Ints, apply, diagonal_of
from ...motion.readings import axes_at
from ...solver.tolerances import EXACT
from .placing import Pair, PlacedPair, PlacedParts
from .skin import SkinFit
from .surface import CollisionSurface, moved_back

_SAME_LINE_MM = 1e-5
_GRID_MM = 5e-4  # footprints are rounded outward to this, so that those around a ring become one
_MOST_COMPARED = 20_000_000  # pairs of footprints
_AT_ONCE = 500_000


class _Hinge(NamedTuple):
    axis: JointAxis
    play_mm: float


class _Footprints(NamedTuple):
    boxes: Floats  # (k, 2, 2) in radius and height, all different
    of_triangle: Ints


class Hinges:
    def __init__(self, document: Document, assembled: PlacedParts) -> None:
        graph, linkage = document.graph, document.linkage
        self._assembled, self._link_of = assembled, graph.link_of_leaf
        self._axes = axes_at(document.kinematics, document.kinematics.effective(linkage.home))
        self._size_mm = diagonal_of(assembled.world_boxes)
        self._at_link: dict[int, list[tuple[Joint, int]]] = defaultdict(list)  # each with the link at its other end
        for joint in (joint for joint in graph.joints if joint.kind == "revolute"):
            parent, child = graph.link_of(joint.parent), graph.link_of(joint.child)
            self._at_link[parent].append((joint, child))
            self._at_link[child].append((joint, parent))
        self._known: dict[tuple[int, int, bool], _Footprints] = {}
        self._harmless: dict[Pair, tuple[Floats, Floats, float] | None] = {}  # the hinge line as each part has it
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
        if not (flags := self._may_cross(pair, hinge))[0].any():
            return lambda _: math.inf
        skins, nothing = [self._assembled.colliders[leaf].skin for leaf in pair], np.zeros((0, 3), int)
        one, other = (
            CollisionSurface(skin.positions, skin.triangles[own], nothing, nothing[:, 0])
            for skin, own in zip(skins, flags, strict=True)
        )
        return partial(one.distance_mm, other)

    def only_touch(self, both: PlacedPair) -> bool:
        """Say whether the pair is still on its hinge, and can at no angle overlap by more than meshing explains."""
        if (pair := both.pair) not in self._harmless:
            hinge, self._harmless[pair] = self._between(pair), None
            if (
                hinge
                and not self._may_cross(pair, hinge)[0].any()
                and not self._assembled.pair_of(pair).surely_clashes()
            ):
                ends = hinge.axis.origin + np.outer([-1, 1], self._size_mm * hinge.axis.direction)
                ours, theirs = (moved_back(self._assembled.placements[leaf], ends) for leaf in pair)
                self._harmless[pair] = ours, theirs, hinge.play_mm
        is_scaled = [both.first, both.second] != [self._assembled.colliders[leaf] for leaf in pair]
        if is_scaled or (line := self._harmless[pair]) is None:
            return False
        ours, theirs, play_mm = line
        return bool(np.abs(apply(both.relative, theirs) - ours).max() <= play_mm)

    def _may_cross(self, pair: Pair, hinge: _Hinge) -> tuple[Bools, Bools]:
        ours, theirs = (self._footprints(leaf, hinge.axis, is_whole=False) for leaf in pair)
        return _meeting(ours, theirs, -hinge.play_mm - 2 * _GRID_MM)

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

    def _footprints(self, leaf: int, axis: JointAxis, *, is_whole: bool) -> _Footprints:
        """The footprints are of the true surface, or else of the one that is drawn back past the error of meshing."""
        if (key := (leaf, id(axis), is_whole)) not in self._known:
            boxes, of_triangle = np.unique(self._boxes(leaf, axis, is_whole), axis=0, return_inverse=True)
            self._known[key] = _Footprints(boxes, of_triangle.ravel())
        return self._known[key]

    def _boxes(self, leaf: int, axis: JointAxis, is_whole: bool) -> Floats:
        collider, frame = self._assembled.colliders[leaf], np.array([*axes_across(axis.direction), axis.direction])
        skin = collider.skin
        positions = skin.positions if is_whole else collider.surfaces(SkinFit.PAST_MESHING)[0].positions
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


def _meeting(ours: _Footprints, theirs: _Footprints, within_mm: float) -> tuple[Bools, Bools]:
    """Flag the triangles on each side that come this near to one on the other. Below zero, they must cross so far."""
    flags = [
        _are_near(one.boxes, np.array([[other.boxes[:, 0].min(axis=0), other.boxes[:, 1].max(axis=0)]]), within_mm)
        for one, other in ((ours, theirs), (theirs, ours))
    ]
    rows, columns = ours.boxes[flags[0]], theirs.boxes[flags[1]]
    if len(rows) * len(columns) <= _MOST_COMPARED:
        batches = np.array_split(rows[:, None], len(rows) * len(columns) // _AT_ONCE + 1)
        near = np.vstack([_are_near(some, columns, within_mm) for some in batches])
        for own, axis in zip(flags, (1, 0), strict=True):
            own[own.copy()] = near.any(axis=axis)
    return flags[0][ours.of_triangle], flags[1][theirs.of_triangle]


def _are_near(ours: Floats, theirs: Floats, within_mm: float) -> Bools:
    radial, axial = (np.maximum(ours[..., 0, k] - theirs[:, 1, k], theirs[:, 0, k] - ours[..., 1, k]) for k in (0, 1))
    if within_mm < 0:
        return (radial < within_mm) & (axial < within_mm)
    return radial.clip(0) ** 2 + axial.clip(0) ** 2 <= within_mm**2
