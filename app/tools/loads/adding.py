"""Loads > Add Payload or Force puts a mass or a force at a spot that is clicked."""

from PySide6.QtGui import QPainter

from ....base.issues import UserError
from ....core.document import Document
from ....core.mass.weighing import GRAVITY, gravity_of
from ....core.motion.readings import riding_point
from ....core.rigging.draft import Draft
from ....core.rigging.entries import free_name, part_of
from ....core.rigging.load_case import with_load
from ....core.session import Session
from ....panels.widgets.basics import plain_label
from ....panels.widgets.fields import named, side_by_side
from ....panels.widgets.number_field import MASS_UNITS, AmountField, NumberBox
from ....sidecar.mech.loads import Force, Payload
from ....sidecar.mech.model import EMPTY, PointEntry
from ...layout.view_pane import ViewPane
from ..rigging.card import row
from ..rigging.spot import SpotTool
from .marks import paint_load

_KINDS = {"Payload": "A mass that the part carries", "Force": "A push that keeps its direction in the world"}
_FIRST_KG, _FIRST_N = 0.1, 10


class LoadTool(SpotTool):
    title = "Add Load"

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.kinds = self.one_of(_KINDS, lambda _: self._follow_kind())
        self.name, self.kg = self.name_field("Load name"), named(AmountField(), "Mass of the payload")
        self.force = [named(NumberBox(suffix=" N"), f"Force along {axis}") for axis in "XYZ"]
        for box in self.force:
            box.setMinimumWidth(60)
            box.valueChanged.connect(self._repaint)
        self.kg.textChanged.connect(self._repaint)
        self._kg_row = row(plain_label("Mass", "muted"), self.kg, grows=self.kg)
        self._force_row = side_by_side(*(one for pair in zip("XYZ", self.force, strict=True) for one in pair))
        self.lay_out_card(row(*self.kinds.values(), self.name, grows=self.name), self._kg_row, self._force_row)

    def edit(self, name: str) -> None:
        self.begin_edit(name, "Edit Load")
        load = self._edited
        self.kinds[type(load).__name__].setChecked(True)
        self.name.setText(name)
        if isinstance(load, Payload):
            self.kg.show_amount(load.kg, MASS_UNITS, "grams")
        else:
            self._show_force(*load.force)
        self.refresh()

    def reset(self) -> None:
        super().reset()
        self.kg.show_amount(_FIRST_KG, MASS_UNITS, "grams")
        self._show_force(
            *(gravity_of(self.session.weighing.mass_state.document) * _FIRST_N / GRAVITY).round(3).tolist()
        )
        self._suggest_name()

    def refresh(self) -> None:
        self._kg_row.setVisible(self._is_payload)
        self._force_row.setVisible(not self._is_payload)
        self.prompt.setText("Give its size, or click another spot." if self.is_begun else "Click where it acts.")
        self.apply_button.setEnabled(self.is_begun)

    def changed(self) -> tuple[Document, str]:
        draft, load = Draft(self.document), self._load()
        if load is None:
            raise UserError("rig.mass", "That is not a mass.", "Type one such as 100 g or 1.5 kg.")
        draft.mech = with_load(draft.mech, load, self.old)
        return draft.finish(), f"Added {load.name}."

    def picked(self) -> None:
        field = self.kg if self._is_payload else max(self.force, key=lambda box: abs(box.value()))
        field.setFocus()
        field.selectAll()

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        if self.spot and (load := self._load()) and (part := part_of(load.part, self.document.references)):
            point_mm = self.document.selectors.point(load.point)
            paint_load(
                painter,
                self.session,
                self.pane,
                load,
                riding_point(self.document.graph, self.session.frame, part, point_mm),
            )

    @property
    def _is_payload(self) -> bool:
        return self.kinds["Payload"].isChecked()

    @property
    def _edited(self) -> Payload | Force:
        loads = (self.document.mech or EMPTY).loads
        return next(one for one in loads if one.name == self.old and isinstance(one, Payload | Force))

    def _load(self) -> Payload | Force | None:
        spot, name = self.spot or PointEntry(self._edited.part, self._edited.point), self.name.text().strip()
        if not self._is_payload:
            x, y, z = (box.value() for box in self.force)
            return Force(name, spot.part, spot.point, (x, y, z))
        return None if self.kg.amount is None else Payload(name, spot.part, spot.point, self.kg.amount)

    def _show_force(self, *newtons: float) -> None:
        for box, value in zip(self.force, newtons, strict=True):
            box.setValue(value)

    def _follow_kind(self) -> None:
        if self.old is None and not self.name.isModified():
            self._suggest_name()
        self.refresh()
        self._repaint()

    def _suggest_name(self) -> None:
        taken = {load.name for load in (self.document.mech or EMPTY).loads}
        self.name.setText(free_name("payload" if self._is_payload else "force", taken, numbered=False))

    def _repaint(self) -> None:
        if self.is_open:
            self.view.show_tool(self)
