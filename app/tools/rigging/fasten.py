"""Rig > Fasten Parts makes any number of parts ride on one."""

from ....base.wording import count
from ....core.document import Document
from ....core.model.assembly import Occurrence
from ....core.rigging.joining import with_fastened
from ....core.session import Session
from ...layout.view_pane import ViewPane
from .parts import PartsTool

_PROMPTS = {"fixed": "Click the part that carries the others.", "moving": "Click each part that rides on it."}


class FastenTool(PartsTool):
    title = "Fasten Parts"
    verb = "Fasten"
    tags = ("Carrier", "")

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane, {"fixed": "1  Carrier", "moving": "2  Riders"})
        self.lay_out_card(*self.steps.values(), self.whole_groups)

    def edit(self, name: str) -> None:
        self.load(name, "Edit Fastening")
        self.advance()

    def take_moving(self, part: Occurrence, leaf: Occurrence) -> None:
        self.sides.toggle(part, leaf)

    def refresh(self) -> None:
        super().refresh()
        is_whole = bool(self.sides.fixed and self.sides.moving)
        is_last = is_whole and self.step == "moving"
        self.prompt.setText("Click more riders, or press Enter." if is_last else _PROMPTS[self.step])
        self.apply_button.setEnabled(is_whole)

    def changed(self) -> tuple[Document, str]:
        sides = self.sides
        assert sides.fixed
        message = f"Fastened {count(len(sides.moving), 'part')} to {sides.fixed.name}."
        return with_fastened(self.document, sides.parent, sides.moving, self.old), message
