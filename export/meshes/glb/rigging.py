"""Finds the joints behind recorded motions, so that parts stay on their axes between keys.

A player moves a node's origin in straight lines from key to key, and turns the node about that origin. A motion
about a fixed axis is therefore exact with a node on that axis, and one whose axis rides on another moving part
(a planet, a forearm) is exact with that node under the other's.
"""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....base.progress import Progress
from ....core.geometry import Bools, Floats, Ints, unit
from .recording import Recording
from .space import continuous, quaternions

_STILL_MM = 1e-5
_STILL_RAD = 1e-8
_FLOAT32_ERROR = 1e-6  # of a length, after a player's arithmetic
_FARTHEST_AXIS_MM = 1e6  # from its part; farther still, float32 loses more than the pivot gains
_LONGEST_CHAIN = 32
_MOST_PAIRS = 200_000  # tried as carrier and rider, so that the search stays short however many parts move
_GLANCES = (0.19, 0.43, 0.71, 0.94)  # the fractions of the span at which a pair is tried first


@dataclass(frozen=True, eq=False)
class Pivot:
    """A turn about `point`, which travels along `path`. Both are where they would be if the carrier held still."""

    carrier: "Pivot | None"
    point: Floats  # (3,) at the first key
    path: Floats | None  # (k, 3); None if it stays put
    turns: Floats | None  # (k, 4) quaternions; None if it only slides

    @cached_property
    def chain(self) -> tuple["Pivot", ...]:
        """From the ground out."""
        return (*self.carrier.chain, self) if self.carrier else (self,)


@dataclass(frozen=True, eq=False)
class Rig:
    pivots: list[Pivot | None]  # for each track; None if it does not move
    too_fast: Bools  # for each track, whether it turns 180° or more from one key to the next


def find_rig(recording: Recording, centres: Floats, progress: Progress) -> Rig:
    """`centres` (m, 3) says where each track's parts are at the first key."""
    search = _Search(recording, centres)
    total = len(search.waiting)
    carriers: deque[int | None] = deque([None])  # breadth first from the ground, for the shortest chains
    while len(search.waiting):
        progress.report("Finding pivots", total - len(search.waiting), total)
        carriers += search.riders_of(carriers.popleft()) if carriers else [search.set_free()]
    return search.rig


class _Search:
    def __init__(self, recording: Recording, centres: Floats) -> None:
        self._recording, self._tracks, self._centres = recording, recording.tracks, centres
        each = range(len(centres))
        too_fast = [_too_fast(self._tracks[:, track], recording.keys) for track in each]
        self.rig = Rig([None] * len(centres), np.array(too_fast))
        self.waiting: Ints = np.flatnonzero([_moves(self._tracks[recording.keys, track]) for track in each])
        self._glances = self._tracks[(np.array(_GLANCES) * len(self._tracks)).astype(int)]
        self._pairs_left = _MOST_PAIRS + len(centres)

    def riders_of(self, carrier: int | None) -> list[int]:
        """Rig the waiting tracks that turn about, or slide along, an axis that is fixed in the carrier."""
        base = None if carrier is None else self.rig.pivots[carrier]
        if self._pairs_left <= 0 or (base and len(base.chain) >= _LONGEST_CHAIN):
            return []
        self._pairs_left -= len(self.waiting)
        glances = self._glances[:, self.waiting]
        if carrier is not None:
            glances = np.linalg.inv(self._glances[:, [carrier]]) @ glances
        likely = self.waiting[_axes(glances, self._centres[self.waiting])[1]].tolist()
        back = np.linalg.inv(self._tracks[:, carrier]) if likely and carrier is not None else np.eye(4)
        riders = []
        for track in likely:
            motion = back @ self._tracks[:, track]
            (point,), (fits,) = _axes(motion[:, None], self._centres[[track]])
            if not fits:
                self._pairs_left -= len(motion) // len(_GLANCES)
                continue
            self.rig.pivots[track] = _pivot(base, point, motion[self._recording.keys])
            if carrier is not None:
                self.rig.too_fast[track] |= self.rig.too_fast[carrier] or _too_fast(motion, self._recording.keys)
            riders.append(track)
        if riders:
            self.waiting = np.setdiff1d(self.waiting, riders)
        return riders

    def set_free(self) -> int:
        """Rig the first waiting track, which has no joint with any part that is rigged so far."""
        track, self.waiting = int(self.waiting[0]), self.waiting[1:]
        motion = self._tracks[:, track]
        point = _steadiest_point(motion, self._centres[track], self._recording)
        self.rig.pivots[track] = _pivot(None, point, motion[self._recording.keys])
        return track


def _pivot(carrier: Pivot | None, point: Floats, keys: Floats) -> Pivot | None:
    path = keys[:, :3, :3] @ point + keys[:, :3, 3]
    travels, turns = np.abs(path - point).max() > _STILL_MM, _turns(keys)
    if not (travels or turns):
        return carrier
    return Pivot(carrier, point, path if travels else None, continuous(quaternions(keys[:, :3, :3])) if turns else None)


def _turns(motion: Floats) -> bool:
    return bool(np.abs(motion[:, :3, :3] - np.eye(3)).max() > _STILL_RAD)


def _moves(motion: Floats) -> bool:
    return _turns(motion) or bool(np.abs(motion[:, :3, 3]).max() > _STILL_MM)


def _too_fast(motion: Floats, keys: Ints) -> bool:
    traces = np.einsum("sij,sij->s", motion[1:, :3, :3], motion[:-1, :3, :3])
    angles = np.arccos(np.clip((traces - 1) / 2, -1, 1))
    return bool(np.add.reduceat(angles, keys[:-1]).max() >= np.pi - 1e-6)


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
    fits = (np.abs(tilt).max(axis=(0, 2)) < _STILL_RAD) & (np.abs(drift).max(axis=(0, 2)) < _STILL_MM)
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
