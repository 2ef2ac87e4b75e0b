"""Each part of a model's earlier version is found in the present one. Ids are positional, so name and place decide."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from ...core.formats.step import cache
from ...core.model.assembly import Assembly, Occurrence
from ...core.model.geometry import Floats

_SAME_MM = 1e-4

PartMatches = dict[Occurrence, Occurrence]


def remembered(content_hash: str, path: Path) -> Assembly | None:
    """Return the model that had this hash, if it was opened on this computer and the cache still has it."""
    if not re.fullmatch("[0-9a-f]{64}", content_hash):
        return None
    records = map(cache.fetch, cache.folder().glob(f"{content_hash}-*.npz"))
    return next((record.assembly(path) for record in records if record), None)


def match_parts(old: Assembly, new: Assembly) -> PartMatches:
    """Go down from the roots, group by group. What moved to another group is found if its name is unique."""
    counterparts: PartMatches = {}

    def descend(before: Occurrence, after: Occurrence) -> None:
        counterparts[before] = after
        candidates = _by_name(after.children)
        for name, namesakes in _by_name(before.children).items():
            for pair in _paired(old, namesakes, new, candidates.get(name, [])):
                descend(*pair)

    descend(old.occurrences[0], new.occurrences[0])
    taken, uses = set(counterparts.values()), Counter(map(_name, old.occurrences))
    candidates = _by_name(new.occurrences)
    for before in old.occurrences:
        found = candidates.get(_name(before), [])
        if before not in counterparts and uses[_name(before)] == len(found) == 1 and found[0] not in taken:
            descend(before, found[0])
    return counterparts


def displacement(old: Assembly, new: Assembly, counterparts: PartMatches, before: Occurrence) -> Floats | None:
    """Return the rigid motion that took an occurrence to its new place, or None if it changed in any other way."""
    after = [counterparts.get(leaf) for leaf in before.leaves]
    if not all(one and one.is_leaf for one in after):
        return None
    were, are = list(before.leaf_range), [one.leaf_range.start for one in after if one]
    motions = new.placements[are] @ np.linalg.pinv(old.placements[were])
    is_rigid = np.allclose(motions, motions[0], rtol=0, atol=_SAME_MM)
    return motions[0] if is_rigid and np.allclose(old.local_boxes[were], new.local_boxes[are], atol=_SAME_MM) else None


def _paired(
    old: Assembly, befores: Sequence[Occurrence], new: Assembly, afters: Sequence[Occurrence]
) -> Iterator[tuple[Occurrence, Occurrence]]:
    """Of parts with one name, pair those that stayed in place, and then the rest if as many are left on each side."""
    by_place = {_place(new, after): after for after in afters}
    stayed = {before: after for before in befores if (after := by_place.pop(_place(old, before), None))}
    yield from stayed.items()
    taken = set(stayed.values())
    moved, free = [one for one in befores if one not in stayed], [one for one in afters if one not in taken]
    if len(moved) == len(free):
        yield from zip(moved, free, strict=True)


def _place(assembly: Assembly, occurrence: Occurrence) -> tuple[float, ...]:
    return tuple(assembly.own_frames[occurrence.leaf_range.start].round(4).ravel().tolist())


def _by_name(occurrences: Iterable[Occurrence]) -> dict[str, list[Occurrence]]:
    index = defaultdict(list)
    for occurrence in occurrences:
        index[_name(occurrence)].append(occurrence)
    return index


def _name(occurrence: Occurrence) -> str:
    """Go by the name, since the label may be as positional as the id: `NAUO7`."""
    return occurrence.name.removesuffix(occurrence.id)
