"""The index holds a STEP file's graph of entities in a few flat arrays. An entity is its place in the file, from 0."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .....base.progress import Progress
from ....model.geometry import Bools, Ints
from ..faults import Doubt
from .scanning import read_blocks, read_header
from .shard import FIRST_NUMBER, MARK, Shard

# Real files have twice as many bytes for each. These keep the index within its bound on memory.
_LEAST_BYTES_AN_ENTITY, _LEAST_BYTES_A_MARK = 28, 10
_DEEPEST = 100
_AT_A_TIME = 2048
_LIST = re.compile(rb"\(%s(?:,%s)*+\)" % (MARK, MARK))


class Edit(NamedTuple):
    """An edit gives an entity other text and references in a shard."""

    template: bytes
    refs: Ints


class Index:
    def __init__(self, path: Path, progress: Progress) -> None:
        self.size = path.stat().st_size
        self._text, lengths, numbers, counts = bytearray(), [], [], []
        room = np.array([self.size // _LEAST_BYTES_AN_ENTITY, self.size // _LEAST_BYTES_A_MARK])
        with path.open("rb") as file:
            self._header = read_header(file)
            for block in read_blocks(file, self.size, progress):
                if ((room := room - (len(block.lengths), len(block.numbers))) < 0).any():
                    raise Doubt("it is mostly references")
                self._text += block.template
                lengths.append(block.lengths)
                numbers.append(block.numbers)
                counts.append(block.counts)
        if not lengths:
            raise Doubt("it has no entities")
        self._starts, self._mark_starts, numbers = _starts_of(lengths), _starts_of(counts), np.concatenate(numbers)
        self.count = len(self._starts) - 1
        self._marks = _resolved(numbers, numbers[self._mark_starts[:-1]])
        self._users, self._user_starts = self._inverted()
        text = np.frombuffer(self._text, np.uint8)
        self._initials = text[2:][self._starts[:-1]] + (text[3:].take(self._starts[:-1], mode="clip") * np.uint16(256))
        self._places = np.full(self.count, -1, np.int32)  # scratch, which every method leaves as it found it

    def template(self, entity: int) -> bytes:
        return bytes(self._text[self._starts[entity] : self._starts[entity + 1]])

    def flags(self, entities: ArrayLike) -> Bools:
        flags = np.zeros(self.count, bool)
        flags[np.asarray(entities, int)] = True
        return flags

    def are(self, entities: Ints, *kinds: str) -> Bools:
        """Flag those that are of one of the kinds. A complex entity is of none."""
        flags, text, initials = (
            np.zeros(len(entities), bool),
            np.frombuffer(self._text, np.uint8),
            self._initials[entities],
        )
        for word in (f"{kind}(".encode() for kind in kinds):
            alike = np.flatnonzero(initials == int.from_bytes(word[:2], "little"))
            for offset, letter in enumerate(word[2:], 4):
                alike = alike[text.take(self._starts[entities[alike]] + offset, mode="clip") == letter]
            flags[alike] = True
        return flags

    def of_kind(self, *kinds: str) -> Ints:
        return np.flatnonzero(self.are(np.arange(self.count, dtype=np.int32), *kinds))

    def ref_counts(self, entities: Ints) -> Ints:
        return self._mark_starts[entities + 1] - self._mark_starts[entities] - 1

    def refs(self, entities: ArrayLike) -> Ints:
        """Return what the entities refer to, in order."""
        entities = np.atleast_1d(entities).astype(int)
        return self._marks[_spans(self._mark_starts[entities] + 1, self.ref_counts(entities))]

    def ref(self, entities: Ints, position: int) -> Ints:
        """Return one reference of each, counted from the end if `position` is negative."""
        if (self.ref_counts(entities) <= max(position, ~position)).any():
            raise Doubt("an entity lacks a reference")
        return self._marks[self._mark_starts[entities + (position < 0)] + position + (position >= 0)]

    def user_counts(self, entities: Ints) -> Ints:
        return self._user_starts[entities + 1] - self._user_starts[entities]

    def users(self, entities: ArrayLike) -> Ints:
        """Return what refers to each of the entities, once for every reference."""
        return self._owners(self._uses(entities))

    def reach(
        self, roots: Ints, edits: Mapping[int, Edit], swaps: Ints | None = None, known: Ints | None = None
    ) -> Ints:
        """Return the edited entities, the roots and all that they rest on, in an order that ignores their numbers.

        `swaps` has, for each entity, the one that takes its place. Of the `known` ones, only roots are followed, and
        none is returned.
        """
        found = [np.array(list(edits), np.int32) if known is None else known]
        self._places[found[0]] = 0
        first = roots if known is None else self.refs(roots)
        level = np.concatenate([first, *(edit.refs for edit in edits.values())]).astype(np.int32)
        while len(found) <= _DEEPEST:
            level = level if swaps is None else swaps[level]
            if not len(level := level[self._places[level] < 0]):
                break
            order = np.arange(len(level), dtype=np.int32)
            self._places[level] = len(level)
            np.minimum.at(self._places, level, order)
            found.append(level[self._places[level] == order])
            level = np.concatenate([self.refs(some) for some in _batches(found[-1], 16 * _AT_A_TIME)])
        self._places[reached := np.concatenate(found)] = -1
        if len(found) > _DEEPEST:
            raise Doubt("its references go too deep")
        return reached if known is None else reached[len(known) :]

    def members(self, entity: int) -> Ints:
        """Return the references in an entity's first list."""
        first, stop = self._list_in(entity)[2:]
        return self.refs(entity)[first:stop]

    def listing(self, entity: int, members: ArrayLike) -> Edit:
        """Return an entity with other members in its first list."""
        (before, after, first, stop), members = self._list_in(entity), np.asarray(members, np.int32)
        refs = self._marks[self._mark_starts[entity] + 1 : self._mark_starts[entity + 1]]
        template = b"%s(%s)%s" % (before, b",".join([MARK] * len(members)), after)
        return Edit(template, np.concatenate([refs[:first], members, refs[stop:]]))

    def lists_of(self, members: Ints, is_list: Bools) -> dict[int, Ints]:
        """Return each flagged entity that refers to some of the members, with those in its own order."""
        uses = np.sort(self._uses(members))
        uses = uses[is_list[self._owners(uses)]]
        lists, firsts = np.unique(self._owners(uses), return_index=True)
        return dict(zip(lists.tolist(), np.split(self._marks[uses], firsts)[1:], strict=True))

    def shard(self, entities: Ints, edits: Mapping[int, Edit], swaps: Ints | None = None) -> Shard:
        """Write these entities, in this order. They must include all that they refer to."""
        self._places[entities] = np.arange(len(entities))
        places = self._places if swaps is None else self._places[swaps]
        text, numbers, start = bytearray(), [], 0
        for stop in [*sorted(self._places[list(edits)].tolist()), len(entities)]:
            for some in _batches(entities[start:stop], _AT_A_TIME):
                spans = zip(self._starts[some].tolist(), self._starts[some + 1].tolist(), strict=True)
                text += b"".join([self._text[first:end] for first, end in spans])
                numbers.append(places[self._marks[_spans(self._mark_starts[some], self.ref_counts(some) + 1)]])
            if (start := stop + 1) <= len(entities):
                edit = edits[int(entities[stop])]
                text += edit.template
                numbers += [np.array([stop], np.int32), places[edit.refs]]
        self._places[entities] = -1
        return Shard(self._header, text, np.concatenate(numbers) + np.int32(FIRST_NUMBER))

    def _list_in(self, entity: int) -> tuple[bytes, bytes, int, int]:
        """Return the text before and after the list, and its span among the references."""
        start, end = self._starts[entity : entity + 2].tolist()
        if not (found := _LIST.search(self._text, start, end)):
            raise Doubt("an entity lacks its list")
        before, after = bytes(self._text[start : found.start()]), bytes(self._text[found.end() : end])
        first = before.count(MARK) - 1
        return before, after, first, first + (found.end() - found.start()) // 2

    def _uses(self, entities: ArrayLike) -> Ints:
        entities = np.atleast_1d(entities).astype(int)
        return self._users[_spans(self._user_starts[entities], self.user_counts(entities))]

    def _owners(self, marks: Ints) -> Ints:
        return np.searchsorted(self._mark_starts, marks, "right") - 1

    def _inverted(self) -> tuple[Ints, Ints]:
        """Return the marks that refer to each entity, in the file's order, and where each entity's begin."""
        keys = self._marks.astype(np.int64)
        keys[self._mark_starts[:-1]] = self.count  # an entity's own number is no reference
        counts = np.bincount(keys)[:-1].astype(np.int32)
        keys <<= 32
        keys += np.arange(len(keys), dtype=np.int32)
        keys.sort()
        return keys[: -self.count].astype(np.int32), _starts_of([counts])


def _starts_of(lengths: Iterable[Ints]) -> Ints:
    """A file within the limit on size has fewer than 2³¹ bytes of entities."""
    return np.cumsum(np.concatenate([np.zeros(1, np.int32), *lengths]), dtype=np.int32)


def _resolved(numbers: Ints, own: Ints) -> Ints:
    """Replace each number by the entity that has it."""
    order = np.argsort(own, kind="stable").astype(np.int32)
    if (np.diff(own := own[order]) == 0).any():
        raise Doubt("two entities have one number")
    for some in _batches(numbers, 4 * _AT_A_TIME):
        places = np.searchsorted(own, some)
        if (own.take(places, mode="clip") != some).any():
            raise Doubt("it refers to entities that are not in it")
        some[:] = order[places]
    return numbers


def _batches(array: Ints, size: int) -> Iterable[Ints]:
    return (array[start : start + size] for start in range(0, len(array), size))


def _spans(starts: Ints, lengths: Ints) -> Ints:
    """Return the whole numbers of all these ranges, one after another."""
    stops = np.cumsum(lengths, dtype=np.int32)
    return np.repeat(starts - stops + lengths, lengths) + np.arange(stops[-1] if len(stops) else 0, dtype=np.int32)
