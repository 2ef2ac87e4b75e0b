"""Icons from the Material Design set."""

from functools import cache

import qtawesome
from PySide6.QtGui import QColor, QIcon

from ...base.issues import Severity

# Every plain icon paints with these two objects, so a change of theme recolours them all in place.
INK, FAINT_INK = QColor("#3C4654"), QColor("#B0B8C2")

_SEVERITIES = {
    Severity.ERROR: ("close-circle", "#E0483E"),
    Severity.WARNING: ("alert", "#DD9400"),
    Severity.NOTE: ("information", "#3D8BFF"),
}


@cache
def icon(name: str, color: str | None = None) -> QIcon:
    ink = QColor(color) if color else INK
    return qtawesome.icon(f"mdi6.{name}", color=ink, color_disabled=FAINT_INK)


def severity_icon(severity: Severity) -> QIcon:
    return icon(*_SEVERITIES[severity])
