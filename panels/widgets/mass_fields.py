"""These rows of Properties say what the selection weighs, and let the user say so."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QGridLayout

from ...base.issues import UserError
from ...base.wording import count, figure, figures, listing, mass
from ...core.mass.weighing import Masses
from ...core.rigging.draft import Draft
from ...core.rigging.load_case import with_masses
from ...core.session import Session
from ...sidecar.mech.loads import MassEntry
from ...sidecar.mech.materials import MATERIALS, material_key
from ...viewer.qt.guarding import guarded
from .basics import plain_label, plain_tip
from .fields import named
from .icons import swatch
from .number_field import MASS_UNITS, AmountField

_UNSTATED, _DENSITY, _MASS = "", "density", "kg"
_DENSITY_UNITS = {"kg/m³": 1, "kg/m3": 1, "g/cm³": 1000, "g/cm3": 1000}


@guarded
class StillBox(QComboBox):
    def wheelEvent(self, e: QWheelEvent, /) -> None:
        e.ignore()  # it scrolls the panel, and changes no part


class MassFields:
    def __init__(self, session: Session) -> None:
        self._session, self._mass_state = session, session.weighing.mass_state
        options = {"Not set": _UNSTATED, "Type its mass…": _MASS, "Type a density…": _DENSITY}
        self.material = named(StillBox(), "Material")
        for title, way in (options | {stock.title: key for key, stock in MATERIALS.items()}).items():
            self.material.addItem(title, way)
        for index, stock in enumerate(MATERIALS.values(), len(options)):
            self.material.setItemData(index, f"{figure(stock.density)} kg/m³", Qt.ItemDataRole.ToolTipRole)
            self.material.setItemIcon(index, swatch(stock.color or "transparent"))
        self.material.insertSeparator(len(options))
        self.material.setMaxVisibleItems(self.material.count())
        self.material.setMinimumContentsLength(6)
        self.material.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.material.setPlaceholderText("Several")
        self.amount = named(AmountField(), "Mass or density")
        self.values = {row: plain_label(wrap=True) for row in ("Mass", "Centre", "Inertia")}
        self.source, self.doubts = plain_label(role="muted", wrap=True), plain_label(role="warning", wrap=True)
        self.material.activated.connect(self._choose)
        self.amount.entered.connect(self._enter)

    def lay_out_choice(self, form: QGridLayout) -> None:
        form.addWidget(self.material, line := form.rowCount(), 1)
        form.addWidget(plain_label("Material", "muted"), line, 0)
        form.addWidget(self.amount, line + 1, 1)

    def lay_out_numbers(self, form: QGridLayout) -> None:
        for title, widget in self.values.items():
            form.addWidget(widget, line := form.rowCount(), 1)
            form.addWidget(plain_label(title, "muted"), line, 0, Qt.AlignmentFlag.AlignTop)
            for note in (self.source, self.doubts) if title == "Mass" else ():
                form.addWidget(note, form.rowCount(), 0, 1, 2)

    def show_selection(self) -> None:
        """Show what the file states for the selected parts themselves."""
        session = self._session
        assert session.document
        by_part = {stated.part: stated.entry for stated in session.document.graph.load_case.masses}
        entries = [by_part.get(part) for part in session.marking.selection]
        ways = {_way_of(entry) for entry in entries}
        amounts = {entry and (entry.density if entry.kg is None else entry.kg) for entry in entries}
        self.material.setCurrentIndex(self.material.findData(ways.pop()) if len(ways) == 1 else -1)
        self.material.setEnabled(session.document.takes_edits)
        self._show_field(amounts.pop() if len(amounts) == 1 else None)

    def show_numbers(self) -> None:
        unit = self._session.length_unit
        masses, leaves = self._mass_state.masses, self._session.marking.selected
        for label in (self.source, self.doubts):
            label.setVisible(masses is not None)
        if masses is None:
            for label in self.values.values():
                label.setText("…")
            return
        whole, is_weighed = masses.of_leaves(leaves, self._session.frame), (leaves & ~masses.is_unweighed).any()
        is_meshed = bool((leaves & masses.is_from_mesh).any())
        self.values["Mass"].setText(mass(whole.kg) + " (mesh)" * is_meshed if is_weighed else "unknown, not a solid")
        digits = "; ".join(figures((whole.center_mm.round(3) / unit.size_mm).tolist())).replace("-", "−")
        self.values["Centre"].setText(f"{digits} {unit.name}" if whole.kg else "none")
        moments, weight = np.diag(whole.tensor) * 1e6 / unit.size_mm**2, "kg"
        if moments.max() < 0.1:
            moments, weight = moments * 1000, "g"
        self.values["Inertia"].setText(
            f"{'; '.join(figures(moments.tolist()))} {weight}\N{NO-BREAK SPACE}{unit.name}²" if whole.kg else "none"
        )
        entries = figures(whole.tensor.ravel().tolist())
        rows = ("\t".join(entries[first : first + 3]) for first in (0, 3, 6))
        about = "About X, Y and Z through the centre, in this pose. The whole tensor, in kg m²:"
        self.values["Inertia"].setToolTip(plain_tip("\n".join([about, *rows])))
        self._show_basis(masses)

    def show_moving(self) -> None:
        for row in ("Centre", "Inertia"):
            self.values[row].setText("…")

    def _show_basis(self, masses: Masses) -> None:
        leaves = self._session.marking.selected
        sources = masses.descriptions(leaves)
        self.source.setText("; ".join(sources[:2]) + f"; and {len(sources) - 2} more" * (len(sources) > 2))
        self.source.setToolTip(plain_tip("\n".join(sources)))
        self.source.setVisible(bool(sources))
        parts = dict.fromkeys(masses.document.leaves[leaf].part for leaf in np.flatnonzero(leaves & masses.is_left_out))
        self.doubts.setText(f"Open surfaces left out, in {count(len(parts), 'part')}")
        self.doubts.setToolTip(
            plain_tip(f"These enclose no volume: {listing(dict.fromkeys(one.name for one in parts))}")
        )
        self.doubts.setVisible(bool(parts and sources))

    def _show_field(self, amount: float | None) -> None:
        way, each = self.material.currentData(), " of each" * (len(self._session.marking.selection) > 1)
        self.amount.setVisible(way in (_MASS, _DENSITY))
        self.amount.show_amount(
            amount, MASS_UNITS if way == _MASS else _DENSITY_UNITS, f"grams{each}" if way == _MASS else "kg/m³"
        )

    def _choose(self) -> None:
        way = self.material.currentData()
        if way in (_MASS, _DENSITY):
            self._show_field(None)
            self.amount.setFocus()
        else:
            self._state(MassEntry("", material=way) if way else None)

    def _enter(self, amount: float) -> None:
        self._state(MassEntry("", kg=amount) if self.material.currentData() == _MASS else MassEntry("", density=amount))

    def _state(self, stated: MassEntry | None) -> None:
        session = self._session
        assert session.document
        try:
            draft = Draft(session.document)
            before, draft.mech = draft.mech, with_masses(session.document, session.marking.selection, stated)
            draft.finish()
        except UserError as error:
            self.doubts.setText(error.issue.with_remedy)
            self.doubts.show()
            return
        self.show_selection() if draft.mech == before else session.set_mech(draft.mech)


def _way_of(entry: MassEntry | None) -> str:
    if entry is None:
        return _UNSTATED
    return material_key(entry.material or "") or (_DENSITY if entry.kg is None else _MASS)
