"""Neither a dialog nor a question blocks, so each is given what is to happen once it is answered."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QWidget

Then = Callable[[], object]


def nothing() -> None:
    pass


def open_dialog(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def dialog_over(window: QWidget) -> QDialog | None:
    """Return the topmost, since a dialog may have opened another."""
    return next((dialog for dialog in reversed(list(window.findChildren(QDialog))) if dialog.isVisible()), None)


def ask(
    window: QWidget, text: str, detail: str, answers: Mapping[str, Then], default: str, out: str = "Cancel"
) -> None:
    """Show a button for each answer, and `out`, which does nothing. It takes the place of any open question."""
    for former in window.findChildren(QMessageBox):
        if former.isVisible():
            former.reject()
    box = QMessageBox(QMessageBox.Icon.NoIcon, "stepmotion", "", parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setInformativeText(detail)
    role = QMessageBox.ButtonRole
    roles = {"Discard": role.DestructiveRole, out: role.RejectRole}
    buttons = {name: box.addButton(name, roles.get(name, role.AcceptRole)) for name in (*answers, out)}
    box.setDefaultButton(buttons[default])
    buttons[default].setProperty("role", "primary")
    box.style().polish(buttons[default])
    box.setEscapeButton(buttons[out])

    def answer() -> None:
        next((run for name, run in answers.items() if buttons[name] is box.clickedButton()), nothing)()

    box.finished.connect(answer)
    open_dialog(box)
