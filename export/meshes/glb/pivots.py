"""Pivots are the joints found behind recorded motions. They keep parts on their axes between keys.

A player moves a node's origin in straight lines from key to key, and turns the node about that origin. A motion
about a fixed axis is therefore exact with a node on that axis, and one whose axis rides on another moving part
(a planet, a forearm) is exact with that node under the other's.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....base.progress import Progress
from ....core.model.geometry import Bools, Floats, Ints, unit
from .recording import Recording
from .space import continuous, quaternions

_STILL_MM = 1e-5
_STILL_RAD = 1e-8
_FLOAT32_ERROR = 1e-6  # of a length, after a player's arithmetic
_FARTHEST_AXIS_MM = 1e6  # from its part; farther still, float32 loses more than the pivot gains
_LONGEST_CHAIN = 32
_MOST_PAIRS = 200_000  # tried as carrier and rider, so that the search stays short however many parts move
_MATRICES_AT_ONCE = 10_000
_GLANCES = (0.19, 0.43, 0.71, 0.94)  # the fractions of the span at which a pair is tried first


@dataclass(frozen=True, eq=False)
class PivotNode:
    """A pivot turns about `point`, which travels along `path`. Both are given as if the carrier held still."""

    carrier: "PivotNode | None"
    point: Floats  # (3,) at the first key
    path: Floats | None  # (k, 3); None if it stays put
    turns: Floats | None  # (k, 4) quaternions; None if it only slides

    @cached_property
    def chain(self) -> tuple["PivotNode", ...]:
        """The chain is this pivot and its carriers, from the ground out."""
        return (*self.carrier.chain, self) if self.carrier else (self,)


@dataclass(frozen=True, eq=False)
class PivotTree:
    pivots: list[PivotNode | None]  # for each track; None if it does not move
    too_fast: Bools  # for each track, whether it turns 180° or more from one key to the next


def find_pivots(recording: Recording, centres: Floats, progress: Progress) -> PivotTree:
    """`centres` (m, 3) says where each track's parts are at the first key."""
    search = _PivotSearch(recording, centres)
    total = len(search.waiting)
    carriers: deque[int | None] = deque([None])  # breadth first from the ground, for the shortest chains
    while len(search.waiting):
        progress.report("Finding pivots", total - len(search.waiting), total)
        carriers += search.riders_of(carriers.popleft()) if carriers else [search.set_free()]
    return search.tree


class _PivotSearch:
    def __init__(self, recording: Recording, centres: Floats) -> None:
        self._recording, self._tracks, self._centres = recording, recording.tracks, centres
        too_fast, moves = np.zeros((2, len(centres)), bool)
        for block, motions in self._blocks(np.arange(len(centres)), None):
            too_fast[block], moves[block] = _too_fast(motions, recording.keys), _moves(_at(motions, recording.keys))
        self.tree = PivotTree([None] * len(centres), too_fast)
        self.waiting: Ints = np.flatnonzero(moves)
        self._glances = self._tracks[(np.array(_GLANCES) * len(self._tracks)).astype(int)]
        self._pairs_left = _MOST_PAIRS + len(centres)

    def riders_of(self, carrier: int | None) -> list[int]:
        """Rig the waiting tracks that turn about, or slide along, an axis that is fixed in the carrier."""
        base = None if carrier is None else self.tree.pivots[carrier]
        if self._pairs_left <= 0 or (base and len(base.chain) >= _LONGEST_CHAIN):
            return []
        self._pairs_left -= len(self.waiting)
        glances = self._glances[:, self.waiting]
        if carrier is not None:
            glances = np.linalg.inv(self._glances[:, [carrier]]) @ glances
        likely = self.waiting[_axes(glances, self._centres[self.waiting])[1]]
        riders, keys = [], self._recording.keys
        for block, motions in self._blocks(likely, carrier):
            points, fits = _axes(motions, self._centres[block])
            self._pairs_left -= int((~fits).sum()) * (len(motions) // len(_GLANCES))
            found = block[fits].tolist()
            for track, pivot in zip(found, _pivots(base, points[fits], _at(motions, keys)[:, fits]), strict=True):
                self.tree.pivots[track] = pivot
            if carrier is not None:
                self.tree.too_fast[found] |= self.tree.too_fast[carrier] | _too_fast(motions[:, fits], keys)
            riders += found
        if riders:
            self.waiting = self.waiting[~np.isin(self.waiting, riders, kind="table")]
        return riders

    def set_free(self) -> int:
        """Rig the first waiting track, which has no joint with any part that is rigged so far."""
        track, self.waiting = int(self.waiting[0]), self.waiting[1:]
        motion = self._tracks[:, track]
        point = _steadiest_point(motion, self._centres[track], self._recording)
        (self.tree.pivots[track],) = _pivots(None, point[None], motion[self._recording.keys, None])
        return track

    def _blocks(self, tracks: Ints, carrier: int | None) -> Iterator[tuple[Ints, Floats]]:
        """Yield a few of the tracks at a time, with their motions as the carrier sees them."""
        size = max(1, _MATRICES_AT_ONCE // len(self._tracks))
        for start in range(0, len(tracks), size):
            motions = self._tracks.take(block := tracks[start : start + size], axis=1)
            if carrier is not None:
                motions = np.linalg.inv(self._tracks[:, [carrier]]) @ motions
            yield block, np.asfortranarray(motions)  # numpy then runs along the samples, not the three coordinates


def _at(motions: Floats, samples: Ints) -> Floats:
    """Return `motions[samples]`, in the same order in memory."""
    return motions.T.take(samples, axis=-1).T


def _pivots(carrier: PivotNode | None, points: Floats, keys: Floats) -> list[PivotNode | None]:
    """Return a pivot for each of (k, m, 4, 4) motions, at its point."""
    paths = np.einsum("kmij,mj->kmi", keys[..., :3, :3], points) + keys[..., :3, 3]
    spins = continuous(quaternions(keys[..., :3, :3]))
    flags = zip(_largest(paths - points) > _STILL_MM, _turns(keys), strict=True)
    return [
        PivotNode(carrier, points[one], paths[:, one] if travels else None, spins[:, one] if turns else None)
        if travels or turns
        else carrier
        for one, (travels, turns) in enumerate(flags)
    ]


def _largest(values: Floats) -> Floats:
    """Return (m,) magnitudes for (s, m, …) values."""
    return np.abs(values).max(axis=0).max(axis=tuple(range(1, values.ndim - 1)))


def _turns(motions: Floats) -> Bools:
    return _largest(motions[..., :3, :3] - np.eye(3)) > _STILL_RAD


def _moves(motions: Floats) -> Bools:
    return _turns(motions) | (_largest(motions[..., :3, 3]) > _STILL_MM)


def _too_fast(motions: Floats, keys: Ints) -> Bools:
    traces = np.einsum("smij,smij->sm", motions[1:, :, :3, :3], motions[:-1, :, :3, :3])
    angles = np.arccos(np.clip((traces - 1) / 2, -1, 1))
    return np.add.reduceat(angles, keys[:-1]).max(axis=0) >= np.pi - 1e-6


def _axes(motions: Floats, centres: Floats) -> tuple[Floats, Bools]:
    """For (s, m, 4, 4) motions, return the point of each one's axis nearest its centre, and whether it has one."""
    rotations, shifts = motions[..., :3, :3], motions[..., :3, 3]
    each = np.arange(motions.shape[1])
    widest = np.trace(rotations, axis1=2, axis2=3).argmin(axis=0)
    turn, shift = quaternions(rotations[widest, each]), shifts[widest, each]
    sine = np.linalg.norm(turn[:, :3], axis=1, keepdims=True)  # of half the angle
    is_turning = sine > _STILL_RAD
    longest = shifts[np.linalg.norm(shifts, axis=2).argmax(axis=0), each]
    directions = unit(np.where(is_turning, turn[:, :3], longest))
    on_axis = (shift + turn[:, 3:] / np.maximum(sine, _STILL_RAD) * np.cross(directions, shift)) / 2
    points = centres + _across(np.where(is_turning, on_axis, centres) - centres, directions)

    tilt = np.einsum("smij,mj->smi", rotations, directions) - directions
    drift = _across(np.einsum("smij,mj->smi", rotations, points) + shifts - points, directions)
    fits = (_largest(tilt) < _STILL_RAD) & (_largest(drift) < _STILL_MM)
    return points, fits & (np.linalg.norm(points - centres, axis=1) < _FARTHEST_AXIS_MM)


def _across(vectors: Floats, directions: Floats) -> Floats:
    return vectors - directions * np.sum(vectors * directions, axis=-1, keepdims=True)


def _steadiest_point(motion: Floats, centre: Floats, recording: Recording) -> Floats:
    """Return the point, fixed in the part, that strays least from straight lines between the keys."""
    times, keys = recording.times_s, recording.keys
    columns = motion[:, :3].reshape(len(motion), 12).T
    strays = np.stack([column - np.interp(times, times[keys], column[keys]) for column in columns], axis=1)
    strays = strays.reshape(-1, 4)  # a row takes a point to one coordinate of its error at one sample
    # Moving away from the centre costs precision. Counting that settles the directions that make no difference.
    cost = _FLOAT32_ERROR * np.sqrt(len(motion)) * np.eye(3)
    errors = np.append(strays @ np.append(centre, 1), np.zeros(3))
    return centre - np.linalg.lstsq(np.vstack([strays[:, :3], cost]), errors)[0]
