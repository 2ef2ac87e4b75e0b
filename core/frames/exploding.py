"""An assembly explodes along its tree: each group leaves its parent's middle, and its children leave its own."""

from dataclasses import replace

import numpy as np

from ..model.assembly import Assembly, nearest_of
from ..model.geometry import Floats, box_around
from ..model.mesh import Mesh
from .frame import Frame

_STRETCH = (1.0, 7.0)  # times a child's distance from its parent's middle; the most is for parts that nest
_DEEPER = 0.75  # each level moves less than the one above, so that groups stay groups


class Explosion:
    def __init__(self, assembly: Assembly, bodies_too: bool = False) -> None:
        """With `bodies_too` the bodies of a part come apart, as they always do if the model is only that part."""
        self._placements = assembly.placements
        self.local_centres = np.array([[*_centroid(mesh), 1] for mesh in assembly.meshes])[assembly.mesh_of]
        boxes = assembly.boxes
        self.weights = (np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1, keepdims=True) + 1e-9) ** 2
        burst = set(assembly.split_parts if bodies_too or assembly.is_one_part else ())
        families = [one for one in assembly.occurrences if one in burst or (len(one.children) > 1 and not one.is_part)]
        pairs = [(child.leaf_range, family.leaf_range) for family in families for child in family.children]
        self.spans = np.array([[(one.start, one.stop) for one in pair] for pair in pairs], int).reshape(-1, 2, 2)

        # How far to go is decided once, as written, so that it does not wobble as parts turn.
        offsets = np.split(self._offsets(assembly.placements), np.cumsum([len(one.children) for one in families]))
        levels, stretches, pushes = {}, [np.zeros((0, 3))], [np.zeros((0, 3))]
        for family, apart in zip(families, offsets, strict=False):
            above = nearest_of(family.parent, levels)
            levels[family] = levels[above] + 1 if above else 0
            own = np.array([box_around(boxes[one.leaf_range.start : one.leaf_range.stop]) for one in family.children])
            size = np.median(own[:, 1] - own[:, 0], axis=0)
            stretch = np.clip(1.6 * size / (np.ptp(apart, axis=0) + 1e-9), *_STRETCH)
            stretches.append(np.tile(stretch, (len(own), 1)) * _DEEPER ** levels[family])
            pushes.append(_housing_push(own, apart) * _DEEPER ** levels[family])
        self.stretches, self.pushes = np.vstack(stretches), np.vstack(pushes)
        # Bodies are no level of their own: they come apart as soon as their part has left its group.
        own_levels = [max(levels[one] - (one in burst), 0) for one in families for _ in one.children]
        self.levels = np.array(own_levels, int)  # for each span, from 0

    @property
    def level_count(self) -> int:
        return int(self.levels.max(initial=-1)) + 1

    def apply(self, frame: Frame, amount: float, depth: int | None = None) -> Frame:
        """`amount` runs from 0, assembled, to 1. The groups below the first `depth` levels stay whole."""
        shifts = amount * (self.stretches * self._offsets(frame.delta @ self._placements) + self.pushes)
        if depth is not None:
            shifts[self.levels >= depth] = 0
        steps = np.zeros((len(frame.delta) + 1, 3))
        np.add.at(steps, self.spans[:, 0, 0], shifts)
        np.add.at(steps, self.spans[:, 0, 1], -shifts)
        delta = frame.delta.copy()
        delta[:, :3, 3] += np.cumsum(steps, axis=0)[:-1]
        return replace(frame, delta=delta)

    def as_keyed(self, frame: Frame) -> Frame:
        """Return the frame as far apart as its clip says."""
        return self.apply(frame, frame.explode, frame.explode_depth) if frame.explode else frame

    def _offsets(self, matrices: Floats) -> Floats:
        """Return (k, 3): for each child, the way from its parent's middle to its own."""
        weighted = np.einsum("nij,nj->ni", matrices, self.local_centres) * self.weights
        sums = np.vstack([np.zeros(4), np.cumsum(weighted, axis=0)])
        totals = sums[self.spans[..., 1]] - sums[self.spans[..., 0]]
        middles = totals[..., :3] / np.maximum(totals[..., 3:], 1e-300)
        return middles[:, 0] - middles[:, 1]


def _housing_push(boxes: Floats, offsets: Floats) -> Floats:
    """The largest child may surround others, and have no side to go to. It is drawn off along its thinnest way."""
    sizes, middles = boxes[:, 1] - boxes[:, 0], boxes.mean(axis=1)
    largest, pushes = int(np.linalg.norm(sizes, axis=1).argmax()), np.zeros_like(sizes)
    if ((middles > boxes[largest, 0]) & (middles < boxes[largest, 1])).all(axis=1).sum() > 1:
        axis = sizes[largest].argmin()
        pushes[largest, axis] = 3 * sizes[largest, axis] * (1 if offsets[largest, axis] > 1e-6 * sizes.max() else -1)
    return pushes


def _centroid(mesh: Mesh) -> Floats:
    """Return the centroid of the surface. Unlike the middle of a box, it lies on the axis of any part that has one."""
    a, b, c = mesh.positions[mesh.triangles].astype(float).transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    return areas @ (a + b + c) / (3 * areas.sum()) if areas.any() else mesh.box.mean(axis=0)
