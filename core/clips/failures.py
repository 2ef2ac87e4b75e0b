"""Puts what went wrong in a script into words that its author can act on."""

import re
from dataclasses import replace

from ...base import limits
from ...base.issues import Issue, Place
from ...base.wording import quote, suggest
from ..assembly import Assembly
from .lines import line_count

_STACK_LINE = re.compile(r"^\s+at (?:.*? \()?<input>(?::(?P<line>\d+))?(?::(?P<column>\d+))?", re.M)


def too_slow(place: Place) -> Issue:
    limit = f"{limits.CLIP_LOAD_S:g} s to load" if place.clip is None else f"{limits.CLIP_FRAME_S:g} s for a frame"
    message = f"the script was stopped after the limit of {limit}."
    return Issue.error("clip.timeout", message, "Look for a loop that never ends.", place)


def spoilt(place: Place) -> Issue:
    return Issue.error("clip.threw", "the script spoilt its own result.", "Leave the built-ins as they are.", place)


def explain(failure: str, target: str | None, source: str, assembly: Assembly, place: Place) -> Issue:
    """`failure` is a JavaScript error with its stack. The message reads on from a colon."""
    cause = failure.partition("\n")[0].strip()
    place = _with_line(place, failure, line_count(source))
    if target is not None:
        return _unknown_target(target, assembly, place)
    if cause == "InternalError: interrupted":
        return too_slow(place)
    if cause == "null" or "out of memory" in cause or "string too long" in cause:
        message = f"the script used more than the limit of {limits.size_text(limits.CLIP_MEMORY_BYTES)} of memory."
        return Issue.error("clip.memory", message, "Look for an array or a text that grows without end.", place)
    if "stack overflow" in cause or "call stack size" in cause:
        return Issue.error("clip.recursion", "the script recursed too deeply.", "Give the recursion an end.", place)
    if "could not load module" in cause:
        remedy = "A clip module must stand alone: copy in what it needs."
        return Issue.error("clip.import", f"the script imports another module ({cause}).", remedy, place)
    if cause.startswith("SyntaxError") and place.clip is None:
        line = "".join(source.split("\n")[place.line - 1 : place.line]) if place.line else source
        remedy = "Correct the script there."
        if re.search(r"\bawait\b", line):
            remedy = "Top-level await needs the newer engine: pip uninstall quickjs, then pip install quickjs-ng."
        return Issue.error("clip.syntax", f"{cause}.", remedy, place)
    return Issue.error("clip.threw", f"{cause.removesuffix('.')}.", "Correct the script there.", place)


def _with_line(place: Place, failure: str, last_line: int) -> Place:
    """Add the innermost of the author's lines in the stack. Those past `last_line` are the harness's."""
    for frame in _STACK_LINE.finditer(failure):
        line, column = (int(frame[key]) if frame[key] else None for key in ("line", "column"))
        if line and line <= last_line:
            return replace(place, line=line, column=column)
    return place


def _unknown_target(target: str, assembly: Assembly, place: Place) -> Issue:
    bare = target.removeprefix("#")
    group = next((one for one in assembly.occurrences if bare in (one.label, one.name) and not one.is_leaf), None)
    if group:
        remedy = f'It is a group, and m.get finds a group only by its id: write m.get("#{group.id}").'
        place = replace(place, parts=(group.id,))
    else:
        remedy = suggest(bare, sorted({leaf.label for leaf in assembly.leaves}))
    return Issue.error("clip.unknown_target", f"no part matches {quote(target)}.", remedy, place)
