"""The invitation is the way in for a model that has nothing to move."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from ..widgets.basics import plain_label

_WHY = "A STEP file holds no joints. They can be found from its pins, holes, guides and gears."


class Invitation(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.find_button, self.add_button = QPushButton("Find Joints"), QPushButton("Add a joint by hand")
        self.find_button.setProperty("role", "primary")
        self.add_button.setProperty("role", "link")
        self._offer = (plain_label(_WHY, "muted", wrap=True), self.find_button, self.add_button)
        column = QVBoxLayout(self)
        column.setContentsMargins(14, 18, 14, 0)
        column.setSpacing(8)
        column.addWidget(plain_label("Nothing moves yet", "name"))
        column.addWidget(self._offer[0])
        for button in self._offer[1:]:
            column.addWidget(button, alignment=Qt.AlignmentFlag.AlignLeft)

    def show_offer(self, is_shown: bool) -> None:
        """The offer stands back while a tool is at work on it."""
        for widget in self._offer:
            widget.setVisible(is_shown)
