"""In Inspect > Measure, one pick gives its own sizes, and a second gives those between the two."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import QSizePolicy

from ...core.measuring.picks import Kind, Pick
from ...core.measuring.snapping import FEATURES, POINTS
from ...core.model.assembly import Assembly
from ...core.session import Session
from ...core.session.measuring.measurements import Measurements
from ...panels.widgets.basics import icon_button
from ...viewer.qt import inking
from ..layout.view_pane import ViewPane
from .measure_marks import Marks
from .picker import Picker
from .strip import StripTool

_FILTERS: dict[str, tuple[tuple[Kind, ...], str]] = {
    "Any": (FEATURES, "Pick vertices, edges, circles and faces"),
    "Point": (POINTS, "Pick vertices, midpoints, centres of circles, and points on faces"),
    "Edge": (("edge",), "Pick edges and circles"),
    "Face": (("face",), "Pick faces"),
    "Part": (("part",), "Pick whole parts, for the least distance"),
}


class MeasureTool(StripTool):
    """Measurements stay on screen when the tool closes."""

    title = "Measure"
    takes_clicks = True

    def __init__(self, session: Session, pane: ViewPane) -> None:
        super().__init__(session, pane)
        self._assembly: Assembly | None = None
        pane.model_shown.connect(self._adopt)
        self.picker = Picker(session, pane)
        self.measurements = Measurements(session, self.picker.tables)
        self.marks = Marks(session, pane, self.measurements, self.picker)
        self.pointed: Pick | None = None
        self._kinds, self._cursor = FEATURES, QPointF()
        self.buttons = self.one_of({name: tip for name, (_, tip) in _FILTERS.items()}, self._filter)
        self.copy_button = icon_button("content-copy", "Copy the measurements", self.copy, 16)
        self.clear_button = icon_button("broom", "Clear the measurements", self.measurements.clear, 16)
        self.lay_out(*self.buttons.values(), self.copy_button, self.clear_button)
        self.strip.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)  # not as wide as the next
        for button in (self.copy_button, self.clear_button):
            button.setEnabled(False)
        self.measurements.changed.connect(self._show)
        pane.model_shown.connect(lambda _: self.measurements.refresh())
        pane.closing.connect(self._leave)

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.measurements.text(self.session.length_unit.name))

    def end(self) -> None:
        self.pointed = None
        self.measurements.keep()
        self._show()

    def escape(self) -> None:
        if self.measurements.open:
            self.measurements.remove(self.measurements.open)
        else:
            self.close()

    def hover(self, position: QPointF | None) -> Qt.CursorShape | None:
        is_free = position is not None and self.marks.card_at(position) is None
        self.pointed = self.picker.at(position, self._kinds) if position is not None and is_free else None
        self._cursor = self._cursor if position is None else position
        self._show()
        return Qt.CursorShape.CrossCursor if is_free else None

    def click(self, position: QPointF) -> bool:
        if self.marks.card_at(position):
            return False
        if pick := self.picker.at(position, self._kinds):
            self.pointed = None
            self.measurements.add(pick)
        else:
            self.measurements.keep()
        return True

    def paint(self, painter: QPainter) -> None:
        if pick := self.pointed:
            text = self.measurements.subject(self.picker.figure(pick))
            inking.tag(painter, self._cursor + QPointF(0, 50), text, "#3C4654")

    def _filter(self, name: str) -> None:
        self._kinds = _FILTERS[name][0]

    def _adopt(self, _reloaded: bool) -> None:
        """Faces are numbered afresh when a model is written again, so measurements last only as long as its shape."""
        assert self.session.document
        if not (assembly := self.session.document.assembly).is_same_model(self._assembly):
            self._assembly, self.pointed = assembly, None
            self.measurements.clear()

    def _leave(self) -> None:
        self.pointed = None
        self.measurements.clear()

    def _show(self) -> None:
        kept = [(pick, inking.ACCENT) for one in self.measurements.all for pick in one.picks]
        pointed = [self.pointed] if self.pointed else []
        kept = [(pick, color) for pick, color in kept if not (pointed and pick.key == pointed[0].key)]
        self.picker.light(kept + [(pick, inking.WARM) for pick in pointed])
        self.view.show_tool(self.marks, bool(kept or pointed))
        if self.copy_button.isEnabled() != bool(self.measurements.all):
            for button in (self.copy_button, self.clear_button):
                button.setEnabled(bool(self.measurements.all))
            self.pane.actions_changed.emit()
