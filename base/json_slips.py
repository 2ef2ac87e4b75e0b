"""This module names the slip behind a JSON syntax error, which the parser only calls "Expecting value"."""

import re
import unicodedata
from dataclasses import replace
from json import JSONDecodeError

from .issues import Place, UserError

# What stands at the place of the error, with its cause and remedy.
_SLIPS = (
    (r"\s*\Z", "it ends too early", "Close every bracket, or write the file again."),
    (r"//|/\*|#", "JSON has no comments", "Remove the comment."),
    (r"['“”‘]", "the quotes are not straight double ones", 'Put " around keys and text.'),
    (r"```", "it is wrapped in a Markdown fence", "Remove the lines that begin with ```."),
    (r"<{7}", "it holds a merge conflict", "Resolve the conflict."),
    (r"(True|False|None)\b", "it has a Python word", "Write true, false or null."),
)


def syntax_error(error: JSONDecodeError, place: Place) -> UserError:
    before = error.doc[: error.pos].rstrip()
    if before.endswith(",") and error.doc.startswith(("}", "]"), error.pos):  # Python 3.13 says this by itself
        error = JSONDecodeError("trailing comma", error.doc, len(before) - 1)
    cause, remedy = _slip(error)
    where = replace(place, line=error.lineno, column=error.colno)
    return UserError("json.syntax", f"Not valid JSON: {cause}.", remedy, where)


def _slip(error: JSONDecodeError) -> tuple[str, str]:
    said, rest = error.msg.lower(), error.doc[error.pos :]
    if not error.doc.strip():
        return "it is empty", "Write it again, or delete it."
    if "trailing comma" in said:
        return "a trailing comma", "Remove the comma before the closing bracket."
    if "control character" in said:
        return "a text runs past the end of its line, or holds a tab", r"Close its quote, or write \n and \t in it."
    if "escape" in said:
        return "a backslash in a text begins no escape", r"Write it twice: \\."
    for pattern, cause, remedy in _SLIPS:
        if re.match(pattern, rest):
            return cause, remedy
    if not rest[0].isprintable():
        name = unicodedata.name(rest[0], f"U+{ord(rest[0]):04X}").lower()
        return f"there is an invisible character ({name})", "Delete it, or type a plain space."
    if "',' delimiter" in said:
        return "a comma or a closing bracket is missing", "Add it before this place."
    return said.removesuffix(" at").removesuffix(" starting"), "Correct the text there."
