"""The shortcut sheet and the About box."""

from importlib.metadata import version

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QMessageBox, QVBoxLayout, QWidget

from ...panels.widgets.basics import plain_label
from ...viewer.qt.mouse import describe
from .. import settings
from ..actions import ACTIONS

_MOUSE = (
    ("Wheel", "Zoom to the cursor"),
    ("Click", "Select"),
    ("Ctrl+click", "Add to the selection"),
    ("Ctrl+drag", "Move a part by its joints"),
    ("Double click", "Frame a part"),
    ("Middle click", "Centre the view there"),
)
_COLUMNS = 3


def shortcut_sheet(parent: QWidget) -> QDialog:
    native = QKeySequence.SequenceFormat.NativeText
    keys = [
        (QKeySequence(one.key).toString(native), one.text.replace("&", "").rstrip("…")) for one in ACTIONS if one.key
    ]
    preset = settings.mouse_preset()
    rows = [(describe(preset.orbit[:1]), "Orbit"), (describe(preset.pan[:2]), "Pan"), *_MOUSE, *keys]
    height = -(-len(rows) // _COLUMNS)
    grid = QGridLayout()
    grid.setHorizontalSpacing(18)
    for index, (key, text) in enumerate(rows):
        column, row = divmod(index, height)
        grid.addWidget(plain_label(key, "name"), row, 2 * column)
        grid.addWidget(plain_label(f"{text}    "), row, 2 * column + 1)
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keys and Mouse")
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.setContentsMargins(22, 18, 22, 14)
    layout.addLayout(grid)
    layout.addWidget(buttons)
    return dialog


def about_box(parent: QWidget) -> QDialog:
    text = (
        f"stepmotion {version('stepmotion')}\n\nA viewer that makes STEP assemblies move.\n"
        "It is built on Open CASCADE, VTK, Qt and QuickJS."
    )
    return QMessageBox(QMessageBox.Icon.NoIcon, "About stepmotion", text, parent=parent)


PAGES = {"shortcuts": shortcut_sheet, "about": about_box}
