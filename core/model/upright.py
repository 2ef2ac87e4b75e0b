"""A STEP file does not say which of a model's axes is up, and half of the CAD systems draw with Y up."""

from typing import get_args

import numpy as np

from ...base.issues import UserError
from ...base.wording import quote
from ...sidecar.mech.fields import UpAxis
from .geometry import Floats

UP_AXES: tuple[UpAxis, ...] = get_args(UpAxis)

# The model's directions that point right, away and up in the front view. With Y up that is SOLIDWORKS's front.
_TURNS: dict[UpAxis, tuple[tuple[int, int, int], ...]] = {
    "z": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "y": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "x": ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
    "-z": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "-y": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-x": ((0, 0, 1), (0, 1, 0), (-1, 0, 0)),
}


def upright_turn(up: UpAxis) -> Floats:
    """Return the (3, 3) rotation that takes a model with this axis up to one with Z up."""
    return np.array(_TURNS[up], float)


def read_up(text: object) -> UpAxis:
    """Read an axis as people type it, such as "Y" or "+y"."""
    plain = str(text).strip().lower().removeprefix("+").replace("−", "-")
    if plain not in UP_AXES:
        raise UserError("up.invalid", f"{quote(text)} is not an axis that can be up.", "Give x, y, z, -x, -y or -z.")
    return plain
