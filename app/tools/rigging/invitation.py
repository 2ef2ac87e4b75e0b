"""The way in for a model that has nothing to move."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from ....panels.widgets.basics import icon_button, plain_label


class Invitation(QFrame):
    def __init__(self, add_joint: Callable[[], object], dismiss: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("strip")
        self.button = QPushButton("Add a joint")
        self.button.setProperty("role", "primary")
        self.button.clicked.connect(lambda: add_joint())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 5, 4, 5)
        layout.setSpacing(10)
        layout.addWidget(plain_label("Nothing moves yet. A joint takes three clicks."))
        layout.addWidget(self.button)
        layout.addWidget(icon_button("close", "Not now", dismiss, 16))
