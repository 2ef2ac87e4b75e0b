"""Rig > Add Point names a spot on a part, whose path a sweep draws."""

from ....core.document import Document
from ....core.rigging.draft import Draft
from ....core.rigging.entries import free_name
from ....core.session import Session
from ...layout.view_pane import ViewPane
from .spot import SpotTool


class PointTool(SpotTool):
    title = "Add Point"

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.name = self.name_field("Point name")
        self.lay_out_card(self.name)

    def edit(self, name: str) -> None:
        self.begin_edit(name, "Edit Point")
        self.name.setText(name)
        self.refresh()

    def reset(self) -> None:
        super().reset()
        self.name.setText(free_name("point", self.document.mech.points if self.document.mech else ()))

    def refresh(self) -> None:
        self.prompt.setText(
            "Name it, or click another spot." if self.is_begun else "Click a corner, a rim or any spot."
        )
        self.apply_button.setEnabled(self.is_begun)

    def changed(self) -> tuple[Document, str]:
        draft, name = Draft(self.document), self.name.text().strip()
        draft.put_point(name, self.spot or draft.mech.points[self.old or ""], self.old)
        return draft.finish(), f"Added {name}. Animate or sweep a joint to see its trace."

    def picked(self) -> None:
        self.name.setFocus()
        self.name.selectAll()
