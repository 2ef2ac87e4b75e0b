"""A poser evaluates an animation at a time. All the channels of one kind are interpolated at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...clips.curves import Curve, CurveSet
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


class _Bundle:
    """The channels of a bundle have the same property, interpolation and width."""

    def __init__(self, channels: Sequence[Channel]) -> None:
        self.property, self.nodes = channels[0].property, np.array([channel.node for channel in channels])
        tracks = {keys: number for number, keys in enumerate(dict.fromkeys(channel.keys for channel in channels))}
        self._track_of = np.array([tracks[channel.keys] for channel in channels])
        self._turns: Floats | None = None
        if channels[0].is_slerp():  # which is no polynomial: its curve counts the keys, and so says how far between two
            self._turns = unit(np.concatenate([keys.values for keys in tracks] + [[(0, 0, 0, 1)]]))
            self._firsts = np.cumsum([0] + [len(keys.times_s) for keys in tracks])[:-1]
            self._curves = CurveSet(
                Curve.linear(k.times_s.astype(float), np.indices(k.times_s.shape, float).T) for k in tracks
            )
        else:
            self._curves = CurveSet(keys.curve() for keys in tracks)

    def at(self, time_s: float) -> Floats:
        return self.tracks_at(np.array([time_s]))[self._track_of]

    def tracks_at(self, times_s: Floats) -> Floats:
        """Evaluate every track at one time, or the only track at every time."""
        values = self._curves.at(times_s)
        if self._turns is not None:
            shares, passed = np.modf(values)
            before = self._firsts + passed[:, 0].astype(int)
            values = _slerp(self._turns[before], self._turns[before + 1], shares)
        return unit(values) if self.property == "rotation" else values


def _slerp(start: Floats, end: Floats, share: Floats) -> Floats:
    """Turn steadily, the short way. The result is not yet of unit length."""
    cosine = np.sum(start * end, axis=1, keepdims=True)
    half_turns = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    # sin(share × angle) / angle, which stays exact as the angle goes to zero.
    from_start, from_end = (1 - share) * np.sinc((1 - share) * half_turns), share * np.sinc(share * half_turns)
    return from_start * start + np.where(cosine < 0, -from_end, from_end) * end
