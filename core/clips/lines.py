"""The lines of a script, as JavaScript counts them."""

import re

_LINE_END = re.compile("\r\n|[\r\n\u2028\u2029]")


def line_count(source: str) -> int:
    return len(_LINE_END.findall(source)) + 1
