"""Simple solids as positions and outward triangles."""

import struct
from itertools import product

import numpy as np

_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def _halved(quads):
    return np.array(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def box(low, high):
    return np.array(list(product(*zip(low, high, strict=True))), float), _halved(_BOX_FACES)


def lathe(profile, sides):
    """Turn (radius, z) points about Z. They run anticlockwise around the material."""
    around = np.exp(2j * np.pi * np.arange(sides) / sides)
    positions = np.array([(radius * at.real, radius * at.imag, z) for radius, z in profile for at in around])
    pairs = [
        (ring * sides + k, ring * sides + (k + 1) % sides) for ring in range(len(profile) - 1) for k in range(sides)
    ]
    triangles = _halved([(one, other, other + sides, one + sides) for one, other in pairs])
    corners = positions[triangles]
    return positions, triangles[(corners != np.roll(corners, 1, axis=1)).any(axis=2).all(axis=1)]


def binary_stl(corners, header=b"", attributes=None):
    facets = zip(corners.reshape(-1, 9).tolist(), attributes or [0] * len(corners), strict=True)
    body = b"".join(struct.pack("<12fH", 0, 0, 0, *numbers, attribute) for numbers, attribute in facets)
    return header.ljust(80, b"\0") + struct.pack("<I", len(corners)) + body
