"""A mouse preset says which buttons orbit and which pan, in the habits of one of several CAD systems."""

from dataclasses import dataclass

from PySide6.QtCore import Qt

from ...base.wording import CTRL

_LEFT, _MIDDLE, _RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton, Qt.MouseButton.RightButton
_PLAIN, _SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
_CTRL = Qt.KeyboardModifier.ControlModifier
_NAMES = {_CTRL: CTRL, _SHIFT: "Shift", _MIDDLE: "middle", _LEFT: "left", _RIGHT: "right"}

Chord = tuple[Qt.MouseButton, Qt.KeyboardModifier]


@dataclass(frozen=True, slots=True)
class MousePreset:
    orbit: tuple[Chord, ...]
    pan: tuple[Chord, ...]


MOUSE_PRESETS = {
    "Default": MousePreset(((_LEFT, _PLAIN),), ((_RIGHT, _PLAIN), (_MIDDLE, _PLAIN), (_LEFT, _SHIFT))),
    "SOLIDWORKS": MousePreset(((_MIDDLE, _PLAIN),), ((_MIDDLE, _CTRL),)),
    "Blender": MousePreset(((_MIDDLE, _PLAIN),), ((_MIDDLE, _SHIFT),)),
    "FreeCAD": MousePreset(((_MIDDLE | _LEFT, _PLAIN), (_MIDDLE | _RIGHT, _PLAIN)), ((_MIDDLE, _PLAIN),)),
    "Onshape": MousePreset(((_RIGHT, _PLAIN),), ((_MIDDLE, _PLAIN), (_RIGHT, _CTRL))),
    "Fusion": MousePreset(((_MIDDLE, _SHIFT),), ((_MIDDLE, _PLAIN),)),
}


def describe(chords: tuple[Chord, ...]) -> str:
    texts = ("+".join(name for flag, name in _NAMES.items() if flag in (*keys, *buttons)) for buttons, keys in chords)
    text = " or ".join(texts)
    return f"{text[0].upper()}{text[1:]} drag"
