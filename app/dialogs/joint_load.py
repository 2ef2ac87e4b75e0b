"""This dialog adds a load on a joint (Loads > Add Spring, Damper or Friction) or edits one."""

from PySide6.QtWidgets import QWidget

from ...core.dynamics.wording import effort_unit
from ...core.rigging.draft import Draft
from ...core.rigging.entries import free_name
from ...core.rigging.load_case import with_load
from ...core.session import Session
from ...panels.widgets.fields import choice
from ...panels.widgets.number_field import NumberBox
from ...sidecar.mech.loads import Damper, DofLoad, Effort, Friction, Spring
from ...sidecar.mech.model import EMPTY
from .rigging_form import RiggingForm

# By title: the kind, what follows the effort's unit in that of its size, and what it does.
_KINDS = {
    "Spring": (Spring, " per {}", "It pulls the joint towards where it rests."),
    "Damper": (Damper, " per {}/s", "It resists the joint's motion, in proportion to the speed."),
    "Friction": (Friction, "", "It resists the joint's motion at any speed, and is left out at rest."),
    "Effort": (Effort, "", "It always acts the way that the joint's value grows. A resisting load is negative."),
}


class JointLoadDialog(RiggingForm):
    def __init__(self, parent: QWidget, session: Session, old: str | None = None) -> None:
        super().__init__(parent, session, "Edit Load" if old else "Add Spring, Damper or Friction", "OK")
        self._old, loads = old, (self.document.mech or EMPTY).loads
        load = next((one for one in loads if one.name == old and isinstance(one, DofLoad)), None)
        joints = [name for name, one in self.document.dofs.items() if not one.is_coupling]
        self.kind = choice({title: title for title in _KINDS}, type(load).__name__)
        self.joint = choice({name: name for name in joints}, load and load.dof)
        self.strength = NumberBox(load.rate if isinstance(load, Spring | Damper) else load.effort if load else 0.0)
        self.rest = NumberBox(load.rest if isinstance(load, Spring) else 0.0)
        rows = {"Kind": self.kind, "Joint": self.joint, "Size": self.strength, "Rests at": self.rest, "Name": self.name}
        for title, field in rows.items():
            self.form.addRow(title, field)
        self.name.setText(old or "")
        for box in (self.kind, self.joint):
            box.currentIndexChanged.connect(self._describe)
        self._describe()

    def change(self, draft: Draft, name: str) -> None:
        kind = _KINDS[self.kind.currentText()][0]
        load = kind(name, self.joint.currentText(), self.strength.amount, *[self.rest.amount] * (kind is Spring))
        draft.mech = with_load(draft.mech, load, self._old)

    def _describe(self) -> None:
        (kind, per, does), dof = _KINDS[self.kind.currentText()], self.document.dofs[self.joint.currentText()]
        suffix, size = dof.suffix_in(self.session.length_unit), dof.size_in(self.session.length_unit)
        self.strength.show_in(f" {effort_unit(dof)}{per.format(suffix.strip())}", 1 / size if per else 1)
        self.rest.show_in(suffix, size)
        self.form.setRowVisible(self.rest, kind is Spring)
        self.notice.setText(does)
        if not (self._old or self.name.isModified()):
            taken = {load.name for load in (self.document.mech or EMPTY).loads}
            self.name.setText(free_name(f"{dof.name} {self.kind.currentText().lower()}", taken, numbered=False))
