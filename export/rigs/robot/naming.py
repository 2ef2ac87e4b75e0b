"""These helpers make names that every simulator takes, and XML in which any other text stays text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

import numpy as np

SIGNATURE = "Written by stepmotion"

_PLAIN = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_NOT_XML = re.compile("[^\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_LONGEST = 40  # so that the path of a mesh stays within what Windows allows


def identifier(text: str, fallback: str) -> str:
    """Return the text's letters and digits, without accents. `fallback` stands in for none, and before a digit."""
    unaccented = "".join(one for one in unicodedata.normalize("NFKD", text) if not unicodedata.combining(one))
    plain = "_".join(re.findall("[A-Za-z0-9]+", unaccented))[:_LONGEST].rstrip("_")
    return plain if _PLAIN.fullmatch(plain) else f"{fallback}_{plain}".rstrip("_")


class Names:
    """No name is handed out twice."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        """Those of `reserved` that are plain identifiers are kept for whoever asks `own` for them."""
        self._reserved = set(filter(_PLAIN.fullmatch, reserved))
        self._taken, self._counts = set(self._reserved), Counter[str]()

    def own(self, text: str, fallback: str) -> str:
        return text if text in self._reserved else self.unique(identifier(text, fallback))

    def unique(self, text: str) -> str:
        name = text = _NOT_XML.sub(" ", text) or "unnamed"
        while name in self._taken:
            self._counts[text] += 1
            name = f"{text}_{self._counts[text] + 1}"
        self._taken.add(name)
        return name


def add(parent: Element, tag: str, /, **attributes: object) -> Element:
    """Numbers are written to 12 digits with spaces between, and an attribute that is None is left out."""
    return SubElement(parent, tag, {key: _text(value) for key, value in attributes.items() if value is not None})


def xml_bytes(root: Element, remark: str) -> bytes:
    root.insert(0, Comment(f" {SIGNATURE}. {remark} "))
    indent(root)
    return b'<?xml version="1.0"?>\n' + tostring(root) + b"\n"


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    numbers = np.asarray(value, float).ravel()
    is_noise = np.abs(numbers) < 1e-13 * np.abs(numbers).max()
    return " ".join(f"{number:.12g}" for number in (np.where(is_noise, 0, numbers) + 0.0).tolist())
