"""The text that Open CASCADE writes for a model is made the same at every run, so a sidecar's hash keeps holding.

Its writer stamps the time, numbers instances and nameless parts by counters that last as long as the process, and
writes colours in the order of their addresses in memory.
"""

import hashlib
import re
from functools import cache
from itertools import count

_TEXT = rb"'(?:[^']|'')*+'"
_STAMP = re.compile(rb"(FILE_NAME\s*\(\s*)%s\s*,\s*%s" % (_TEXT, _TEXT))
_INSTANCE = re.compile(rb"(= NEXT_ASSEMBLY_USAGE_OCCURRENCE)(\s*\(\s*'[0-9]+'(?:%s|[^';])*+)" % _TEXT)
_PRODUCT = re.compile(rb"(= PRODUCT)(\s*\(\s*'Open CASCADE STEP translator(?:%s|[^';])*+)" % _TEXT)
_COUNTER = re.compile(rb"(?<=')Open CASCADE STEP translator [^']*(?=')")
_FIRST_STYLE = re.compile(rb"^#[0-9]+ = MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION", re.MULTILINE)
_ENTITY = re.compile(rb"#([0-9]+) = ((?:%s|[^';])*+);\s*" % _TEXT)
_TOKEN = re.compile(rb"%s|#([0-9]+)" % _TEXT)
_WRAP = re.compile(rb"\r?\n *(?=(?:[^']*+'[^']*+')*+[^']*+\Z)")  # outside a text, that is


def steadied(text: bytes) -> bytes:
    text = _STAMP.sub(rb"\1'model','2000-01-01T00:00:00'", text.replace(b"\r\n", b"\n"), count=1)
    numbers = count(1)
    text = _INSTANCE.sub(lambda found: found[1] + _renumbered(found[2], next(numbers)), text)
    text = _PRODUCT.sub(
        lambda found: found[1] + _COUNTER.sub(b"Open CASCADE STEP translator", _one_line(found[2])), text
    )
    first = _FIRST_STYLE.search(text)
    if first is None:
        return text
    end = text.rindex(b"ENDSEC;")
    return text[: first.start()] + _in_order(text[first.start() : end]) + text[end:]


def _renumbered(parameters: bytes, number: int) -> bytes:
    return re.sub(rb"[0-9]+", b"%d" % number, _one_line(parameters), count=1)


def _one_line(entity: bytes) -> bytes:
    """Where a line is broken depends on the lengths of the numbers in it."""
    return _WRAP.sub(b"", entity)


def _in_order(tail: bytes) -> bytes:
    """Sort the last entities of a file by what they say, and number them again. No earlier one refers to them."""
    entities = {number: _one_line(body) for number, body in _ENTITY.findall(tail)}
    used_by = {number: [one for one in _TOKEN.findall(body) if one in entities] for number, body in entities.items()}

    @cache
    def digest(number: bytes) -> bytes:
        spelt_out = _TOKEN.sub(lambda found: digest(found[1]) if found[1] in entities else found[0], entities[number])
        return hashlib.sha256(spelt_out).digest()

    used = {one for others in used_by.values() for one in others}
    waiting = sorted((number for number in entities if number not in used), key=digest, reverse=True)
    renamed: dict[bytes, bytes] = {}
    numbers = count(min(map(int, entities)))
    while waiting:
        if (number := waiting.pop()) not in renamed:
            renamed[number] = b"#%d" % next(numbers)
            waiting += reversed(used_by[number])
    return b"".join(
        b"%s = %s;\n" % (new, _TOKEN.sub(lambda found: renamed.get(found[1], found[0]), entities[old]))
        for old, new in renamed.items()
    )
