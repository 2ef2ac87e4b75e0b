"""A motion is cut into steps so short that every part's path across one is nearly straight."""

from collections.abc import Callable, Collection, Iterator

import numpy as np

from ...document import Document
from ...frames.frame import Frame
from ...model.geometry import Floats

Stop = tuple[float, Frame]

_MOST_TURN_DEG = 20
_GOLDEN = (3 - 5**0.5) / 2  # no whole number of turns is still whole when it is cut in this ratio
_SHORTEST = 1e-7  # of the motion; what still changes across such a step is a jump
_SIGNS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]).T


def short_steps(
    frame_at: Callable[[float], Frame], start: Stop, end: Stop, angles: Collection[str], leaves: slice = slice(None)
) -> Iterator[Stop]:
    """Yield the stops after `start`, in order. Frames a full turn apart look alike, but the `angles` DOFs differ."""
    shortest = _SHORTEST * (end[0] - start[0])

    def between(one: Stop, other: Stop) -> Stop:
        at = one[0] + _GOLDEN * (other[0] - one[0])
        return at, frame_at(at)

    here, ahead = start, [end, between(start, end)]
    while ahead:
        if ahead[-1][0] - here[0] <= shortest or _is_short(here[1], ahead[-1][1], angles, leaves):
            here = ahead.pop()
            yield here
        else:
            ahead.append(between(here, ahead[-1]))


def travels_mm(before: Floats, after: Floats, boxes: Floats) -> Floats:
    """Return how far the furthest corner of each of n boxes moves between two (n, 4, 4) placements."""
    change = (after - before)[:, :3]
    corners = boxes.mean(axis=1)[:, :, None] + (boxes[:, 1] - boxes[:, 0])[:, :, None] / 2 * _SIGNS
    return np.linalg.norm(change[:, :, :3] @ corners + change[:, :, 3:], axis=1).max(axis=1)


def _is_short(before: Frame, after: Frame, angles: Collection[str], leaves: slice) -> bool:
    if any(abs(after.values[name] - before.values[name]) > _MOST_TURN_DEG for name in angles):
        return False
    one, other = before.delta[leaves, :3, :3], after.delta[leaves, :3, :3]
    # For a rotation this ratio is 8/3 of the squared sine of half the turn.
    changes, sizes = ((other - one) ** 2).sum(axis=(1, 2)), np.maximum(one**2, other**2).sum(axis=(1, 2))
    return bool((changes <= 8 / 3 * np.sin(np.radians(_MOST_TURN_DEG / 2)) ** 2 * sizes).all())


def angle_dofs(document: Document) -> list[str]:
    return [dof.name for dof in document.dofs.values() if dof.unit == "deg"]
