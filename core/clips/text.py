"""These helpers handle the text of a script, and text that comes out of one."""

import re

_LINE_END = re.compile("\r\n|[\r\n\u2028\u2029]")
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")


def lines_of(source: str) -> list[str]:
    """Split where JavaScript does."""
    return _LINE_END.split(source)


def printable(from_script: str) -> str:
    """Replace half characters, which cannot be encoded, and controls, which a terminal would obey."""
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", from_script)
