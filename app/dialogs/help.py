"""The help pages are the shortcut sheet and the About box."""

from importlib.metadata import version

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from ...base.wording import CTRL
from ...panels.widgets.basics import plain_label, scroll_area
from ...viewer.qt.mouse import describe
from .. import settings

_MOUSE = (
    ("Wheel", "Zoom to the cursor"),
    ("Click", "Select"),
    (f"{CTRL}+click", "Add to the selection"),
    (f"{CTRL}+drag", "Move a part by its joints"),
    ("Double click", "Frame a part"),
    ("Middle click", "Centre the view there"),
    ("Right click", "Open the part's menu"),
)
_COLUMNS = (("Mouse", "File", "Loads"), ("View",), ("Motion", "Animate"), ("Edit", "Rig", "Inspect", "Help"))
_FRAME = QSize(60, 130)  # the margins, the button and the title bar, around the sheet

Rows = list[tuple[str, str]]  # what to press, and what it does


def shortcut_sheet(parent: QWidget, keys_by_menu: dict[str, Rows]) -> QDialog:
    preset = settings.mouse_preset()
    sections = {"Mouse": [(describe(preset.orbit[:1]), "Orbit"), (describe(preset.pan[:1]), "Pan"), *_MOUSE]}
    sections |= keys_by_menu
    sheet = QWidget()
    columns = QHBoxLayout(sheet)
    columns.setContentsMargins(0, 0, 0, 0)
    columns.setSpacing(30)
    for titles in _COLUMNS:
        columns.addLayout(_column({title: sections[title] for title in titles}))
    area = scroll_area(sheet)
    dialog = _page(parent, "Keys and Mouse", area)
    sheet.ensurePolished()
    area.setMinimumSize(sheet.sizeHint().boundedTo(parent.screen().availableSize() - _FRAME))
    return dialog


def about_box(parent: QWidget) -> QDialog:
    content, logo = QWidget(), QLabel()
    logo.setPixmap(parent.windowIcon().pixmap(QSize(72, 72), parent.devicePixelRatioF()))
    lines = (
        plain_label("stepmotion", "title"),
        plain_label("A viewer that makes STEP assemblies move."),
        plain_label(f"Version {version('stepmotion')}, under the MIT licence.", "muted"),
        plain_label("Built on Open CASCADE, VTK, Qt and QuickJS.", "muted"),
    )
    grid = QGridLayout(content)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(20)
    grid.addWidget(logo, 0, 0, len(lines), 1)
    for row, line in enumerate(lines):
        line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        grid.addWidget(line, row, 1)
    return _page(parent, "About stepmotion", content)


def _column(sections: dict[str, Rows]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(4)
    for index, (title, rows) in enumerate(sections.items()):
        heading = plain_label(title.upper(), "heading")
        heading.setContentsMargins(0, 12 if index else 0, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for row, (key, text) in enumerate(rows, grid.rowCount()):
            grid.addWidget(plain_label(key, "name"), row, 0)
            grid.addWidget(plain_label(text), row, 1)
    grid.setRowStretch(grid.rowCount(), 1)
    return grid


def _page(parent: QWidget, title: str, content: QWidget) -> QDialog:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.setContentsMargins(24, 20, 24, 14)
    layout.setSpacing(14)
    layout.addWidget(content)
    layout.addWidget(buttons)
    return dialog
