"""This module finds the paths that the named points take in a keyed clip."""

import numpy as np

from ..model.geometry import Floats
from .playing import Motion
from .readings import points_in

_STEP = 3.0  # degrees or mm, of the joint that moves most
_STEPS_A_SPAN = (8, 240)
_MOST_STEPS = 720


def paths_in(motion: Motion) -> dict[str, Floats]:
    """Return (n, 3) for each point, finer where the joints go further."""
    assert motion.course
    curve, (starts_s, ends_s) = motion.course.curve, motion.course.pieces(0, motion.course.duration_s)
    ways = np.array(
        [np.abs(curve.at(end) - curve.at(start)).max() for start, end in zip(starts_s, ends_s, strict=True)]
    )
    steps = np.append(0, np.cumsum(np.clip(np.ceil(2 * ways / _STEP), *_STEPS_A_SPAN)))
    times_s = np.interp(np.linspace(0, steps[-1], min(int(steps[-1]), _MOST_STEPS) + 1), steps, np.append(0, ends_s))
    places = [points_in(motion.document.graph, motion.frame_at(time_s)) for time_s in times_s.tolist()]
    return {name: np.array([one[name] for one in places]) for name in motion.document.graph.points}
