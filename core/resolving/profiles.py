"""This module finds where a follower rests on a cam at each angle. Points in the cam's plane are complex numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.issues import UserError
from ..model.geometry import Floats, ranges

Plane = NDArray[np.complexfloating]

_CIRCLE_PIECES = 256
_WIDEST_PIECE_RAD = 0.03  # a cubic is then within 1e-13 of an arc
_BISECTIONS = 48
_PAIRS_AT_ONCE = 2_000_000


class Outline(NamedTuple):
    """An outline is a closed curve, as points with their tangents. A corner is one point twice, with two tangents."""

    points: Floats  # (n, 3)
    tangents: Floats  # (n, 3)


def circle_outline(centre: Floats, radius: float, x: Floats, y: Floats) -> Outline:
    angles = np.linspace(0, 2 * np.pi, _CIRCLE_PIECES, endpoint=False)[:, None]
    return Outline(centre + radius * (np.cos(angles) * x + np.sin(angles) * y), np.cos(angles) * y - np.sin(angles) * x)


def polygon_outline(corners: Floats) -> Outline:
    following = np.roll(corners, -1, axis=0)
    return Outline(np.stack([corners, following], axis=1).reshape(-1, 3), np.repeat(following - corners, 2, axis=0))


def resting_places(
    outline: Outline, pivot: Floats, axis: Floats, travel: Floats, offset: float, roller_radius: float, samples: int
) -> Floats:
    """Return how far along `travel` from the pivot the follower's point rests, at even angles over a turn."""
    plane = travel + 1j * np.cross(axis, travel)
    points, tangents = (outline.points - pivot) @ plane, outline.tangents @ plane
    has_direction = np.abs(tangents) > 1e-12
    points, tangents = points[has_direction], tangents[has_direction] / np.abs(tangents[has_direction])
    winding = np.angle(np.roll(points, -1) * points.conj()).sum() / (2 * np.pi)
    if abs(winding) < 0.5 or np.abs(points).min() < 1e-9:
        raise UserError("bad_profile", "The cam's outline does not enclose its pivot.", "Check the outline and axis.")
    points, tangents = _with_round_corners(points, tangents)
    pitch = points - 1j * np.sign(winding) * roller_radius * tangents  # where the roller's centre can be
    pieces = _cubics(pitch, tangents)
    turns = np.exp(2j * np.pi * np.arange(samples) / samples)
    batches = np.array_split(turns, min(samples, 1 + samples * len(pitch) // _PAIRS_AT_ONCE))
    places = np.concatenate([_outermost(pieces, batch, offset) for batch in batches])
    if (missed := np.flatnonzero(places <= 0)).size:
        message = f"The follower's line of travel misses the cam at {missed[0] * 360 / samples:g}°."
        raise UserError("bad_profile", message, "Move the follower's point nearer to the line through the pivot.")
    return places


def _with_round_corners(points: Plane, tangents: Plane) -> tuple[Plane, Plane]:
    """Turn through each corner in small steps, so that a roller goes round it on an arc."""
    bends = np.angle(np.roll(tangents, -1) * tangents.conj())
    is_corner = np.abs(np.roll(points, -1) - points) < 1e-6 * np.abs(points).max()
    counts = np.where(is_corner, 1 + np.abs(bends) // _WIDEST_PIECE_RAD, 1).astype(int)
    turned = np.repeat(bends / counts, counts) * ranges(np.zeros_like(counts), counts)
    return np.repeat(points, counts), np.repeat(tangents, counts) * np.exp(1j * turned)


def _cubics(points: Plane, tangents: Plane) -> Plane:
    """Return (4, n): the coefficients, lowest power first, of the piece that starts at each point."""
    chords, next_tangents = np.roll(points, -1) - points, np.roll(tangents, -1)
    lengths = np.abs(chords) / np.cos(np.angle(next_tangents * tangents.conj()) / 4) ** 2
    lengths *= np.sign((chords * tangents.conj()).real)  # in a hollow tighter than the roller, the curve runs back
    start, end = tangents * lengths, next_tangents * lengths
    return np.array([points, start, 3 * chords - 2 * start - end, start + end - 2 * chords])


def _outermost(pieces: Plane, turns: Plane, offset: float) -> Floats:
    """Return, for each turn of the curve, its last crossing of the line of travel; 0 where there is none ahead."""
    is_left = np.outer(turns, pieces[0]).imag > -offset
    turn, piece = np.nonzero(is_left != np.roll(is_left, -1, axis=1))
    a, b, c, d = pieces[:, piece] * turns[turn]
    starts_left, x, points = is_left[turn, piece], np.full(len(turn), 0.5), a
    for halving in range(2, _BISECTIONS):
        points = a + x * (b + x * (c + x * d))
        x = x + np.where((points.imag > -offset) == starts_left, 1, -1) * 0.5**halving
    places = np.zeros(len(turns))
    np.maximum.at(places, turn, points.real)
    return places
