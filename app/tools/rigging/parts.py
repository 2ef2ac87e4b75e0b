"""The fixed part and the moving ones are picked in the view or in the tree."""

from functools import partial
from typing import Literal

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import QCheckBox

from ....core.model.assembly import Occurrence
from ....core.rigging.entries import in_effect, part_of
from ....core.rigging.sides import Sides
from ....core.session import Session
from ....sidecar.mech.model import WORLD, MateEntry
from ....viewer.qt import inking
from ...layout.view_pane import ViewPane
from .card import CardTool, StepButton
from .preview import draw_tag

Step = Literal["fixed", "moving", "axis", "curve"]
_FIXED_INK = "#5B6572"


class PartsTool(CardTool):
    """The moving parts are shown as the selection, so that the tree can add to them and take from them."""

    tags = ("Fixed", "Moving")
    selects = True

    def __init__(self, session: Session, pane: ViewPane, titles: dict[Step, str]) -> None:
        super().__init__(session, pane)
        self.sides: Sides
        self.step: Step = "fixed"
        self.steps: dict[Step, StepButton] = {step: StepButton(title) for step, title in titles.items()}
        for step, button in self.steps.items():
            button.clicked.connect(partial(self.go_to, step))
        self.whole_groups = QCheckBox("Whole groups")
        self.whole_groups.setToolTip("A click picks the subassembly around a part, and not the part alone.")
        self.whole_groups.setChecked(True)
        self._is_showing = False
        session.marking.selection_changed.connect(self._follow_selection)

    @property
    def is_begun(self) -> bool:
        return bool(self.sides.fixed or self.sides.moving or self.old)

    @property
    def _has_groups(self) -> bool:
        return any(not one.is_part and len(one.children) > 1 for one in self.document.occurrences[1:])

    def take_moving(self, part: Occurrence, leaf: Occurrence) -> None:
        """A plain click has picked a moving part."""
        raise NotImplementedError

    def advance(self) -> None:
        self.go_to("moving" if self.sides.fixed else "fixed")

    def go_to(self, step: Step) -> None:
        self.step = step
        self.say("")
        self.refresh()

    def begin(self) -> None:
        """Of several parts that are selected already, the first is the fixed one."""
        selection = self.session.marking.selection
        self.view.hovered.connect(self._light)
        super().begin()
        if len(selection) > 1:
            self.sides.set_fixed(selection[0])
            self.sides.set_moving(selection[1:])
            self.advance()

    def end(self) -> None:
        self.view.hovered.disconnect(self._light)
        self.session.marking.select(())

    def reset(self) -> None:
        self.sides, self.step = Sides(self.document), "fixed"

    def load(self, name: str, title: str) -> MateEntry:
        """Begin to edit a mate. A part that the model has lost is left to be picked."""
        self.begin_edit(name, title)
        document = self.document
        (mate,) = (one for one in in_effect(document).mates if one.name == name)
        self.sides.fixed = (
            document.occurrences[0] if mate.parent == WORLD else part_of(mate.parent, document.references)
        )
        self.sides.moving = [one for one in [part_of(mate.child, document.references)] if one]
        return mate

    def refresh(self) -> None:
        fixed, moving = self.sides.fixed, self.sides.moving
        self.steps["fixed"].show_step(self.step == "fixed", fixed.name if fixed else "")
        self.steps["moving"].show_step(self.step == "moving", moving[0].name if moving else "", len(moving) - 1)
        self.whole_groups.setVisible(self._has_groups)
        self._show_selection()
        self.view.show_tool(self)

    def paint(self, painter: QPainter) -> None:
        parts = (self.sides.parent, *self.sides.moving[:1])
        for part, text, ink in zip(parts, self.tags, (_FIXED_INK, inking.ACCENT), strict=False):
            if part and text:
                draw_tag(painter, self.view, part, text, ink)

    def click(self, position: QPointF) -> bool:
        if hit := self.view.pick(position):
            leaf = self.document.leaves[hit.leaf]
            part = self._meant_by(leaf)
            if self.step == "fixed":
                self.sides.set_fixed(part, leaf)
            elif is_adding():
                self.sides.toggle(part, leaf)
            else:
                self.take_moving(part, leaf)
            self.advance()
        return True

    def _meant_by(self, leaf: Occurrence) -> Occurrence:
        return self.sides.meant_by(leaf, self.step == "fixed", self.whole_groups.isChecked())

    def _light(self, leaf: int | None) -> None:
        """Light all that a click would pick, where the pane lights only the part."""
        if leaf is not None:
            self.session.marking.light(self.document.assembly.mask([self._meant_by(self.document.leaves[leaf])]))

    def _show_selection(self) -> None:
        if self.is_open and self.session.marking.selection != tuple(self.sides.moving):
            self._is_showing = True
            self.session.marking.select(self.sides.moving)
            self._is_showing = False

    def _follow_selection(self) -> None:
        """The view selects only for its menu, as when a part is hidden to get at what is behind it."""
        selection = self.session.marking.selection
        if not self.is_open or self._is_showing or (selection and self.view.hasFocus()):
            return
        added = [one for one in selection if one not in self.sides.moving]
        if self.step == "fixed" and selection:
            self.sides.set_fixed((added or selection)[-1])
        elif len(selection) == 1 and not is_adding():  # a plain click in the tree does what one in the view does
            self.take_moving(selection[0], selection[0])
        elif selection:
            self.sides.set_moving([*(one for one in self.sides.moving if one in selection), *added])
        self.session.post(lambda: self.is_open and self.advance())  # the tree is still in the middle of its change


def is_adding() -> bool:
    return bool(QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier)
