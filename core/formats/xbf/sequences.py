"""An .xbf's timed sequences of joint values become clips."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....base.issues import UserError
from ....base.wording import quote
from ...clips.curves import Curve
from ...clips.protocol import KeyedClip
from .pairs import BUILD_AGAIN, INVALID

# The share of the way to the next key, in powers of the share of the time.
_EASES = {
    "linear_interpolation_type": (0, 1, 0, 0),
    "synchronous_interpolation_type": (0, 0, 3, -2),
    "discontinuous_interpolation_type": (0, 0, 0, 0),
}


class SequenceKey(NamedTuple):
    time_s: float
    interpolation: str  # towards the next key
    values: Mapping[str, float]


def sequence_clip(name: str, keys: Sequence[SequenceKey], built: Mapping[str, float]) -> KeyedClip:
    """The clip sets the DOFs that any key names. Where a key leaves one out, that DOF is as built."""
    times_s = [key.time_s for key in keys]
    if not (times_s and times_s[0] >= 0 and times_s[-1] > 0 and all(a < b for a, b in pairwise(times_s))):
        raise UserError(INVALID, "Its keys do not run forward in time.", BUILD_AGAIN)
    if unknown := [key.interpolation for key in keys if key.interpolation not in _EASES]:
        raise UserError(INVALID, f"Its interpolation {quote(unknown[0])} is unknown.", BUILD_AGAIN)
    dofs = tuple(dict.fromkeys(dof for key in keys for dof in key.values))
    values = np.array([[key.values.get(dof, built.get(dof, 0.0)) for dof in dofs] for key in keys])
    eases = np.array([_EASES[key.interpolation] for key in keys], float)[:-1]
    return KeyedClip(name, name, True, dofs, Curve.eased(np.array(times_s), values, eases))
