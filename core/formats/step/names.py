"""The names in a STEP file give a label, which follows cadgen, and a name, which is for people."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

_ESCAPE = re.compile(r"\\X([24])\\((?:[0-9A-Fa-f]{4})+)\\X0\\")
_PLACEHOLDER = re.compile(r"=>\[[0-9:]+\]|0(:[0-9]+)+")
_SHAPE_WORDS = {"assembly", "solid", "compound", "compsolid", "shell", "face", "wire", "edge", "vertex"}
# What exporters call something that nobody named: NAUO1 (SolidWorks, Onshape), *DIT33 (CATIA), and their kin.
_MACHINE_MADE = re.compile(
    r"(nauo|\*dit|next assembly (usage )?(relationship|occurrence)|instance|occurrence|component|id|item)[ _#-]?[0-9]*"
    r"|\*master|none|unknown|unnamed|\(unsaved\)|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    # Open CASCADE's own, after a program has replaced their punctuation or numbered them.
    r"|open.cascade.step.translator.*|(=>\[|_+)0([:_][0-9]+){3}[]_][0-9]*",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def clean(raw: str) -> str:
    text = _ESCAPE.sub(_unescape, raw)
    if re.search("[\x80-\x9f]", text):  # UTF-8 that was read as Latin-1
        with suppress(UnicodeError):
            text = text.encode("latin-1").decode()
    return " ".join(unicodedata.normalize("NFC", text).split())


def is_placeholder(raw: str) -> bool:
    """Say whether Open CASCADE made this name up, because the file has no instance there or gave it no name."""
    return _PLACEHOLDER.fullmatch(raw) is not None


def is_body(instance: str, product: str) -> bool:
    """Say whether the reader split this piece off a product, which it then calls SOLID, SHELL and so on."""
    return is_placeholder(instance) and (not product or product.lower() in _SHAPE_WORDS)


def label_of(instance: str, product: str) -> str:
    return next((text for text in (clean(instance), clean(product)) if _is_usable(text)), "")


def name_of(instance: str, product: str) -> str:
    instance, product = clean(instance), clean(product)
    for text in (instance, product):
        if _is_usable(text) and not _MACHINE_MADE.fullmatch(text):
            return text
    return product if product.isdigit() else ""  # digits are no label, but a part number is a fair name


def _is_usable(text: str) -> bool:
    folded = text.lower()
    made_up = folded in _SHAPE_WORDS or folded.startswith("open cascade step translator") or is_placeholder(text)
    return bool(text) and not made_up and not (text.isascii() and text.isdigit())


def _unescape(match: re.Match[str]) -> str:
    return bytes.fromhex(match[2]).decode("utf-16-be" if match[1] == "2" else "utf-32-be", errors="replace")
