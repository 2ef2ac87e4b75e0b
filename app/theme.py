"""The light and dark looks have palettes of our own, since Qt's change nothing on a bare X server."""

from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontInfo, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from .. import resources
from ..panels.widgets import icons
from ..resources.palettes import PALETTES
from ..viewer.display import Theme
from . import settings

_FONT_SHARES = {"tiny": 0.88, "small": 0.96, "large": 2.15}  # of the system's font
_ROLES = {
    "window": "Window",
    "base": "Base Button ToolTipBase",
    "text": "WindowText Text ButtonText ToolTipText",
    "muted": "PlaceholderText",
    "line": "Mid Midlight Dark",
    "hover": "AlternateBase",
    "accent": "Highlight Link Accent",
}


def current_theme() -> Theme:
    chosen = settings.THEME.get()
    if chosen in ("light", "dark"):
        return chosen
    return "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"


def apply_theme() -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    theme = current_theme()
    if application.property("theme") == theme:
        return
    application.setProperty("theme", theme)
    colors = PALETTES[theme]
    palette = QPalette(QColor(colors["window"]))
    for name, roles in _ROLES.items():
        for role in roles.split():
            palette.setColor(QPalette.ColorRole[role], QColor(colors[name]))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    for role in _ROLES["text"].split():
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colors["faint"]))
    icons.INK.setRgba(QColor(colors["ink"]).rgba())
    icons.FAINT_INK.setRgba(QColor(colors["faint"]).rgba())
    application.setPalette(palette)
    folder = (resources.FOLDER / "icons").as_posix()
    font_px = QFontInfo(QApplication.font()).pixelSize()
    sizes = {name: f"{round(share * font_px)}px" for name, share in _FONT_SHARES.items()}
    application.setStyleSheet(Template(resources.read_text("style.qss")).safe_substitute(colors | sizes, icons=folder))
