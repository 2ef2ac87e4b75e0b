"""A GLB's animations are kept as it has them: channels of keys, in its own metres with Y up."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from ...clips.curves import Curve
from ...model.geometry import Floats
from . import schema
from .accessors import Accessors
from .container import Glb

Property = Literal["translation", "rotation", "scale", "weights"]

_TYPES: dict[str, str] = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}


@dataclass(frozen=True, eq=False)
class ChannelKeys:
    """Before the first key and after the last, the value holds."""

    interpolation: schema.Interpolation
    times_s: Floats  # (k,) float32, never falling
    values: Floats  # (k, w) float32; rotations are quaternions x, y, z, w as written
    tangents: Floats | None  # (k, 2, w) in and out, per second; only with CUBICSPLINE

    def curve(self) -> Curve:
        """This is what is played and what is proved, for any channel but one that `is_slerp()`."""
        keys_s, values = self.times_s.astype(float), self.values.astype(float)
        if self.tangents is not None:
            return Curve.hermite(keys_s, values, self.tangents[:, 0], self.tangents[:, 1])
        if self.interpolation == "LINEAR":
            return Curve.linear(keys_s, values)
        # A step counts from where a time rounds to it in single precision, or 0.1 s would come before the key at 0.1 s.
        halfway_s = (np.nextafter(self.times_s, np.float32(-np.inf)).astype(float) + keys_s) / 2
        is_rounded_up = halfway_s.astype(np.float32) == self.times_s
        return Curve.held(np.where(is_rounded_up, halfway_s, np.nextafter(halfway_s, np.inf)), values)


@dataclass(frozen=True, slots=True)
class Channel:
    node: int
    property: Property
    keys: ChannelKeys  # channels that share a sampler share this object

    def is_slerp(self) -> bool:
        return self.property == "rotation" and self.keys.interpolation == "LINEAR"


@dataclass(frozen=True, eq=False)
class NodeAnimation:
    name: str  # may be blank, or the same as another's
    channels: tuple[Channel, ...]  # at most one for each property of each node

    @property
    def end_s(self) -> float:
        """The end is the time of the last key, as the shortest decimal that its float32 stands for."""
        return float(str(max((channel.keys.times_s[-1] for channel in self.channels), default=0)))


def clip_names(glb: Glb) -> list[str]:
    """Return a different name for each animation."""
    names: dict[str, None] = {}
    for index, animation in enumerate(glb.json.animations):
        name = animation.name.strip() or f"animation_{index}"
        while name in names:
            name += f"_{index}"
        names[name] = None
    return list(names)


def read_animation(accessors: Accessors, index: int) -> NodeAnimation:
    glb = accessors.glb
    animation = glb.json.animations[index]

    @cache
    def keys_of(sampler: int, property: str, width: int) -> ChannelKeys:
        key = f"animations[{index}].samplers"
        return _read_keys(accessors, glb.item(animation.samplers, sampler, key), property, width, f"{key}[{sampler}]")

    channels = {}
    for channel in animation.channels:
        node, property = channel.target.node, channel.target.path
        if node is None or property not in ("translation", "rotation", "scale", "weights"):
            continue  # an extension's
        mesh, width = glb.item(glb.json.nodes, node, "nodes").mesh, 4 if property == "rotation" else 3
        if property == "weights":
            width = 0 if mesh is None else glb.item(glb.json.meshes, mesh, "meshes").target_count
        if width:
            channels[node, property] = Channel(node, property, keys_of(channel.sampler, property, width))
    return NodeAnimation(animation.name, tuple(channels.values()))


def _read_keys(accessors: Accessors, sampler: schema.SamplerEntry, property: str, width: int, key: str) -> ChannelKeys:
    times_s, values = (
        accessors.floats(sampler.input, "SCALAR")[:, 0],
        accessors.floats(sampler.output, _TYPES[property]),
    )
    accessors.spend(4 * len(times_s) + values.size)  # playing takes a copy for each sampler
    is_cubic = sampler.interpolation == "CUBICSPLINE"
    if not len(times_s) or values.size != len(times_s) * width * (3 if is_cubic else 1):
        raise accessors.glb.damaged(f"{len(times_s):,} key times do not match {len(values):,} values", key)
    if (times_s[1:] < times_s[:-1]).any():
        raise accessors.glb.damaged("key times run backwards", key)
    values = values.reshape(len(times_s), -1, width)
    return ChannelKeys(sampler.interpolation, times_s, values[:, int(is_cubic)], values[:, ::2] if is_cubic else None)
