"""These functions turn what the window is showing into the arguments of an export."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImageWriter

from ...core.session import Session
from ...export.pictures.marked import ScreenMarks
from ...viewer.camera import Camera
from ...viewer.display import has_ground

if TYPE_CHECKING:
    from ...viewer.qt.model_view import ModelView

_INK_HEIGHT_PX = 2400  # so that it is sharp in any usual picture


def hide_options(session: Session) -> dict[str, Any]:
    """Name what is hidden or shown here, and is not so in the file."""
    assert session.document
    assembly, hidden = session.document.assembly, session.marking.hidden
    changes = {"hide": hidden & ~assembly.hidden, "show": assembly.hidden & ~hidden}
    return {key: [f"#{one.id}" for one in assembly.cover(flags)] for key, flags in changes.items() if flags.any()}


def up_options(session: Session) -> dict[str, Any]:
    assert session.document
    return {} if session.up == session.document.up else {"up": session.up}


def focus_options(session: Session) -> dict[str, Any]:
    """A job may hide or focus, but not both, and hiding matters more."""
    assert session.document
    faint = session.marking.faint
    if "hide" in hide_options(session) or faint.all() or not faint.any():
        return {}
    return {"focus": [f"#{occurrence.id}" for occurrence in session.document.assembly.cover(~faint)]}


def moment_options(session: Session) -> dict[str, Any]:
    clip = session.shown_clip
    return session.clip_options(clip) | {"time": round(session.playback.time_s, 6)} if clip else {}


def marks_of(session: Session, view: "ModelView") -> ScreenMarks | None:
    """Return all that the view shows and no flag of `snapshot` can ask for, if there is any."""
    assert session.document
    marking, scene, file = session.marking, view.scene, QBuffer()
    flagged = {"selected": marking.selected, "alarmed": marking.alarmed, "see_through": marking.see_through}
    flagged |= {} if focus_options(session) else {"ghosted": marking.faint}
    parts = {
        name: tuple(f"#{one.id}" for one in session.document.assembly.cover(flags))
        for name, flags in flagged.items()
        if flags is not None and flags.any()
    }
    if ink := view.ink(_INK_HEIGHT_PX / view.height()):
        QImageWriter(file, b"png").write(ink)
    box = scene.reference_box if has_ground(scene.display) else None
    left_behind = None if box is None or np.allclose(box, scene.exact_box) else box
    has_any = parts or scene.helpers or ink or left_behind is not None
    return ScreenMarks(parts, scene.helpers, bytes(file.data().data()), left_behind) if has_any else None


def heading_keys(camera: Camera) -> dict[str, Any]:
    """Return the way that the camera looks, and leave the export to fit the model."""
    return {"direction": _rounded(camera.axes[2]), "up": _rounded(camera.axes[1])}


def camera_keys(camera: Camera) -> dict[str, Any]:
    keys = heading_keys(camera) | {"target": _rounded(camera.target)}
    if camera.spread:
        return keys | {"position": _rounded(camera.eye)}
    return keys | {"orthographicHalfHeight": float(f"{camera.half_height_mm:.6g}")}


def _rounded(vector: ArrayLike) -> list[float]:
    return (np.asarray(vector).round(5) + 0.0).tolist()
