"""The pages are laid out from these controls."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLabel, QPushButton, QSpinBox, QWidget

from ...base import limits
from ...core.motion.sweeps import DEFAULT_FRAMES
from ...core.session import Session
from ...viewer.qt.guarding import guarded
from ..widgets.basics import plain_label, plain_tip
from ..widgets.fields import UnitBox, in_length_unit, named, whole_number


def prose(role: str = "muted") -> QLabel:
    """Return a label that wraps, and in which no long word widens the dock."""
    label = plain_label(role=role, wrap=True)
    label.setMinimumWidth(1)
    return label


def switch(text: str, tip: str) -> QCheckBox:
    box = QCheckBox(text)
    box.setToolTip(plain_tip(tip))
    return box


def frames_field() -> QSpinBox:
    return named(whole_number(DEFAULT_FRAMES, 2, limits.SWEEP_FRAMES, " frames"), "Frames")


def button(text: str, on_click: Callable[[], object], tip: str = "", is_primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", "primary" if is_primary else "")
    made.setToolTip(plain_tip(tip))
    made.clicked.connect(lambda: on_click())
    return made


@guarded
class OptionalLength(UnitBox):
    """In this field zero means none, and shows as a word."""

    def __init__(self, session: Session, name: str, if_zero: str, tip: str) -> None:
        super().__init__(0, 1e6, " mm", decimals=3)
        in_length_unit(self, session)
        self.setSpecialValueText(if_zero)
        self.setAccessibleName(name)
        self.setToolTip(plain_tip(tip))

    def focusInEvent(self, event: QFocusEvent, /) -> None:
        super().focusInEvent(event)
        QTimer.singleShot(0, self, self.selectAll)  # digits typed into the middle of the word would be refused


def row(*widgets: QWidget | str) -> QHBoxLayout:
    """Fields share the width; captions and buttons keep their own."""
    layout = QHBoxLayout()
    for one in widgets:
        if isinstance(one, str):
            layout.addWidget(plain_label(one, "muted"))
        elif isinstance(one, QPushButton):
            layout.addWidget(one)
        else:
            one.setMinimumWidth(60)
            layout.addWidget(one, 1)
    return layout
