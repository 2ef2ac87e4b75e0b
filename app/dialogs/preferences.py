"""Each choice in Edit > Preferences takes effect as it is made."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QPushButton, QWidget

from ...base.limits import CACHE_BYTES, size_text
from ...core.formats.step import cache
from ...panels.widgets.basics import plain_label, plain_tip
from ...panels.widgets.fields import choice, side_by_side
from ...viewer.qt.mouse import MOUSE_PRESETS, describe
from .. import settings


class PreferencesDialog(QDialog):
    def __init__(self, parent: QWidget, apply: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preferences")
        self._apply = apply
        self.theme = self._bound(settings.THEME, {name.capitalize(): name for name in ("system", "light", "dark")})
        self.mouse = self._bound(settings.MOUSE, {name: name for name in MOUSE_PRESETS})
        self.unit = self._bound(settings.UNIT, {"Millimetres": "mm", "Inches": "in"})
        self.quality = self._bound(settings.MESH_QUALITY, {name: name for name in settings.MESH_QUALITIES})
        self.buttons_hint, self.cache_size = plain_label(role="muted", wrap=True), plain_label()
        self.cache_size.setToolTip(plain_tip(str(cache.folder())))
        self.clear_button = QPushButton("Empty the cache", autoDefault=False)
        self.clear_button.clicked.connect(self._clear_cache)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)

        form = QFormLayout(self)
        form.setContentsMargins(20, 18, 20, 14)
        form.setVerticalSpacing(8)
        form.addRow("Theme", self.theme)
        form.addRow("Mouse", self.mouse)
        form.addRow("", self.buttons_hint)
        form.addRow("Measure in", self.unit)
        form.addRow("Mesh quality", self.quality)
        form.addRow("Cached meshes", side_by_side(self.cache_size, self.clear_button))
        form.addRow(buttons)
        self.setMinimumWidth(460)
        self._refresh()

    def _bound(self, setting: settings.Setting[str], options: dict[str, str]) -> QComboBox:
        box = choice(options, setting.get())
        box.activated.connect(lambda: (setting.set(box.currentData()), self._apply(), self._refresh()))
        return box

    def _refresh(self) -> None:
        preset = MOUSE_PRESETS[self.mouse.currentData()]
        self.buttons_hint.setText(f"{describe(preset.orbit)} orbits.\n{describe(preset.pan)} pans.")
        self.cache_size.setText(
            f"{size_text(sum(map(_size_of, cache.folder().glob('*'))))} of {size_text(CACHE_BYTES)}"
        )

    def _clear_cache(self) -> None:
        for entry in cache.folder().glob("[!.]*"):
            with suppress(OSError):
                entry.unlink()
        self._refresh()


def _size_of(entry: Path) -> int:
    try:
        return entry.stat().st_size
    except OSError:  # another window has trimmed it
        return 0
