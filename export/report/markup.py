"""Text stays text in this HTML: every string is escaped, unless it was made here."""

from collections.abc import Iterable, Sequence
from html import escape


class Markup(str):
    __slots__ = ()


Content = str | Iterable["Content"]


def joined(content: Content) -> Markup:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else Markup(escape(content))
    return Markup("".join(map(joined, content)))


def tag(name: str, *content: Content, kind: str = "", **attributes: str) -> Markup:
    """`kind` is the element's class."""
    pairs = "".join(f' {key}="{escape(value)}"' for key, value in ({"class": kind} | attributes).items() if value)
    return Markup(f"<{name}{pairs}>" + ("" if name in ("img", "meta") else f"{joined(content)}</{name}>\n"))


def table(heads: Sequence[str], rows: Iterable[Sequence[Content]]) -> Markup:
    body = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("thead", tag("tr", (tag("th", head) for head in heads))), tag("tbody", body))


def facts(rows: Iterable[tuple[str, Content]]) -> Markup:
    return tag("dl", ((tag("dt", name), tag("dd", value)) for name, value in rows))
