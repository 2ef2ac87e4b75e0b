"""This row of Properties gives the selection a colour and a finish."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QComboBox, QGridLayout, QHBoxLayout, QMenu, QToolButton

from ...base.wording import listing
from ...core.model.appearance import color_text, shown_color
from ...core.rigging.looks import Aspect, stated_look, with_look
from ...core.session import Session
from ...sidecar.mech.looks import FINISHES, OWN_COLOR
from .basics import plain_label, plain_tip
from .fields import named
from .icons import icon, swatch
from .mass_fields import StillBox

_COLORS = {
    "White": "#F1F1EE",
    "Grey": "#8C939C",
    "Black": "#26282C",
    "Red": "#C8372D",
    "Orange": "#EE7F22",
    "Yellow": "#F2C230",
    "Green": "#3F9B58",
    "Teal": "#1F9A9E",
    "Blue": "#2559B0",
    "Purple": "#7A4FB0",
}
_MOST_COMPARED = 500  # leaves, for the swatch


class LookFields:
    def __init__(self, session: Session) -> None:
        self._session, self._shown = session, _COLORS["White"]
        self.color = named(QToolButton(), "Colour")
        self.color.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.color.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self.color.setToolTip("Colour")
        self.colors = QMenu(self.color)
        self.color.setMenu(self.colors)
        for title, color in _COLORS.items():
            self.colors.addAction(swatch(color), title, partial(self._state, "color", color))
        self.colors.addAction("Other…", self._ask)
        self.colors.addSeparator()
        self.colors.addAction("The Model's Own", partial(self._state, "color", OWN_COLOR))
        self.colors.addAction("Not Set", partial(self._state, "color", None))
        self.finish = named(StillBox(), "Finish")
        self.finish.addItem("", None)
        for name in FINISHES:
            self.finish.addItem(name.capitalize(), name)
        self.finish.setMinimumContentsLength(4)
        self.finish.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.finish.setPlaceholderText("Several")
        self.finish.activated.connect(lambda: self._state("finish", self.finish.currentData()))

    def lay_out(self, form: QGridLayout) -> None:
        row, line = QHBoxLayout(), form.rowCount()
        row.setSpacing(4)
        row.addWidget(self.color)
        row.addWidget(self.finish, 1)
        form.addWidget(plain_label("Look", "muted"), line, 0)
        form.addLayout(row, line, 1)

    def show_selection(self) -> None:
        document, marking = self._session.document, self._session.marking
        assert document
        appearance, leaves = document.appearance, np.flatnonzero(marking.selected).tolist()
        colors = {color_text(shown_color(document.assembly, appearance, leaf)) for leaf in leaves[:_MOST_COMPARED]}
        self._shown = min(colors)
        self.color.setIcon(swatch(self._shown) if len(colors) == 1 else icon("palette-outline"))
        finishes = stated_look(document, marking.selection, "finish")
        names = [*dict.fromkeys(appearance.materials[leaf].name for leaf in leaves if appearance.material_ids[leaf])]
        is_named = finishes == {None} and len(names) == 1 and not names[0].startswith("#")
        self.finish.setItemText(0, f"As {names[0].split(' #')[0]}" if is_named else "Finish not set")
        self.finish.setToolTip(plain_tip(f"Finish\n{listing(names, 6)}".strip()))
        finish = next(iter(finishes))
        self.finish.setCurrentIndex(-1 if len(finishes) > 1 else self.finish.findData(finish) if finish else 0)
        for field in (self.color, self.finish):
            field.setEnabled(document.takes_edits)

    def _ask(self) -> None:
        dialog = QColorDialog(QColor(self._shown), self.color.window())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Colour")
        dialog.colorSelected.connect(lambda color: self._state("color", color.name().upper()))
        dialog.open()

    def _state(self, aspect: Aspect, value: str | None) -> None:
        session = self._session
        assert session.document
        mech = with_look(session.document, session.marking.selection, aspect, value)
        if mech.looks != (session.document.mech.looks if session.document.mech else ()):
            session.set_mech(mech)
