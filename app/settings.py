"""What the window remembers between runs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from PySide6.QtCore import QByteArray, QSettings

T = TypeVar("T")
_MOST_RECENT = 10


def store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "stepmotion", "stepmotion")


@dataclass(frozen=True, slots=True)
class Setting(Generic[T]):
    key: str
    default: T

    def get(self) -> T:
        return cast(T, store().value(self.key, self.default, cast(Any, type(self.default))))

    def set(self, value: T) -> None:
        store().setValue(self.key, value)


THEME = Setting("theme", "system")
RELOAD_ON_CHANGE = Setting("reloadOnChange", True)
GEOMETRY = Setting("geometry", QByteArray())
RECENT: Setting[list[str]] = Setting("recent", [])


def recent_files() -> list[Path]:
    return [path for path in map(Path, RECENT.get()) if path.is_file()]


def remember(path: Path) -> None:
    RECENT.set([str(path), *(other for other in RECENT.get() if other != str(path))][:_MOST_RECENT])
