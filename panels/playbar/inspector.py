"""The inspector shows the exact time, the ease and the value of the selected keys."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from ...base.lengths import MM
from ...core.session import Session
from ...core.timelines.sheet import Track
from ..widgets.basics import icon_button, plain_label
from ..widgets.fields import named
from ..widgets.number_field import NumberField
from .drawing import EASE_TITLES, ease_icon

_TITLES = {"joint": "Value", "explode": "Amount", "part": "Opacity", "camera": "Azimuth"}


class Inspector(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._animating = session, session.animating
        keys = self._animating.keys
        self.time = named(NumberField(" s", 3, 0.1), "Time of the key")
        self.time.entered.connect(lambda time_s: keys.move(time_s - keys.start_s))
        self.ease = named(QComboBox(placeholderText="Several"), "Ease")
        for ease, (title, tip) in EASE_TITLES.items():
            self.ease.addItem(ease_icon(ease), title, ease)
            self.ease.setItemData(self.ease.count() - 1, tip, Qt.ItemDataRole.ToolTipRole)
        self.ease.activated.connect(lambda index: keys.set_ease(self.ease.itemData(index)))
        self.value = named(NumberField("", 2, 1), "Value of the key")
        self.value.entered.connect(self._set_value)
        self._value_title, self._unit = plain_label(role="muted"), plain_label(role="muted")
        self._track: Track | None = None
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(5)
        self._value_widgets = (self._value_title, self.value, self._unit)
        for widget in (*self._value_widgets, plain_label("At", "muted"), self.time, self.ease):
            row.addWidget(widget)
        row.addWidget(icon_button("trash-can-outline", "Delete the selected keys (Del)", keys.delete, 16))
        session.length_unit_changed.connect(self.refresh)

    def refresh(self) -> None:
        cells, document = self._animating.selected, self._session.document
        self.setVisible(bool(cells))
        if not (cells and document):
            return
        eases, (spot, cell) = {one.ease for one in cells.values()}, next(iter(cells.items()))
        self.time.show_value(self._animating.keys.start_s)
        self.ease.setCurrentIndex(self.ease.findData(eases.pop()) if len(eases) == 1 else -1)
        kind, name = self._track = spot.track
        value = cell.value.azimuth if kind == "camera" else cell.value
        has_value = value is not None and len(cells) == 1
        for widget in self._value_widgets:
            widget.setVisible(has_value)
        if value is not None and has_value:
            dof, lengths = document.dofs.get(name) if kind == "joint" else None, self._session.length_unit
            self._value_title.setText(_TITLES[kind])
            self._unit.setText(
                {"joint": dof.suffix_in(lengths) if dof else "", "camera": "°"}.get(kind, "%").strip() + "  "
            )
            self.value.show_length_in(lengths if dof and dof.unit == "mm" else MM)
            self.value.show_value(value * self._scale)

    @property
    def _scale(self) -> float:
        return 100 if self._track and self._track.kind in ("explode", "part") else 1

    def _set_value(self, shown: float) -> None:
        self._animating.keys.set_value(shown / self._scale)
