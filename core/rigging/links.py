"""Which parts move as one link, what a click on a part stands for, and what should ride along with it."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..assembly import Occurrence
from ..document import Document
from ..geometry import Bools, Floats, box_around, moved_boxes
from ..mechanism.bodies import STILL
from .entries import part_of

_TOUCHING = 0.002  # of the model's diagonal
_MOST_UNITS = 3000  # each is compared with every other


def holds(group: Occurrence, part: Occurrence) -> bool:
    """A part holds itself."""
    return part is group or part.id.startswith(f"{group.id}.")


class Links:
    """A link is the bodies that are fastened together. That of the ground is `STILL`."""

    def __init__(self, document: Document) -> None:
        self._document, layout = document, document.linkage.layout
        self._bodies, self._joints = layout.bodies, layout.joints
        self._merged: dict[int, int] = {}
        for joint in self._joints:
            if joint.kind == "fastened" and len(ends := {self.of(joint.parent), self.of(joint.child)}) == 2:
                self._merged[max(ends)] = min(ends)

    def of(self, part: Occurrence | None) -> int:
        link = self._bodies.of(part)
        while link in self._merged:
            link = self._merged[link]
        return link

    def widest(self, part: Occurrence, apart_from: Iterable[Occurrence] = ()) -> Occurrence:
        """Return the largest subassembly around a part that is not the whole model, and reaches past no joint."""
        others, leaf_count = [one for one in apart_from if one is not part], len(self._document.leaves)
        while (group := part.parent) and part not in self._bodies.children and len(group.leaf_range) < leaf_count:
            if any(holds(group, other) for other in others):
                break
            part = group
        return part

    def fastened_to(self, part: Occurrence) -> list[Occurrence]:
        return [joint.child for joint in self._joints if joint.kind == "fastened" and joint.parent is part]

    def is_jointed(self, part: Occurrence) -> bool:
        """Whether it is the child of a joint that moves."""
        return any(joint.child is part and joint.kind != "fastened" for joint in self._joints)

    def carriers(self, part: Occurrence | None) -> list[Occurrence]:
        """Return the parts that lead from this one to the ground, by any route."""
        found, waiting = {}, [part]
        while waiting:
            body = self._bodies.of(waiting.pop())
            for joint in self._joints:
                if body != STILL and self._bodies.of(joint.child) == body and joint.parent not in (None, *found):
                    found[joint.parent] = None
                    waiting.append(joint.parent)
        return list(found)

    def carried_by(self, parts: Iterable[Occurrence]) -> Bools:
        """Flag their leaves, and those of all that is jointed or fastened to them."""
        flags, waiting = self._document.assembly.mask(parts), list(self._joints)
        while carried := [one for one in waiting if one.parent and flags[one.parent.leaf_range.start]]:
            flags |= self._document.assembly.mask(one.child for one in carried)
            waiting = [one for one in waiting if one not in carried]
        return flags

    def is_anchor(self, part: Occurrence, of: Occurrence | None) -> bool:
        """Whether the part is the ground that another already hangs from."""
        return self.of(part) == STILL != self.of(of) and any(holds(part, one) for one in self.carriers(of))

    def beyond(self, fixed: Occurrence | None, moving: Occurrence) -> list[Occurrence]:
        """Guess what rides on `moving`: whatever of its link is fewer contacts away from it than from `fixed`."""
        if self.is_jointed(moving) or self.is_anchor(moving, fixed) or self.of(moving) not in (STILL, self.of(fixed)):
            return []
        document, link = self._document, self.of(moving)
        ground = (part_of(one, document.references) for one in (document.mech and document.mech.ground) or ())
        staying = [one for one in (fixed, *self.carriers(fixed), *ground) if one and one is not moving]
        around = self._units(document.occurrences[0], [moving, *staying])
        units = [
            one
            for one in dict.fromkeys((*around, *self._bodies.children))
            if self.of(one) == link and not any(holds(one, other) for other in (moving, *staying))
        ]
        units = [one for one in units if not holds(moving, one)]
        staying = [one for one in staying if not holds(one, moving)]
        if not staying or len(units) > _MOST_UNITS:
            return []
        touches = self._touching([moving, *staying, *units])
        starts = np.arange(len(touches))
        is_nearer = _steps(touches, starts == 0) < _steps(touches, (starts > 0) & (starts <= len(staying)))
        return [one for one, rides in zip(units, is_nearer[1 + len(staying) :], strict=True) if rides]

    def _units(self, group: Occurrence, ends: Sequence[Occurrence]) -> Iterator[Occurrence]:
        if any(end is not group and holds(group, end) for end in ends):
            for child in group.children:
                yield from self._units(child, ends)
        else:
            yield group

    def _touching(self, parts: Sequence[Occurrence]) -> Bools:
        """By their boxes as written, which is rough, but quick enough to follow a click."""
        assembly = self._document.assembly
        leaves, drawn = moved_boxes(assembly.placements, assembly.local_boxes), assembly.has_geometry
        spans = [slice(part.leaf_range.start, part.leaf_range.stop) for part in parts]
        boxes = np.array([box_around(leaves[span][drawn[span]]) for span in spans])
        boxes[[not drawn[span].any() for span in spans]] = np.nan
        slack = _TOUCHING * np.linalg.norm(np.ptp(box_around(leaves[drawn]), axis=0))
        reaches = np.logical_and.reduce(boxes[:, None, 0] <= boxes[None, :, 1] + slack, axis=2)
        return reaches & reaches.T


def _steps(touches: Bools, front: Bools) -> Floats:
    """Count the contacts from the flagged parts to each."""
    steps, count = np.full(len(touches), np.inf), 0
    while front.any():
        steps[front], count = count, count + 1
        front = touches[front].any(axis=0) & np.isinf(steps)
    return steps
