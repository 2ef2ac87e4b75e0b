"""The icons come from the Material Design set."""

from functools import cache, lru_cache

import qtawesome
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from ...base.issues import Severity

# Every plain icon paints with these two objects, so a change of theme recolours them all in place.
INK, FAINT_INK = QColor("#3C4654"), QColor("#B0B8C2")

_SEVERITIES = {
    Severity.ERROR: ("close-circle", "#E0483E"),
    Severity.WARNING: ("alert", "#DD9400"),
    Severity.NOTE: ("information", "#3D8BFF"),
}
_JOINTS = {"revolute": "rotate-right", "slider": "arrow-left-right", "cylindrical": "axis-z-rotate-clockwise"}
_JOINTS |= {"screw": "screw-lag", "spherical": "rotate-orbit", "planar": "arrow-all"}


@cache
def icon(name: str, color: str | None = None) -> QIcon:
    ink = QColor(color) if color else INK
    return qtawesome.icon(f"mdi6.{name}", color=ink, color_disabled=FAINT_INK)


def severity_icon(severity: Severity) -> QIcon:
    return icon(*_SEVERITIES[severity])


def joint_icon(kind: str) -> QIcon:
    return icon(_JOINTS.get(kind, "vector-curve"))


@lru_cache(maxsize=256)
def swatch(color: str) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(128, 136, 148))
        painter.setBrush(QColor(color))
        painter.drawEllipse(QRectF(7, 7, 34, 34))
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)
    return made
