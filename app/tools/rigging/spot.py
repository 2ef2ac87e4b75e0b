"""The tools that put something at one clicked spot of a part share this base."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from ....core.frames.frame import as_written
from ....core.measuring.picks import Pick
from ....core.measuring.snapping import POINTS
from ....core.rigging.axes import plain
from ....core.session import Session
from ....sidecar.mech.model import PointEntry
from ...layout.view_pane import ViewPane
from ..picker import Picker
from .axis import light_picks
from .card import CardTool


class SpotTool(CardTool):
    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self.picker = Picker(session, pane)
        self._pick: Pick | None = None

    @property
    def is_begun(self) -> bool:
        return self._pick is not None or self.old is not None

    @property
    def spot(self) -> PointEntry | None:
        """The spot is on the model as written."""
        if not (pick := self._pick):
            return None
        document = self.document
        leaf, figure = document.leaves[pick.leaf], self.picker.tables.figure(pick, as_written(len(document.leaves)))
        links = document.graph.bodies
        part = leaf.part if links.of(leaf.part) == links.of(leaf) else leaf
        return PointEntry(document.references.stored_spelling(part), plain(figure.spot, 6 if figure.is_exact else 4))

    def picked(self) -> None:
        """A spot has been clicked."""

    def reset(self) -> None:
        self._pick = None
        self.picker.light(())

    def end(self) -> None:
        self.picker.light(())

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
            self.picked()
        return True

    def paint(self, painter: QPainter) -> None:
        self.picker.paint(painter)
