"""A script's failure is put into words that its author can act on. The messages read on from a colon."""

import re
from dataclasses import replace

import msgspec

from ...base import limits
from ...base.issues import Issue, Place
from ...base.wording import quote, suggest
from ..model.assembly import Assembly
from .text import lines_of, printable

_STACK_LINE = re.compile(r"^ +at (?P<function>.*? \()?<input>(?::(?P<line>\d{1,9}))?(?::(?P<column>\d{1,9}))?", re.M)
# With no memory left even for the error, the engine throws null.
_NO_MEMORY = re.compile(r"null|(Internal|Range)Error: (out of memory|string too long|invalid string length).*")
_NO_STACK = re.compile(r"(Internal|Range|Syntax)Error: (stack overflow|Maximum call stack size).*")
_NEWER_SYNTAX = re.compile(r"\bawait\b|\bstatic\s*\{|#\w+\s+in\b|/[gimsuy]*[dv][gimsuy]*\b")
_LONGEST_CAUSE = 500


class Failure(msgspec.Struct, frozen=True, rename="camel"):
    failure: str  # a JavaScript error with its stack
    target: str | None = None  # what `m.get` could not find
    older_engine: bool = False


def too_slow(place: Place) -> Issue:
    limit = f"{limits.CLIP_LOAD_S:g} s to load" if place.clip is None else f"{limits.CLIP_FRAME_S:g} s for a frame"
    message = f"the script was stopped after the limit of {limit}."
    return Issue.error("clip.timeout", message, "Look for a loop that never ends.", place)


def crashed(how: str, place: Place) -> Issue:
    message = f"the script crashed its engine ({how})."
    return Issue.error("clip.crashed", message, "Look for very deep recursion or nesting.", place)


def spoilt(place: Place) -> Issue:
    return Issue.error("clip.threw", "the script spoilt its own result.", "Leave the built-ins as they are.", place)


def explain(failure: Failure, source: str, assembly: Assembly, place: Place) -> Issue:
    cause = printable(failure.failure.partition("\n")[0].strip()[:_LONGEST_CAUSE]) or "the script threw an empty text"
    lines = lines_of(source)
    place = _with_line(place, failure.failure, len(lines))
    if failure.target is not None:
        return _unknown_target(failure.target, assembly, place)
    if cause == "InternalError: interrupted":
        return too_slow(place)
    if _NO_MEMORY.fullmatch(cause):
        message = f"the script used more than the limit of {limits.size_text(limits.CLIP_MEMORY_BYTES)} of memory."
        return Issue.error("clip.memory", message, "Look for an array or a text that grows without end.", place)
    if _NO_STACK.fullmatch(cause):
        return Issue.error("clip.recursion", "the script recursed too deeply.", "Give the recursion an end.", place)
    if "could not load module" in cause:
        remedy = "A clip module must stand alone: copy in what it needs."
        return Issue.error("clip.import", f"the script imports another module ({cause}).", remedy, place)
    remedy = "Correct the script there."
    if cause.startswith("SyntaxError") and place.clip is None:
        if failure.older_engine and _NEWER_SYNTAX.search(lines[place.line - 1] if place.line else source):
            remedy = "Top-level await and other new syntax need the newer engine: "
            remedy += "pip uninstall quickjs, then pip install quickjs-ng."
        return Issue.error("clip.syntax", f"{cause}.", remedy, place)
    if cause.endswith("not a function"):
        remedy += " m has get and labels; a handle has rotate, translate, opacity, visible and deformTube."
    return Issue.error("clip.threw", f"{cause.removesuffix('.')}.", remedy, place)


def _with_line(place: Place, stack: str, last_line: int) -> Place:
    """Add the innermost of the author's lines. Those past `last_line` are the harness's."""
    frames = list(_STACK_LINE.finditer(stack))
    # A frame with no function is a parser's: the module's own if it is alone, else that of JSON.parse or eval.
    for frame in [frame for frame in frames if frame["function"]] or frames:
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
