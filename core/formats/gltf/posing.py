"""Evaluates an animation at a time. All the channels of one kind are interpolated at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...model.geometry import Floats, unit
from .hierarchy import Hierarchy
from .keyframes import Channel, NodeAnimation


@dataclass(frozen=True, eq=False)
class NodePose:
    world: Floats  # (n, 4, 4) from each node to the scene, in metres with Y up
    weights: dict[int, Floats]  # of the morph targets, for the nodes whose weights are animated


class Poser:
    def __init__(self, hierarchy: Hierarchy, animation: NodeAnimation) -> None:
        self._hierarchy = hierarchy
        kinds = defaultdict(list)
        for channel in animation.channels:
            kinds[channel.property, channel.keys.interpolation, channel.keys.values.shape[1]].append(channel)
        self._bundles = [_Bundle(channels) for channels in kinds.values()]

    def at(self, time_s: float) -> NodePose:
        rest, weights = self._hierarchy, {}
        own = {"translation": rest.translations.copy(), "rotation": rest.rotations.copy(), "scale": rest.scales.copy()}
        for bundle in self._bundles:
            if bundle.property == "weights":
                weights.update(zip(bundle.nodes.tolist(), bundle.at(time_s), strict=True))
            else:
                own[bundle.property][bundle.nodes] = bundle.at(time_s)
        return NodePose(rest.world(own["translation"], own["rotation"], own["scale"]), weights)


def values_over(channel: Channel, times_s: Floats) -> Floats:
    """Return (n, w): one channel at many times."""
    return _Bundle([channel]).tracks_at(times_s)


def step_times(keys_s: Floats) -> Floats:
    """Return the first time at which each STEP key counts: where a time rounds to it in single precision."""
    halfway_s = (np.nextafter(keys_s, np.float32(-np.inf)).astype(float) + keys_s) / 2
    return np.where(halfway_s.astype(np.float32) == keys_s, halfway_s, np.nextafter(halfway_s, np.inf))


class _Bundle:
    """Channels of one property, interpolation and width, with their keys end to end."""

    def __init__(self, channels: Sequence[Channel]) -> None:
        self.property, self._interpolation = channels[0].property, channels[0].keys.interpolation
        self.nodes = np.array([channel.node for channel in channels])
        tracks = {keys: number for number, keys in enumerate(dict.fromkeys(channel.keys for channel in channels))}
        self._track_of = np.array([tracks[channel.keys] for channel in channels])
        counts = np.array([len(keys.times_s) for keys in tracks])
        self._numbers, self._firsts, self._lasts = np.arange(len(tracks)), counts.cumsum() - counts, counts.cumsum() - 1
        # Complex numbers sort by their real part first, so one search finds the key of every track.
        times_s = np.concatenate([keys.times_s for keys in tracks], dtype=float)
        self._index = np.repeat(self._numbers, counts) + 1j * times_s
        self._values = np.concatenate([keys.values for keys in tracks])
        self._tangents = np.concatenate([keys.tangents for keys in tracks if keys.tangents is not None] or [[]])

    def at(self, time_s: float) -> Floats:
        return self.tracks_at(np.array([time_s]))[self._track_of]

    def tracks_at(self, times_s: Floats) -> Floats:
        """Evaluate every track at one time, or the only track at every time."""
        # A jump is looked up rounded as the keys were, or 0.1 s would come just before the key at 0.1 s.
        sought_s = times_s.astype(np.float32).astype(float) if self._interpolation == "STEP" else times_s
        found = np.searchsorted(self._index, self._numbers + 1j * sought_s, side="right")
        before, after = np.maximum(found - 1, self._firsts), np.minimum(found, self._lasts)
        start_s = self._index.imag[before, None]
        span_s = self._index.imag[after, None] - start_s
        share = np.divide(times_s[:, None] - start_s, span_s, out=np.zeros_like(span_s), where=span_s > 0).clip(0, 1)
        start, end = self._values[before].astype(float), self._values[after].astype(float)
        if self._interpolation == "STEP":
            values = start
        elif self._interpolation == "CUBICSPLINE":
            values = _hermite(start, span_s * self._tangents[before, 1], end, span_s * self._tangents[after, 0], share)
        elif self.property == "rotation":
            values = _slerp(unit(start), unit(end), share)
        else:
            values = start + share * (end - start)
        return unit(values) if self.property == "rotation" else values


def _hermite(start: Floats, leaving: Floats, end: Floats, arriving: Floats, share: Floats) -> Floats:
    rest = 1 - share
    return start + share**2 * (3 - 2 * share) * (end - start) + share * rest * (rest * leaving - share * arriving)


def _slerp(start: Floats, end: Floats, share: Floats) -> Floats:
    """Turn steadily, the short way. The result is not yet of unit length."""
    cosine = np.sum(start * end, axis=1, keepdims=True)
    half_turns = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    # sin(share × angle) / angle, which stays exact as the angle goes to zero.
    from_start, from_end = (1 - share) * np.sinc((1 - share) * half_turns), share * np.sinc(share * half_turns)
    return from_start * start + np.where(cosine < 0, -from_end, from_end) * end
