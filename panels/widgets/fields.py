"""The kinds of field that forms are made of."""

from collections.abc import Mapping
from typing import TypeVar

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QHBoxLayout, QSpinBox, QWidget

from .basics import plain_label

W = TypeVar("W", bound=QWidget)


def choice(options: Mapping[str, object] | list[tuple[str, object]], current: object = None) -> QComboBox:
    """`options` goes from what is shown to what it means."""
    box = QComboBox(minimumContentsLength=10)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    for text, value in options.items() if isinstance(options, Mapping) else options:
        box.addItem(text, value)
    box.setCurrentIndex(max(0, box.findData(current)))
    return box


def whole_number(value: int, low: int, high: int, suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, suffix=suffix)
    box.setValue(value)
    return box


def number(value: float, low: float, high: float, suffix: str = "", decimals: int = 3) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=decimals, minimum=low, maximum=high, suffix=suffix)
    box.setLocale(QLocale.c())  # as on the command line
    box.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
    box.setValue(value)
    return box


def named(widget: W, name: str) -> W:
    """Name a field that has no label of its own, so that a screen reader can say what it is."""
    widget.setAccessibleName(name)
    return widget


def side_by_side(*items: QWidget | str) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for item in items:
        layout.addWidget(plain_label(item, "muted") if isinstance(item, str) else item, int(not isinstance(item, str)))
    return row
