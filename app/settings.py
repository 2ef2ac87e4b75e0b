"""The window remembers these settings between runs."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from PySide6.QtCore import QByteArray, QSettings

from ..core.model.mesh import DEFAULT_TOLERANCE, Tolerance
from ..core.model.upright import UP_AXES
from ..sidecar.mech.fields import UpAxis
from ..viewer.qt.mouse import MOUSE_PRESETS, MousePreset

T = TypeVar("T")
_MOST_RECENT = 10


def store() -> QSettings:
    if folder := os.environ.get("STEPMOTION_SETTINGS_DIR"):
        return QSettings(str(Path(folder, "stepmotion", "stepmotion.ini")), QSettings.Format.IniFormat)
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "stepmotion", "stepmotion")


@dataclass(frozen=True, slots=True)
class Setting(Generic[T]):
    key: str
    default: T

    def get(self) -> T:
        kind = type(self.default)
        value = store().value(self.key, self.default, cast(Any, kind))
        return cast(T, value) if isinstance(value, kind) else self.default

    @property
    def is_stored(self) -> bool:
        return store().contains(self.key)

    def set(self, value: T) -> None:
        store().setValue(self.key, value)


MESH_QUALITIES = {"Coarse": Tolerance(0.002, 0.6), "Normal": DEFAULT_TOLERANCE, "Fine": Tolerance(0.00015, 0.15)}

THEME = Setting("theme", "system")
RELOAD_ON_CHANGE = Setting("reloadOnChange", True)
GEOMETRY = Setting("geometry", QByteArray())
LAYOUT = Setting("layout", QByteArray())
TRACES = Setting("traces", True)
MOUSE = Setting("mouse", "Default")
UNIT = Setting("unit", "mm")
MESH_QUALITY = Setting("meshQuality", "Normal")
RECENT: Setting[list[str]] = Setting("recent", [])


def mesh_tolerance() -> Tolerance:
    return MESH_QUALITIES.get(MESH_QUALITY.get(), DEFAULT_TOLERANCE)


def up_axis(model: Path) -> UpAxis:
    chosen = _up_setting(model).get()
    return chosen if chosen in UP_AXES else "z"


def remember_up_axis(model: Path, up: UpAxis) -> None:
    _up_setting(model).set(up)


def _up_setting(model: Path) -> Setting[str]:
    return Setting(f"up/{hashlib.sha256(os.fsencode(model)).hexdigest()[:24]}", "z")


def mouse_preset() -> MousePreset:
    return MOUSE_PRESETS.get(MOUSE.get(), MOUSE_PRESETS["Default"])


def recent_files() -> list[Path]:
    return [path for path in map(Path, RECENT.get()) if path.is_file()]


def remember(path: Path) -> None:
    RECENT.set([str(path), *(other for other in RECENT.get() if other != str(path))][:_MOST_RECENT])
