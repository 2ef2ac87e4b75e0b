"""The names in the tree are shortened so that what tells them apart stays in view."""

import re
from itertools import takewhile

from PySide6.QtCore import QModelIndex, QPersistentModelIndex
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from ..core.model.references import without_copy_number
from ..viewer.qt.guarding import guarded

_NEIGHBOURS = (-3, -2, -1, 1, 2, 3)
_ICONS_PX = 52  # the eye and the swatch
_LEAST_DROPPED = 4


@guarded
class NameDelegate(QStyledItemDelegate):
    """A name that is too long first loses the words that it shares with its neighbours, and then its middle."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex, /) -> None:
        super().initStyleOption(option, index)
        for shorten in (without_shared_start, without_shared_end):
            if 0 < option.rect.width() - _ICONS_PX < option.fontMetrics.horizontalAdvance(option.text):
                rows = (index.sibling(index.row() + step, 0) for step in _NEIGHBOURS)
                option.text = shorten(option.text, [row.data() for row in rows if row.isValid()])


def without_shared_start(name: str, neighbours: list[str]) -> str:
    """Copies of the same part share all but their number, so they do not count."""
    words, shared = _words(name), []
    for other in map(_words, neighbours):
        alike = "".join(one for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(words, other, strict=False)))
        if other != words and _LEAST_DROPPED <= len(alike) < len("".join(words)):
            shared.append(len(alike))
    return f"…{name[min(shared) :]}" if shared else name


def without_shared_end(name: str, neighbours: list[str]) -> str:
    """Drop the last word if a different part ends in it too. The copy's number stays."""
    words = _words(name)
    if len(words) < 2 or len(words[-1]) < _LEAST_DROPPED:
        return name
    kept, stem = "".join(words[:-1]), "".join(words)
    others = [other for other in map(_words, neighbours) if not "".join(other).endswith(stem.removeprefix("…"))]
    is_shared = any(other[-1:] == words[-1:] for other in others)
    return f"{kept.rstrip('_- ')}…{name[len(stem) :]}" if is_shared else name


def _words(name: str) -> list[str]:
    """Each word comes with the marks that follow it."""
    return re.findall(r"[\W_]*[^\W_]+[\W_]*", without_copy_number(name))
