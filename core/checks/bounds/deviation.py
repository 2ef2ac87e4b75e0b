"""These bounds say how far a part's points can deviate from their chords, in the world or as another part sees them.

A point whose acceleration is at most A stays within A h² / 8 of its chord across a time h. The ends of the chord are
measured, so only this small remainder rests on a bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import takewhile
from typing import Self

import numpy as np

from ....base.progress import Progress
from ...clips.curves import Pieces
from ...clips.spreading import SpreadClip
from ...formats.gltf.playing import KeyframeClip
from ...model.geometry import Bools, Floats, Ints, box_around, groups, moved_boxes
from ...motion.playing import Motion
from .joints import JointPaths
from .nodes import NodePaths
from .transforms import BoundedTransform, Fixed, Scale, TransformChain, open_stretches, scale_by, smooth_pieces

WORLD = 0  # the carrier of all that stands still

_FEWEST_PIECES, _UNBOUNDED_PIECES = 16, 360
_SHORTEST = 1 / 4096  # of the motion
_MOST_STRAY = 0.005  # of the model's size, across one piece
_SIMILAR = 1e-6


@dataclass(frozen=True, eq=False)
class _Carrier:
    """A carrier is a set of leaves that move as one, inside a ball."""

    ops: Sequence[BoundedTransform]  # the first of them moves
    centre: Floats
    radius: float

    @property
    def scale(self) -> float | None:
        """Return the mm in one of its units, or None if its motion does not keep shapes."""
        sizes = [np.linalg.svd(op.matrix[:3, :3], compute_uv=False) for op in self.ops if isinstance(op, Fixed)]
        if any(isinstance(op, Scale) for op in self.ops) or any(np.ptp(one) >= _SIMILAR * one[0] for one in sizes):
            return None
        return float(np.prod([one[0] for one in sizes]))


class DeviationBounds:
    """The motion is cut into `pieces`, on each of which it is smooth. Bounds are infinite on those that are open."""

    def __init__(self, carriers: Sequence[_Carrier], carrier_of: Ints, end_s: float, size_mm: float) -> None:
        self._carriers, self.carrier_of, self._scales = carriers, carrier_of, [one.scale for one in carriers]
        self.is_rigid: Bools = np.array([scale is not None for scale in self._scales])[carrier_of]
        ops = list({id(op): op for carrier in carriers for op in carrier.ops}.values())
        self.dead_centres_s = open_stretches(ops)
        self.pieces = smooth_pieces(ops, (0.0, end_s))
        self._known: dict[tuple[int, int], Floats] = {}
        while (is_long := self._are_long(end_s, size_mm)).any():
            starts_s, ends_s = self.pieces
            middles_s = ((starts_s + ends_s) / 2)[is_long]
            self.pieces = Pieces(np.sort(np.append(starts_s, middles_s)), np.sort(np.append(ends_s, middles_s)))
            self._known = {}

    @classmethod
    def of(cls, motion: Motion, end_s: float, progress: Progress) -> Self:
        """Raise `Unprovable` if the motion has no bound."""
        document, clip = motion.document, motion.clip
        if isinstance(clip := clip.clip if isinstance(clip, SpreadClip) else clip, KeyframeClip):
            paths = NodePaths(clip, document.kinematics.deltas(document.kinematics.effective(motion.pose)))
        else:
            paths = JointPaths(motion, end_s, progress)
        numbers: dict[BoundedTransform | None, int] = {None: WORLD}  # by a carrier's first transform
        on_carrier, moving, carrier_of = document.assembly.placements.copy(), [[]], []
        for leaf in range(len(on_carrier)):
            ops = paths.ops(leaf)
            fixed = [op.matrix for op in takewhile(lambda op: isinstance(op, Fixed), ops) if isinstance(op, Fixed)]
            on_carrier[leaf] = reduce(lambda inner, outer: outer @ inner, fixed, on_carrier[leaf])
            carrier_of.append(numbers.setdefault(next(iter(ops[len(fixed) :]), None), len(numbers)))
            moving += [ops[len(fixed) :]] * (len(numbers) - len(moving))
        boxes, around = moved_boxes(on_carrier, document.assembly.local_boxes), np.zeros((len(moving), 2, 3))
        for carrier, leaves in groups(np.array(carrier_of)):
            around[carrier] = box_around(boxes[leaves])
        radii = (np.linalg.norm(around[:, 1] - around[:, 0], axis=1) / 2).tolist()
        size_mm = document.assembly.size_mm
        return cls(list(map(_Carrier, moving, around.mean(axis=1), radii)), np.array(carrier_of), end_s, size_mm)

    @classmethod
    def unbounded(cls, carrier_of: Ints, end_s: float) -> Self:
        """Stand in for a motion that has no bound, with short pieces on which every path counts as straight."""
        deviation = cls([_Carrier([], np.zeros(3), 0.0)] * (int(carrier_of.max()) + 1), carrier_of, end_s, np.inf)
        times_s = np.linspace(0, end_s, _UNBOUNDED_PIECES + 1)
        deviation.pieces, deviation._known = Pieces(times_s[:-1], times_s[1:]), {}
        return deviation

    def in_world(self, piece: int) -> Floats:
        """Return (leaves, 2): the acceleration and the slack of each leaf's points."""
        return np.array([self._seen(WORLD, one)[piece] for one in range(len(self._carriers))])[self.carrier_of]

    def between(self, pairs: Ints, piece: int) -> Floats:
        """Return (p, 2): the same for the second of each pair of rigid leaves, as the first sees it."""
        return np.array([self._seen(*ends)[piece] for ends in self.carrier_of[pairs].tolist()]).reshape(-1, 2)

    def _seen(self, viewer: int, moved: int) -> Floats:
        if (viewer, moved) not in self._known:
            carrier = self._carriers[moved]
            up, down = list(carrier.ops), list(self._carriers[viewer].ops)
            while up and down and up[-1] is down[-1]:  # what carries both does not count
                del up[-1], down[-1]
            # To undo a turn or a shift has the same bounds as to make it.
            back = [Fixed(np.linalg.inv(op.matrix)) if isinstance(op, Fixed) else op for op in reversed(down)]
            chain = TransformChain(
                carrier.centre, [*up, *back, scale_by(self._scales[viewer] or 1.0)], radius=carrier.radius
            )
            with np.errstate(all="ignore"):
                reach = chain.reach(self.pieces)
            bounds = np.column_stack(np.broadcast_arrays(reach.acceleration, reach.slack, self.pieces.starts_s)[:2])
            self._known[viewer, moved] = np.nan_to_num(bounds, nan=np.inf, posinf=np.inf)
        return self._known[viewer, moved]

    def _are_long(self, end_s: float, size_mm: float) -> Bools:
        """On a short piece the bounds are tight, and a part stays near the boxes that it has at the ends."""
        lengths_s = self.pieces.ends_s - self.pieces.starts_s
        is_long = lengths_s > 1.001 * end_s / _FEWEST_PIECES
        for carrier in range(len(self._carriers)):
            is_finite = np.isfinite(accelerations := self._seen(WORLD, carrier)[:, 0])
            strays_mm = np.where(is_finite, accelerations, 0) * lengths_s**2 / 8
            is_long |= (~is_finite | (strays_mm > _MOST_STRAY * size_mm)) & (lengths_s > _SHORTEST * end_s)
        return is_long
