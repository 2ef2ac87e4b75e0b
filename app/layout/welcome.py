"""The window shows the welcome view while no model is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from ...panels.widgets.basics import ElidedLabel, plain_label, plain_tip
from ...panels.widgets.icons import icon
from ...resources import EXAMPLES, Example
from .. import settings

_PURPOSE = "Find the joints of a STEP assembly, animate it, prove it clear and size its motors."
_CARD_PX = (272, 168)  # three rows fit a screen of 720 px
_CARDS_A_ROW = 3
_THUMBNAIL_PX = 106
_MOST_RECENT_SHOWN = 4


class Welcome(QWidget):
    def __init__(self, open_path: Callable[[Path], object], choose_file: Callable[[], object]) -> None:
        super().__init__()
        self.cards = {name: _card(example, open_path) for name, example in EXAMPLES.items()}
        self.recent = [_link(path, open_path) for path in settings.recent_files()[:_MOST_RECENT_SHOWN]]
        self.open_button = QPushButton(icon("folder-open-outline", "white"), " Open a model…")
        self.open_button.setProperty("role", "primary")
        self.open_button.clicked.connect(lambda: choose_file())

        opening, greeting, cards, column = QHBoxLayout(), QVBoxLayout(), QGridLayout(), QVBoxLayout()
        opening.setSpacing(12)
        opening.addWidget(self.open_button)
        opening.addWidget(plain_label("or drop a file anywhere in this window", "muted"), 1)
        greeting.addStretch()
        greeting.addWidget(plain_label("stepmotion", "title"))
        greeting.addWidget(plain_label(_PURPOSE, wrap=True))
        greeting.addSpacing(12)
        greeting.addLayout(opening)
        greeting.addStretch()
        cards.setSpacing(14)
        cards.addLayout(greeting, 0, 0, 1, _CARDS_A_ROW - 1)
        tutorial, *others = self.cards.values()
        cards.addWidget(tutorial, 0, _CARDS_A_ROW - 1)
        if self.recent:  # above the examples, so that a small screen shows them
            cards.addLayout(self._recent_rows(), 1, 0, 1, _CARDS_A_ROW)
        for index, card in enumerate(others, cards.rowCount() * _CARDS_A_ROW):
            cards.addWidget(card, *divmod(index, _CARDS_A_ROW))
        column.addStretch(2)
        column.addLayout(cards)
        column.addStretch(3)
        centred = QHBoxLayout(self)
        centred.addStretch(1)
        centred.addLayout(column)
        centred.addStretch(1)

    def _recent_rows(self) -> QVBoxLayout:
        rows = QVBoxLayout()
        rows.setSpacing(6)
        rows.addWidget(plain_label("RECENT", "heading"))
        for link, path in zip(self.recent, settings.recent_files(), strict=False):
            row = QHBoxLayout()
            row.addWidget(link)
            row.addWidget(ElidedLabel(str(path.parent), "muted"), 1)
            rows.addLayout(row)
        return rows


def _card(example: Example, open_path: Callable[[Path], object]) -> QPushButton:
    card = _button("", "card", partial(open_path, example.path))
    card.setFixedSize(*_CARD_PX)
    card.setAccessibleName(example.title)
    picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
    ratio, smooth = card.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
    thumbnail = QPixmap(example.thumbnail).scaledToHeight(round(_THUMBNAIL_PX * ratio), smooth)
    thumbnail.setDevicePixelRatio(ratio)
    picture.setPixmap(thumbnail)
    layout = QVBoxLayout(card)
    layout.setContentsMargins(14, 10, 14, 12)
    layout.setSpacing(2)
    layout.addWidget(picture, 1)
    layout.addWidget(plain_label(example.title, "name"))
    layout.addWidget(plain_label(example.summary, "muted", wrap=True))
    return card


def _link(path: Path, open_path: Callable[[Path], object]) -> QPushButton:
    link = _button(path.name.replace("&", "&&"), "link", partial(open_path, path))
    link.setToolTip(plain_tip(str(path)))
    link.setMaximumWidth(420)
    return link


def _button(text: str, role: str, on_click: Callable[[], object]) -> QPushButton:
    button = QPushButton(text)
    button.setProperty("role", role)
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    button.clicked.connect(lambda: on_click())
    return button
