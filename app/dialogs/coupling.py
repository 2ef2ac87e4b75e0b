"""These dialogs add a coupling (Rig > Add Coupling) or edit one."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QWidget

from ...base.issues import UserError
from ...core.kinematics.dofs import Dof
from ...core.resolving.relations import ratio_of
from ...core.rigging.draft import Draft
from ...core.rigging.entries import free_name, in_effect, names_in
from ...core.session import Session
from ...panels.widgets.fields import choice, named, side_by_side
from ...panels.widgets.number_field import NumberBox
from ...sidecar.mech.model import Belt, Cam, CouplingEntry, Gear, Gearing, MeshEntry, Rack, Ratio, RelationEntry, Screw
from .rigging_form import RiggingForm

# For each kind: what it is called, the units that it ties if it is particular, and the labels of its numbers.
_KINDS: dict[type[RelationEntry], tuple[str, tuple[str, str] | None, tuple[str, ...]]] = {
    Gear: ("Gear", ("deg", "deg"), ("Driver's teeth", "Follower's teeth")),
    Belt: ("Belt", ("deg", "deg"), ("Driver's radius", "Follower's radius")),
    Rack: ("Rack", ("deg", "mm"), ("Pinion's radius",)),
    Screw: ("Screw", ("deg", "mm"), ("Pitch",)),
    Ratio: ("Ratio", None, ("Ratio",)),
}
_FIRST_NUMBERS = {Gear: (20, 40), Belt: (10, 20), Rack: (10,), Screw: (2,), Ratio: (1,)}
_WITH_LENGTHS = (Belt, Rack, Screw)


class TieDialog(RiggingForm):
    """The kinds on offer are those that fit the two DOFs. A cam keeps its law, which only the file can change.

    A stored gear can be edited, but a new one is a mesh, which has a tool of its own.
    """

    def __init__(self, parent: QWidget, session: Session, old: RelationEntry | None = None) -> None:
        super().__init__(parent, session, "Edit Coupling" if old else "Add Coupling", "Apply" if old else "Add")
        self._old, self._axes = old, session.joint_axes()
        dofs = {name: name for name, dof in self.document.dofs.items() if not dof.is_coupling}
        ends = (old.source, old.target) if old else list(dofs)[-2:]
        self.source, self.target, self.kind = choice(dofs, ends[0]), choice(dofs, ends[1]), choice({})
        self.numbers, self.reverse = (NumberBox(), NumberBox()), QCheckBox("Reverse the follower")
        rows = {"Driver": self.source, "Follower": self.target, "Kind": self.kind, " ": self.numbers[0]}
        for label, field in (*rows.items(), (" ", self.numbers[1]), ("", self.reverse), ("Name", self.name)):
            self.form.addRow(label, field)
        self._chosen = type(old) if old else None
        self._offer_kinds()
        if old:
            self._load(old)
        for box in (self.source, self.target):
            box.currentIndexChanged.connect(self._offer_kinds)
        self.kind.activated.connect(self._choose_kind)
        for signal in (*(field.valueChanged for field in self.numbers), self.reverse.toggled):
            signal.connect(self._describe)
        self._describe()

    def change(self, draft: Draft, name: str) -> None:
        if self.source.currentData() == self.target.currentData():
            raise UserError("rig.coupling", "A joint cannot follow itself.", "Choose two different joints.")
        if self._kind is not Cam and any(field.value() <= 0 for field in self.numbers[: len(_KINDS[self._kind][2])]):
            raise UserError("rig.coupling", "Its numbers must be above zero.", "To change the direction, reverse it.")
        draft.put_coupling(self._entry(name), self._old and self._old.name)

    @property
    def _kind(self) -> type[RelationEntry]:
        return self.kind.currentData()

    @property
    def _dofs(self) -> tuple[Dof, Dof]:
        return self.document.dofs[self.source.currentData()], self.document.dofs[self.target.currentData()]

    @property
    def _units(self) -> tuple[str, ...]:
        return tuple(dof.unit for dof in self._dofs)

    def _entry(self, name: str) -> Any:
        ends, is_reversed = (name, self.source.currentData(), self.target.currentData()), self.reverse.isChecked()
        first, second = (field.amount for field in self.numbers)
        if isinstance(self._old, Cam) and self._kind is Cam:
            return replace(self._old, name=name, source=ends[1], target=ends[2])
        kind: Any = self._kind
        if kind in (Gear, Belt):
            return kind(*ends, (first, second), is_reversed or None)
        return kind(*ends, -first if is_reversed else first)

    def _load(self, old: RelationEntry) -> None:
        self.name.setText(old.name)
        self.name.setModified(True)
        match old:
            case Gear(teeth=numbers, internal=is_reversed) | Belt(radii=numbers, crossed=is_reversed):
                pass
            case Rack(radius=signed) | Screw(pitch=signed) | Ratio(ratio=signed):
                numbers, is_reversed = (abs(signed),), signed < 0
            case _:
                return
        self.reverse.setChecked(bool(is_reversed))
        for field, value in zip(self.numbers, numbers, strict=False):
            field.set_amount(value)

    def _offer_kinds(self) -> None:
        was = self._kind
        self.kind.clear()
        for kind, (title, units, _) in _KINDS.items():
            if units in (None, self._units) and (kind is not Gear or isinstance(self._old, Gear)):
                self.kind.addItem(title, kind)
        if isinstance(self._old, Cam):
            self.kind.addItem("Cam", Cam)
        self.kind.setCurrentIndex(max(0, self.kind.findData(self._chosen)))
        if self._kind is not was:
            self._show_kind()
        self._show_units()
        self._face_the_axes()
        self._describe()

    def _choose_kind(self) -> None:
        self._chosen = self._kind
        self._show_kind()

    def _show_kind(self) -> None:
        title, _, labels = _KINDS.get(self._kind, ("Cam", None, ()))
        self._show_units()
        for index, field in enumerate(self.numbers):
            self.form.setRowVisible(field, index < len(labels))
            if index < len(labels):
                self.form.labelForField(field).setProperty("text", labels[index])
                first = _FIRST_NUMBERS[self._kind][index]
                if self._kind in _WITH_LENGTHS:
                    field.set_amount(self.session.length_unit.handy_mm(first))
                else:
                    field.setValue(first)
        self.form.setRowVisible(self.reverse, bool(labels))
        if not self.name.isModified():
            self.name.setText(free_name(title.lower(), names_in(in_effect(self.document))))
        self._face_the_axes()
        self._describe()

    def _show_units(self) -> None:
        """A ratio is between the units that its two DOFs are shown in."""
        (source, target), lengths = self._dofs, self.session.length_unit
        for field in self.numbers:
            if self._kind in _WITH_LENGTHS:
                field.show_length_in(lengths)
            else:
                field.show_in("", target.size_in(lengths) / source.size_in(lengths))

    def _face_the_axes(self) -> None:
        """A file's signs suppose that two wheels' axes point the same way."""
        one, other = (self._axes.get(box.currentData()) for box in (self.source, self.target))
        is_opposed = bool(one and other and one.direction @ other.direction < -0.5)
        self.reverse.setChecked(is_opposed and self._kind in (Gear, Belt))

    def _describe(self) -> None:
        if self._kind is Cam:
            self.notice.setText("A cam's law is changed in the mechanism file.")
        elif self._kind in (Gear, Belt) and self.numbers[1].value() <= 0:
            self.notice.setText("")
        else:
            tie, (source, target), lengths = ratio_of(self._entry("")), self._dofs, self.session.length_unit
            cause, size = ("One turn", 360) if source.unit == "deg" else (f"1 {lengths.name}", lengths.size_mm)
            effect = target.text(tie.ratio * size, lengths)
            hint = "\nFor gear wheels, use Rig > Mesh Gears." * (
                self._old is None and target.unit == source.unit == "deg"
            )
            self.notice.setText(f"{cause} of {tie.source} moves {tie.target} by {effect}.{hint}")


class GearingDialog(RiggingForm):
    """This dialog edits a coupling that is a slider of its own, as a sidecar's are."""

    def __init__(self, parent: QWidget, session: Session, old: Gearing) -> None:
        super().__init__(parent, session, "Edit Coupling", "Apply")
        self._old = old
        dof = self.document.dofs.get(old.name)
        low, high = dof.limits if dof and dof.is_limited else old.limits or (0, 1)
        self.low, self.high = named(NumberBox(low), "Lower limit"), named(NumberBox(high), "Upper limit")
        self.ratios = {name: named(NumberBox(ratio), f"Ratio of {name}") for name, ratio in old.gears.items()}
        for name, field in self.ratios.items():
            if geared := self.document.dofs.get(name):
                field.show_in(geared.suffix_in(session.length_unit), geared.size_in(session.length_unit))
        self.name.setText(old.name)
        self.form.addRow("Name", self.name)
        self.form.addRow("Limits", side_by_side(self.low, "to", self.high))
        for index, (name, field) in enumerate(self.ratios.items()):
            self.form.addRow("" if index else "Moves", side_by_side(f"{name} by", field))
        self.notice.setText("Each joint moves by its number for each unit of the coupling.")

    def change(self, draft: Draft, name: str) -> None:
        gears = {dof: field.amount for dof, field in self.ratios.items()}
        draft.put_coupling(Gearing(name, gears, (self.low.value(), self.high.value())), self._old.name)


def coupling_dialog(parent: QWidget, session: Session, old: CouplingEntry | None) -> RiggingForm:
    assert not isinstance(old, MeshEntry)
    return GearingDialog(parent, session, old) if isinstance(old, Gearing) else TieDialog(parent, session, old)
