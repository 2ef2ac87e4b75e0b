"""Looks at pictures."""

import numpy as np
from PIL import Image


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA")).astype(int)


def differs(one, other, by=12):
    """Flag the pixels that differ visibly. `other` may be one colour."""
    return np.abs(one[..., :3] - np.asarray(other)[..., :3]).max(axis=-1) > by


def painted(picture):
    return differs(picture, picture[0, 0])


def reds(picture):
    return picture[..., 0] > picture[..., 2] + 60


def blues(picture):
    return picture[..., 2] > picture[..., 0] + 60


def extent(flags):
    """Return left, top, right and bottom of the flagged pixels; the last two are exclusive."""
    columns, rows = np.flatnonzero(flags.any(axis=0)), np.flatnonzero(flags.any(axis=1))
    return columns[0], rows[0], columns[-1] + 1, rows[-1] + 1
