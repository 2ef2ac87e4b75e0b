"""This row of buttons goes under a dialog that shows a result before it is applied."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton

from ...panels.widgets.basics import plain_label


def apply_row(dialog: QDialog, note: str, verb: str, apply: Callable[[], None]) -> tuple[QHBoxLayout, QPushButton]:
    """Return the row and its main button, which is greyed out until there is something to apply."""
    cancel, button = QPushButton("Cancel", autoDefault=False), QPushButton(verb, default=True)
    button.setProperty("role", "primary")
    button.setEnabled(False)
    button.clicked.connect(apply)
    cancel.clicked.connect(dialog.reject)
    row = QHBoxLayout()
    row.addWidget(plain_label(note, "muted"), 1)
    row.addWidget(cancel)
    row.addWidget(button)
    return row, button
