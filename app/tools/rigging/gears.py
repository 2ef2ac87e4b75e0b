"""Rig > Mesh Gears takes two wheels, and counts their teeth if they are modelled."""

from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox

from ....base.issues import UserError
from ....base.wording import figure
from ....core.document import Document
from ....core.model.assembly import Occurrence
from ....core.resolving.carriers import Carriers
from ....core.rigging.draft import Draft
from ....core.rigging.entries import free_name, in_effect, names_in, part_of
from ....core.rigging.joining import is_mesh_locked
from ....core.rigging.teeth import teeth_of
from ....core.session import Session
from ....panels.widgets.fields import named
from ....panels.widgets.number_field import NumberBox
from ....sidecar.mech.model import MeshEntry
from ....viewer.qt import inking
from ...layout.view_pane import ViewPane
from .card import CardTool, StepButton, row
from .preview import draw_tag

_FIRST_TEETH = 20


class GearTool(CardTool):
    """The wheels are shown as the selection, and the tree can pick one that is hidden."""

    title = "Mesh Gears"
    selects = True

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.wheels: list[Occurrence | None] = [None, None]
        self.step = 0
        self._former: MeshEntry | None = None
        self._can_mesh = self._is_showing = False
        self.steps = [StepButton("1  Wheel"), StepButton("2  Wheel")]
        self.teeth = [named(NumberBox(suffix=" teeth"), f"Teeth of wheel {which}") for which in (1, 2)]
        self.internal = QCheckBox("Internal: the larger wheel is a ring")
        self.internal.setToolTip("It reverses the direction, so tick it for a left-handed worm too.")
        self.name = self.name_field("Mesh name")
        rows = []
        for index, (step, teeth) in enumerate(zip(self.steps, self.teeth, strict=True)):
            step.clicked.connect(partial(self._go_to, index))
            teeth.setFixedWidth(104)
            teeth.valueChanged.connect(lambda: self.view.show_tool(self, self.is_open))
            rows.append(row(step, teeth, grows=step))
        self.lay_out_card(*rows, self.internal, self.name)
        session.marking.selection_changed.connect(self._follow_selection)

    @property
    def is_begun(self) -> bool:
        return any(self.wheels) or self.old is not None

    def edit(self, name: str) -> None:
        self.begin_edit(name, "Edit Mesh")
        document = self.document
        (mesh,) = (one for one in in_effect(document).couplings if one.name == name and isinstance(one, MeshEntry))
        self._former, self.wheels = mesh, [part_of(one, document.references) for one in (mesh.a, mesh.b)]
        self._examine()
        for field, count in zip(self.teeth, mesh.teeth, strict=True):
            field.setValue(count)
        self.internal.setChecked(bool(mesh.internal))
        self.name.setText(name)
        self.step = 0 if self.wheels[0] is None else 1
        if self._can_mesh:
            self.say("")
        self.refresh()

    def begin(self) -> None:
        """Parts that are selected already are the wheels."""
        selection = self.session.marking.selection
        super().begin()
        for part in selection if len(selection) == 2 else ():
            self._take(part)

    def end(self) -> None:
        self.session.marking.select(())

    def reset(self) -> None:
        self.wheels = [None, None]
        self.step, self._former, self._can_mesh = 0, None, False
        for field in self.teeth:
            field.setValue(_FIRST_TEETH)
        self.internal.setChecked(False)
        self.name.setText(free_name("mesh", names_in(in_effect(self.document))))

    def refresh(self) -> None:
        prompt = "Click the wheel that it meshes with." if self.step else "Click a gear wheel."
        self.prompt.setText("Check the teeth, and press Enter." if self._can_mesh and self.step else prompt)
        for index, (step, wheel) in enumerate(zip(self.steps, self.wheels, strict=True)):
            step.show_step(index == self.step, wheel.name if wheel else "")
        for widget in (*self.teeth, self.internal, self.name, self.apply_button):
            widget.setEnabled(self._can_mesh)
        self._is_showing = True
        self.session.marking.select(list(filter(None, self.wheels)))
        self._is_showing = False
        self.view.show_tool(self)

    def changed(self) -> tuple[Document, str]:
        document, is_internal = self.document, self.internal.isChecked()
        wheels = [(self._spelt(wheel), field.value()) for wheel, field in zip(self.wheels, self.teeth, strict=True)]
        if min(count for _, count in wheels) <= 0:
            raise UserError("rig.coupling", "The numbers of teeth must be above zero.")
        (a, of_a), (b, of_b) = sorted(wheels, key=lambda wheel: wheel[1]) if is_internal else wheels
        mesh, draft = MeshEntry(self.name.text().strip(), a, b, (of_a, of_b), is_internal or None), Draft(document)
        draft.put_coupling(mesh, self.old)
        after = draft.finish()
        if is_mesh_locked(after, mesh):
            return after, f"Added {mesh.name}, but the train is now locked. Check the teeth of its meshes."
        return after, f"Added {mesh.name}. Try the slider, or click the next pair of wheels."

    def click(self, position: QPointF) -> bool:
        if hit := self.view.pick(position):
            leaf, graph = self.document.leaves[hit.leaf], self.document.graph
            self._take(leaf.part if graph.link_of(leaf.part) == graph.link_of(leaf) else leaf)
        return True

    def paint(self, painter: QPainter) -> None:
        for wheel, field, ink in zip(self.wheels, self.teeth, (inking.ACCENT, inking.WARM), strict=True):
            if wheel:
                teeth = f": {figure(field.value())} teeth" if self._can_mesh else ""
                draw_tag(painter, self.view, wheel, wheel.name + teeth, ink)

    def _go_to(self, step: int) -> None:
        self.step = step
        self.refresh()

    def _take(self, part: Occurrence) -> None:
        if part is not self.wheels[1 - self.step] and part.parent:
            self.wheels[self.step] = part
            self.step = 0 if self.wheels[0] is None else 1
            self._examine()
        self.refresh()
        if self._can_mesh:
            self.name.setFocus()
            self.name.selectAll()

    def _examine(self) -> None:
        """Fill in what the two wheels show, or say why they cannot mesh."""
        (a, b), self._can_mesh = self.wheels, False
        self.say("")
        if not (a and b):
            return
        carriers = Carriers(self.document.graph)
        try:
            one, other = carriers.wheels(a, b)
        except UserError as error:
            self.say(error.issue.with_remedy, is_refusal=True)
            return
        found, self._can_mesh = (teeth_of(one, other, carriers), teeth_of(other, one, carriers)), True
        for field, teeth in zip(self.teeth, found, strict=True):
            field.setValue(teeth.number or _FIRST_TEETH)
        self.internal.setChecked(any(teeth.is_ring for teeth in found))
        if bare := [part.name for part, teeth in zip((a, b), found, strict=True) if not teeth.number]:
            self.say(f"Type the teeth of {' and '.join(bare)}, where none could be counted.")
        else:
            self.say("The teeth were counted on the model.")

    def _spelt(self, wheel: Occurrence | None) -> str:
        assert wheel
        references, before = self.document.references, (self._former.a, self._former.b) if self._former else ()
        return next((text for text in before if part_of(text, references) is wheel), references.stored_spelling(wheel))

    def _follow_selection(self) -> None:
        """The view selects only for its menu, as when a part is hidden to get at what is behind it."""
        selection = self.session.marking.selection
        if self.is_open and selection and not (self._is_showing or self.view.hasFocus()):
            part = next((one for one in selection if one not in self.wheels), selection[-1])
            self.session.post(
                lambda: self.is_open and self._take(part)
            )  # the tree is still in the middle of its change
