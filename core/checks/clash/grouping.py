"""Pairs of parts are gathered by the links that they lie on, so that one collision is one row."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from ....base.wording import listing
from ...model.assembly import Occurrence
from .links import Links, PartNames
from .placing import Pair

Side = tuple[Occurrence, ...]  # the components of one link that take part, the most involved first

_FEW_PARTS = 4


@dataclass(frozen=True, eq=False)
class ClashGroup:
    sides: tuple[Side, Side]
    pairs: tuple[Pair, ...]  # in order of time
    is_moving: bool
    covers: tuple[tuple[Occurrence, Occurrence], ...]  # few pairs of components that hold all of its pairs

    def subject(self, names: PartNames) -> str:
        """Name the two sides, as the subject of a plural verb."""
        one, other = (_side_name([names.name_of(part) for part in side]) for side in self.sides)
        return f"Parts of {one}" if self.sides[0] == self.sides[1] else f"{one} and {other}"


def _side_name(names: list[str]) -> str:
    return names[0] + f" (with {listing(names[1:], 1)})" * (len(names) > 1)


def subject_of(pair: Pair, links: Links) -> str:
    return _group([pair], True, links).subject(links.names)


def gather(
    first_frames: Mapping[Pair, int], still: Collection[Pair], links: Links, lasting: Collection[Pair] = ()
) -> list[ClashGroup]:
    """Return the moving groups in order of time, and then the others. Within one link, they go by component.

    Pairs that are `lasting` through every frame, as a screw in its tapping hole is, have groups of their own, which
    come after the collisions. Else a collision of the same two links would hide in that row, and be accepted with it.
    """
    members: dict[tuple, list[Pair]] = defaultdict(list)
    for pair in sorted(first_frames, key=lambda pair: (pair in still, pair in lasting, first_frames[pair], pair)):
        ends = links.of_leaf[list(pair)].tolist()
        sides = frozenset(ends if ends[0] != ends[1] else map(links.component, pair))
        members[pair in still, pair in lasting, sides].append(pair)
    groups = []
    for (is_still, is_lasting, sides), pairs in members.items():
        group = _group(pairs, not is_still, links)
        if is_lasting and (is_still, False, sides) in members:
            part = links.names.occurrence
            group = replace(group, covers=tuple((part(a), part(b)) for a, b in pairs))
        groups.append(group)
    return groups


def _group(pairs: list[Pair], is_moving: bool, links: Links) -> ClashGroup:
    link = links.of_leaf[pairs[0][0]]
    ordered = [(a, b) if links.of_leaf[a] == link else (b, a) for a, b in pairs]
    covers = tuple(dict.fromkeys((links.component(a, b, 1), links.component(b, a, 1)) for a, b in ordered))
    is_on_one_link = link == links.of_leaf[pairs[0][1]]
    if is_on_one_link and len(pairs) > 1 and links.component(pairs[0][0]) is links.component(pairs[0][1]):
        around = links.around({leaf for pair in pairs for leaf in pair})
        is_rigid = (links.of_leaf[around.leaf_range] == link).all()  # or to accept it would accept what moves in it too
        return ClashGroup(((around,), (around,)), tuple(pairs), is_moving, ((around, around),) if is_rigid else covers)

    def side(ends: list[Pair]) -> Side:
        """In a subassembly of a few parts, each is known by its own name."""
        components = Counter(links.component(own, other) for own, other in ends)
        parts = {links.names.occurrence(own) for own, _ in ends}
        if len(parts) == 1 and 1 < len(next(iter(components)).leaf_range) <= _FEW_PARTS:
            return tuple(parts)
        return tuple(component for component, _ in components.most_common())

    return ClashGroup((side(ordered), side([(b, a) for a, b in ordered])), tuple(pairs), is_moving, covers)
