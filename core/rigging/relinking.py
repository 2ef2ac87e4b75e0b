"""Relinking rewrites a mechanism file so that given leaves move together, whatever parts and groups that takes."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ...base.issues import UserError
from ...base.progress import Progress
from ...sidecar.mech.fields import Axis, Line
from ...sidecar.mech.model import WORLD, MateEntry
from ..document import Document
from ..kinematics.chain import GROUND
from ..kinematics.joints import NO_AXIS
from ..model.assembly import Occurrence, nearest_of
from ..model.disjoint_sets import DisjointSets
from ..model.geometry import Ints
from .axes import plain
from .draft import Draft
from .entries import free_name, names_in, part_of
from .joining import keeps_values_when_turned, turned_round

WORLD_LEAF = -1  # stands for the world, which is part of the ground


def anchors_of(document: Document) -> dict[Occurrence, int]:
    """Return the leaf that stands for each part or group at the end of a joint: the largest near the joint's axis."""
    graph, boxes = document.graph, document.assembly.boxes
    sizes, anchors = np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1), {}
    joints = sorted(graph.joints, key=lambda joint: not joint.dofs)
    ends = [(one.child, one.axis) for one in joints] + [(one.parent, one.axis) for one in joints if one.parent]
    for part, (origin, direction) in (*ends, *((one, NO_AXIS) for one in graph.ground or ())):
        if part not in anchors:
            own = graph.own_leaves(part)
            is_near = np.linalg.norm(np.cross(boxes[own].mean(axis=1) - origin, direction), axis=1) <= sizes[own] / 2
            anchors[part] = int(own[np.lexsort([sizes[own], is_near])[-1]]) if len(own) else part.leaf_range.start
    return anchors


def ends_for(document: Document, links: Ints, leaves: tuple[int, int]) -> tuple[str, str]:
    """Spell the ends of a joint between two leaves. The child is the widest group that is all on its link."""
    child = document.leaves[leaves[1]]
    while child.parent and _is_on_one_link(child.parent, links):
        child = child.parent
    if leaves[0] == WORLD_LEAF:
        return WORLD, document.references.stored_spelling(child)
    parent = document.leaves[leaves[0]]
    parent = parent.part if _is_on_one_link(parent.part, links) else parent
    return document.references.stored_spelling(parent), document.references.stored_spelling(child)


def _is_on_one_link(part: Occurrence, links: Ints) -> bool:
    return bool(part.parent and not np.ptp(links[part.leaf_range.start : part.leaf_range.stop]))


def relink(draft: Draft, links: Ints, added: Sequence[MateEntry] = ()) -> None:
    """Add joints, and fasten and unfasten parts until each leaf is on its link. One of `links` may be `GROUND`.

    A joint stays with the leaf that stands for its end. Joints that lead towards the ground are turned round,
    unless that would change what their values mean. Such a joint stays, and the file then states its ground.
    """
    _Relinker(draft, links).run(added)


class _Relinker:
    def __init__(self, draft: Draft, links: Ints) -> None:
        self._draft, self._links, self._references = draft, links, draft.document.references
        self._anchors = anchors_of(draft.document)
        self._in_use = {mate.name for mate in draft.entries.mates}  # limits, presets and keys may count on their values
        self._hung_parents: set[Occurrence] = set()  # each moves with its joint's child, and so is a body

    def run(self, added: Sequence[MateEntry]) -> None:
        draft = self._draft
        draft.add(added)
        heads = self._lead_outward()
        self._unfasten()
        ends = [self._ends(mate) for mate in self._mates()]
        bodies, parents = {child for _, child in ends if child}, {parent for parent, _ in ends if parent}
        bodies |= self._hung_parents
        bodies |= set(self._to_name(draft.document.occurrences[0], GROUND, bodies, parents))
        self._fasten(bodies, heads)
        if draft.mech.ground is not None or self._hung_parents:
            still = [*filter(None, map(self._part, draft.mech.ground or ())), *sorted(parents, key=lambda one: one.id)]
            draft.set_ground(self._spell(one) for one in still if self._link(one) == GROUND and one not in bodies)

    def _lead_outward(self) -> dict[int, Occurrence]:
        """Return the part by which each link hangs from the one before it. Few joints are turned round for that."""
        draft, steps = self._draft, defaultdict(list)
        for mate in (one for one in self._mates() if one.kind != "fastened"):
            parent, child = map(self._link, self._ends(mate))
            if parent == child:
                draft.remove("mates", mate.name)
                continue
            if child == GROUND and not self._parent_to_hang(mate):
                mate, parent, child = self._turned_round(mate), child, parent
                draft.put_mate(mate, mate.name)
            steps[parent].append((mate, child, True))
            steps[child].append((mate, parent, False))
        heads: dict[int, Occurrence] = {}
        waiting = deque(steps[GROUND])
        while waiting:
            mate, link, is_outward = waiting.popleft()
            if link == GROUND or link in heads:
                continue
            if not is_outward and (hung := self._parent_to_hang(mate)):
                if hung is not self._part(mate.parent):
                    draft.put_mate(replace(mate, parent=self._spell(hung)), mate.name)
                self._hung_parents.add(hung)
                heads[link] = hung
            else:
                if not is_outward:
                    draft.put_mate(mate := self._turned_round(mate), mate.name)
                heads[link] = draft.document.find(mate.child)
            waiting.extendleft(reversed([step for step in steps[link] if step[2]]))
            waiting.extend(step for step in steps[link] if not step[2])
        return heads

    def _parent_to_hang(self, mate: MateEntry) -> Occurrence | None:
        """Return the widest group on the parent's link, if the joint should not be turned round and need not be.

        It must be, where another joint names a group that holds this one and other links too.
        """
        part = self._part(mate.parent)
        if part is None or mate.name not in self._in_use or keeps_values_when_turned(mate):
            return None
        while part.parent and _is_on_one_link(part.parent, self._links):
            part = part.parent
        ends = {end for one in self._mates() for end in self._ends(one) if end}
        return None if nearest_of(part.parent, ends) else part

    def _turned_round(self, mate: MateEntry) -> MateEntry:
        """A face or an edge cannot be made to point the other way, so its line takes its place."""

        def as_line(axis: Axis | None) -> Axis | None:
            if not isinstance(axis, str):
                return axis
            origin, direction = self._draft.document.selectors.axis(axis, Progress())
            return Line(plain(origin), plain(direction, 11) if direction.any() else None)

        with suppress(UserError):  # a joint whose face the model has lost is skipped anyway
            mate = replace(mate, axis=as_line(mate.axis), child_axis=as_line(mate.child_axis))
        return turned_round(mate)

    def _unfasten(self) -> None:
        """Remove the fastenings between two links, of what has come to stand still, and to what no joint holds now."""
        graph = self._draft.document.graph
        while True:
            ends = {mate.name: self._ends(mate) for mate in self._mates()}
            bodies, wrong = {child for _, child in ends.values()} | self._hung_parents, []
            for name in (mate.name for mate in self._mates() if mate.kind == "fastened"):
                parent, child = ends[name]
                link = self._link(child)
                is_held = link == self._link(parent) == self._link(nearest_of(parent, bodies))
                wrong += [name] * (not is_held or link == GROUND != graph.link_of(child))
            if not wrong:
                return
            for name in wrong:
                self._draft.remove("mates", name)

    def _to_name(
        self, part: Occurrence, around: int, bodies: set[Occurrence], parents: set[Occurrence]
    ) -> Iterator[Occurrence]:
        """Yield the fewest parts and groups that must become bodies, where `around` is the link that they lie in."""
        own = self._links[part.leaf_range.start : part.leaf_range.stop]
        is_whole = bool((own == own[0]).all())
        link = self._link(part) if part in bodies or part in parents else int(own[0]) if is_whole else around
        if link != around and part not in bodies:
            yield part
        if not (is_whole and link == own[0]):
            for child in part.children:
                yield from self._to_name(child, link, bodies, parents)

    def _fasten(self, bodies: set[Occurrence], heads: dict[int, Occurrence]) -> None:
        """Fasten each body to the head of its link, unless other fastenings lead there already."""
        in_order = sorted(bodies, key=lambda one: (one.leaf_range.start, -len(one.leaf_range)))
        numbers = {body: number for number, body in enumerate(in_order)}
        fastened, taken, fastenings = DisjointSets(), names_in(self._draft.entries), []

        def number_of(part: Occurrence | None) -> int:
            body = nearest_of(part, numbers)
            return numbers[body] if body else GROUND

        for mate in self._mates():
            if mate.kind == "fastened":
                fastened.join(*map(number_of, self._ends(mate)))
        for body in in_order:
            head = heads.get(self._link(body))
            if fastened.join(number_of(head), numbers[body]):
                taken.add(name := free_name(f"{body.name} fastened", taken, numbered=False))
                fastenings.append(MateEntry(name, "fastened", self._spell(head), self._spell(body)))
        self._draft.add(fastenings)

    def _mates(self) -> list[MateEntry]:
        """An entry whose part the model has lost is left as it is."""
        mates = self._draft.entries.mates
        return [one for one in mates if all(end == WORLD or self._part(end) for end in (one.parent, one.child))]

    def _part(self, reference: str) -> Occurrence | None:
        return part_of(reference, self._references)

    def _ends(self, mate: MateEntry) -> tuple[Occurrence | None, Occurrence | None]:
        return self._part(mate.parent), self._part(mate.child)

    def _spell(self, part: Occurrence | None) -> str:
        return self._references.stored_spelling(part) if part else WORLD

    def _link(self, part: Occurrence | None) -> int:
        return int(self._links[self._anchors.get(part, part.leaf_range.start)]) if part else GROUND
