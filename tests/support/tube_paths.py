"""Paths for `core.clips.tubes`, written as a clip would write them."""

import numpy as np

from stepmotion.core.clips.tubes.spec import SEGMENT_NUMBERS, PathSpec, SegmentKind


def _segment(*values):
    numbers = np.hstack(values).astype(float)
    return np.pad(numbers, (0, SEGMENT_NUMBERS - len(numbers)))


def line(start, end):
    return _segment(SegmentKind.LINE, start, end)


def arc(start, center, sweep_deg, axis=(0, 0, 1)):
    return _segment(SegmentKind.ARC, start, center, axis, sweep_deg)


def bezier(*points):
    return _segment(SegmentKind.BEZIER, *points)


def path(*segments, normal=(0, 0, 1)):
    return PathSpec(np.array(normal, float), np.array(segments))


def along_x(length=40):
    return path(line([0, 0, 0], [length, 0, 0]))


def turning_left(radius, sweep_deg):
    """An arc that leaves the origin along +X and bends towards +Y."""
    return path(arc([0, 0, 0], [0, radius, 0], sweep_deg))
