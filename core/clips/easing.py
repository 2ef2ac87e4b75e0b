"""The curve through one value's keys never overshoots a key, so limits that hold at the keys hold throughout."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...sidecar.mech.timelines import Ease
from ..model.geometry import Floats
from .curves import Curve

# The share of the way, in powers of the share of the time. The last two add a speed at the start and at the end.
_SHAPES = {
    "smooth": (0, 0, 0, 10, -15, 6),
    "through": (0, 0, 0, 10, -15, 6),
    "linear": (0, 1, 0, 0, 0, 0),
    "hold": (0, 0, 0, 0, 0, 0),
}
_LEAVING = np.array([0, 1, 0, -6, 8, -3])
_ARRIVING = np.array([0, 0, 0, -4, 7, -3])

_FROM_REST = 1.875  # times its mean speed, where a move from rest is handed on with the least jerk
_FASTEST = 2.0  # times a span's mean speed; with that at both ends it still never turns back


class Knot(NamedTuple):
    """A knot is one key of one value."""

    time_s: float
    value: float
    ease: Ease


def eased_track(knots: Sequence[Knot], is_cycle: bool = False) -> Curve:
    """In a cycle, the last key runs on into the first."""
    times_s, values = np.array([one[:2] for one in knots], float).T
    eases: list[Ease] = [one.ease for one in knots]
    slopes = np.diff(values) / np.diff(times_s)
    speeds = [_speed_at(key, slopes, eases, is_cycle) for key in range(len(knots))]
    shapes = np.array([_SHAPES[ease] for ease in eases[1:]], float).reshape(-1, len(_LEAVING))
    for span, slope in enumerate(slopes):
        if slope and eases[span + 1] in ("smooth", "through"):
            shapes[span] += (speeds[span] * _LEAVING + speeds[span + 1] * _ARRIVING) / slope
    return Curve.eased(times_s, values[:, None], shapes)


def _speed_at(key: int, slopes: Floats, eases: Sequence[Ease], is_cycle: bool) -> float:
    """Return the speed at which a key is passed. It is zero where the value turns back, or rests on either side."""
    if eases[key] != "through" or not len(slopes):
        return 0.0
    spans = [key - 1, key]
    if is_cycle and eases[0] == eases[-1] == "through":
        spans = [span % len(slopes) for span in spans]
    sides = [(span, span + side) for side, span in enumerate(spans) if 0 <= span < len(slopes)]  # with the far key
    means = np.array([0.0 if eases[span + 1] == "hold" else slopes[span] for span, _ in sides])
    if not (means * means[0] > 0).all():
        return 0.0
    steady = [slopes[span] for span, _ in sides if eases[span + 1] == "linear"]
    wishes = steady or means * [1.0 if eases[far] == "through" else _FROM_REST for _, far in sides]
    speed = len(wishes) / np.sum(1 / np.abs(wishes))
    return float(np.copysign(min(speed, _FASTEST * np.abs(means).min()), means[0]))
