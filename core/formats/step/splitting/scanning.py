"""A scan finds the entities in a STEP file's text, and the references between them, without parsing their values.

The text is a stranger's. Whatever the kernel might read in another way is a `Doubt`.
"""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from .....base.progress import Progress
from ....model.geometry import Bools, Ints
from ..faults import Doubt
from .shard import MARK

_QUOTE, _HASH, _END, _EQUALS, _ZERO = b"'#;=0"
_BLOCK_BYTES = (1 << 14, 1 << 18)
_LONG_BYTES = 1 << 14  # for one entity, unless that is a small share of the file
_HEADER_BYTES = 1 << 16
_MOST_DIGITS = 9
_HEADER = re.compile(rb"(?:'[^']*+'|/\*.*?\*/|(?!ENDSEC|/\*)[^'])*+ENDSEC\s*;(?:\s|/\*.*?\*/)*+DATA\s*;", re.DOTALL)
_TRAILER = b"ENDSEC;END-ISO-10303-21;"
_TEXT_BYTES = b"\t\r\n" + bytes(range(32, 256))
_ENDS_A_STRING = np.isin(np.arange(256), list(b"',)"))
_IS_PUNCTUATION = np.isin(np.arange(256), list(b"(),;="))


class TextBlock(NamedTuple):
    """A block has whole entities. Each is `MARK=KIND(…);`, with no white space, comment or entity number left in it."""

    template: bytes
    lengths: Ints  # of each entity, in bytes
    numbers: Ints  # one for each mark, so an entity's own comes before those that it refers to
    counts: Ints  # of each entity's marks


def read_header(file: IO[bytes]) -> bytes:
    """Return the text before the first entity, and leave the file there."""
    if not (found := _HEADER.match(file.read(_HEADER_BYTES))):
        raise Doubt("the header is unusual")
    file.seek(found.end())
    return found[0]


def read_blocks(file: IO[bytes], size: int, progress: Progress) -> Iterator[TextBlock]:
    """Working on a block takes many times its size, so each is a small share of the file."""
    rest, is_over = b"", False
    while fresh := file.read(int(np.clip(size // 32, *_BLOCK_BYTES))):
        progress.raise_if_cancelled()
        if len(rest) > max(size // 16, _LONG_BYTES):
            raise Doubt("an entity is very long")
        if fresh.translate(None, _TEXT_BYTES):
            raise Doubt("it has control characters")
        text, rest = _whole_statements(rest + fresh)
        if is_over and text:
            raise Doubt("text follows the end")
        if text.endswith(_TRAILER):
            text, is_over = text.removesuffix(_TRAILER), True
        elif text.endswith(b"ENDSEC;"):
            text, rest = text.removesuffix(b"ENDSEC;"), b"ENDSEC;" + rest
        if text:
            yield _block_of(np.frombuffer(text, np.uint8))
    if not is_over or rest.strip():
        raise Doubt("the end is unusual")


def _whole_statements(text: bytes) -> tuple[bytes, bytes]:
    """Return them without white space, and then what is left over."""
    raw = np.frombuffer(_without_comments(text), np.uint8)
    quotes = np.flatnonzero(raw == _QUOTE)
    if not len(ends := _outside(raw == _END, quotes)):
        return b"", text
    stop = ends[-1] + 1
    raw, quotes = raw[:stop], quotes[quotes < stop]
    in_string = np.repeat(np.arange(len(quotes) + 1) % 2 == 1, np.diff(quotes, prepend=0, append=stop))
    is_kept = in_string | (raw > ord(" "))
    turns = np.flatnonzero(is_kept[1:] != is_kept[:-1])[int(not is_kept[0]) :]
    if not (_IS_PUNCTUATION[raw[turns[::2]]] | _IS_PUNCTUATION[raw[turns[1::2] + 1]]).all():
        raise Doubt("white space divides a word")
    return raw[is_kept].tobytes(), text[stop:]


def _without_comments(text: bytes) -> bytearray:
    """Blank them out. One that is not closed yet runs to the end."""
    blanked, counted, quotes = bytearray(text), 0, 0
    while (start := text.find(b"/*", counted)) >= 0:
        quotes += text.count(b"'", counted, start)
        counted = start + 2
        if quotes % 2 == 0:
            counted = len(text) if (end := text.find(b"*/", counted)) < 0 else end + 2
            blanked[start:counted] = b" " * (counted - start)
    return blanked


def _outside(flags: Bools, quotes: Ints) -> Ints:
    """Return the places of the flags that are in no string."""
    places = np.flatnonzero(flags)
    return places[np.searchsorted(quotes, places) % 2 == 0]


def _block_of(raw: Ints) -> TextBlock:
    quotes = np.flatnonzero(raw == _QUOTE)
    if not _ENDS_A_STRING[raw[quotes[1::2] + 1]].all():
        raise Doubt("a quote is not doubled")
    marks, stops = _outside(raw == _HASH, quotes), _outside(raw == _END, quotes) + 1
    numbers, after = np.zeros(len(marks), np.int32), marks + 1
    is_kept, going = np.ones(len(raw), bool), np.arange(len(marks))
    for _ in range(_MOST_DIGITS):
        going = going[raw[after[going]] - np.uint8(_ZERO) < 10]
        places = after[going]
        numbers[going] = numbers[going] * 10 + (raw[places] - _ZERO)
        is_kept[places] = False
        after[going] = places + 1
    own = np.flatnonzero(raw[after] == _EQUALS)
    is_in_order = np.array_equal(marks[own], np.r_[0, stops[:-1]])
    if not (is_in_order and numbers.all() and _IS_PUNCTUATION[raw[after]].all()):
        raise Doubt("a statement is no entity, or has an unusual number")
    marked = raw.copy()
    marked[marks] = ord(MARK)
    lengths = stops - marks[own] - np.add.reduceat(after - marks - 1, own)
    counts = np.diff(own, append=len(marks))
    return TextBlock(marked[is_kept].tobytes(), lengths.astype(np.int32), numbers, counts.astype(np.int32))
