"""A mate excuses an overlap that the model was drawn with, and the facets of a pin that turns in its bore."""

from collections import defaultdict

import numpy as np

from ...document import Document
from ...kinematics import rotations
from ...model.assembly import Occurrence, nearest_of
from ...model.geometry import Bools, Floats, Ints, cross_matrices
from .placing import Pair, PartPlacer, PlacedPair
from .skin import CONTACT_MM, PartSkin, SkinFit

Ends = tuple[Occurrence, Occurrence]  # of one mate

_IN_ITSELF_MM = 1e-3  # a face that moves less than this along its normal only slides


class JointedPairs:
    def __init__(self, document: Document, placer: PartPlacer) -> None:
        """Parts are judged as assembled, and not at a saved state, where they may have run into each other."""
        self._leaves, self._assembled = document.leaves, placer.place(document.frame(document.linkage.home))
        self._partners: dict[Occurrence, set[Occurrence]] = defaultdict(set)
        for joint in document.graph.joints:
            if joint.parent:
                self._partners[joint.parent].add(joint.child)
                self._partners[joint.child].add(joint.parent)
        self._overlapping: dict[Pair, bool] = {}
        self._close: dict[tuple[Pair, float], bool] = {}

    def overlap_as_written(self, pair: Pair) -> bool:
        """Such a pair is skipped: the pin was drawn without its hole."""
        if not self._partners:
            return False
        if pair not in self._overlapping:
            self._overlapping[pair] = bool(self._mates_across(pair)) and self._assembled.pair_of(pair).surely_clashes()
        return self._overlapping[pair]

    def need_no_clearance(self, pair: Pair, clearance_mm: float) -> bool:
        """The two sides of a joint are meant to be close."""
        if (pair, clearance_mm) not in self._close:
            mates = self._mates_across(pair)
            names_both = any(one.is_part and other.is_part for one, other in mates)
            within_mm = clearance_mm if names_both else CONTACT_MM
            both = self._assembled.pair_of(pair)
            self._close[pair, clearance_mm] = bool(mates) and both.distance_mm() <= within_mm + both.error_mm
        return self._close[pair, clearance_mm]

    def only_slide(self, both: PlacedPair) -> bool:
        """Say whether the meshes cross only where a face has slid in itself, as a pin's does, since it was assembled.

        The fit there is the one that was drawn, so no boolean is needed.
        """
        if not self._mates_across(both.pair):
            return False
        assembled = self._assembled.pair_of(both.pair)
        if (assembled.first, assembled.second) != (both.first, both.second):
            return False
        ours, theirs = both.first.crossings(both.second, both.relative, SkinFit.PAST_CONTACT).T
        back = np.linalg.inv(assembled.relative)
        slides = _slides(both.first.skin, ours, both.relative @ back)
        return len(ours) > 0 and bool((slides | _slides(both.second.skin, theirs, back @ both.relative)).all())

    def _mates_across(self, pair: Pair) -> list[Ends]:
        """One end may lie inside the other, and then a pair that is wholly in the inner end is not across."""
        first, second = (self._ends_around(self._leaves[leaf]) for leaf in pair)
        mates = [(one, other) for one in first for other in self._partners[one] & second]
        return [(one, other) for one, other in mates if one not in second or other not in first]

    def _ends_around(self, part: Occurrence | None) -> set[Occurrence]:
        end = nearest_of(part, self._partners)
        return {end, *self._ends_around(end.parent)} if end else set()


def _slides(skin: PartSkin, triangles: Ints, motion: Floats) -> Bools:
    """Flag the triangles whose faces lie along the screw that leads to this motion."""
    turn = cross_matrices(rotations.vector_of(motion[:3, :3])[None])[0]
    half = max(float(np.linalg.norm(turn)) / 8**0.5, 1e-4)
    shift = (np.eye(3) - turn / 2 + (1 - half / np.tan(half)) / (2 * half) ** 2 * turn @ turn) @ motion[:3, 3]
    velocities = skin.positions[skin.triangles[triangles]] @ turn.T + shift
    return (np.abs((velocities * skin.normals[triangles]).sum(axis=2)) < _IN_ITSELF_MM).all(axis=1)
