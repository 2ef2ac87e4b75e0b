"""Gathers pairs of parts by the links that they lie on, so that one collision is one row."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ....base.wording import listing
from ...model.assembly import Occurrence
from .links import Links, PartNames
from .placing import Pair

Side = tuple[Occurrence, ...]  # the components of one link that take part, the most involved first


@dataclass(frozen=True, eq=False)
class Group:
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


def gather(first_frames: Mapping[Pair, int], still: Collection[Pair], links: Links) -> list[Group]:
    """Return the moving groups in order of time, and then the others. Within one link, they go by component."""
    members: dict[tuple, list[Pair]] = defaultdict(list)
    for pair in sorted(first_frames, key=lambda pair: (pair in still, first_frames[pair], pair)):
        ends = links.of_leaf[list(pair)].tolist()
        members[pair in still, frozenset(ends if ends[0] != ends[1] else map(links.component, pair))].append(pair)
    return [_group(pairs, not is_still, links) for (is_still, _), pairs in members.items()]


def _group(pairs: list[Pair], is_moving: bool, links: Links) -> Group:
    link = links.of_leaf[pairs[0][0]]
    ordered = [pair if links.of_leaf[pair[0]] == link else pair[::-1] for pair in pairs]
    stays_apart = len(pairs) == 1 or link != links.of_leaf[pairs[0][1]]

    def components(share: float) -> list[tuple[Occurrence, Occurrence]]:
        return [
            (links.component(a, b if stays_apart else -1, share), links.component(b, a if stays_apart else -1, share))
            for a, b in ordered
        ]

    one, other = (tuple(part for part, _ in Counter(side).most_common()) for side in zip(*components(0.5), strict=True))
    return Group((one, other), tuple(pairs), is_moving, tuple(dict.fromkeys(components(1.0))))
