"""Rig > Add Point: a named spot on a part, whose path a sweep draws."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from ....core.document import Document
from ....core.frames.frame import as_written
from ....core.measuring.picks import Pick
from ....core.measuring.snapping import POINTS
from ....core.rigging.axes import plain
from ....core.rigging.draft import Draft
from ....core.rigging.entries import free_name, spelling
from ....core.session import Session
from ....sidecar.mech.model import PointEntry
from ...layout.view_pane import ViewPane
from ..picker import Picker
from .axis import light_picks
from .card import CardTool


class PointTool(CardTool):
    title = "Add Point"

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.picker = Picker(session, pane)
        self._pick: Pick | None = None
        self.name = self.name_field("Point name")
        self.lay_out_card(self.name)

    @property
    def is_begun(self) -> bool:
        return self._pick is not None or self.old is not None

    def edit(self, name: str) -> None:
        self.begin_edit(name, "Edit Point")
        self.name.setText(name)
        self.refresh()

    def reset(self) -> None:
        self._pick = None
        self.picker.light(())
        self.name.setText(free_name("point", self.document.mech.points if self.document.mech else ()))

    def end(self) -> None:
        self.picker.light(())

    def refresh(self) -> None:
        self.prompt.setText(
            "Name it, or click another spot." if self.is_begun else "Click a corner, a rim or any spot."
        )
        self.apply_button.setEnabled(self.is_begun)

    def changed(self) -> tuple[Document, str]:
        document, name = self.document, self.name.text().strip()
        draft = Draft(document)
        if pick := self._pick:
            leaf, figure = document.leaves[pick.leaf], self.picker.tables.figure(pick, as_written(len(document.leaves)))
            links = document.graph.bodies
            part = leaf.part if links.of(leaf.part) == links.of(leaf) else leaf
            entry = PointEntry(spelling(part, document.references), plain(figure.spot, 6 if figure.is_exact else 4))
        else:
            entry = draft.mech.points[self.old or ""]
        draft.put_point(name, entry, self.old)
        return draft.finish(), f"Added {name}. Animate or sweep a joint to see its trace."

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        hovered = None if position is None else self.picker.at(position, POINTS)
        light_picks(self.picker, hovered, self._pick)
        return None if position is None else Qt.CursorShape.CrossCursor

    def click(self, position: QPointF) -> bool:
        if pick := self.picker.at(position, POINTS):
            self._pick = pick
            light_picks(self.picker, None, pick)
            self.say("")
            self.refresh()
            self.name.setFocus()
            self.name.selectAll()
        return True

    def paint(self, painter: QPainter) -> None:
        self.picker.paint(painter)
