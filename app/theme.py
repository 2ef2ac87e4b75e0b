"""Light and dark looks. The palettes are our own, since Qt's change nothing on a bare X server."""

from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontInfo, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from .. import resources
from ..panels.widgets import icons
from ..viewer.display import Theme
from . import settings

_NAMES = ("window", "base", "text", "muted", "faint", "line", "hover", "soft", "accent", "error", "ink", "warning")
_COLORS: dict[Theme, str] = {
    "light": "#F8F9FB #FFFFFF #1F2733 #657080 #A9B1BC #D9DEE5 #EBEEF2 #DCE9FD #2470E0 #C4322A #445061 #A85F00",
    "dark": "#24272C #2E3238 #E4E8EE #9CA6B3 #69727E #3F444C #33383F #2B4468 #4A90F5 #FF8078 #C5CCD6 #F2B24C",
}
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
    colors: dict[str, str] = dict(zip(_NAMES, _COLORS[theme].split(), strict=True))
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
