"""The tools share a strip of controls, and the way that they open and close."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QToolButton, QWidget

from ...core.session import Session
from ...panels.widgets.basics import icon_button, plain_label
from ...viewer.qt.tool import Tool
from ..layout.view_pane import ViewPane

if TYPE_CHECKING:
    from ...viewer.qt.model_view import ModelView


class StripTool(Tool):
    """A subclass calls `lay_out` with its controls, and sets up and clears away in `begin` and `end`."""

    title = ""
    takes_clicks = False  # of two tools that pick in the view, only one is open at a time
    selects = False  # it shows what it has picked as the selection

    def __init__(self, session: Session, pane: ViewPane) -> None:
        self.session, self.pane = session, pane
        self.is_open = False
        self.strip = QFrame()
        self.strip.setObjectName("strip")
        self.strip.setAccessibleName(self.title)
        self.title_label = plain_label(self.title, "name")
        self.close_button = icon_button("close", f"Close {self.title}", self.close, 16)
        pane.add_strip(self.strip)
        session.document_leaving.connect(self.close)
        pane.tool_toggled.connect(self._give_way)

    @property
    def view(self) -> "ModelView":
        return self.pane.view

    def lay_out(self, *controls: QWidget) -> None:
        layout = QHBoxLayout(self.strip)
        layout.setContentsMargins(10, 4, 4, 4)
        layout.setSpacing(4)
        self.title_label.setMinimumWidth(62)
        layout.setSizeConstraint(QHBoxLayout.SizeConstraint.SetMinimumSize)  # the view cube makes way for it
        for widget in (self.title_label, *controls, self.close_button):
            layout.addWidget(widget)

    def one_of(self, tips: Mapping[str, str], choose: Callable[[str], object]) -> dict[str, QToolButton]:
        """Return a button for each name. One of them is down at a time, and at first the first."""
        buttons, group = {name: QToolButton() for name in tips}, QButtonGroup(self.strip)
        for name, button in buttons.items():
            button.setText(name)
            button.setToolTip(tips[name])
            button.setCheckable(True)
            button.setMinimumWidth(26 if len(name) == 1 else 0)  # a word given a width could shrink to it, and be cut
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _=False, name=name: choose(name))
            group.addButton(button)
        group.buttons()[0].setChecked(True)
        return buttons

    def begin(self) -> None:
        """The tool has opened."""

    def end(self) -> None:
        """The tool has closed."""

    def escape(self) -> None:
        """Esc was pressed while this was the tool opened last."""
        self.close()

    def toggle(self) -> None:
        (self.close if self.is_open else self.open)()

    def open(self) -> None:
        if not self.is_open:
            self._set_open(True)
            self.begin()

    def close(self) -> None:
        if self.is_open:
            self._set_open(False)
            self.end()
            self.view.setFocus()

    def _give_way(self, other: "StripTool") -> None:
        if other is not self and other.is_open and other.takes_clicks and self.takes_clicks:
            self.close()

    def _set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.strip.setVisible(is_open)
        self.view.show_tool(self, is_open)
        self.pane.tool_toggled.emit(self)
