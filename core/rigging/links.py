"""This module says which parts move as one link, what a click on a part stands for, and what should ride with it."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..document import Document
from ..kinematics.chain import GROUND
from ..model.assembly import Occurrence
from ..model.geometry import Bools
from .contacts import Contacts
from .entries import part_of

_CLEARLY = 1.25  # times the area: a part that is held alike on both sides stays


def holds(group: Occurrence, part: Occurrence) -> bool:
    """A part holds itself."""
    return part is group or part.id.startswith(f"{group.id}.")


class LinkFinder:
    """A link is the bodies that are fastened together. That of the ground is `GROUND`."""

    def __init__(self, document: Document) -> None:
        self._document, graph = document, document.graph
        self._bodies, self._joints, self.of = graph.bodies, graph.joints, graph.link_of
        self._ends = graph.outward_ends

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
        """Say whether it is written as the child of a joint that moves."""
        return any(joint.child is part and joint.kind != "fastened" for joint in self._joints)

    def carriers(self, part: Occurrence | None) -> list[Occurrence]:
        """Return the parts that lead from this one to the ground, by any route."""
        found, waiting = {}, [part]
        while waiting:
            body = self._bodies.of(waiting.pop())
            for near, far in self._ends.values():
                if body != GROUND and self._bodies.of(far) == body and near and near not in found:
                    found[near] = None
                    waiting.append(near)
        return list(found)

    def carried_by(self, parts: Iterable[Occurrence]) -> Bools:
        """Flag their leaves, and those of all that is jointed or fastened to them."""
        flags, waiting = self._document.assembly.mask(parts), list(self._ends.values())
        while carried := [(near, far) for near, far in waiting if near and flags[near.leaf_range.start]]:
            flags |= self._document.assembly.mask(far for _, far in carried)
            waiting = [one for one in waiting if one not in carried]
        return flags

    def is_anchor(self, part: Occurrence, of: Occurrence | None) -> bool:
        """Say whether the part is the ground that another already hangs from."""
        return self.of(part) == GROUND != self.of(of) and any(holds(part, one) for one in self.carriers(of))

    def beyond(self, fixed: Occurrence | None, moving: Occurrence) -> list[Occurrence]:
        """Guess what rides on `moving`: those of its link that lie beyond it, as seen from `fixed`."""
        if self.is_jointed(moving) or self.is_anchor(moving, fixed) or self.of(moving) not in (GROUND, self.of(fixed)):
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
        if not staying:
            return []
        parts, unit_of_leaf = [moving, *staying, *units], np.full(len(document.leaves), -1)
        for index, part in sorted(enumerate(parts), key=lambda pair: pair[1].id.count(".")):
            unit_of_leaf[part.leaf_range.start : part.leaf_range.stop] = index
        numbers = np.arange(len(parts))
        rides = _riders(
            Contacts(document.assembly, unit_of_leaf), numbers == 0, (numbers > 0) & (numbers <= len(staying))
        )
        return [one for one, is_riding in zip(parts, rides, strict=True) if is_riding]

    def _units(self, group: Occurrence, ends: Sequence[Occurrence]) -> Iterator[Occurrence]:
        if any(end is not group and holds(group, end) for end in ends):
            for child in group.children:
                yield from self._units(child, ends)
        else:
            yield group


def _riders(contacts: Contacts, moving: Bools, staying: Bools) -> Bools:
    """Flag what is fewer contacts away from the moving unit, unless the other side holds it over as large an area.

    So a gear goes with its shaft though it meshes with another, and a shaft's far bearing stays on its base.
    """
    is_nearer = (contacts.steps_from(moving) < contacts.steps_from(staying)) & ~moving
    clusters = contacts.clusters(is_nearer)
    carried, held = (contacts.areas(clusters, side) for side in (moving, ~is_nearer & ~moving))
    return is_nearer & (carried > _CLEARLY * held)
