"""With no contract, each clip is held to the model's own mates, which clips are free to ignore."""

from collections.abc import Iterator

import numpy as np

from ....sidecar.mech.kinds import JOINT_KINDS
from ...clips.protocol import Clip
from ...frames.frame import Frame, make_frame
from ...kinematics.constraints import Constraint
from ...kinematics.joints import Joint
from ...model.assembly import Occurrence
from ...model.geometry import Floats, apply, box_around
from .contract import Distance, Spot
from .sources.document import WORLD, DocumentSource

ALLOWED_MM = 0.5
SEGMENTS = 256

_ALONG_MM = 10.0
_HOLDING_KINDS = ("coincident", *(name for name, kind in JOINT_KINDS.items() if kind.holds_origin))


class Mates:
    def __init__(self, source: DocumentSource) -> None:
        self._graph = graph = source.document.graph
        self._children = {mate.child for mate in graph.joints}
        posed = make_frame(source.document.kinematics, source.values(source.default_pose))
        spots = {mate.name: list(self._spots(mate, posed)) for mate in (*graph.joints, *graph.constraints)}
        self.spots = {name: found for name, found in spots.items() if found}  # a, b, a, b, …
        self.not_covered = tuple(name for name, found in spots.items() if not found)

    def distance(self, name: str, clip: Clip) -> Distance:
        a, b, *_ = self.spots[name]
        interval_s = (0.0, clip.duration)
        return Distance(a=a, b=b, interval_s=interval_s, schedule="uniform", segments=SEGMENTS, max_gap_mm=ALLOWED_MM)

    def _spots(self, mate: Joint | Constraint, posed: Frame) -> Iterator[Spot]:
        own_leaves, carrier = self._graph.own_leaves, mate.parent
        while carrier and not len(own_leaves(carrier)) and carrier not in self._children:
            carrier = carrier.parent
        if mate.kind not in _HOLDING_KINDS or not all(len(own_leaves(end)) for end in (carrier, mate.child) if end):
            return
        points = self._points(mate)
        child = self._nearest_leaf(mate.child, points[0])
        parent = self._nearest_leaf(carrier, points[0]) if carrier else None
        # A part that was drawn out of place has been snapped home, so the two ends differ as written.
        of_parent, of_child = np.eye(4) if parent is None else posed.delta[parent], posed.delta[child]
        to_child = np.linalg.solve(of_child, of_parent)
        for point in points:
            if mate.kind == "fastened":
                yield from (self._spot(parent, apply(np.linalg.inv(to_child), point)), self._spot(child, point))
            else:
                yield from (self._spot(parent, point), self._spot(child, apply(to_child, point)))

    def _points(self, mate: Joint | Constraint) -> Floats:
        if mate.kind == "fastened":
            low, high = box_around(self._graph.assembly.boxes[self._graph.own_leaves(mate.child)])
            return np.where(np.eye(3), high, low)  # three corners that are never in line, even on a flat part
        along_mm = [[0], [_ALONG_MM]] if mate.kind == "revolute" else [[0]]
        return mate.axis.origin + along_mm * mate.axis.direction

    def _nearest_leaf(self, end: Occurrence, point: Floats) -> int:
        """A clip may move the parts of a subassembly apart. The one at the joint is the one that has to stay."""
        leaves = self._graph.own_leaves(end)
        low, high = self._graph.assembly.boxes[leaves].transpose(1, 0, 2)
        return int(leaves[np.linalg.norm(point - point.clip(low, high), axis=1).argmin()])

    def _spot(self, leaf: int | None, point: Floats) -> Spot:
        x, y, z = point.tolist()
        return Spot(path=WORLD if leaf is None else f"#{self._graph.assembly.leaves[leaf].id}", point=(x, y, z))
