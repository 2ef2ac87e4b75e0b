"""A plot's legend has a stroke of each curve's colour with its name, and its value at the cursor."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from .basics import ElidedLabel

CURVE_COLORS = ("#2F7BEA", "#F08C00", "#2FA35C", "#D6459B")

_STROKE_PX = (12, 3)


class LegendEntry(NamedTuple):
    name: str
    color: str


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.keys: Sequence[LegendEntry] = ()
        self.labels: list[ElidedLabel] = []
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(4)
        self.hide()

    def show_keys(self, keys: Sequence[LegendEntry]) -> None:
        while (item := self._row.takeAt(0)) and (widget := item.widget()):
            widget.hide()
            widget.deleteLater()
        self.keys, self.labels = keys, [ElidedLabel(key.name, "muted") for key in keys]
        for key, label in zip(keys, self.labels, strict=True):
            stroke = QWidget()
            stroke.setFixedSize(*_STROKE_PX)
            stroke.setStyleSheet(f"background: {key.color}")
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # so that none shifts
            self._row.addWidget(stroke)
            self._row.addWidget(label, 1)
        self.setVisible(bool(keys))

    def show_readings(self, readings: Sequence[str]) -> None:
        for index, (key, label) in enumerate(zip(self.keys, self.labels, strict=True)):
            label.setText(f"{key.name}  {readings[index]}" if readings else key.name)
